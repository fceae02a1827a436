// Package ui serves a web page that shows the jobs, stages, tasks and queries of an [rdd.Context].
//
// The page is read-only, and its data is also served as JSON under /api and as Prometheus metrics
// at /metrics. Every request needs the token that [Server.URL] has.
package ui

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
)

//go:embed assets
var assets embed.FS

const (
	loopback = "127.0.0.1"
	// The default port is the first free one from firstPort, or else any.
	firstPort, portsTried = 4040, 100

	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// A Server is a running web UI.
type Server struct {
	history *history
	// session is nil for a program without SQL.
	session          Session
	host, port       string
	token            string
	http             *http.Server
	listener         net.Listener
	unregisterEvents func()
}

// Start serves the UI of cluster, for the jobs that start from now on. The address is HOST:PORT, in
// which port 0 is any free one and the host defaults to 127.0.0.1. The empty address is
// 127.0.0.1:4040 or the next free port.
func Start(cluster *rdd.Context, address string) (*Server, error) {
	return StartSession(cluster, address, nil)
}

// StartSession is like [Start], and also shows what session supplies.
func StartSession(cluster *rdd.Context, address string, session Session) (*Server, error) {
	host, listener, err := listen(address)
	if err != nil {
		return nil, sqlerr.New("UI_CANNOT_LISTEN", "the web UI cannot listen: %w", err).WithHint("The address is HOST:PORT, such as 127.0.0.1:4040.")
	}
	s := &Server{history: newHistory(cluster), session: session, host: host, token: rand.Text(), listener: listener}
	s.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	s.http = &http.Server{
		Handler:        s.guard(s.routes()),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       log.New(io.Discard, "", 0),
	}
	s.unregisterEvents = cluster.AddListener(s.history.hear)
	go func() { _ = s.http.Serve(listener) }() // it fails only once the listener is closed
	return s, nil
}

func listen(address string) (host string, listener net.Listener, err error) {
	if address == "" {
		for port := firstPort; port < firstPort+portsTried; port++ {
			if host, listener, err = listen(":" + strconv.Itoa(port)); err == nil {
				return host, listener, nil
			}
		}
		address = ":0"
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", nil, err
	}
	host = cmp.Or(host, loopback)
	listener, err = net.Listen("tcp", net.JoinHostPort(host, port))
	return host, listener, err
}

// URL returns the address of the page, with its token.
func (s *Server) URL() string {
	host := s.host
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsUnspecified() {
		host = loopback
	}
	return "http://" + net.JoinHostPort(host, s.port) + "/?token=" + s.token
}

// Close stops the server.
func (s *Server) Close() error {
	s.unregisterEvents()
	err := s.http.Close()
	// The server does not know of the listener until its goroutine has run.
	if err = errors.Join(err, s.listener.Close()); errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

// StartQuery implements [Observer].
func (s *Server) StartQuery(ctx context.Context) (context.Context, Run) {
	return s.history.startQuery(ctx)
}

// guard refuses the requests that lack the token, or that name another host.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		token := cmp.Or(r.URL.Query().Get("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		switch {
		case !s.answersTo(r.Host):
			http.Error(w, "This server does not answer to that host name. Use the address that gosql printed.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "The token is missing or wrong. Use the whole address that gosql printed.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo admits no name that another's DNS could point here. The port may be a tunnel's.
func (s *Server) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ip.IsLoopback() || !s.listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	}
	return strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.host)
}

func (s *Server) routes() http.Handler {
	h := s.history
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.serveIndex)
	mux.Handle("GET /assets/{name}", http.FileServerFS(assets))
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		send(w, "text/plain; version=0.0.4", []byte(h.prometheus()))
	})
	mux.Handle("GET /api/jobs", serveAll(func() []job { return newestFirst(h, &h.jobs) }))
	mux.Handle("GET /api/jobs/{id}", serveOne(h.job))
	mux.Handle("GET /api/stages", serveAll(func() []stage { return newestFirst(h, &h.stages) }))
	mux.Handle("GET /api/stages/{id}", serveOne(h.stage))
	mux.Handle("GET /api/queries", serveAll(func() []query { return newestFirst(h, &h.queries) }))
	mux.Handle("GET /api/queries/{id}", serveOne(h.query))
	mux.Handle("GET /api/streams", serveAll(s.streams))
	mux.Handle("GET /api/storage", serveAll(s.storage))
	mux.Handle("GET /api/executors", serveAll(h.executors))
	mux.Handle("GET /api/environment", serveAll(s.environment))
	return mux
}

func (s *Server) serveIndex(w http.ResponseWriter, _ *http.Request) {
	page, err := assets.ReadFile("assets/index.html")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	send(w, "text/html", bytes.ReplaceAll(page, []byte("{token}"), []byte(s.token)))
}

func serveAll[T any](get func() T) http.HandlerFunc {
	return serveOne(func(int) (T, bool) { return get(), true })
}

func serveOne[T any](find func(id int) (T, bool)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id")) // nothing has the ID 0
		value, found := find(id)
		if !found {
			http.Error(w, "There is none with that number, or it is too old to be kept.", http.StatusNotFound)
			return
		}
		body, err := json.Marshal(value)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		send(w, "application/json", body)
	}
}

func send(w http.ResponseWriter, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	_, _ = w.Write(body) // a reader that has gone needs no answer
}
