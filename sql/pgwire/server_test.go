package pgwire_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/pgwire"
)

// endless is a query that ends only by being cancelled.
const endless = "SELECT count(*) FROM range(1000000000000000) WHERE hash(id) = 7"

// secret is a setting of the operator's.
const secret = "swordfish"

// A fixture is a running server. Its root holds the warehouse, and outside is beside the root.
type fixture struct {
	t                      *testing.T
	server                 *pgwire.Server
	session                *sql.Session
	address, root, outside string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, adjust ...func(*pgwire.Config)) *fixture {
	t.Helper()
	top := t.TempDir()
	f := &fixture{t: t, root: filepath.Join(top, "root"), outside: filepath.Join(top, "outside")}
	must(t, errors.Join(os.Mkdir(f.root, 0o777), os.Mkdir(f.outside, 0o777)))
	config := pgwire.Config{Trust: true, Root: f.root}
	for _, change := range adjust {
		change(&config)
	}
	var err error
	f.session, err = sql.NewSession(sql.WithWarehouse(filepath.Join(f.root, "warehouse")), sql.WithMaster("local[2]"),
		sql.WithConfig("spark.sql.session.timeZone", "UTC"), sql.WithConfig("spark.hadoop.fs.s3a.secret.key", secret))
	must(t, err)
	f.server, err = pgwire.NewServer(f.session, config)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	f.address = listener.Addr().String()
	served := make(chan error)
	go func() { served <- f.server.Serve(listener) }()
	t.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		_ = f.server.Shutdown(now) // which reports that it did not wait
		must(t, errors.Join(<-served, f.session.Close()))
	})
	return f
}

func (f *fixture) dial(user, query string) (*pgx.Conn, error) {
	return pgx.Connect(context.Background(), "postgres://"+user+"@"+f.address+"/db?"+query)
}

func (f *fixture) write(name, content string) string {
	name = filepath.Join(f.root, name)
	must(f.t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)))
	return name
}

// folders returns the names of the folders of the default database's tables, and of any staging within them.
func (f *fixture) folders() []string {
	tables, _ := filepath.Glob(filepath.Join(f.root, "warehouse/default.db/*"))
	staging, _ := filepath.Glob(filepath.Join(f.root, "warehouse/default.db/*/_gosql/staging-*"))
	return append(tables, staging...)
}

func (f *fixture) reserved() int64 {
	return engine.Public.Session(f.session).Memory.Used()
}

// eventually waits for what the server does after a client has gone.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

type client struct {
	*pgx.Conn
	t *testing.T
}

func (f *fixture) connect() client {
	f.t.Helper()
	conn, err := f.dial("ann", "sslmode=disable")
	must(f.t, err)
	f.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return client{conn, f.t}
}

func state(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return fmt.Sprint(err)
}

// answer runs a simple query. It returns the SQLSTATE of an error, or else the rows of the last
// statement, or if that has no columns, its tag.
func answer(conn *pgx.Conn, text string) (string, error) {
	results, err := conn.PgConn().Exec(context.Background(), text).ReadAll()
	if err != nil || len(results) == 0 {
		return state(err), err
	}
	last := results[len(results)-1]
	if last.FieldDescriptions == nil {
		return last.CommandTag.String(), nil
	}
	var rows []string
	for _, row := range last.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = string(cell)
			if cell == nil {
				cells[i] = "NULL"
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, ";"), nil
}

// run takes lines of the form "query => answer".
func (c client) run(script string) {
	c.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if got, err := answer(c.Conn, text); got != want {
			c.t.Errorf("%s\n got %s (%v)\nwant %s", text, got, err, want)
		}
	}
}

func TestShutdownDrains(t *testing.T) {
	f := start(t)
	idle, busy := f.connect(), f.connect()
	busy.run("BEGIN; CREATE TABLE t AS SELECT 1 AS a => SELECT 1")
	drained := make(chan error)
	go func() { drained <- f.server.Shutdown(context.Background()) }()
	if _, err := idle.PgConn().ReceiveMessage(t.Context()); state(err) != "57P01" {
		t.Errorf("the idle client got %v", err)
	}
	busy.run("COMMIT => COMMIT")
	must(t, <-drained)
	_, err := f.session.SQL(t.Context(), "SELECT a FROM t")
	must(t, err)
}

func TestShutdownCutsOffTheRest(t *testing.T) {
	f := start(t)
	c := f.connect()
	c.run("BEGIN; CREATE TABLE t AS SELECT 1 AS a => SELECT 1")
	running := c.PgConn().Exec(t.Context(), endless)
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if f.server.Shutdown(brief) == nil {
		t.Error("Shutdown did not report that it gave up")
	}
	if err := running.Close(); state(err) != "57P01" || f.folders() != nil {
		t.Errorf("got %v, and left %v", err, f.folders())
	}
}

func TestVanishedClientIsCleanedUp(t *testing.T) {
	f := start(t, func(c *pgwire.Config) { c.MaxConnections = 1 })
	c := f.connect()
	c.run(`BEGIN; CREATE TABLE t AS SELECT 1 AS a; INSERT INTO t VALUES (2) => INSERT 0 1
		DECLARE k CURSOR FOR SELECT id FROM range(100000000); FETCH 1 FROM k => 0`)
	if _, err := f.dial("bob", "sslmode=disable"); state(err) != "53300" {
		t.Errorf("a connection over the limit got %v", err)
	}
	c.PgConn().Exec(t.Context(), endless)
	must(t, c.PgConn().Conn().Close())
	eventually(t, "the connection ends", func() bool {
		_, err := f.dial("bob", "sslmode=disable")
		return err == nil
	})
	if f.reserved() != 0 || f.folders() != nil {
		t.Errorf("left %d bytes and %v", f.reserved(), f.folders())
	}
}
