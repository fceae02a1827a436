package plan

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
)

// Inputs returns the inputs of n, in order. The plans of subqueries are not among them.
func Inputs(n Node) []Node {
	var inputs []Node
	MapInputs(n, func(input Node) Node {
		inputs = append(inputs, input)
		return input
	})
	return inputs
}

// edit returns n if keep is set, and otherwise a copy that change has been applied to.
func edit[T any](n *T, keep bool, change func(*T)) *T {
	if keep {
		return n
	}
	changed := *n
	change(&changed)
	return &changed
}

// MapInputs applies f to the inputs of n, in order. It returns n itself if f changed none.
func MapInputs(n Node, f func(Node) Node) Node {
	switch n := n.(type) {
	case *Project:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Project) { n.Input = input })
	case *Filter:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Filter) { n.Input = input })
	case *Aggregate:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Aggregate) { n.Input = input })
	case *Expand:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Expand) { n.Input = input })
	case *Window:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Window) { n.Input = input })
	case *Generate:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Generate) { n.Input = input })
	case *Sort:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Sort) { n.Input = input })
	case *Limit:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Limit) { n.Input = input })
	case *Sample:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Sample) { n.Input = input })
	case *Repartition:
		input := f(n.Input)
		return edit(n, input == n.Input, func(n *Repartition) { n.Input = input })
	case *Join:
		left, right := f(n.Left), f(n.Right)
		return edit(n, left == n.Left && right == n.Right, func(n *Join) { n.Left, n.Right = left, right })
	case *SetOp:
		left, right := f(n.Left), f(n.Right)
		return edit(n, left == n.Left && right == n.Right, func(n *SetOp) { n.Left, n.Right = left, right })
	case *With:
		def, body := f(n.Def), f(n.Body)
		return edit(n, def == n.Def && body == n.Body, func(n *With) { n.Def, n.Body = def, body })
	case *Recursive:
		anchor, step := f(n.Anchor), f(n.Step)
		return edit(n, anchor == n.Anchor && step == n.Step, func(n *Recursive) { n.Anchor, n.Step = anchor, step })
	case *Union:
		inputs := make([]Node, len(n.Inputs))
		for i, input := range n.Inputs {
			inputs[i] = f(input)
		}
		return edit(n, slices.Equal(inputs, n.Inputs), func(n *Union) { n.Inputs = inputs })
	default:
		return n
	}
}

// Transform rewrites the tree n from the leaves up. It does not enter subqueries.
func Transform(n Node, rewrite func(Node) Node) Node {
	return rewrite(MapInputs(n, func(input Node) Node { return Transform(input, rewrite) }))
}

// Walk calls visit on each node of the tree n, parents first, and on those of its subqueries.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, subquery := range Subqueries(n) {
		Walk(subquery.Plan, visit)
	}
	for _, input := range Inputs(n) {
		Walk(input, visit)
	}
}

// Expressions returns the expressions that n itself evaluates.
func Expressions(n Node) []expr.Expr {
	if project, ok := n.(*Project); ok { // which may be very wide
		return expr.Definitions(project.Items)
	}
	var list []expr.Expr
	MapExpressions(n, func(e expr.Expr) expr.Expr {
		list = append(list, e)
		return e
	})
	return list
}

// MapExpressions applies f to each whole expression of n itself. It returns n if f changed none.
// f must keep an expression's type, and must keep an aggregate, a window or a generator one.
// A table that has only literals, and may have millions, counts as data and has no expressions.
func MapExpressions(n Node, f func(expr.Expr) expr.Expr) Node {
	m := mapper{f: f, same: true}
	switch n := n.(type) {
	case *Values:
		if n.OnlyLiterals() {
			return n
		}
		rows := m.rows(n.Rows)
		return edit(n, m.same, func(n *Values) { n.Rows = rows })
	case *Project:
		items := m.items(n.Items)
		return edit(n, m.same, func(n *Project) { n.Items = items })
	case *Filter:
		cond := m.one(n.Cond)
		return edit(n, m.same, func(n *Filter) { n.Cond = cond })
	case *Join:
		cond, test := m.one(n.Cond), m.one(n.Test)
		return edit(n, m.same, func(n *Join) { n.Cond, n.Test = cond, test })
	case *Aggregate:
		keys, aggregates := m.items(n.Keys), m.items(n.Aggregates)
		return edit(n, m.same, func(n *Aggregate) { n.Keys, n.Aggregates = keys, aggregates })
	case *Expand:
		projections := m.rows(n.Projections)
		return edit(n, m.same, func(n *Expand) { n.Projections = projections })
	case *Window:
		items := m.items(n.Items)
		return edit(n, m.same, func(n *Window) { n.Items = items })
	case *Generate:
		generator := m.one(n.Generator)
		return edit(n, m.same, func(n *Generate) { n.Generator = generator.(*expr.Call) })
	case *Sort:
		keys := m.list(expr.SortExprs(n.Keys))
		return edit(n, m.same, func(n *Sort) { n.Keys = expr.WithSortExprs(n.Keys, keys) })
	case *Repartition:
		keys := m.list(n.Keys)
		return edit(n, m.same, func(n *Repartition) { n.Keys = keys })
	default:
		return n
	}
}

// A mapper applies f to the expressions of one node, and notes whether all stayed the same.
type mapper struct {
	f    func(expr.Expr) expr.Expr
	same bool
}

func (m *mapper) one(e expr.Expr) expr.Expr {
	if e == nil {
		return nil
	}
	mapped := m.f(e)
	m.same = m.same && mapped == e
	return mapped
}

func (m *mapper) list(list []expr.Expr) []expr.Expr {
	mapped, _ := expr.MapList(list, m.one)
	return mapped
}

func (m *mapper) rows(rows [][]expr.Expr) [][]expr.Expr {
	mapped := make([][]expr.Expr, len(rows))
	for i, row := range rows {
		mapped[i] = m.list(row)
	}
	return mapped
}

func (m *mapper) items(items []expr.Named) []expr.Named {
	mapped := items
	for i, item := range items {
		if e := m.one(item.Expr); e != item.Expr {
			if &mapped[0] == &items[0] {
				mapped = slices.Clone(items)
			}
			mapped[i].Expr = e
		}
	}
	return mapped
}
