package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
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
		changed.Plan = f(subquery.Plan)
		if changed.Plan == subquery.Plan {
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

func is[T plan.Node](n plan.Node) bool {
	_, ok := n.(T)
	return ok
}
