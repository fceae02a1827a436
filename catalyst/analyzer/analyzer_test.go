package analyzer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// definitions are the objects that every test can use.
var definitions = []string{
	"CREATE TABLE t (a INT, b INT, s STRING)",
	"CREATE TABLE u (a INT, c BIGINT, d DATE)",
	"CREATE TABLE n (id INT, p STRUCT<x: INT, y: STRING>, list ARRAY<INT>, m MAP<STRING, INT>)",
	"CREATE TABLE sized (code CHAR(3), note VARCHAR(5), day INT DEFAULT 7) PARTITIONED BY (day)",
	"CREATE VIEW v AS SELECT a, b + 1 AS next FROM t",
	"CREATE VIEW circular AS SELECT * FROM circular",
	"CREATE FUNCTION scaled(x INT, factor INT DEFAULT 2) RETURNS BIGINT RETURN x * factor",
	"CREATE FUNCTION above(least INT) RETURNS TABLE (found INT) RETURN SELECT b FROM t WHERE a > least",
}

// A catalog holds definitions by name.
type catalog map[string]ast.Statement

type table types.Schema

func (t table) Schema() types.Schema { return types.Schema(t) }

func (table) Statistics([]int) columnar.Statistics { return columnar.Statistics{} }

func (c catalog) define(t testing.TB, text string) {
	statement, err := parser.Statement(text, parser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c[strings.Fields(strings.ReplaceAll(text, "(", " "))[2]] = statement
}

func (c catalog) target(name ast.Name) analyzer.Target {
	def := c[name.Last()].(*ast.CreateTable)
	target := analyzer.Target{Name: name.String()}
	for _, column := range def.Columns {
		target.Columns = append(target.Columns, types.Field{Name: column.Name, Type: column.Type})
		target.Defaults = append(target.Defaults, column.Default)
	}
	for _, column := range def.PartitionedBy {
		target.Partitions = append(target.Partitions, column.Name)
	}
	return target
}

func (c catalog) Table(name ast.Name, _ []ast.Property, _ catalyst.Origin) (*catalyst.Table, error) {
	full := ast.Name{"spark_catalog", "default", name.Last()}
	switch def := c[name.Last()].(type) {
	case *ast.CreateTable:
		return &catalyst.Table{Name: full, Relation: table(c.target(name).Columns)}, nil
	case *ast.CreateView:
		return &catalyst.Table{Name: full, View: &catalyst.View{Query: def.Query}}, nil
	default:
		return nil, sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "no table named %s", name)
	}
}

func (catalog) File(path string, _ []ast.Property) (*catalyst.Table, error) {
	return nil, sqlerr.New("PATH_NOT_FOUND", "no file named %s", path)
}

func (c catalog) Function(name ast.Name, _ catalyst.Origin) (*catalyst.SQLFunction, error) {
	if def, ok := c[name.Last()].(*ast.CreateFunction); ok {
		return &catalyst.SQLFunction{Definition: def}, nil
	}
	return nil, nil
}

func (catalog) Variable(name string) (columnar.Value, bool) {
	return columnar.IntValue(types.Int, 42), strings.EqualFold(name, "answer")
}

func newAnalyzer(t testing.TB) *analyzer.Analyzer {
	objects := catalog{}
	for _, text := range definitions {
		objects.define(t, text)
	}
	registry := builtin.Registry()
	return &analyzer.Analyzer{
		Catalog:    objects,
		Functions:  registry,
		Evaluator:  registry.Evaluator(),
		Session:    &catalyst.Session{Timestamp: types.Timestamp},
		Positional: []columnar.Value{columnar.IntValue(types.BigInt, 5)},
		Named:      map[string]columnar.Value{"word": columnar.StringValue("hi")},
	}
}

// analyze returns the plan of a query or an INSERT, and fails the test if that is not a valid plan.
func analyze(t testing.TB, a *analyzer.Analyzer, text string) (node plan.Node, err error) {
	statement, err := parser.Statement(text, parser.Options{})
	if err != nil {
		return nil, err
	}
	if insert, ok := statement.(*ast.Insert); ok {
		node, _, err = a.Insert(insert, a.Catalog.(catalog).target(insert.Table))
	} else if result, queryErr := a.Query(statement.(*ast.QueryStatement).Query); queryErr == nil {
		node = result.Plan
	} else {
		err = queryErr
	}
	if err != nil {
		return nil, err
	}
	if err := plan.Validate(node); err != nil {
		t.Errorf("%.200s: %v\n%.2000s", text, err, plan.Format(node))
	}
	return node, nil
}

