package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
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
		call.Distinct, call.Args = false, []expr.Expr{value.Column}
		return expr.Named{Column: item.Column, Expr: &call}
	})
	values := &plan.Aggregate{Input: a.Input, Keys: append(slices.Clip(a.Keys), value)}
	return &plan.Aggregate{Input: values, Keys: expr.PassThrough(expr.Defined(a.Keys)), Aggregates: counted}
})

// aggregateBelowExpand groups by all keys first, so that each grouping set reads groups and not rows.
var aggregateBelowExpand = costed(bottomUp("AggregateBelowExpand", func(o *optimizer, a *plan.Aggregate) plan.Node {
	const manySets = 3 // from here on one more pass costs little, even if it removes nothing
	expand, ok := a.Input.(*plan.Expand)
	if !ok || !every(expr.Definitions(a.Keys), isColumn) {
		return a
	}
	unchanged := substitutionOf(where(sameInEveryProjection(expand), func(item expr.Named) bool { return copyable(item.Expr) }))
	kept := positionsOf(expand.Columns, expr.References(expr.Definitions(a.Keys)...))
	projections := pickColumns(expand.Projections, kept)
	keys := expr.References(slices.Concat(projections...)...).Sorted()
	if len(keys) == 0 || !every(slices.Concat(projections...), isLeaf) || !every(expr.Definitions(a.Aggregates), unchanged.covers) {
		return a
	}
	if len(projections) < manySets && o.estimator.Distinct(expand.Input, expr.List(keys))*minReduction > o.estimator.Rows(expand.Input) {
		return a
	}
	steps, ok := inTwoSteps(a.Aggregates, unchanged)
	if !ok {
		return a
	}
	partials := expr.Defined(steps.partials)
	copies := fresh(partials)
	expanded := &plan.Expand{
		Input:       &plan.Aggregate{Input: expand.Input, Keys: expr.PassThrough(keys), Aggregates: steps.partials},
		Columns:     slices.Concat(pick(expand.Columns, kept), copies),
		Projections: mapSlice(projections, func(row []expr.Expr) []expr.Expr { return slices.Concat(row, expr.List(partials)) }),
	}
	return steps.finish(expanded, a.Keys, substitutionOf(define(partials, copies)))
}))

// minReduction is how many rows a group must have for an extra grouping to pay.
const minReduction = 2

// twoSteps computes aggregates from those of parts of their groups.
type twoSteps struct {
	// partials aggregate the rows of a part, merges the columns of partials, and results are computed from merges.
	partials, merges, results []expr.Named
}

// inTwoSteps splits aggregates, whose columns it replaces as below says. It fails for one that cannot be split.
func inTwoSteps(aggregates []expr.Named, below substitution) (*twoSteps, bool) {
	steps := &twoSteps{}
	for _, item := range aggregates {
		call := below.apply(item.Expr).(*expr.Aggregate)
		if call.Distinct || !expr.Deterministic(call) {
			return nil, false
		}
		var result expr.Expr
		switch {
		case call.Name == "count":
			result = expr.Coalesce(steps.merge(call, "sum"), expr.Int(types.BigInt, 0))
		case call.Name == "min", call.Name == "max", call.Name == "sum" && !nullOnOverflow(call):
			result = steps.merge(call, call.Name)
		default:
			return nil, false
		}
		steps.results = append(steps.results, expr.Named{Column: item.Column, Expr: result})
	}
	return steps, true
}

// merge adds the partial aggregate call, and returns the column of the named aggregate over it.
func (s *twoSteps) merge(call *expr.Aggregate, name string) expr.Expr {
	partial := expr.Name(call.Name, call)
	merged := expr.Name(name, &expr.Aggregate{Name: name, Args: []expr.Expr{partial.Column}, T: call.T, Settings: call.Settings, Pos: call.Pos})
	s.partials, s.merges = append(s.partials, partial), append(s.merges, merged)
	return merged.Column
}

// nullOnOverflow reports whether a sum may be NULL because it is too large. A second sum would skip that.
func nullOnOverflow(sum *expr.Aggregate) bool {
	wraps := sum.Mode == expr.Legacy && sum.T.IsIntegral()
	return sum.Mode != expr.ANSI && !wraps && !sum.T.IsFloating()
}

// finish groups the parts, which have the columns of partials as renamed says.
func (s *twoSteps) finish(parts plan.Node, keys []expr.Named, renamed substitution) plan.Node {
	merges := define(expr.Defined(s.merges), renamed.applyAll(expr.Definitions(s.merges)))
	return &plan.Project{
		Input: &plan.Aggregate{Input: parts, Keys: keys, Aggregates: merges},
		Items: append(expr.PassThrough(expr.Defined(keys)), s.results...),
	}
}
