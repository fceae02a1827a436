package postgres_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/dialecttest"
	"github.com/gosql/gosql/sql/postgres"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// TestRecorded checks that gosql gives the column names, the types and the rows that PostgreSQL 15 gave.
func TestRecorded(t *testing.T) {
	session := sessionWithTables(t)
	dialecttest.Recorded(t, "testdata/recorded", func(script string) ([][]string, error) {
		return printer.Run(session.NewSession(), script)
	})
}

// TestServer checks the recorded answers against the PostgreSQL 15 that GOSQL_TEST_POSTGRES names, as in
// postgres://postgres@127.0.0.1:5432/postgres. With -rewrite it records them. It works in a database of its own.
func TestServer(t *testing.T) {
	url := os.Getenv("GOSQL_TEST_POSTGRES")
	if url == "" {
		t.Skip("GOSQL_TEST_POSTGRES is not set")
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	config.RuntimeParams["TimeZone"] = "UTC"
	admin := connect(t, config)
	config = config.Copy()
	config.Database = fmt.Sprintf("gosql_test_%d", time.Now().UnixNano())
	execute(t, admin, "CREATE DATABASE "+config.Database+" TEMPLATE template0 ENCODING 'UTF8' LC_COLLATE 'C' LC_CTYPE 'C.UTF-8'")
	t.Cleanup(func() { execute(t, admin, "DROP DATABASE "+config.Database+" WITH (FORCE)") })
	conn := connect(t, config)
	execute(t, conn, strings.Join(dialecttest.Tables(t), ";"))
	datadriven.Walk(t, "testdata/recorded", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			execute(t, conn, "RESET ALL")
			rows, err := ask(conn, d.Input)
			return dialecttest.Show(d, rows, err)
		})
	})
}

// TestOwn has what PostgreSQL cannot answer: Spark's syntax, refusals, and the differences that the manual lists.
func TestOwn(t *testing.T) {
	session := sessionWithTables(t)
	dialecttest.Own(t, func(script string) ([][]string, error) { return printer.Run(session.NewSession(), script) })
}

func sessionWithTables(t *testing.T) *sql.Session {
	session := dialecttest.NewSession(t, postgres.Name)
	if _, err := printer.Run(session, strings.Join(dialecttest.Tables(t), ";")); err != nil {
		t.Fatal(err)
	}
	return session
}

var printer = dialecttest.Printer{
	Heading: func(field types.Field) string {
		t, _ := pgtypes.Of(field.Type)
		return heading(field.Name, t.OID)
	},
	Cell: func(x columnar.Value) string {
		if x.Null {
			return cell(nil, 0)
		}
		t, _ := pgtypes.Of(x.Type)
		return cell(pgtypes.NewEncoder(x.Type, pgtypes.Text, time.UTC)([]byte{}, x.Vector(), 0), t.OID)
	},
}

// heading names a column and its type. gosql has one type for the values of all strings.
func heading(name string, oid pgtypes.OID) string {
	t := pgtypes.ByOID(oid)
	switch {
	case t == nil:
		return fmt.Sprintf("%s %d", name, oid)
	case t.Category == 'S':
		return name + " text"
	case t.Elem != 0 && pgtypes.ByOID(t.Elem).Category == 'S':
		return name + " _text"
	}
	return name + " " + t.Name
}

// cell drops the last digits of a double, which depend on the order of a sum and on the math library.
func cell(text []byte, oid pgtypes.OID) string {
	if text == nil {
		return "NULL"
	}
	if x, err := strconv.ParseFloat(string(text), 64); err == nil && oid == pgtype.Float8OID {
		return strconv.FormatFloat(x, 'g', 14, 64)
	}
	return string(text)
}

func connect(t *testing.T, config *pgconn.Config) *pgconn.PgConn {
	conn, err := pgconn.ConnectConfig(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := conn.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return conn
}

func execute(t *testing.T, conn *pgconn.PgConn, script string) {
	if _, err := ask(conn, script); err != nil {
		t.Fatalf("%s: %v", script, err)
	}
}

// ask returns the server's headings and rows for the last statement of script.
func ask(conn *pgconn.PgConn, script string) (rows [][]string, err error) {
	results := conn.Exec(context.Background(), script)
	for results.NextResult() {
		result := results.ResultReader()
		fields := result.FieldDescriptions()
		rows = [][]string{nil}
		for _, field := range fields {
			rows[0] = append(rows[0], heading(field.Name, field.DataTypeOID))
		}
		for result.NextRow() {
			var row []string
			for i, value := range result.Values() {
				row = append(row, cell(value, fields[i].DataTypeOID))
			}
			rows = append(rows, row)
		}
		_, _ = result.Close() // the closing of all results reports the error
	}
	return rows, results.Close()
}
