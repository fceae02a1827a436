// Package pgwire serves a session over PostgreSQL's protocol, so that psql, drivers and BI tools
// can query it.
//
// Each connection has its own settings, temporary views and transaction, over the catalog, cache,
// cores and memory of the session that the server was given. Clients are confined as [Config] says.
package pgwire

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xdg-go/scram"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A Config says who may connect, and what they may do. It needs a Password or Trust.
type Config struct {
	// Password is what every user logs in with, by SCRAM-SHA-256.
	Password string
	// Trust lets anyone in without a password, and is refused except on a loopback address.
	Trust bool
	// TLS is needed on any address but loopback. Clients on other machines must then use it.
	TLS *tls.Config

	// Root is the folder that clients can read, and whose files are tables. If it is empty they can
	// read the warehouse alone.
	Root string
	// Writable are the folders or URLs that clients can read and write by path.
	Writable []string
	// Secrets are files that clients cannot read, wherever they are.
	Secrets []string
	// AllowRemote lets clients read from other hosts, with any credentials that the process has.
	AllowRemote bool
	// ReadOnly refuses every write.
	ReadOnly bool

	// MaxConnections is the most clients at once. The default is 100.
	MaxConnections int
	// MaxMessageBytes bounds one message from a client, and one row of COPY. The default is 64 MB.
	MaxMessageBytes int
	// LoginTimeout is how long a client has to log in. The default is 10 seconds.
	LoginTimeout time.Duration
}

// The limits that are not configured.
const (
	maxLoggingIn     = 1024
	maxLoginBytes    = 10_000
	maxPrepared      = 10_000
	maxPreparedBytes = 256 << 20
	maxPortals       = 100
	maxSavepoints    = 10_000
)

// A Server accepts the connections of PostgreSQL's clients.
type Server struct {
	config   Config
	engine   *engine.Engine
	settings *config.Settings
	client   engine.Client
	verifier *scram.Server

	// ctx has the limits of clients, and ends when they are cut off.
	ctx      context.Context
	stop     context.CancelCauseFunc
	draining atomic.Bool
	running  sync.WaitGroup

	mu        sync.Mutex
	listeners []net.Listener
	conns     map[uint32]*conn
	loggedIn  int
	lastID    uint32
}

// NewServer returns a server of session. Connections start with the settings that session was made
// with, and in the postgres dialect unless those choose one.
func NewServer(session *sql.Session, c Config) (*Server, error) {
	if c.Trust == (c.Password != "") {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "a server needs either a password or trust")
	}
	if min(c.MaxConnections, c.MaxMessageBytes, int(c.LoginTimeout)) < 0 {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "a server's limits cannot be negative")
	}
	c.MaxConnections = cmp.Or(c.MaxConnections, 100)
	c.MaxMessageBytes = cmp.Or(c.MaxMessageBytes, 64<<20)
	c.LoginTimeout = cmp.Or(c.LoginTimeout, 10*time.Second)
	inner := engine.Public.Session(session)
	s := &Server{config: c, engine: inner.Engine, conns: map[uint32]*conn{}}
	var err error
	if s.settings, err = initialSettings(inner.Initial, c.ReadOnly); err != nil {
		return nil, err
	}
	if err := s.confine(); err != nil {
		return nil, err
	}
	if !c.Trust {
		if s.verifier, err = newVerifier(c.Password); err != nil {
			return nil, err
		}
	}
	s.ctx, s.stop = context.WithCancelCause(fs.WithLimits(fs.WithSettings(context.Background(), s.settings.Storage), s.client.Limits))
	return s, nil
}

func (s *Server) confine() (err error) {
	var readable []string
	if s.config.Root != "" {
		if s.client.Root, err = fs.Absolute(s.config.Root); err != nil {
			return err
		}
		if entry, err := (fs.Local{}).Stat(context.Background(), s.client.Root); err != nil || !entry.Folder {
			return sqlerr.New("PATH_NOT_FOUND", "%s is not a folder, so it cannot be served", s.config.Root)
		}
		readable = []string{s.client.Root}
	}
	if s.client.Files, err = fs.NewLimits(nil, s.config.Writable, false); err != nil {
		return err
	}
	s.client.Limits, err = fs.NewLimits(readable, append(slices.Clone(s.config.Writable), s.engine.Warehouse.Locate("")), s.config.AllowRemote)
	if err != nil {
		return err
	}
	return s.client.Limits.Hide(s.config.Secrets)
}

// CheckAddress returns an error if it would be unsafe to serve on an address. [Server.Serve] checks it too.
func (s *Server) CheckAddress(address net.Addr) error {
	switch {
	case isLocal(address):
		return nil
	case s.config.Trust:
		return sqlerr.New("INVALID_CONF_VALUE", "%s can be reached from other machines, so clients must give a password", address)
	case s.config.TLS == nil:
		return sqlerr.New("INVALID_CONF_VALUE", "%s can be reached from other machines, so it needs TLS", address)
	}
	return nil
}

func isLocal(address net.Addr) bool {
	switch address := address.(type) {
	case *net.TCPAddr:
		return address.IP.IsLoopback()
	case *net.UnixAddr:
		return true
	}
	return false
}

// Serve accepts connections until [Server.Shutdown], and then returns nil. It closes the listener.
func (s *Server) Serve(listener net.Listener) error {
	defer func() { _ = listener.Close() }() // Shutdown may have closed it
	if err := s.CheckAddress(listener.Addr()); err != nil {
		return err
	}
	s.mu.Lock()
	s.listeners = append(s.listeners, listener)
	s.mu.Unlock()
	for !s.draining.Load() {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			s.accept(socket)
		case s.draining.Load():
		case errors.Is(err, net.ErrClosed):
			return err
		default: // such as a shortage of file descriptors, which passes
			time.Sleep(50 * time.Millisecond)
		}
	}
	return nil
}

func (s *Server) accept(socket net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Load() || len(s.conns)-s.loggedIn >= maxLoggingIn {
		_ = socket.Close()
		return
	}
	for s.lastID++; s.conns[s.lastID] != nil; {
		s.lastID++
	}
	c := newConn(s, socket, s.lastID)
	_, _ = rand.Read(c.secret[:]) // it never fails
	s.conns[c.id] = c
	s.running.Go(func() {
		defer s.forget(c)
		c.serve()
	})
}

// admit counts a client that has logged in.
func (s *Server) admit(c *conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loggedIn >= s.config.MaxConnections {
		return sqlerr.New("TOO_MANY_CONNECTIONS", "the server has its limit of %d clients", s.config.MaxConnections)
	}
	s.loggedIn++
	c.admitted = true
	return nil
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.id)
	if c.admitted {
		s.loggedIn--
	}
}

func (s *Server) cancel(id uint32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.conns[id]; c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.interrupt(sqlerr.New(canceled, "canceling statement due to user request"))
	}
}

// Shutdown stops accepting connections, and ends each one as soon as it is idle outside a
// transaction. When ctx ends it cancels and rolls back the rest, and returns the context's error.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.draining.Store(true)
	for _, listener := range s.listeners {
		_ = listener.Close() // Serve may have closed it
	}
	for _, c := range s.conns {
		c.wakeIfIdle()
	}
	s.mu.Unlock()
	defer s.stop(errShutdown())
	patient := context.AfterFunc(ctx, func() { s.stop(errShutdown()) })
	s.running.Wait()
	if patient() {
		return nil
	}
	return ctx.Err()
}

func errShutdown() error {
	return sqlerr.New("SERVER_SHUTDOWN", "the server is shutting down")
}
