package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// pushFilters moves each condition as near to the scans as it can go. On the way it infers
// conditions from others, and turns outer joins into inner ones where their padding is filtered out.
var pushFilters = rule{"PushFilters", func(o *optimizer, root plan.Node) plan.Node {
	p := &pusher{optimizer: o, wanted: map[expr.ID][]reading{}}
	return p.whole(root)
}}

type pusher struct {
	*optimizer
	// wanted has the rows that each reader of a shared table keeps.
	wanted map[expr.ID][]reading
	// facts has what factsOf found, which each join of a chain asks of all that are below it.
	facts map[plan.Node][]expr.Expr
	// aggregatesRemember is set for a plan over streams.
	aggregatesRemember bool
}

type reading struct {
	ref   *plan.Ref
	conds []expr.Expr
}

// maxSubstituted bounds the growth of an expression when its columns are replaced by their
// definitions, which over a chain of projections would be exponential.
const maxSubstituted = 64

func (p *pusher) whole(n plan.Node) plan.Node {
	return p.push(n, nil, nil)
}

// push returns the rows of n that meet conds, which are deterministic. Operators further up drop
// the rows in which one of required is NULL, so it does not matter whether those are returned.
func (p *pusher) push(n plan.Node, conds []expr.Expr, required expr.Set) plan.Node {
	if slices.ContainsFunc(conds, neverTrue) {
		return &plan.Values{Columns: n.Output()}
	}
	n = mapSubqueries(n, p.whole)
	if f, ok := n.(*plan.Filter); ok {
		if _, marks := expr.AsCall(f.Cond, expr.OpWatermark); marks {
			return p.pushWatermark(f, conds)
		}
		own := p.conjuncts(f.Cond)
		if expr.Deterministic(f.Cond) {
			// A stack of filters is taken in one go, so that its conditions are compared once.
			input := f.Input
			lists := [][]expr.Expr{conds, own}
			for next, ok := input.(*plan.Filter); ok && expr.Deterministic(next.Cond) && !hasSubquery(next.Cond); next, ok = input.(*plan.Filter) {
				input, lists = next.Input, append(lists, p.conjuncts(next.Cond))
			}
			slices.Reverse(lists)
			return p.push(input, distinct(slices.Concat(lists...)), required)
		}
		down, stay := split(own, true, expr.Deterministic)
		return filter(filter(p.push(f.Input, down, nil), stay...), conds...)
	}
	if volatile(n) {
		// A seeded rand() would meet other rows.
		return filter(plan.MapInputs(n, p.whole), conds...)
	}
	switch n := n.(type) {
	case *plan.Join:
		return p.pushJoin(n, conds, required)
	case *plan.Project:
		return p.pushThrough(n, n.Items, conds, sourcesOf(n.Items, required))
	case *plan.Sort, *plan.Repartition:
		return withInput(n, p.push(plan.Inputs(n)[0], conds, required))
	case *plan.Aggregate:
		if len(n.Keys) > 0 && !p.aggregatesRemember {
			return p.pushThrough(n, exactKeys(n.Keys), conds, sourcesOf(n.Keys, required))
		}
	case *plan.Window:
		keys := expr.References(where(n.Items[0].Expr.(*expr.Window).Partition, isColumn)...)
		return p.pushThrough(n, exactKeys(expr.PassThrough(keys.Sorted())), conds, nil)
	case *plan.Expand:
		return p.pushThrough(n, sameInEveryProjection(n), conds, nil)
	case *plan.Generate:
		down, stay := descend(conds, n.Outer, outputSet(n.Input).Covers)
		return filter(withInput(n, p.push(n.Input, down, nil)), stay...)
	case *plan.Union:
		down, stay := split(conds, true, func(cond expr.Expr) bool { return !hasSubquery(cond) })
		return filter(plan.MapInputs(n, func(input plan.Node) plan.Node {
			return p.push(input, p.translate(down, substitutionOf(define(n.Columns, input.Output()))), nil)
		}), stay...)
	case *plan.With:
		body := p.push(n.Body, conds, required)
		return &plan.With{ID: n.ID, Name: n.Name, Def: p.push(n.Def, p.wantedOf(n), nil), Body: body}
	case *plan.Ref:
		p.wanted[n.ID] = append(p.wanted[n.ID], reading{n, where(conds, copyable)})
	}
	return filter(plan.MapInputs(n, p.whole), conds...)
}

// conjuncts returns the simplified terms of a condition, for which NULL is as good as false.
func (p *pusher) conjuncts(cond expr.Expr) []expr.Expr {
	if cond == nil {
		return nil
	}
	return mapSlice(expr.Conjuncts(p.simplify(cond)), func(term expr.Expr) expr.Expr {
		if operand, op, value, ok := expr.AsComparison(term); ok && op == expr.OpNullSafeEqual {
			return simplifyComparison(expr.Compare(expr.OpEqual, operand, expr.Constant(value)))
		}
		return term
	})
}

