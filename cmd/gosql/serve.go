package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/pgwire"
)

const serveUsage = `gosql serve lets psql, drivers and BI tools query files as if they were PostgreSQL.

Options:
  --listen ADDRESS       the default is 127.0.0.1:5433; any but loopback needs TLS
  --root DIR             the folder that clients can read; the default is the current one
  --auth scram|trust     trust asks for no password, and is for loopback only
  --password-file FILE   or set GOSQL_PASSWORD; without either, a password is made and printed
  --tls-cert FILE, --tls-key FILE
  --read-only            refuse every write
  --allow-write DIR      let clients write files there too; may be repeated
  --allow-remote         let clients read other hosts, with this process's credentials
  --max-connections N    the default is 100
  --drain-timeout TIME   how long clients have to finish after SIGTERM; the default is 30s
  --dialect NAME         postgres (the default), spark or mysql
  --ui ADDRESS|off       the web UI; the default is 127.0.0.1:4040 or the next free port
  --master, --conf, --memory-limit, --warehouse   as for gosql itself
  --num-executors, --executor-cores, --executor-memory, --total-executor-cores   likewise
`

// serveFlags are the options that only gosql serve has.
type serveFlags struct {
	config                                  pgwire.Config
	listen, passwordFile, certFile, keyFile string
	drain                                   time.Duration
}

func (s *serveFlags) declare(set *flag.FlagSet) {
	set.StringVar(&s.listen, "listen", "127.0.0.1:5433", "")
	set.StringVar(&s.config.Root, "root", "", "")
	set.StringVar(&s.passwordFile, "password-file", "", "")
	set.StringVar(&s.certFile, "tls-cert", "", "")
	set.StringVar(&s.keyFile, "tls-key", "", "")
	set.BoolVar(&s.config.ReadOnly, "read-only", false, "")
	set.BoolVar(&s.config.AllowRemote, "allow-remote", false, "")
	set.DurationVar(&s.drain, "drain-timeout", 30*time.Second, "")
	set.Func("max-connections", "", func(count string) (err error) {
		if s.config.MaxConnections, err = strconv.Atoi(count); err != nil || s.config.MaxConnections < 1 {
			return errors.New("it must be a number above 0")
		}
		return nil
	})
	set.Func("allow-write", "", func(folder string) error {
		s.config.Writable = append(s.config.Writable, folder)
		return nil
	})
	set.Func("auth", "", func(method string) error {
		s.config.Trust = method == "trust"
		if method != "trust" && method != "scram" {
			return errors.New("it must be scram or trust")
		}
		return nil
	})
}

// settle completes the server's configuration, and reports whether it made up the password.
func (s *serveFlags) settle() (generated bool, err error) {
	if s.config.Root == "" {
		if s.config.Root, err = defaultRoot(); err != nil {
			return false, err
		}
	}
	if s.certFile != "" || s.keyFile != "" {
		certificate, err := tls.LoadX509KeyPair(s.certFile, s.keyFile)
		if err != nil {
			return false, sqlerr.New("INVALID_CONF_VALUE", "TLS needs --tls-cert and --tls-key: %w", err)
		}
		s.config.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	s.config.Password = os.Getenv("GOSQL_PASSWORD")
	if s.passwordFile != "" {
		data, err := os.ReadFile(s.passwordFile)
		if err != nil {
			return false, err
		}
		s.config.Password = strings.TrimRight(string(data), "\r\n")
		if s.config.Password == "" {
			return false, sqlerr.New("INVALID_CONF_VALUE", "%s holds no password", s.passwordFile)
		}
	}
	s.config.Secrets = []string{s.passwordFile, s.keyFile}
	generated = s.config.Password == "" && !s.config.Trust
	if generated {
		s.config.Password = strings.ToLower(rand.Text())
	}
	return generated, nil
}

// defaultRoot returns the current folder, unless that would serve far more than was meant.
func defaultRoot() (string, error) {
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	here, err := os.Stat(folder)
	if err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir() // without one, there is only the top folder to refuse
	for wide := cmp.Or(home, "/"); ; wide = filepath.Dir(wide) {
		if info, err := os.Stat(wide); err == nil && os.SameFile(here, info) {
			return "", sqlerr.New("INVALID_USAGE", "%s is too wide a folder to serve by default", folder).
				WithHint("Run gosql serve in the folder of the data, or name one with --root.")
		}
		if wide == filepath.Dir(wide) {
			return folder, nil
		}
	}
}

// serve runs until a signal, and then lets the clients finish. A second signal cuts them off.
func serve(ctx context.Context, session *sql.Session, flags *serveFlags, stdout io.Writer) error {
	generated, err := flags.settle()
	if err != nil {
		return err
	}
	server, err := pgwire.NewServer(session, flags.config)
	if err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", flags.listen)
	if err != nil {
		return sqlerr.New("INVALID_USAGE", "--listen takes HOST:PORT: %w", err)
	}
	if err := server.CheckAddress(address); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	if _, err = io.WriteString(stdout, flags.welcome(listener.Addr().(*net.TCPAddr), generated)); err == nil {
		select {
		case err = <-ended:
		case <-signals:
		case <-ctx.Done():
		}
	}
	patience, giveUp := context.WithTimeout(context.WithoutCancel(ctx), flags.drain)
	defer giveUp()
	go func() {
		select {
		case <-signals:
			giveUp()
		case <-patience.Done():
		}
	}()
	if server.Shutdown(patience) != nil {
		_, _ = fmt.Fprintln(stdout, "Clients that had not finished were rolled back.")
	}
	return err
}

func (s *serveFlags) welcome(address *net.TCPAddr, showPassword bool) string {
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	link := url.URL{Scheme: "postgresql", User: url.User("gosql"), Host: net.JoinHostPort(host, strconv.Itoa(address.Port)), Path: "gosql"}
	if showPassword {
		link.User = url.UserPassword("gosql", s.config.Password)
	}
	if s.config.TLS != nil {
		link.RawQuery = "sslmode=require"
	}
	return fmt.Sprintf("Serving %s on %s. Connect with:\n\n  psql '%s'\n\n", s.config.Root, address, link.String())
}
