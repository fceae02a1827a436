package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// inToExists turns IN into EXISTS where NULL counts as false, so that all its operands are hash keys.
var inToExists = bottomUp("InToExists", func(_ *optimizer, n plan.Node) plan.Node {
	if f, ok := n.(*plan.Filter); ok {
		if cond := asCondition(f.Cond, false); cond != f.Cond {
			n = &plan.Filter{Input: f.Input, Cond: cond}
		}
	}
	return plan.MapExpressions(n, func(e expr.Expr) expr.Expr {
		return expr.Transform(e, func(node expr.Expr) expr.Expr {
			if call, ok := expr.AsCall(node, expr.OpCoalesce); ok && len(call.Args) == 2 && expr.Equal(call.Args[1], expr.False) {
				if exists, ok := asExists(call.Args[0]); ok {
					return exists
				}
			}
			return node
		})
	})
})

// asCondition rewrites an expression of which it only matters whether it is true. An IN that is
// under no OR is left alone: it becomes a semi join.
func asCondition(e expr.Expr, underOr bool) expr.Expr {
	if call, ok := e.(*expr.Call); ok && (call.Name == expr.OpAnd || call.Name == expr.OpOr) {
		return expr.MapChildren(e, func(term expr.Expr) expr.Expr { return asCondition(term, underOr || call.Name == expr.OpOr) })
	}
	if exists, ok := asExists(e); ok && underOr {
		return exists
	}
	return e
}

func asExists(e expr.Expr) (expr.Expr, bool) {
	in, ok := e.(*plan.Subquery)
	if !ok || in.Kind != plan.In {
		return nil, false
	}
	operands := fresh(in.Plan.Output())
	return &plan.Subquery{
		Kind:   plan.Exists,
		Plan:   filter(in.Plan, pairwise(expr.OpEqual, operands, in.Plan.Output())...),
		Params: slices.Concat(in.Params, operands),
		Args:   slices.Concat(in.Args, in.Operands),
	}, true
}
