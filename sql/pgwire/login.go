package pgwire

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/pgconfig"
)

// The codes that stand in place of a protocol version.
const (
	cancelCode = 80877102
	tlsCode    = 80877103
	gssCode    = 80877104
)

const mechanism = "SCRAM-SHA-256"

func newVerifier(password string) (*scram.Server, error) {
	client, err := scram.SHA256.NewClient("user", password, "")
	if err != nil { // clients use a password as it is if it cannot be normalized
		if client, err = scram.SHA256.NewClientUnprepped("user", password, ""); err != nil {
			return nil, err
		}
	}
	stored, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: 4096})
	if err != nil {
		return nil, err
	}
	return scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return stored, nil })
}

// login takes a connection up to its first ReadyForQuery. It returns [io.EOF] for one that only cancels.
func (c *conn) login() error {
	parameters, err := c.startup()
	if err != nil {
		return err
	}
	user := parameters["user"]
	if user == "" {
		return sqlerr.New("LOGIN_REFUSED", "the client named no user")
	}
	if _, secure := c.in.source.(*tls.Conn); !secure && !isLocal(c.socket.RemoteAddr()) {
		return sqlerr.New("LOGIN_REFUSED", "clients on other machines must use TLS").WithHint("Connect with sslmode=require or verify-full.")
	}
	if c.server.verifier != nil {
		if err := c.authenticate(user); err != nil {
			return err
		}
	}
	if err := c.server.admit(c); err != nil {
		return err
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	if err := c.openSession(user, parameters); err != nil {
		return err
	}
	c.out.send(&pgproto3.BackendKeyData{ProcessID: c.id, SecretKey: c.secret[:]})
	c.in.limit = c.server.config.MaxMessageBytes
	return c.ready()
}

// startup returns the client's parameters, after any requests for encryption.
func (c *conn) startup() (map[string]string, error) {
	for asked := map[uint32]bool{}; ; {
		body, err := c.in.opening()
		if err != nil {
			return nil, err
		}
		code := wire.Uint32(body)
		switch {
		case code == cancelCode && len(body) > 8:
			c.server.cancel(wire.Uint32(body[4:]), body[8:])
			return nil, io.EOF
		case code != tlsCode && code != gssCode || asked[code]:
			return c.negotiate(code, body)
		}
		asked[code] = true
		if err := c.encrypt(code == tlsCode && c.server.config.TLS != nil); err != nil {
			return nil, err
		}
	}
}

func (c *conn) encrypt(agreed bool) error {
	if !agreed {
		return cmp.Or(c.out.write([]byte("N")), c.out.flush())
	}
	if len(c.in.unread()) > 0 {
		return violation("the client sent plain data after asking for TLS")
	}
	if err := cmp.Or(c.out.write([]byte("S")), c.out.flush()); err != nil {
		return err
	}
	secure := tls.Server(c.socket, c.server.config.TLS)
	c.in.source, c.out.sink = secure, secure
	return secure.HandshakeContext(c.ctx)
}

// negotiate reads a StartupMessage, and tells a client that wants more than protocol 3.0 so.
func (c *conn) negotiate(version uint32, body []byte) (map[string]string, error) {
	if version>>16 != 3 {
		return nil, sqlerr.New(sqlerr.Unsupported, "the server speaks protocol 3, not %d", version>>16)
	}
	wire.PutUint32(body, pgproto3.ProtocolVersion30)
	var message pgproto3.StartupMessage
	if err := decode(&message, body); err != nil {
		return nil, err
	}
	var extensions []string
	for name := range message.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(message.Parameters, name)
		}
	}
	if version != pgproto3.ProtocolVersion30 || extensions != nil {
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
	return message.Parameters, nil
}

func (c *conn) authenticate(user string) error {
	refused := sqlerr.New("INVALID_PASSWORD", "password authentication failed for user %q", user)
	conversation := c.server.verifier.NewConversation()
	var first pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{mechanism}}, &first); err != nil {
		return err
	}
	reply, err := conversation.Step(string(first.Data))
	if err != nil || first.AuthMechanism != mechanism {
		return refused
	}
	var proof pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}, &proof); err != nil {
		return err
	}
	if reply, err = conversation.Step(string(proof.Data)); err != nil || !conversation.Valid() {
		return refused
	}
	c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	return nil
}

func (c *conn) challenge(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.out.send(question)
	if err := c.out.flush(); err != nil {
		return err
	}
	kind, body, err := c.in.frame()
	if err != nil {
		return err
	}
	if kind != 'p' {
		return violation("expected a password message, not one of type %q", kind)
	}
	return decode(answer, body)
}

// openSession makes the connection's session, with the client's parameters as the settings that RESET goes back to.
func (c *conn) openSession(user string, parameters map[string]string) error {
	settings, err := c.server.settings.WithAll(map[string]string{pgconfig.User: user, pgconfig.Database: cmp.Or(parameters["database"], user)})
	if err != nil {
		return err
	}
	client := c.server.client
	client.User = user
	c.session = c.server.engine.NewSession(settings)
	c.session.Client = &client
	given, err := commandOptions(parameters["options"])
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if name != "user" && name != "database" && name != "options" {
			given = append(given, [2]string{name, parameters[name]})
		}
	}
	for _, pair := range given {
		if err := c.set(pair[0], &pair[1], false); err != nil {
			return err
		}
	}
	c.session.Initial = c.session.State.Load().Settings
	return nil
}

// commandOptions reads the parameter options: -c name=value or --name=value, with a backslash before a space in one.
func commandOptions(options string) ([][2]string, error) {
	var given [][2]string
	for word := range strings.FieldsSeq(strings.NewReplacer(`\\`, `\`, `\ `, "\x00").Replace(options)) {
		if word == "-c" {
			continue
		}
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-c"), "--"), "=")
		if !ok {
			return nil, sqlerr.New("INVALID_CONF_VALUE", "the option %q is not of the form -c name=value", word)
		}
		given = append(given, [2]string{strings.ReplaceAll(name, "-", "_"), strings.ReplaceAll(value, "\x00", " ")})
	}
	return given, nil
}
