package optimizer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/optimizer"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/parser"
)

// A table has a few rows, and claims to have many: no answer may depend on statistics.
type table struct {
	query   string
	claimed float64
	// distinct is the claimed number of values of each column. Those of an INT run from 1.
	distinct []float64

	schema types.Schema
	rows   [][]columnar.Value
}

func (t *table) Schema() types.Schema { return t.schema }

func (t *table) Statistics(columns []int) columnar.Statistics {
	statistics := columnar.Statistics{Rows: t.claimed}
	for _, i := range columns {
		column := columnar.ColumnStatistics{Distinct: t.distinct[i]}
		if t.schema[i].Type.Equal(types.Int) {
			column.Min = columnar.IntValue(types.Int, 1)
			column.Max = columnar.IntValue(types.Int, int64(t.distinct[i]))
		}
		statistics.Columns = append(statistics.Columns, column)
	}
	return statistics
}

// A fixture is a catalog, and all that it takes to analyze and run a query.
type fixture struct {
	catalyst.Catalog
	tables  map[string]*table
	env     optimizer.Env
	cluster *rdd.Context
}

func newFixture(t *testing.T) *fixture {
	cluster, err := rdd.NewContext(rdd.Config{Master: "local"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Close() })
	f := &fixture{cluster: cluster, env: optimizer.Env{
		Evaluator: eval.NewEvaluator(builtin.Registry()),
		Functions: builtin.Registry(),
		Session:   &catalyst.Session{Timestamp: types.Timestamp},
		Validate:  true,
	}}
	f.tables = map[string]*table{
		"t": {query: "VALUES (1, 10, '1'), (1, 20, '7'), (2, NULL, 'x'), (3, 0, NULL), (NULL, 30, '9') t(a, b, s)", claimed: 1000, distinct: []float64{100, 100, 100}},
		"u": {query: "VALUES (1, 10), (1, 10), (1, 15), (3, NULL), (4, 40), (NULL, 5) u(x, y)", claimed: 1000, distinct: []float64{100, 100}},
		"nested": {query: "SELECT named_struct('p', 1, 'q', named_struct('r', 2, 'z', 3)) st, array(named_struct('k', 4, 'v', 5)) list",
			claimed: 1000, distinct: []float64{0, 0}},
		"sale": {query: "VALUES (1, 1, 1, 5, 1.50), (1, 1, 1, 6, 2.25), (1, 2, 2, 7, 3.00), (2, 2, 1, NULL, 4.00), (9, NULL, 2, 1, NULL) t(buyer, item, shop, units, paid)",
			claimed: 1e7, distinct: []float64{1e5, 1e4, 100, 50, 900}},
		"person":     {query: "VALUES (1, 'ann', 1), (2, 'bo', 2), (2, 'bo', 1), (3, 'cy', 1) t(person_id, name, town)", claimed: 1e5, distinct: []float64{1e5, 1e5, 500}},
		"town":       {query: "VALUES (1, 'north'), (2, 'south') t(town_id, region)", claimed: 500, distinct: []float64{500, 20}},
		"town_paths": {query: "VALUES (1, 'north', 'n.csv'), (2, 'south', 's.csv') t(town_id, region, path)", claimed: 500, distinct: []float64{500, 20, 2}},
		"product":    {query: "VALUES (1, 'red'), (2, 'blue') t(product_id, colour)", claimed: 1e4, distinct: []float64{1e4, 50}},
		"stock":      {query: "VALUES (1, 1, 3), (2, 2, 4) t(stock_item, stock_shop, held)", claimed: 5e4, distinct: []float64{1e4, 100, 10}},
	}
	for _, table := range f.tables {
		n := f.analyze(t, table.query)
		table.schema = plan.Schema(n)
		if table.rows, err = f.execute(t, n); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func (f *fixture) Table(name ast.Name, _ []ast.Property, _ catalyst.Origin) (*catalyst.Table, error) {
	if table := f.tables[name[0]]; table != nil {
		found := &catalyst.Table{Name: name, Relation: table}
		if paths := f.tables[name[0]+"_paths"]; paths != nil {
			found.WithPaths = func() catalyst.Relation { return paths }
		}
		return found, nil
	}
	return nil, sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "no table named %s", name)
}

func (f *fixture) Function(ast.Name, catalyst.Origin) (*catalyst.SQLFunction, error) { return nil, nil }

func (f *fixture) Variable(string) (columnar.Value, bool) { return columnar.Value{}, false }

func (f *fixture) tryAnalyze(sql string) (plan.Node, error) {
	query, err := parser.Query(sql, parser.Options{})
	if err != nil {
		return nil, err
	}
	a := analyzer.Analyzer{Catalog: f, Functions: f.env.Functions, Evaluator: f.env.Evaluator, Session: f.env.Session}
	result, err := a.Query(query)
	if err != nil {
		return nil, err
	}
	return result.Plan, nil
}

func (f *fixture) analyze(t *testing.T, sql string) plan.Node {
	t.Helper()
	n, err := f.tryAnalyze(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return n
}

// withRows replaces a scan by the rows of its table.
func withRows(n plan.Node) plan.Node {
	scan, ok := n.(*plan.Scan)
	if !ok {
		return n
	}
	values := &plan.Values{Columns: scan.Columns}
	for _, stored := range scan.Relation.(*table).rows {
		var row []expr.Expr
		for i, index := range scan.Indexes {
			row = append(row, expr.Constant(narrow(stored[index], scan.Columns[i].T)))
		}
		values.Rows = append(values.Rows, row)
	}
	return values
}

// narrow drops the struct fields that t lacks.
func narrow(x columnar.Value, t *types.Type) columnar.Value {
	if !t.IsNested() {
		return x
	}
	narrowed := columnar.Value{Type: t, Null: x.Null}
	for i, elem := range x.Elems {
		if t.Kind == types.KindArray {
			narrowed.Elems = append(narrowed.Elems, narrow(elem, t.Elem))
		} else if at := slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == x.Type.Fields[i].Name }); at >= 0 {
			narrowed.Elems = append(narrowed.Elems, narrow(elem, t.Fields[at].Type))
		}
	}
	return narrowed
}

