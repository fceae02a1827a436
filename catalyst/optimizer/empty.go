package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// propagateEmpty removes the operators whose result is known because an input has no rows.
var propagateEmpty = bottomUp("PropagateEmpty", func(_ *optimizer, n plan.Node) plan.Node {
	empty := false
	switch n := n.(type) {
	case *plan.Join:
		return joinWithEmpty(n)
	case *plan.Union:
		inputs := where(n.Inputs, func(input plan.Node) bool { return !isEmpty(input) })
		if len(inputs) == 1 {
			return rename(inputs[0], n.Columns)
		}
		if len(inputs) > 1 {
			return &plan.Union{Inputs: inputs, Columns: n.Columns}
		}
		empty = true
	case *plan.Limit:
		empty = n.Count == 0 || isEmpty(n.Input)
	case *plan.Aggregate:
		empty = len(n.Keys) > 0 && isEmpty(n.Input)
	case *plan.With:
		empty = isEmpty(n.Body)
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.Window, *plan.Expand, *plan.Generate, *plan.Sample:
		empty = isEmpty(plan.Inputs(n)[0])
	}
	if empty {
		return &plan.Values{Columns: n.Output()}
	}
	return n
})

func isEmpty(n plan.Node) bool {
	values, ok := n.(*plan.Values)
	return ok && len(values.Rows) == 0
}

func joinWithEmpty(j *plan.Join) plan.Node {
	noLeft, noRight := isEmpty(j.Left), isEmpty(j.Right)
	switch {
	case !noLeft && !noRight:
		return j
	case noLeft && (j.Kind == plan.RightOuter || j.Kind == plan.FullOuter):
		return restrict(plan.Extend(j.Right, nulls(j.Left.Output())...), j.Output())
	case noLeft || j.Kind == plan.Inner || j.Kind == plan.Semi || j.Kind == plan.RightOuter:
		return &plan.Values{Columns: j.Output()}
	case j.Kind == plan.Anti:
		return j.Left
	case j.Kind == plan.Mark:
		return plan.Extend(j.Left, expr.Named{Column: j.Mark, Expr: expr.False})
	default:
		return plan.Extend(j.Left, nulls(j.Right.Output())...)
	}
}
