package analyzer_test

import (
	"testing"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// frames builds queries one step at a time, as DataFrames do.
type frames struct {
	*testing.T
	*analyzer.Analyzer
}

func (f frames) step(q ast.Query) *analyzer.Result {
	f.Helper()
	result, err := f.Query(q)
	if err == nil {
		err = plan.Validate(result.Plan)
	}
	if err != nil {
		f.Fatal(err)
	}
	return result
}

func (f frames) column(of *analyzer.Result, name string) ast.Expr {
	column, err := f.Column(of, named(name))
	if err != nil {
		f.Fatal(err)
	}
	return &ast.ResolvedExpr{Value: column}
}

func (f frames) expect(result *analyzer.Result, want string) {
	f.Helper()
	if got := plan.Format(result.Plan); got != want {
		f.Errorf("got\n%swant\n%s", got, want)
	}
}

func named(parts ...string) *ast.Column {
	return &ast.Column{Name: parts}
}

func input(result *analyzer.Result) ast.Query {
	return &ast.ResolvedQuery{Plan: result}
}

func equal(left, right ast.Expr) ast.Expr {
	return &ast.Call{Name: "=", Syntax: ast.Operator, Args: []ast.Expr{left, right}}
}

func TestSelfJoinKeepsSidesApart(t *testing.T) {
	f := frames{t, newAnalyzer(t)}
	left := f.step(&ast.Table{Name: ast.Name{"t"}})
	right := f.step(&ast.Aliased{Input: input(left), Name: "r"})
	joined := f.step(&ast.Join{Left: input(left), Right: input(right), On: equal(f.column(left, "a"), f.column(right, "a"))})
	f.expect(f.step(&ast.Select{From: input(joined), Items: []ast.Expr{f.column(right, "b"), named("t", "s")}}), `Project b#1, s#2
  Join Inner on (a#3 = a#4)
    Scan t [a#3, b#5, s#2]
    Scan t [a#4, b#1, s#6]
`)
	_, err := f.Query(&ast.Join{Left: input(left), Right: input(left), On: equal(f.column(left, "a"), f.column(left, "b"))})
	if sqlerr.ClassOf(err) != "AMBIGUOUS_COLUMN_REFERENCE" {
		t.Errorf("got %v for a column of both sides", err)
	}
}

func TestFilterSeesDroppedColumns(t *testing.T) {
	f := frames{t, newAnalyzer(t)}
	selected := f.step(&ast.Select{From: &ast.Table{Name: ast.Name{"t"}}, Items: []ast.Expr{named("s")}})
	f.expect(f.step(&ast.Select{From: input(selected), Where: equal(named("a"), named("b")), Pipe: true}), `Project s#1
  Filter (a#2 = b#3)
    Project s#1, a#2, b#3
      Scan t [a#2, b#3, s#1]
`)
}