func (f *fixture) execute(t *testing.T, n plan.Node) ([][]columnar.Value, error) {
	chosen, err := physical.Choose(optimizer.Transform(n, withRows))
	if err != nil {
		return nil, err
	}
	config := operator.Config{Cluster: f.cluster, Functions: builtin.Registry(), Memory: memory.NewBudget(1 << 30), BatchSize: 64, Partitions: 2}
	execution := exec.New(t.Context(), config, chosen)
	defer execution.Close()
	batches, err := execution.Rows()
	if err != nil {
		return nil, err
	}
	parts, err := rdd.RunJob(t.Context(), batches, func(_ *rdd.Task, in rdd.Input[*columnar.Batch]) (rows [][]columnar.Value, err error) {
		err = in(func(b *columnar.Batch) error {
			for i := range b.Rows {
				var row []columnar.Value
				for _, column := range b.Columns {
					row = append(row, column.Value(i))
				}
				rows = append(rows, row)
			}
			return nil
		})
		return rows, err
	})
	return slices.Concat(parts...), err
}

// answer returns the rows of n as sorted lines, or the class of its error.
func (f *fixture) answer(t *testing.T, n plan.Node) string {
	t.Helper()
	rows, err := f.execute(t, n)
	if sqlerr.ClassOf(err) == sqlerr.Internal {
		t.Fatalf("%v\n%s", err, plan.Format(n))
	}
	if err != nil {
		return fmt.Sprintf("error %s\n", sqlerr.ClassOf(err))
	}
	var lines []string
	for _, row := range rows {
		var cells []string
		for _, value := range row {
			cell := "NULL"
			if !value.Null {
				cell = text.Literal(value)
			}
			cells = append(cells, cell)
		}
		lines = append(lines, strings.Join(cells, " ")+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// checkAnswers requires each of plans, and the fully optimized one, to give the answer that n does
// with the required rules alone, and returns that.
func (f *fixture) checkAnswers(t *testing.T, sql string, n plan.Node, plans ...plan.Node) string {
	t.Helper()
	optimize := func(requiredOnly bool) plan.Node {
		env := f.env
		env.RequiredOnly = requiredOnly
		optimized, err := optimizer.Optimize(n, env)
		if err != nil {
			t.Fatalf("%s\n%v", sql, err)
		}
		return optimized
	}
	want := f.answer(t, optimize(true))
	for _, p := range append(plans, optimize(false)) {
		if got := f.answer(t, p); got != want {
			t.Errorf("%s\ngives\n%swant\n%sby\n%s", sql, got, want, plan.Format(p))
		}
	}
	return want
}
