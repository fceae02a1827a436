package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/internal/engine"
)

// An access says how to reach the brokers. It is plain data, which executors are sent.
type access struct {
	Servers  []string
	ClientID string
	// Patience is how long a fault that may pass is retried.
	Patience time.Duration

	TLS bool
	// Trusted has the certificates of the authorities, and Identity the client's own with its key, in PEM.
	Trusted, Identity string
	// Mechanism is empty without SASL.
	Mechanism, User, Password string
}

const (
	truststoreFile = "kafka.ssl.truststore.location"
	keystoreFile   = "kafka.ssl.keystore.location"
)

func readAccess(statement *engine.Statement, options *sources.Options) (*access, error) {
	if err := fs.CheckRemote(statement.Context); err != nil {
		return nil, err
	}
	for _, name := range []string{"passwordEnv", "passwordFile", truststoreFile, keystoreFile} {
		if statement.Session.Client == nil {
			break
		}
		if _, given := options.Lookup(name); given {
			return nil, sqlerr.New(fs.Denied, "clients cannot give option %s, which reads from the server's machine", name)
		}
	}
	a := &access{Servers: splitList(options.String("kafka.bootstrap.servers", "")), ClientID: options.String("kafka.client.id", "gosql")}
	if len(a.Servers) == 0 || strings.ContainsAny(a.String(), "@?") {
		return nil, sqlerr.New(invalid, "the option kafka.bootstrap.servers must list brokers, as in 'host1:9092,host2:9092'")
	}
	for i, server := range a.Servers {
		if _, address, prefixed := strings.Cut(server, "://"); prefixed { // the name of a listener, which Kafka's own client skips too
			a.Servers[i] = address
		}
	}
	millis := options.Int("kafka.default.api.timeout.ms", 60_000)
	if millis < 1000 || millis > 86_400_000 {
		options.Reject("kafka.default.api.timeout.ms", "from 1000 to 86400000")
	}
	a.Patience = time.Duration(millis) * time.Millisecond
	protocol := options.Choice("kafka.security.protocol", "PLAINTEXT", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	if strings.HasSuffix(protocol, "SSL") {
		if err := a.readTLS(options); err != nil {
			return nil, err
		}
	}
	if strings.HasPrefix(protocol, "SASL") {
		if err := a.readLogin(options); err != nil {
			return nil, err
		}
	}
	return a, options.Err()
}

func splitList(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

func (a *access) readTLS(options *sources.Options) error {
	options.Choice("kafka.ssl.truststore.type", "PEM", "PEM")
	options.Choice("kafka.ssl.keystore.type", "PEM", "PEM")
	a.TLS = true
	a.Trusted = options.String("kafka.ssl.truststore.certificates", "")
	for name, text := range map[string]*string{truststoreFile: &a.Trusted, keystoreFile: &a.Identity} {
		if path, given := options.Lookup(name); given {
			content, err := os.ReadFile(path)
			if err != nil {
				return sqlerr.New(invalid, "cannot read %s: %w", name, err)
			}
			*text += "\n" + string(content)
		}
	}
	_, err := a.tlsConfig()
	return err
}

func (a *access) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if a.Trusted != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(a.Trusted)) {
			return nil, sqlerr.New(invalid, "the truststore has no certificate in PEM").WithHint("Export a JKS or PKCS12 store to PEM.")
		}
	}
	if a.Identity != "" {
		pair, err := tls.X509KeyPair([]byte(a.Identity), []byte(a.Identity))
		if err != nil {
			return nil, sqlerr.New(invalid, "the keystore must have a certificate and its unencrypted key, in PEM: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (a *access) readLogin(options *sources.Options) (err error) {
	a.Mechanism = options.Choice("kafka.sasl.mechanism", "", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
	jaas := options.String("kafka.sasl.jaas.config", "")
	a.User = options.String("user", jaasValue(jaas, "username"))
	if a.Password, err = options.Password(jaasValue(jaas, "password")); err != nil {
		return err
	}
	if a.Mechanism == "" || a.User == "" || a.Password == "" {
		return cmp.Or[error](options.Err(), sqlerr.New(invalid, "SASL needs kafka.sasl.mechanism, a user and a password").
			WithHint("Give user and passwordEnv, passwordFile or password; or kafka.sasl.jaas.config."))
	}
	return nil
}

// jaasValue returns a setting of a login module, as in: Module required username="ann" password="secret";
func jaasValue(config, name string) string {
	setting := regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))`)
	for _, match := range setting.FindAllStringSubmatch(config, -1) {
		if match[1] == name {
			return regexp.MustCompile(`\\(.)`).ReplaceAllString(match[2]+match[3]+match[4], "$1")
		}
	}
	return ""
}

// String names the brokers, and nothing secret.
func (a *access) String() string {
	return strings.Join(a.Servers, ",")
}

// dial returns a client, which connects when it is first used.
func (a *access) dial(more ...kgo.Opt) (*kgo.Client, error) {
	options := append(more, kgo.SeedBrokers(a.Servers...), kgo.ClientID(a.ClientID), kgo.RetryTimeout(a.Patience), kgo.DisableClientMetrics())
	if a.TLS {
		config, err := a.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	switch a.Mechanism {
	case "PLAIN":
		options = append(options, kgo.SASL(plain.Auth{User: a.User, Pass: a.Password}.AsMechanism()))
	case "SCRAM-SHA-256":
		options = append(options, kgo.SASL(scram.Auth{User: a.User, Pass: a.Password}.AsSha256Mechanism()))
	case "SCRAM-SHA-512":
		options = append(options, kgo.SASL(scram.Auth{User: a.User, Pass: a.Password}.AsSha512Mechanism()))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, sqlerr.New(invalid, "cannot make a client of Kafka at %s: %w", a, err)
	}
	return client, nil
}

// failure says what could not be done, unless err is nil or says so itself.
func (a *access) failure(ctx context.Context, doing string, err error) error {
	switch {
	case err == nil || sqlerr.ClassOf(err) != "":
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return sqlerr.New(failed, "cannot %s in Kafka at %s: %w", doing, a, err)
}

// persist calls try until it succeeds, fails for good, or the patience runs out, so that a stream
// outlives the restart of a broker or the election of a leader.
func (a *access) persist(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(a.Patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := try()
		refusal, refused := errors.AsType[*kerr.Error](err)
		if err == nil || sqlerr.ClassOf(err) != "" || refused && !refusal.Retriable || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
