package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// pushLimits moves a limit under projections, so that it meets the sort or scan that can use it,
// and repeats it for the inputs of a union and the preserved side of an outer join.
var pushLimits = bottomUp("PushLimits", func(_ *optimizer, l *plan.Limit) plan.Node {
	return pushLimit(l)
})

func pushLimit(l *plan.Limit) plan.Node {
	if project, ok := l.Input.(*plan.Project); ok && every(expr.Definitions(project.Items), expr.Deterministic) {
		return withInput(project, pushLimit(&plan.Limit{Input: project.Input, Count: l.Count, Offset: l.Offset}))
	}
	if below, ok := l.Input.(*plan.Limit); ok {
		count := l.Count
		if left := max(below.Count-l.Offset, 0); below.Count != plan.NoLimit && (count == plan.NoLimit || left < count) {
			count = left
		}
		return pushLimit(&plan.Limit{Input: below.Input, Count: count, Offset: l.Offset + below.Offset})
	}
	if l.Count == plan.NoLimit {
		return l
	}
	enough := func(n plan.Node) plan.Node { return pushLimit(&plan.Limit{Input: n, Count: l.Count + l.Offset}) }
	switch input := l.Input.(type) {
	case *plan.With:
		return &plan.With{ID: input.ID, Name: input.Name, Def: input.Def, Body: pushLimit(&plan.Limit{Input: input.Body, Count: l.Count, Offset: l.Offset})}
	case *plan.Union:
		return withInput(l, plan.MapInputs(input, enough))
	case *plan.Join:
		if input.Kind == plan.LeftOuter || input.Kind == plan.Mark || input.Kind == plan.Single {
			return withInput(l, withSides(input, enough(input.Left), input.Right, expr.Conjuncts(input.Cond)))
		}
	}
	return l
}
