package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// splitDistinct computes DISTINCT aggregates that all take the same argument in two steps: a grouping
// removes the duplicates. That spreads over all cores however few the groups are.
var splitDistinct = bottomUp("SplitDistinct", func(_ *optimizer, a *plan.Aggregate) plan.Node {
	if len(a.Aggregates) == 0 {
		return a
	}
	args := a.Aggregates[0].Expr.Children()
	if len(args) != 1 || !every(a.Aggregates, func(item expr.Named) bool {
		call := item.Expr.(*expr.Aggregate)
		return call.Distinct && ignoresOrder(item) && len(call.Args) == 1 && slices.EqualFunc(call.Children(), args, expr.Equal)
	}) {
		return a
	}
	value := expr.Name("value", args[0])
	counted := mapSlice(a.Aggregates, func(item expr.Named) expr.Named {
		call := *item.Expr.(*expr.Aggregate)
		call.Distinct = false
		call.Args = []expr.Expr{value.Column}
		return expr.Named{Column: item.Column, Expr: &call}
	})
	values := &plan.Aggregate{Input: a.Input, Keys: append(slices.Clip(a.Keys), value)}
	return &plan.Aggregate{Input: values, Keys: expr.PassThrough(expr.Defined(a.Keys)), Aggregates: counted}
})

// removeDistinct drops a grouping that only removes duplicates, from rows that have none.
var removeDistinct = bottomUp("RemoveDistinct", func(_ *optimizer, a *plan.Aggregate) plan.Node {
	if len(a.Aggregates) > 0 || !groupable(expr.Defined(a.Keys)) || !uniqueOn(a.Input, sourcesOf(a.Keys, outputSet(a))) {
		return a
	}
	return &plan.Project{Input: a.Input, Items: a.Keys}
})

// removeDependentKeys computes a key that follows from the other keys once for each group, after grouping by those.
var removeDependentKeys = bottomUp("RemoveDependentKeys", func(_ *optimizer, a *plan.Aggregate) plan.Node {
	known := substitution{}
	for _, key := range exactKeys(a.Keys) {
		if column, ok := key.Expr.(*expr.Column); ok {
			known[column.ID] = key.Column
		}
	}
	dependent, keys := partition(a.Keys, func(key expr.Named) bool {
		return !isColumn(key.Expr) && known.covers(key.Expr) && expr.Deterministic(key.Expr) && interchangeable(key.Column.T)
	})
	if len(dependent) == 0 || len(keys) == 0 {
		return a
	}
	grouped := &plan.Aggregate{Input: a.Input, Keys: keys, Aggregates: a.Aggregates}
	return restrict(plan.Extend(grouped, define(expr.Defined(dependent), known.applyAll(expr.Definitions(dependent)))...), a.Output())
})

// groupByConditions speeds up aggregates that differ only in a FILTER or a CASE, as those of a
// pivot do. It first groups by the few values that the conditions test, which they then test once a group.
var groupByConditions = costed(bottomUp("GroupByConditions", func(o *optimizer, a *plan.Aggregate) plan.Node {
	const rowsPerGroup = 8
	if !every(a.Aggregates, safeOnAnyRows) || volatile(a) {
		return a
	}
	steps, tested := &twoSteps{}, expr.Set{}
	for _, item := range a.Aggregates {
		if !steps.addConditional(item, tested) {
			return a
		}
	}
	keys := keeping(a.Keys, tested.Sorted())
	if len(steps.partials)*2 > len(a.Aggregates) || !groupable(tested.Sorted()) ||
		o.estimator.Distinct(a.Input, expr.Definitions(keys))*rowsPerGroup > o.estimator.Rows(a.Input) {
		return a
	}
	return steps.finish(&plan.Aggregate{Input: a.Input, Keys: keys, Aggregates: steps.partials}, expr.PassThrough(expr.Defined(a.Keys)))
}))

// minReduction is how many rows a group must have for an extra grouping to pay.
const minReduction = 2
