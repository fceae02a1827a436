package mysql_test

import (
	dbsql "database/sql"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	_ "github.com/go-sql-driver/mysql"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/dialecttest"
	_ "github.com/gosql/gosql/sql/mysql"
)

// TestRecorded checks that gosql gives the column names and the rows that MySQL gave.
func TestRecorded(t *testing.T) {
	session := sessionWithTables(t)
	dialecttest.Recorded(t, "testdata/recorded", func(script string) ([][]string, error) { return run(session, script) })
}

// TestServer checks the recorded answers against the MySQL that GOSQL_TEST_MYSQL names, as in
// mysql://root@127.0.0.1:3306/test. With -rewrite it records them. It works in a database of its own.
func TestServer(t *testing.T) {
	dsn := os.Getenv("GOSQL_TEST_MYSQL")
	if dsn == "" {
		t.Skip("GOSQL_TEST_MYSQL is not set")
	}
	if address, err := url.Parse(dsn); err == nil && address.Scheme == "mysql" {
		password, _ := address.User.Password()
		dsn = fmt.Sprintf("%s:%s@tcp(%s)/", address.User.Username(), password, address.Host)
	}
	db, err := dbsql.Open("mysql", dsn)
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	execute := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
	database := fmt.Sprintf("test_gosql_%d", time.Now().UnixNano())
	execute("CREATE DATABASE " + database + " COLLATE utf8mb4_0900_bin")
	t.Cleanup(func() {
		execute("DROP DATABASE " + database)
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	execute("USE " + database)
	execute("SET NAMES utf8mb4 COLLATE utf8mb4_0900_bin, time_zone = '+00:00'")
	for _, statement := range dialecttest.Tables(t) {
		execute(strings.ReplaceAll(statement, "TIMESTAMP_NTZ", "DATETIME"))
	}
	datadriven.Walk(t, "testdata/recorded", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			rows, err := ask(db, d.Input)
			return dialecttest.Show(d, rows, err)
		})
	})
}

// TestOwn has what MySQL cannot answer: refusals, and gosql's statements.
func TestOwn(t *testing.T) {
	session := sessionWithTables(t)
	dialecttest.Own(t, func(script string) ([][]string, error) { return run(session, script) })
}

var printer = dialecttest.Printer{Heading: func(field types.Field) string { return field.Name }, Cell: cell}

var run, collect = printer.Run, printer.Collect

func newSession(t testing.TB) *sql.Session {
	return dialecttest.NewSession(t, "mysql")
}

func sessionWithTables(t *testing.T) *sql.Session {
	session := newSession(t)
	if _, err := run(session, strings.Join(dialecttest.Tables(t), ";")); err != nil {
		t.Fatal(err)
	}
	return session
}

// cell prints a value as the server does.
func cell(x columnar.Value) string {
	switch {
	case x.Null:
		return "NULL"
	case x.Type.IsFloating():
		return floatCell(x.Float)
	case x.Type.Kind == types.KindDayTimeInterval:
		sign, micros := "", x.Int
		if micros < 0 {
			sign, micros = "-", -micros
		}
		seconds := micros / 1e6
		return timeCell(fmt.Sprintf("%s%02d:%02d:%02d.%06d", sign, seconds/3600, seconds/60%60, seconds%60, micros%1e6))
	case x.Type.Kind == types.KindBinary:
		return x.Text
	}
	return text.Format(x, text.Cast, time.UTC)
}

// floatCell drops the last digits, which depend on the order of a sum and on the math library.
func floatCell(x float64) string {
	return strconv.FormatFloat(x+0, 'g', 14, 64)
}

func timeCell(written string) string {
	if !strings.Contains(written, ".") {
		return written
	}
	return strings.TrimSuffix(strings.TrimRight(written, "0"), ".")
}

// ask is like run, for the server.
func ask(db *dbsql.DB, query string) ([][]string, error) {
	result, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	columns, err := result.ColumnTypes()
	if err != nil {
		return nil, err
	}
	rows := [][]string{nil}
	cells := make([]dbsql.NullString, len(columns))
	targets := make([]any, len(columns))
	for i, column := range columns {
		rows[0] = append(rows[0], column.Name())
		targets[i] = &cells[i]
	}
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return nil, err
		}
		row := make([]string, len(cells))
		for i, value := range cells {
			row[i] = serverCell(value, columns[i].DatabaseTypeName())
		}
		rows = append(rows, row)
	}
	return rows, result.Err()
}

func serverCell(value dbsql.NullString, typeName string) string {
	if !value.Valid {
		return "NULL"
	}
	switch typeName {
	case "DOUBLE", "FLOAT":
		if x, err := strconv.ParseFloat(value.String, 64); err == nil {
			return floatCell(x)
		}
	case "DATETIME", "TIMESTAMP", "TIME":
		return timeCell(value.String)
	}
	return value.String
}
