// Package dialecttest runs text cases whose answers were recorded from another database.
package dialecttest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// Recorded checks that run gives the answers in the files of a folder. It reports every difference.
func Recorded(t *testing.T, folder string, run func(script string) ([][]string, error)) {
	if flag.Lookup("rewrite").Value.String() == "true" {
		t.Skip("only a real server records these answers")
	}
	datadriven.Walk(t, folder, func(t *testing.T, path string) {
		var faults []error // kept for the end, since a file stops at its first failure
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			rows, err := run(d.Input)
			if class := sqlerr.ClassOf(err); err != nil && (class == sqlerr.Internal || d.Expected != "error\n") {
				faults = append(faults, fmt.Errorf("%s: %s: %w", d.Pos, d.Input, err))
			} else if got := Show(d, rows, err); got != d.Expected {
				faults = append(faults, fmt.Errorf("%s: %s\ngot:\n%swant:\n%s", d.Pos, d.Input, got, d.Expected))
			}
			return d.Expected
		})
		if err := errors.Join(faults...); err != nil {
			t.Error(err)
		}
	})
}

// NewSession returns a session in a dialect, in UTC and with an empty warehouse, that ends with the test.
func NewSession(t testing.TB, dialect string) *sql.Session {
	session, err := sql.NewSession(sql.WithWarehouse(t.TempDir()), sql.WithMaster("local[2]"),
		sql.WithConfig("gosql.dialect", dialect), sql.WithConfig("spark.sql.session.timeZone", "UTC"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}

// Tables returns the statements of testdata/tables.sql.
func Tables(t *testing.T) []string {
	script, err := os.ReadFile("testdata/tables.sql")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(script), ";\n"), ";\n")
}

// Show prints the names and then the rows, sorted unless the case is "ordered".
func Show(d *datadriven.TestData, rows [][]string, err error) string {
	if err != nil {
		return "error\n"
	}
	var lines []string
	for _, row := range rows {
		line := strconv.Quote("| " + strings.Join(row, " | ") + " |")
		lines = append(lines, strings.NewReplacer(`\"`, `"`).Replace(line[1:len(line)-1])+"\n")
	}
	if d.Cmd != "ordered" && len(lines) > 0 {
		slices.Sort(lines[1:])
	}
	return strings.Join(lines, "")
}

// A Printer writes gosql's results as another database does.
type Printer struct {
	Heading func(types.Field) string
	Cell    func(columnar.Value) string
}

// Run returns the headings and the rows of the last statement of script.
func (p Printer) Run(session *sql.Session, script string) (rows [][]string, err error) {
	for frame, err := range session.Script(context.Background(), "", script) {
		if err == nil {
			rows, err = p.Collect(frame)
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// Collect returns the headings and the rows of frame.
func (p Printer) Collect(frame *sql.DataFrame) ([][]string, error) {
	schema, err := frame.Schema(context.Background())
	if len(schema) == 0 {
		return nil, err
	}
	rows := [][]string{nil}
	for _, field := range schema {
		rows[0] = append(rows[0], p.Heading(field))
	}
	for batch, err := range frame.Batches(context.Background()) {
		if err != nil {
			return nil, err
		}
		for i := range batch.Rows {
			var row []string
			for _, column := range batch.Columns {
				row = append(row, p.Cell(column.Value(i)))
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// Own runs the cases of testdata/own, whose answers are gosql's own. It shows an error with its place.
func Own(t *testing.T, run func(script string) ([][]string, error)) {
	datadriven.RunTest(t, "testdata/own", func(_ *testing.T, d *datadriven.TestData) string {
		rows, err := run(d.Input)
		if failure, ok := err.(*sql.Error); ok {
			return fmt.Sprintf("%s at %q: %s\n", failure.Class, failure.Pos.Text(), failure.Msg)
		}
		return Show(d, rows, err)
	})
}
