package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// screenScans puts before an OR over several columns of a scan what it implies for each column alone.
// A scan tests that on statistics and dictionaries, and decodes the other columns for fewer rows.
var screenScans = costed(bottomUp("ScreenScans", func(o *optimizer, f *plan.Filter) plan.Node {
	if !is[*plan.Scan](f.Input) || volatile(f) {
		return f
	}
	conds := expr.Conjuncts(f.Cond)
	var screens []expr.Expr
	for _, cond := range conds {
		or, ok := expr.AsCall(cond, expr.OpOr)
		if !ok || len(expr.References(or)) < 2 {
			continue
		}
		for _, column := range expr.References(or.Args[0]).Sorted() {
			screens = append(screens, o.screens(f.Input, or, expr.Set{column.ID: column})...)
		}
	}
	return filter(f.Input, distinct(slices.Concat(screens, conds))...)
}))

// screens returns what cond implies for some columns of n, if that drops enough rows to be worth testing.
func (o *optimizer) screens(n plan.Node, cond expr.Expr, columns expr.Set) []expr.Expr {
	const mostKept = 0.5
	screens := implied([]expr.Expr{cond}, columns.Covers)
	if cost.Selectivity(expr.And(screens...), o.estimator.Of(n)) > mostKept {
		return nil
	}
	return screens
}