// TestCases runs the files under testdata. The command plan prints a plan or a whole error, and
// describe prints, for the query on each line, its columns or the class of its error.
func TestCases(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		a := newAnalyzer(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "plan" {
				node, err := analyze(t, a, d.Input)
				if err != nil {
					return err.Error()
				}
				return plan.Format(node)
			}
			var lines []string
			for query := range strings.Lines(d.Input) {
				lines = append(lines, describe(analyze(t, a, query)))
			}
			return strings.Join(lines, "\n")
		})
	})
}

func describe(node plan.Node, err error) string {
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		if !known.Pos.Known() {
			return "no position: " + err.Error()
		}
		return string(known.Class)
	}
	var columns []string
	for _, column := range node.Output() {
		columns = append(columns, column.Name+": "+column.T.String())
	}
	return strings.Join(columns, " | ")
}

// repeated joins count copies of format, each given its number.
func repeated(format, separator string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

var largeQueries = []struct {
	name, text string
	columns    int
}{
	{"columns", "SELECT " + repeated("c%d + 1", ", ", 2000) + " FROM (SELECT " + repeated("a AS c%d", ", ", 2000) + " FROM t)", 2000},
	{"groups", "SELECT " + repeated("a + %d", ", ", 2000) + ", count(*) FROM t GROUP BY ALL HAVING count(*) > 1 ORDER BY ALL", 2001},
	{"union", repeated("SELECT a, %d FROM t", " UNION ALL ", 1000), 2},
	{"in", "SELECT a FROM t WHERE a IN (" + repeated("%d", ", ", 10000) + ")", 1},
	{"join", "SELECT * FROM t " + repeated("JOIN u u%[1]d ON u%[1]d.a = t.a", " ", 30), 93},
	{"values", "VALUES " + repeated("(%d, 'x')", ", ", 10000), 2},
}

func TestLargeQueries(t *testing.T) {
	for _, query := range largeQueries {
		node, err := analyze(t, newAnalyzer(t), query.text)
		if err != nil {
			t.Fatalf("%s: %v", query.name, err)
		}
		if got := len(node.Output()); got != query.columns {
			t.Errorf("%s: got %d columns, want %d", query.name, got, query.columns)
		}
	}
}

func BenchmarkLargeQueries(b *testing.B) {
	for _, query := range largeQueries {
		a := newAnalyzer(b)
		parsed, err := parser.Query(query.text, parser.Options{})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(query.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := a.Query(parsed); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestExponentialViewsAreRefused(t *testing.T) {
	a := newAnalyzer(t)
	a.Catalog.(catalog).define(t, "CREATE VIEW w0 AS TABLE t")
	for i := range 40 {
		a.Catalog.(catalog).define(t, fmt.Sprintf("CREATE VIEW w%d AS TABLE w%[2]d UNION ALL TABLE w%[2]d", i+1, i))
	}
	if _, err := analyze(t, a, "TABLE w40"); sqlerr.ClassOf(err) != sqlerr.LimitExceeded {
		t.Errorf("got %v, want %s", err, sqlerr.LimitExceeded)
	}
}

func TestExponentialExpressionsAreRefused(t *testing.T) {
	text := "SELECT " + strings.Repeat("CASE ", 40) + "a" + strings.Repeat(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 40) + " FROM t"
	if _, err := analyze(t, newAnalyzer(t), text); sqlerr.ClassOf(err) != sqlerr.LimitExceeded {
		t.Errorf("got %v, want %s", err, sqlerr.LimitExceeded)
	}
}

// FuzzAnalyze checks that whatever parses is refused with a class of its own, or yields a valid plan.
func FuzzAnalyze(f *testing.F) {
	paths, err := filepath.Glob("testdata/[a-z]*")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path) // the folder of past failures yields no seeds
		for line := range strings.Lines(string(text)) {
			if _, err := parser.Query(line, parser.Options{}); err == nil {
				f.Add(line)
			}
		}
	}
	a := newAnalyzer(f)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parser.Query(text, parser.Options{}); err != nil {
			return
		}
		if _, err := analyze(t, a, text); sqlerr.ClassOf(err) == sqlerr.Internal {
			t.Fatal(err)
		}
	})
}
