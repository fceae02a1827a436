package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// rewriteSetOps turns INTERSECT into a semi join and EXCEPT into an anti join, on all columns.
// With ALL, the copies of a row are numbered on both sides, so that each cancels or meets just one.
var rewriteSetOps = bottomUp("RewriteSetOps", func(o *optimizer, s *plan.SetOp) plan.Node {
	join := &plan.Join{Kind: plan.Semi, Left: s.Left, Right: s.Right}
	if s.Except {
		join.Kind = plan.Anti
	}
	if s.All {
		join.Left, _ = o.numberRows(s.Left, s.Left.Output(), nil)
		join.Right, _ = o.numberRows(s.Right, s.Right.Output(), nil)
	}
	join.Cond = condition(pairwise(expr.OpNullSafeEqual, join.Left.Output(), join.Right.Output()))
	items := define(s.Columns, s.Left.Output())
	switch {
	case s.All:
		return &plan.Project{Input: join, Items: items}
	case len(items) == 0:
		return &plan.Limit{Input: join, Count: 1}
	default:
		return &plan.Aggregate{Input: join, Keys: items}
	}
})

// numberRows adds a column that counts from 1 within each group of rows that agree on keys.
func (o *optimizer) numberRows(n plan.Node, keys []*expr.Column, order []expr.SortKey) (plan.Node, *expr.Column) {
	number := expr.Name("row_number", &expr.Window{
		Func:      o.bind("row_number").(*expr.Aggregate),
		Partition: expr.List(keys),
		Order:     order,
		Frame:     expr.Frame{Start: expr.Bound{Kind: expr.UnboundedPreceding}, End: expr.Bound{Kind: expr.CurrentRow}},
	})
	return &plan.Window{Input: n, Items: []expr.Named{number}}, number.Column
}
