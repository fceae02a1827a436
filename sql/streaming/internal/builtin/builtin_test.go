package builtin_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gosql/gosql/rdd/cluster"
	_ "github.com/gosql/gosql/sources/jdbc/sqlite"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSession(t *testing.T) *sql.Session {
	return newSessionOn(t, "local[2]")
}

func newSessionOn(t *testing.T, master string) *sql.Session {
	session, err := sql.NewSession(sql.WithMaster(master), sql.WithWarehouse(t.TempDir()))
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func TestRateCountsOnAcrossRestarts(t *testing.T) {
	type tick struct {
		Timestamp time.Time
		Value     int64
	}
	session := newSession(t)
	checkpoint := t.TempDir()
	enough := errors.New("enough")
	var ticks []tick
	// Each run fails in a batch, which the next must be given again.
	for _, wanted := range []int{3000, 6000} {
		rows := streaming.Read(session).Format("rate").Option("rowsPerSecond", 30_000).Load()
		query, err := streaming.Write(rows).Checkpoint(checkpoint).ForEachBatch(t.Context(), func(ctx context.Context, batch *sql.DataFrame, _ int64) error {
			if len(ticks) >= wanted {
				return enough
			}
			some, err := sql.Collect[tick](ctx, batch)
			ticks = append(ticks, some...)
			return err
		})
		must(t, err)
		if err := query.Wait(t.Context()); !errors.Is(err, enough) {
			t.Fatal(err)
		}
	}
	for i, got := range ticks {
		if got.Value != int64(i) || got.Timestamp.Sub(ticks[0].Timestamp) != time.Duration(i/30)*time.Millisecond {
			t.Fatalf("row %d is %v, and the first %v", i, got, ticks[0])
		}
	}
}

// serve sends text to the first client, and hangs up.
func serve(t *testing.T, text string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.WriteString(conn, text) // the client may give up first
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestSocketGivesEveryLineAndThenItsEnd(t *testing.T) {
	long := strings.Repeat("x", 6<<20) + "\n"
	for _, c := range []struct{ sent, lengths, end string }{
		{"ab\r\n\nlast", "[2 0 4]", "closed the connection after line 3"},
		{strings.Repeat(long, 5), "[6291456 6291456 6291456 6291456 6291456]", "after line 5"},
		{"a\n" + strings.Repeat("x", 17<<20), "[1]", "line 2 from"},
	} {
		var lengths []int
		lines := streaming.Read(newSession(t)).Format("socket").Option("includeTimestamp", true).Load(serve(t, c.sent))
		rows := lines.Where(sql.Expr("timestamp > DATE'2020-01-01'")).SelectExpr("octet_length(value)")
		query, err := streaming.Write(rows).Checkpoint(t.TempDir()).ForEachBatch(t.Context(), func(ctx context.Context, batch *sql.DataFrame, _ int64) error {
			some, err := sql.Collect[int](ctx, batch)
			lengths = append(lengths, some...)
			return err
		})
		must(t, err)
		if err := query.Wait(t.Context()); fmt.Sprint(lengths) != c.lengths || !strings.Contains(fmt.Sprint(err), c.end) {
			t.Errorf("got %v and %v, want %s and %s", lengths, err, c.lengths, c.end)
		}
	}
}

func TestFromASocketAndARateToADatabaseOnACluster(t *testing.T) {
	session := newSessionOn(t, "local-cluster[2,1]")
	url := "jdbc:sqlite:" + filepath.Join(t.TempDir(), "out.db")
	for table, rows := range map[string]*sql.DataFrame{
		"lines": streaming.Read(session).Format("socket").Load(serve(t, "0\n1\n1\n2\n")),
		"ticks": streaming.Read(session).Format("rate").Load("1000").Where(sql.Expr("value < 3")),
	} {
		writer := streaming.Write(rows.SelectExpr("int(value) AS n")).Format("jdbc").Checkpoint(t.TempDir())
		query, err := writer.Options(map[string]string{"url": url, "dbtable": table, "upsertKeys": "n"}).Start(t.Context())
		must(t, err)
		for status := query.Status(); status.State == streaming.Running && (table == "lines" || status.OutputRows < 3); status = query.Status() {
			time.Sleep(time.Millisecond)
		}
		ended := query.Stop()
		got, err := sql.Collect[int](t.Context(), session.Read().JDBC(url, table).OrderBy("n"))
		must(t, err)
		if fmt.Sprint(got) != "[0 1 2]" {
			t.Errorf("%s has %v, and the stream ended with %v", table, got, ended)
		}
	}
}

// A feed runs a statement on a folder that gains a file each time.
type feed struct {
	*testing.T
	session *sql.Session
	files   int
}

func newFeed(t *testing.T) *feed {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("in", 0o700))
	return &feed{T: t, session: newSession(t)}
}

// run adds words, and streams them as the column value.
func (f *feed) run(sink, options, query, words string) error {
	f.files++
	must(f.T, os.WriteFile(filepath.Join("in", fmt.Sprint(f.files, ".txt")), []byte(strings.ReplaceAll(words, " ", "\n")), 0o600))
	_, err := f.session.SQL(f.Context(), "CREATE STREAMING TABLE IF NOT EXISTS out USING "+sink+" OPTIONS (trigger 'available-now', checkpoint 'ckpt'"+options+") AS "+
		strings.ReplaceAll(query, "words", "STREAM text.`in`"))
	return err
}

func TestDatabaseInEachMode(t *testing.T) {
	const table = ", url 'jdbc:sqlite:out.db', dbtable 'out'"
	for _, c := range []struct{ options, query, want string }{
		{"", "SELECT value, 1 AS n FROM words", "[a1 a1 b1 b1 b1 c1]"},
		{", upsertKeys 'value'", "SELECT value, 1 AS n FROM words", "[a1 b1 c1]"},
		{", outputMode 'update', upsertKeys 'value'", "SELECT value, count(*) AS n FROM words GROUP BY value", "[a2 b3 c1]"},
		{", outputMode 'complete'", "SELECT value, count(*) AS n FROM words GROUP BY value ORDER BY n DESC LIMIT 1", "[b3]"},
	} {
		f := newFeed(t)
		must(t, f.run("jdbc", table+c.options, c.query, "a a b"))
		must(t, f.run("jdbc", table+c.options, c.query, "b b c"))
		rows, err := sql.Collect[string](t.Context(), f.session.Read().JDBC("jdbc:sqlite:out.db", "out").SelectExpr("concat(value, n) AS row").OrderBy("row"))
		must(t, err)
		if fmt.Sprint(rows) != c.want {
			t.Errorf("%+v: got %v", c, rows)
		}
	}
}

func TestConsole(t *testing.T) {
	f := newFeed(t)
	stdout := os.Stdout
	printed, err := os.Create("printed")
	must(t, err)
	os.Stdout = printed
	err = f.run("console", ", numRows 2", "SELECT value FROM words", "a \x1b[0m c")
	os.Stdout = stdout
	must(t, errors.Join(err, printed.Close()))
	text, err := os.ReadFile("printed")
	must(t, err)
	if got := string(text); !strings.HasPrefix(got, "Batch 0\n") || !strings.HasSuffix(got, "the first 2 of 3 rows\n") ||
		!strings.Contains(got, "[0m") || strings.Contains(got, "\x1b") {
		t.Errorf("it printed\n%s", got)
	}
}

func TestRefusals(t *testing.T) {
	const table = ", url 'jdbc:sqlite:out.db', dbtable 'out'"
	for _, c := range []struct{ sink, options, query, want string }{
		{"jdbc", table + ", outputMode 'update'", "SELECT value, count(*) AS n FROM words GROUP BY value", "needs the option upsertKeys"},
		{"jdbc", table + ", upsertKey 'value'", "SELECT * FROM words", "upsertkey is not supported"},
		{"jdbc", table, "SELECT array(value) AS list FROM words", "cannot store"},
		{"console", ", truncate true", "SELECT * FROM words", "never cut short"},
		{"console LOCATION 'x'", "", "SELECT * FROM words", "no location"},
		{"console", "", "SELECT * FROM STREAM rate.`0`", "rowsPerSecond must be"},
		{"console", "", "SELECT * FROM STREAM rate.`1` WITH (schema 'a INT')", "takes no schema"},
		{"console", "", "SELECT * FROM STREAM socket.nowhere", "host and port"},
		{"console", "", "SELECT * FROM STREAM socket.`" + serve(t, "") + "`", "available-now"},
	} {
		if err := newFeed(t).run(c.sink, c.options, c.query, "a"); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
