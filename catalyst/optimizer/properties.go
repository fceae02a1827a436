package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

func hasSubquery(e expr.Expr) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		_, ok := node.(*plan.Subquery)
		return ok
	})
}

// canFail is [expr.CanFail], but for uncorrelated scalar subqueries: they run once, whatever rows come.
func canFail(e expr.Expr) bool {
	if !expr.CanFail(e) {
		return false
	}
	return expr.CanFail(expr.Transform(e, func(node expr.Expr) expr.Expr {
		if subquery, ok := node.(*plan.Subquery); ok && !needsJoin(subquery) {
			return expr.Null(node.Type())
		}
		return node
	}))
}

// movable reports whether e may be evaluated on any rows.
func movable(e expr.Expr) bool {
	return expr.Deterministic(e) && !canFail(e)
}

// copyable reports whether e may be evaluated on any rows, and in several places.
func copyable(e expr.Expr) bool {
	return expr.Deterministic(e) && !expr.CanFail(e)
}

// volatile reports whether an expression of n itself is not deterministic.
func volatile(n plan.Node) bool {
	return !every(plan.Expressions(n), expr.Deterministic)
}

func isLeaf(e expr.Expr) bool {
	switch e.(type) {
	case *expr.Column, *expr.Literal:
		return true
	}
	return false
}

func isColumn(e expr.Expr) bool {
	_, ok := e.(*expr.Column)
	return ok
}

func isNullLiteral(e expr.Expr) bool {
	literal, ok := e.(*expr.Literal)
	return ok && literal.Value.Null
}

// size counts the nodes of e, literals aside.
func size(e expr.Expr) int {
	nodes := 0
	expr.Walk(e, func(node expr.Expr) {
		if !expr.IsLiteral(node) {
			nodes++
		}
	})
	return nodes
}

// interchangeable reports whether equal values of t are the same value. 0.0 and -0.0 are not,
// nor are a day and 24 hours, or maps whose entries are in another order.
func interchangeable(t *types.Type) bool {
	return !t.Contains(types.KindFloat, types.KindDouble, types.KindMap) && !t.HasFullInterval()
}

// asEquality matches = and <=>.
func asEquality(e expr.Expr) (*expr.Call, bool) {
	call, ok := e.(*expr.Call)
	return call, ok && (call.Name == expr.OpEqual || call.Name == expr.OpNullSafeEqual)
}

// asColumnEquality matches a = b, for columns that can stand in for each other where it holds.
func asColumnEquality(e expr.Expr) (a, b *expr.Column, ok bool) {
	call, ok := expr.AsCall(e, expr.OpEqual)
	if !ok || !every(call.Args, isColumn) {
		return nil, nil, false
	}
	a, b = call.Args[0].(*expr.Column), call.Args[1].(*expr.Column)
	return a, b, a.ID != b.ID && a.T.Equal(b.T) && interchangeable(a.T)
}

// nullWhen reports whether e is NULL whenever all of columns are.
func nullWhen(e expr.Expr, columns expr.Set) bool {
	null := func(operand expr.Expr) bool { return nullWhen(operand, columns) }
	switch e := e.(type) {
	case *expr.Column:
		return columns.Has(e)
	case *expr.Literal:
		return e.Value.Null
	case *expr.Cast, *expr.Field:
		return null(e.Children()[0])
	case *expr.Case:
		for i := range e.Branches() {
			if when, then := e.Branch(i); !null(then) && !rejectsNulls(when, columns) {
				return false
			}
		}
		return null(e.Else())
	case *expr.Call:
		switch e.Name {
		case expr.OpIn:
			return null(e.Args[0])
		case expr.OpCoalesce:
			return every(e.Args, null)
		}
		return e.Strict && slices.ContainsFunc(e.Args, null)
	}
	return false
}

// rejectsNulls reports whether cond, which may be nil, is never true when all of columns are NULL.
func rejectsNulls(cond expr.Expr, columns expr.Set) bool {
	if call, ok := cond.(*expr.Call); ok {
		rejects := func(term expr.Expr) bool { return rejectsNulls(term, columns) }
		switch call.Name {
		case expr.OpAnd:
			return slices.ContainsFunc(call.Args, rejects)
		case expr.OpOr:
			return every(call.Args, rejects)
		case expr.OpIsNotNull:
			return nullWhen(call.Args[0], columns)
		}
	}
	return nullWhen(cond, columns)
}

func rejectsNull(cond expr.Expr, column *expr.Column) bool {
	return rejectsNulls(cond, expr.Set{column.ID: column})
}

// neverNull reports whether e is known to have a value in each row of n.
func neverNull(n plan.Node, e expr.Expr) bool {
	column, ok := e.(*expr.Column)
	if !ok {
		return expr.IsLiteral(e) && !isNullLiteral(e)
	}
	switch n := n.(type) {
	case *plan.Range:
		return true
	case *plan.Filter:
		return rejectsNull(n.Cond, column) || neverNull(n.Input, column)
	case *plan.Project:
		return neverNull(n.Input, substitutionOf(n.Items)[column.ID])
	case *plan.Aggregate:
		return neverNull(n.Input, substitutionOf(n.Keys)[column.ID])
	case *plan.Join:
		if (n.Kind == plan.Inner || n.Kind == plan.Semi) && rejectsNull(n.Cond, column) {
			return true
		}
		if outputSet(n.Left).Has(column) {
			return n.Kind != plan.RightOuter && n.Kind != plan.FullOuter && neverNull(n.Left, column)
		}
		return n.Kind == plan.Inner && neverNull(n.Right, column)
	}
	return false
}

// uniqueOn reports whether no two rows of n are known to agree on all of columns.
func uniqueOn(n plan.Node, columns expr.Set) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Range:
		return columns.Has(n.Column)
	case *plan.Aggregate:
		return every(expr.Defined(n.Keys), columns.Has)
	case *plan.Limit:
		return n.Count == 0 || n.Count == 1 || uniqueOn(n.Input, columns)
	case *plan.Filter, *plan.Sort, *plan.Window, *plan.Repartition:
		return uniqueOn(plan.Inputs(n)[0], columns)
	case *plan.Project:
		return uniqueOn(n.Input, sourcesOf(n.Items, columns))
	case *plan.Join:
		return (!n.Kind.YieldsRight() || n.Kind == plan.Single) && uniqueOn(n.Left, columns)
	}
	return false
}

// sourcesOf returns the input columns that items copy to one of columns.
func sourcesOf(items []expr.Named, columns expr.Set) expr.Set {
	sources := expr.Set{}
	for _, item := range items {
		if source, ok := item.Expr.(*expr.Column); ok && columns.Has(item.Column) {
			sources[source.ID] = source
		}
	}
	return sources
}

// matchesAtMostOnce reports whether cond pairs any other row with at most one row of side.
func matchesAtMostOnce(side plan.Node, cond expr.Expr) bool {
	own := outputSet(side)
	keys := expr.Set{}
	for _, term := range expr.Conjuncts(cond) {
		equality, ok := asEquality(term)
		if !ok || !expr.Deterministic(term) {
			continue
		}
		for i, operand := range equality.Args {
			if isColumn(operand) && !expr.Uses(equality.Args[1-i], own) {
				keys.AddReferences(operand)
			}
		}
	}
	return uniqueOn(side, keys)
}

func sameColumns(a, b []*expr.Column) bool {
	return slices.EqualFunc(a, b, func(x, y *expr.Column) bool { return x.ID == y.ID })
}

func outputSet(n plan.Node) expr.Set {
	return expr.SetOf(n.Output())
}
