package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// mapSubqueries applies f to the plan of each subquery of n itself.
func mapSubqueries(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	return plan.MapExpressions(n, func(e expr.Expr) expr.Expr { return mapPlans(e, f) })
}

// mapPlans applies f to the plan of each subquery in e.
func mapPlans(e expr.Expr, f func(plan.Node) plan.Node) expr.Expr {
	return expr.Transform(e, func(node expr.Expr) expr.Expr {
		subquery, ok := node.(*plan.Subquery)
		if !ok {
			return node
		}
		changed := *subquery
		if changed.Plan = f(subquery.Plan); changed.Plan == subquery.Plan {
			return node
		}
		return &changed
	})
}

// mapValues is [plan.MapExpressions] for an f that could replace a generator: it gets the arguments instead.
func mapValues(n plan.Node, f func(expr.Expr) expr.Expr) plan.Node {
	if is[*plan.Generate](n) {
		return plan.MapExpressions(n, func(generator expr.Expr) expr.Expr { return expr.MapChildren(generator, f) })
	}
	return plan.MapExpressions(n, f)
}

// mapChildren applies f to the inputs of n and to the plans of its subqueries.
func mapChildren(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	return mapSubqueries(plan.MapInputs(n, f), f)
}

// transform rewrites the tree n and its subqueries from the leaves up.
func transform(n plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	return rewrite(mapChildren(n, func(child plan.Node) plan.Node { return transform(child, rewrite) }))
}

// anyNode reports whether test holds for some node of the tree n or of its subqueries.
func anyNode(n plan.Node, test func(plan.Node) bool) bool {
	found := false
	plan.Walk(n, func(node plan.Node) { found = found || test(node) })
	return found
}

// withInput returns a node that has one input over another one.
func withInput(n, input plan.Node) plan.Node {
	return plan.MapInputs(n, func(plan.Node) plan.Node { return input })
}

// withSides returns j over other inputs, and with another condition.
func withSides(j *plan.Join, left, right plan.Node, conds []expr.Expr) *plan.Join {
	changed := *j
	changed.Left, changed.Right, changed.Cond = left, right, condition(conds)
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

func sameColumns(a, b []*expr.Column) bool {
	return slices.EqualFunc(a, b, func(x, y *expr.Column) bool { return x.ID == y.ID })
}

func outputSet(n plan.Node) expr.Set {
	return expr.SetOf(n.Output())
}

// A substitution maps columns to the expressions that replace them.
type substitution map[expr.ID]expr.Expr

func substitutionOf(items []expr.Named) substitution {
	s := make(substitution, len(items))
	for _, item := range items {
		s[item.Column.ID] = item.Expr
	}
	return s
}

func (s substitution) apply(e expr.Expr) expr.Expr {
	return expr.Substitute(e, s)
}

func (s substitution) applyAll(list []expr.Expr) []expr.Expr {
	return mapSlice(list, s.apply)
}

// covers reports whether s replaces every column of e.
func (s substitution) covers(e expr.Expr) bool {
	for id := range expr.References(e) {
		if s[id] == nil {
			return false
		}
	}
	return true
}

// pairwise compares a and b, position by position.
func pairwise[A, B expr.Expr](op string, a []A, b []B) []expr.Expr {
	conds := make([]expr.Expr, len(a))
	for i := range a {
		conds[i] = expr.Compare(op, a[i], b[i])
	}
	return conds
}

func mapSlice[T, U any](list []T, f func(T) U) []U {
	mapped := make([]U, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}

// partition separates the items for which test holds from the others, keeping their order.
func partition[T any](list []T, test func(T) bool) (yes, no []T) {
	for _, item := range list {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// where returns the items for which test holds.
func where[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !test(item) })
}

// every reports whether test holds for all items.
func every[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// pick returns the items at the given positions.
func pick[T any](list []T, positions []int) []T {
	return mapSlice(positions, func(i int) T { return list[i] })
}

// firstPositions returns 0 to n-1.
func firstPositions(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func is[T plan.Node](n plan.Node) bool {
	_, ok := n.(T)
	return ok
}
