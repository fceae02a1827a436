package ml_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/pgwire"
)

// transcript runs a script, and returns its rows, warnings and errors.
func transcript(t *testing.T, s *sql.Session, script string) string {
	var out strings.Builder
	ctx := sql.WithWarnings(t.Context(), func(warning *sql.Error) { fmt.Fprintln(&out, "warning:", warning) })
	for df, err := range s.Script(ctx, "", script) {
		var rows []sql.Row
		if err == nil {
			rows, err = df.Collect(ctx)
		}
		if failure, ok := errors.AsType[*sql.Error](err); ok {
			fmt.Fprintf(&out, "error: [%s] %s\n", failure.Class, failure.Msg)
			continue
		}
		check(t, err)
		for _, row := range rows {
			fmt.Fprintln(&out, row...)
		}
	}
	return out.String()
}

func TestStatements(t *testing.T) {
	s := newSession(t)
	datadriven.RunTest(t, "testdata/statements", func(t *testing.T, d *datadriven.TestData) string { return transcript(t, s, d.Input) })
}

func TestWarehouseServesGoAndSQL(t *testing.T) {
	warehouse := sql.WithWarehouse(t.TempDir())
	first := newSession(t, warehouse)
	df := sql.FromSlice(first, samples(100))
	pipeline := must(estimators()["pipeline"].FitStage(t.Context(), df, 0))
	check(t, ml.Publish(t.Context(), first, "p", pipeline.(ml.Model)))
	query(t, first, "CREATE MODEL m USING linear_regression AS SELECT id AS x, 2 * id AS label FROM range(9)")

	later := newSession(t, warehouse)
	check(t, sql.FromSlice(later, samples(100)).CreateTempView(t.Context(), "t"))
	wantRows(t, query(t, later, "SELECT * FROM predict(p, TABLE t)"), fmt.Sprint(must(pipeline.Transform(df).Collect(t.Context()))))
	made := must(ml.Lookup[*ml.SQLModel](t.Context(), later, "m"))
	wantRows(t, made.Transform(query(t, later, "SELECT 21 AS x")).SelectExpr("round(prediction, 6)"), "[[42]]")
	if described := transcript(t, later, "DESCRIBE MODEL p"); !strings.Contains(described, "stage linear_regression\niterations") {
		t.Errorf("got\n%s", described)
	}
}

// serve returns a client of a server of s, which writes what it is told to notices.
func serve(t *testing.T, s *sql.Session, config pgwire.Config, notices *strings.Builder) *pgconn.PgConn {
	config.Trust = true
	server := must(pgwire.NewServer(s, config))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	served := make(chan error)
	go func() { served <- server.Serve(listener) }()
	settings := must(pgconn.ParseConfig("postgres://ann@" + listener.Addr().String() + "/db?sslmode=disable"))
	settings.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { notices.WriteString(notice.Message) }
	conn := must(pgconn.ConnectConfig(t.Context(), settings))
	t.Cleanup(func() {
		check(t, errors.Join(conn.Close(context.Background()), server.Shutdown(context.Background()), <-served))
	})
	return conn
}

func TestFromAPostgresClient(t *testing.T) {
	var notices strings.Builder
	s := newSession(t)
	writer := serve(t, s, pgwire.Config{}, &notices)
	reader := serve(t, s, pgwire.Config{ReadOnly: true}, &notices)
	const create = "CREATE OR REPLACE MODEL m USING logistic_regression OPTIONS (maxIter '1') AS SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (8, 'b'), (9, 'b')) v(x, label)"
	check(t, writer.Exec(t.Context(), create).Close())
	if !strings.Contains(notices.String(), "ML_NOT_CONVERGED") {
		t.Errorf("the notices are %q", &notices)
	}
	result := reader.ExecParams(t.Context(), "SELECT prediction FROM predict(m, TABLE (SELECT $1::int AS x))", [][]byte{[]byte("10")}, nil, nil, nil).Read()
	if got := fmt.Sprintf("%s", result.Rows); result.Err != nil || got != "[[b]]" {
		t.Errorf("got %s, %v", got, result.Err)
	}
	outside := t.TempDir() + "/rows.csv"
	check(t, os.WriteFile(outside, []byte("x\n1\n2\n"), 0o666))
	for _, c := range []struct {
		conn       *pgconn.PgConn
		text, code string
	}{
		{reader, create, "25006"},
		{reader, "DROP MODEL m", "25006"},
		{writer, "CREATE MODEL n USING kmeans AS SELECT * FROM '" + outside + "'", "42501"},
	} {
		err := c.conn.Exec(t.Context(), c.text).Close()
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != c.code {
			t.Errorf("%s: got %v, want %s", c.text, err, c.code)
		}
	}
}
