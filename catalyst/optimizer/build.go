package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// withInput returns a node that has one input over another one.
func withInput(n, input plan.Node) plan.Node {
	return plan.MapInputs(n, func(plan.Node) plan.Node { return input })
}

// withSides returns j over other inputs, and with another condition.
func withSides(j *plan.Join, left, right plan.Node, conds []expr.Expr) *plan.Join {
	changed := *j
	changed.Left = left
	changed.Right = right
	changed.Cond = condition(conds)
	return &changed
}

// mirrored returns a right outer join as a left outer one, whose columns are in another order.
func mirrored(j *plan.Join) *plan.Join {
	return &plan.Join{Kind: plan.LeftOuter, Left: j.Right, Right: j.Left, Cond: j.Cond}
}

// condition joins conds as a join wants them: nil for none.
func condition(conds []expr.Expr) expr.Expr {
	if cond := expr.And(conds...); cond != expr.Expr(expr.True) {
		return cond
	}
	return nil
}

// filter keeps the rows of n that meet conds.
func filter(n plan.Node, conds ...expr.Expr) plan.Node {
	if cond := condition(conds); cond != nil {
		return &plan.Filter{Input: n, Cond: cond}
	}
	return n
}

// restrict makes n yield just the given columns, in that order.
func restrict(n plan.Node, columns []*expr.Column) plan.Node {
	if sameColumns(n.Output(), columns) {
		return n
	}
	return &plan.Project{Input: n, Items: expr.PassThrough(columns)}
}

// define pairs columns with their values.
func define[E expr.Expr](columns []*expr.Column, values []E) []expr.Named {
	items := make([]expr.Named, len(columns))
	for i, column := range columns {
		items[i] = expr.Named{Column: column, Expr: values[i]}
	}
	return items
}

// rename makes n yield its columns as the given ones.
func rename(n plan.Node, columns []*expr.Column) plan.Node {
	return &plan.Project{Input: n, Items: define(columns, n.Output())}
}

// fresh returns new columns like the given ones.
func fresh(columns []*expr.Column) []*expr.Column {
	return mapSlice(columns, func(c *expr.Column) *expr.Column { return expr.NewColumn(c.Name, c.T) })
}

// nulls defines each of columns as NULL.
func nulls(columns []*expr.Column) []expr.Named {
	return define(columns, mapSlice(expr.Types(columns), expr.Null))
}

// oneRow returns a table of one row and no column.
func oneRow() *plan.Values {
	return &plan.Values{Rows: [][]expr.Expr{nil}}
}

// countRows returns count(*).
func countRows() *expr.Aggregate {
	return &expr.Aggregate{Name: "count", T: types.BigInt}
}

// pairwise compares a and b, position by position.
func pairwise[A, B expr.Expr](op string, a []A, b []B) []expr.Expr {
	conds := make([]expr.Expr, len(a))
	for i := range a {
		conds[i] = expr.Compare(op, a[i], b[i])
	}
	return conds
}
