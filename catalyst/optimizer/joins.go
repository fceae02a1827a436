package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// simplifyJoins removes the care that a join takes for NULLs and second matches that cannot occur.
var simplifyJoins = bottomUp("SimplifyJoins", func(_ *optimizer, j *plan.Join) plan.Node {
	hasValue := func(e expr.Expr) bool {
		if outputSet(j.Left).Covers(e) {
			return neverNull(j.Left, e)
		}
		return neverNull(j.Right, e)
	}
	conds := mapSlice(expr.Conjuncts(j.Cond), func(cond expr.Expr) expr.Expr {
		if call, ok := expr.AsCall(cond, expr.OpNullSafeEqual); ok && slices.ContainsFunc(call.Args, hasValue) {
			return expr.Compare(expr.OpEqual, call.Args[0], call.Args[1])
		}
		return cond
	})
	test := j.Test
	if every(expr.Conjuncts(test), func(term expr.Expr) bool {
		call, ok := expr.AsCall(term, expr.OpEqual)
		return ok && every(call.Args, hasValue)
	}) {
		conds = append(conds, test)
		test = nil
	}
	simple := withSides(j, j.Left, j.Right, conds)
	simple.Test = test
	if j.Kind == plan.Single && matchesAtMostOnce(j.Right, j.Cond) {
		simple.Kind = plan.LeftOuter
	}
	return simple
})
