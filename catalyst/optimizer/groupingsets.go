package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// cascadeGroupingSets groups the rows once, by all keys, and then computes each grouping set from
// the groups of the smallest set that includes it.
var cascadeGroupingSets = costed(bottomUp("CascadeGroupingSets", func(o *optimizer, a *plan.Aggregate) plan.Node {
	const (
		manySets = 3 // from here on one more pass costs little, even if it removes nothing
		maxSets  = 64
	)
	expand, ok := a.Input.(*plan.Expand)
	if !ok || len(expand.Projections) > maxSets || !every(expr.Definitions(a.Keys), isColumn) {
		return a
	}
	sets := mapSlice(expand.Projections, func(row []expr.Expr) []expr.Expr {
		return substitutionOf(define(expand.Columns, row)).applyAll(expr.Definitions(a.Keys))
	})
	keys := expr.References(slices.Concat(sets...)...).Sorted()
	unchanged := substitutionOf(where(sameInEveryProjection(expand), func(item expr.Named) bool { return copyable(item.Expr) }))
	if len(keys) == 0 || !labelled(sets) || !every(expr.Definitions(a.Aggregates), unchanged.covers) {
		return a
	}
	allKeysAreASet := slices.ContainsFunc(sets, func(set []expr.Expr) bool { return len(expr.References(set...)) == len(keys) })
	if len(sets) < manySets && !allKeysAreASet && o.estimator.Distinct(expand.Input, expr.List(keys))*minReduction > o.estimator.Rows(expand.Input) {
		return a
	}
	calls := mapSlice(a.Aggregates, func(item expr.Named) *expr.Aggregate { return unchanged.apply(item.Expr).(*expr.Aggregate) })
	if !every(calls, mergeable) {
		return a
	}
	finest := &plan.Aggregate{Input: expand.Input, Keys: expr.PassThrough(keys), Aggregates: define(fresh(expr.Defined(a.Aggregates)), calls)}
	return cascade(finest, sets, a.Output())
}))

// labelled reports whether sets are made of columns and literals, and no two can yield the same keys.
func labelled(sets [][]expr.Expr) bool {
	for i, set := range sets {
		apart := func(other []expr.Expr) bool {
			return slices.ContainsFunc(firstPositions(len(set)), func(k int) bool {
				return expr.IsLiteral(set[k]) && expr.IsLiteral(other[k]) && interchangeable(set[k].Type()) && !expr.Equal(set[k], other[k])
			})
		}
		if !every(set, isLeaf) || !every(sets[:i], apart) {
			return false
		}
	}
	return true
}

// A level is a shared table of the groups by keys, which stand for its first columns. The aggregates are its last.
type level struct {
	*plan.With
	keys []*expr.Column
}

// read returns the rows of l, what its keys are called there, and its count aggregates.
func (l level) read(count int) (ref *plan.Ref, keys substitution, aggregates []*expr.Column) {
	columns := fresh(l.Def.Output())
	ref = &plan.Ref{ID: l.ID, Name: l.Name, Columns: columns, Indexes: firstPositions(len(columns))}
	return ref, substitutionOf(define(l.keys, columns)), columns[len(columns)-count:]
}

func cascade(finest *plan.Aggregate, sets [][]expr.Expr, output []*expr.Column) plan.Node {
	count := len(finest.Aggregates)
	levels := []level{{&plan.With{ID: expr.NewID(), Name: "groups", Def: finest}, expr.Defined(finest.Keys)}}
	union := &plan.Union{Columns: output, Inputs: make([]plan.Node, len(sets))}
	order := firstPositions(len(sets))
	slices.SortStableFunc(order, func(i, k int) int { return len(expr.References(sets[k]...)) - len(expr.References(sets[i]...)) })
	for _, i := range order {
		keys := expr.References(sets[i]...).Sorted()
		sources := where(levels, func(l level) bool { return every(keys, expr.SetOf(l.keys).Has) })
		source := sources[len(sources)-1]
		if len(keys) < len(source.keys) {
			ref, renamed, parts := source.read(count)
			coarser := &plan.Aggregate{Input: ref, Keys: define(fresh(keys), renamed.applyAll(expr.List(keys)))}
			if len(keys) == 0 {
				coarser.Keys = []expr.Named{expr.Name("all", expr.True)} // no rows make no group
			}
			for k, item := range finest.Aggregates {
				coarser.Aggregates = append(coarser.Aggregates, expr.Name(item.Column.Name, mergeOf(item.Expr.(*expr.Aggregate), parts[k])))
			}
			source = level{&plan.With{ID: expr.NewID(), Name: "groups", Def: coarser}, keys}
			levels = append(levels, source)
		}
		ref, renamed, results := source.read(count)
		union.Inputs[i] = &plan.Project{Input: ref, Items: define(fresh(output), slices.Concat(renamed.applyAll(sets[i]), expr.List(results)))}
	}
	var body plan.Node = union
	for _, l := range slices.Backward(levels) {
		l.Body, body = body, l.With
	}
	return body
}