func (p *pusher) translate(conds []expr.Expr, s substitution) []expr.Expr {
	return p.conjuncts(condition(s.applyAll(conds)))
}

// pushThrough pushes under n the conditions that use only the columns that items compute from its input.
func (p *pusher) pushThrough(n plan.Node, items []expr.Named, conds []expr.Expr, required expr.Set) plan.Node {
	definitions := substitution{}
	if len(conds) > 0 {
		definitions = substitutionOf(where(items, func(item expr.Named) bool { return !hasSubquery(item.Expr) }))
	}
	down, stay := descend(conds, true, func(cond expr.Expr) bool {
		return definitions.covers(cond) && size(definitions.apply(cond)) <= max(size(cond), maxSubstituted)
	})
	return filter(withInput(n, p.push(plan.Inputs(n)[0], p.translate(down, definitions), required)), stay...)
}

// exactKeys returns the keys on which all rows of a group have the very same value.
func exactKeys(keys []expr.Named) []expr.Named {
	return where(keys, func(key expr.Named) bool { return interchangeable(key.Column.T) })
}

func sameInEveryProjection(e *plan.Expand) []expr.Named {
	var items []expr.Named
	for i, column := range e.Columns {
		if len(e.Projections) > 0 && every(e.Projections, func(row []expr.Expr) bool { return expr.Equal(row[i], e.Projections[0][i]) }) {
			items = append(items, expr.Named{Column: column, Expr: e.Projections[0][i]})
		}
	}
	return items
}

// wantedOf returns the conditions that every row of a shared table that some reader keeps meets.
func (p *pusher) wantedOf(w *plan.With) []expr.Expr {
	output := w.Def.Output()
	return p.conjuncts(expr.Or(mapSlice(p.wanted[w.ID], func(r reading) expr.Expr {
		return substitutionOf(define(r.ref.Columns, pick(output, r.ref.Indexes))).apply(expr.And(r.conds...))
	})...))
}

// split separates the conditions that can be applied earlier, which are among those that fit, from
// the others. One that can fail moves only if it meets the same rows there, and all before it move too.
func split(conds []expr.Expr, sameRows bool, fits func(expr.Expr) bool) (early, late []expr.Expr) {
	for _, cond := range conds {
		if fits(cond) && (sameRows && len(late) == 0 || movable(cond)) {
			early = append(early, cond)
		} else {
			late = append(late, cond)
		}
	}
	return early, late
}

// descend is like split, but also applies early what follows from the conditions that stay.
func descend(conds []expr.Expr, sameRows bool, fits func(expr.Expr) bool) (down, stay []expr.Expr) {
	down, stay = split(conds, sameRows, fits)
	return append(down, implied(stay, fits)...), stay
}

// implied returns conditions that fit, cannot fail, and hold wherever conds do.
func implied(conds []expr.Expr, fits func(expr.Expr) bool) []expr.Expr {
	var weaken func(cond expr.Expr) expr.Expr
	weaken = func(cond expr.Expr) expr.Expr {
		if call, ok := expr.AsCall(cond, expr.OpAnd); ok {
			return conjunction(mapSlice(call.Args, weaken)...)
		}
		if call, ok := expr.AsCall(cond, expr.OpOr); ok {
			return disjunction(mapSlice(call.Args, weaken)...)
		}
		if !fits(cond) {
			return expr.True
		}
		if copyable(cond) {
			return cond
		}
		if lenient, ok := nullOnFailure(cond); ok && !isJoinKey(cond) {
			return expr.Coalesce(lenient, expr.True) // a row that fails is kept, to fail where it should
		}
		return expr.True
	}
	return expr.Conjuncts(conjunction(mapSlice(conds, weaken)...))
}

// isJoinKey reports whether cond may be a hash key, which a copy that lets NULL pass could not be.
func isJoinKey(cond expr.Expr) bool {
	equality, ok := asEquality(cond)
	return ok && !expr.IsLiteral(equality.Args[1])
}

// nullOnFailure rewrites casts and arithmetic so that e is NULL where it would have failed.
func nullOnFailure(e expr.Expr) (expr.Expr, bool) {
	if copyable(e) {
		return e, true
	}
	ok := true
	switch node := expr.MapChildren(e, func(child expr.Expr) expr.Expr {
		lenient, rewritten := nullOnFailure(child)
		ok = ok && rewritten
		return lenient
	}).(type) {
	case *expr.Cast:
		cast := *node
		cast.Mode = expr.Try
		return &cast, ok && node.Mode != expr.Legacy && !cast.To.IsNested()
	case *expr.Call:
		call := *node
		if call.Mode == expr.ANSI && call.T.IsNumeric() && slices.Contains([]string{"+", "-", "*", "/", "%"}, call.Name) && !call.Infallible {
			call.Mode, call.Infallible = expr.Try, true
		}
		return &call, ok && call.Infallible && !call.Volatile && (call.Strict || call.Name == expr.OpIn)
	}
	return e, false
}
