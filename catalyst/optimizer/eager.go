package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// aggregateBelowJoins groups rows by their join keys before the joins that only fetch grouping keys,
// so that those joins, and the grouping by wide keys, see groups and not rows.
var aggregateBelowJoins = costed(bottomUp("AggregateBelowJoins", func(o *optimizer, a *plan.Aggregate) plan.Node {
	if len(a.Keys) == 0 || !reorderable(a.Input) || volatile(a) || !every(a.Aggregates, safeOnAnyRows) {
		return a
	}
	if j, ok := a.Input.(*plan.Join); ok && j.Kind == plan.LeftOuter {
		if eager, ok := o.aggregatePaddedSide(a, j); ok {
			return eager
		}
	}
	g := o.newJoinGraph(a.Input, func(n plan.Node) plan.Node { return n })
	steps, ok := inTwoSteps(a.Aggregates, g.renamed)
	if !ok {
		return a
	}
	keys := define(expr.Defined(a.Keys), g.renamed.applyAll(expr.Definitions(a.Keys)))
	for _, late := range g.lateCandidates(keys, steps) {
		if parts, ok := g.joinAfterGrouping(late, keys, steps); ok {
			return steps.finish(parts, keys)
		}
	}
	return a
}))

// safeOnAnyRows reports whether an aggregate can be computed for groups that a join then drops.
func safeOnAnyRows(item expr.Named) bool {
	const spareDigits = 6 // a million of the greatest values that the type holds
	call := item.Expr.(*expr.Aggregate)
	if !every(call.Children(), copyable) {
		return false
	}
	if call.Name != "sum" {
		return true
	}
	switch summed := call.Args[0]; {
	case call.T.Kind == types.KindDecimal:
		return call.T.Precision-summed.Type().Precision >= spareDigits
	case call.T.IsIntegral():
		return call.Mode == expr.Legacy || call.Mode == expr.ANSI && fitsInt(summed)
	}
	return call.T.IsFloating()
}

// fitsInt reports whether the values of an integer expression need at most 32 bits.
func fitsInt(e expr.Expr) bool {
	if narrow, ok := widened(e); ok {
		e = narrow
	}
	return e.Type().Kind <= types.KindInt
}

// aggregatePaddedSide groups the right side of a left outer join, if that is all that a aggregates.
func (o *optimizer) aggregatePaddedSide(a *plan.Aggregate, j *plan.Join) (plan.Node, bool) {
	right := outputSet(j.Right)
	if !every(a.Aggregates, func(item expr.Named) bool {
		return right.Covers(item.Expr) && nullWhen(soleArgument(item.Expr.(*expr.Aggregate)), right)
	}) {
		return nil, false
	}
	keys := where(j.Right.Output(), expr.References(append(expr.Definitions(a.Keys), j.Cond)...).Has)
	steps, ok := inTwoSteps(a.Aggregates, nil)
	if !ok || !groupable(keys) || o.estimator.Distinct(j.Right, expr.List(keys))*minReduction > o.estimator.Rows(j.Right) {
		return nil, false
	}
	groups := &plan.Aggregate{Input: j.Right, Keys: expr.PassThrough(keys), Aggregates: steps.partials}
	return steps.finish(withSides(j, j.Left, groups, expr.Conjuncts(j.Cond)), a.Keys), true
}

// groupable reports whether rows that agree on keys, of which there is one at least, are alike to any expression of those.
func groupable(keys []*expr.Column) bool {
	return len(keys) > 0 && every(keys, func(key *expr.Column) bool { return interchangeable(key.T) && key.T.Orderable() })
}

// lateCandidates returns sets of relations that could be joined after a first grouping, best first.
// They supply keys, and their joins drop few rows.
func (g *joinGraph) lateCandidates(keys []expr.Named, steps *twoSteps) []relationSet {
	const leastKept = 0.5
	var pinned, keyed, together relationSet
	for _, item := range steps.partials {
		pinned |= g.relationsOf(item.Expr)
	}
	for i, r := range g.relations {
		if r.attached != nil {
			pinned |= r.needs | 1<<i
		}
	}
	for _, p := range g.predicates {
		if canFail(p.cond) {
			pinned |= p.needs
		}
	}
	for _, key := range keys {
		keyed |= g.relationsOf(key.Expr)
	}
	dropsFew := func(late relationSet) bool {
		return late != g.all() && g.rowsOf(g.all()&^late)*leastKept <= g.rowsOf(g.all())
	}
	var candidates []relationSet
	for rest := keyed &^ pinned; rest != 0; rest &= rest - 1 {
		candidates = append(candidates, rest&-rest)
	}
	for range candidates { // a relation can follow once those that hang on it have
		for _, one := range candidates {
			if dropsFew(together | one) {
				together |= one
			}
		}
	}
	singles := where(candidates, dropsFew)
	if together.single() {
		return singles
	}
	return slices.Insert(singles, 0, together)
}

// minReductionOfWideKeys is the minReduction of a grouping by several strings, whose rows cost more.
const minReductionOfWideKeys = 1.25

// joinAfterGrouping joins the relations late to the partial aggregates of the others, if those are few enough.
func (g *joinGraph) joinAfterGrouping(late relationSet, keys []expr.Named, steps *twoSteps) (plan.Node, bool) {
	early := g.all() &^ late
	conds := g.keysBetween(early, late)
	for _, l := range g.links {
		if late.has(1<<l.a | 1<<l.b) {
			for _, key := range l.keys {
				conds = append(conds, expr.Compare(expr.OpEqual, key.Left, key.Right))
			}
		}
	}
	conds = append(conds, g.conditions(func(p *predicate) bool { return !early.has(p.needs) })...)
	used := expr.References(slices.Concat(conds, expr.Definitions(keys))...)
	grouping := where(used.Sorted(), func(c *expr.Column) bool { return early.has(g.owners[c.ID]) })
	reduction := float64(minReduction)
	wide := countStrings(expr.Defined(keys))
	if wide > 2 {
		reduction = minReductionOfWideKeys
	}
	if !groupable(grouping) || countStrings(grouping) > max(wide/2, 1) {
		return nil, false
	}
	rows := g.build(g.cheapest(early))
	if g.estimator.Distinct(rows, expr.List(grouping))*reduction > g.estimator.Rows(rows) {
		return nil, false
	}
	var joined plan.Node = &plan.Aggregate{Input: rows, Keys: expr.PassThrough(grouping), Aggregates: steps.partials}
	for rest := late; rest != 0; rest &= rest - 1 {
		joined = &plan.Join{Left: joined, Right: g.relations[rest.first()].node}
	}
	return filter(joined, conds...), true
}

func countStrings(columns []*expr.Column) int {
	return len(where(columns, func(c *expr.Column) bool { return c.T.Kind == types.KindString }))
}
