package optimizer

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

func (p *pusher) pushJoin(j *plan.Join, conds []expr.Expr, required expr.Set) plan.Node {
	left, right := outputSet(j.Left), outputSet(j.Right)
	if kind := tightenedKind(j.Kind, left, right, conds, required); kind != j.Kind {
		j = &plan.Join{Kind: kind, Left: j.Left, Right: j.Right, Cond: j.Cond}
	}
	if j.Kind == plan.RightOuter {
		return restrict(p.pushJoin(mirrored(j), conds, required), j.Output())
	}
	if existence, ok := asExistenceTest(j, conds); ok {
		return p.push(existence, conds, required)
	}
	if j.Kind == plan.FullOuter {
		return filter(plan.MapInputs(j, p.whole), conds...)
	}

	on := p.conjuncts(j.Cond)
	dropsLeftRows := j.Kind == plan.Inner || j.Kind == plan.Semi
	var toLeft, toRight []expr.Expr
	if j.Kind == plan.Inner {
		on = distinct(append(on, conds...))
		conds = nil
	} else {
		toLeft, conds = descend(conds, j.Kind != plan.Semi && j.Kind != plan.Anti, left.Covers)
	}
	if slices.ContainsFunc(on, neverTrue) && j.Kind == plan.Inner {
		return &plan.Values{Columns: j.Output()}
	}
	facts := slices.Concat(on, toLeft, p.factsOf(j.Left), p.factsOf(j.Right))
	inferred := infer(facts)
	if dropsLeftRows {
		var down []expr.Expr
		down, on = descend(on, false, left.Covers)
		toLeft = slices.Concat(toLeft, down, where(inferred, left.Covers))
	}
	toRight, on = descend(on, false, right.Covers)
	toRight = append(toRight, where(inferred, right.Covers)...)

	compared := expr.Set{}
	if cond := condition(on); cond != nil {
		compared = expr.SetOf(where(expr.References(cond).Sorted(), func(c *expr.Column) bool { return rejectsNull(cond, c) }))
	}
	leftRequired := expr.Set{}
	maps.Copy(leftRequired, required)
	if dropsLeftRows {
		maps.Copy(leftRequired, compared)
	}
	if j.Kind == plan.Inner {
		compared = leftRequired
	}
	return filter(withSides(j, p.push(j.Left, distinct(toLeft), leftRequired), p.push(j.Right, distinct(toRight), compared), on), conds...)
}

// tightenedKind returns the kind of join that does not pad rows which are dropped further up.
func tightenedKind(kind plan.JoinKind, left, right expr.Set, conds []expr.Expr, required expr.Set) plan.JoinKind {
	if kind != plan.LeftOuter && kind != plan.RightOuter && kind != plan.FullOuter {
		return kind
	}
	kept := func(padded expr.Set) bool {
		return !slices.ContainsFunc(required.Sorted(), padded.Has) && !rejectsNulls(expr.And(conds...), padded)
	}
	keepsLeft := kind != plan.RightOuter && kept(right)
	keepsRight := kind != plan.LeftOuter && kept(left)
	switch {
	case keepsLeft && keepsRight:
		return plan.FullOuter
	case keepsLeft:
		return plan.LeftOuter
	case keepsRight:
		return plan.RightOuter
	}
	return plan.Inner
}

// asExistenceTest rewrites a join of which conds keep only the rows that have a match, or only
// those that have none, as a semi or an anti join.
func asExistenceTest(j *plan.Join, conds []expr.Expr) (plan.Node, bool) {
	anti := &plan.Join{Kind: plan.Anti, Left: j.Left, Right: j.Right, Cond: j.Cond, Test: j.Test}
	for _, cond := range conds {
		switch {
		case j.Kind == plan.Mark && expr.Equal(cond, j.Mark):
			semi := &plan.Join{Kind: plan.Semi, Left: j.Left, Right: j.Right, Cond: expr.And(j.Cond, j.Test)}
			return plan.Extend(semi, expr.Named{Column: j.Mark, Expr: expr.True}), true
		case j.Kind == plan.Mark && expr.Equal(cond, expr.Not(j.Mark)):
			return plan.Extend(anti, expr.Named{Column: j.Mark, Expr: expr.False}), true
		case j.Kind == plan.LeftOuter:
			if test, ok := expr.AsCall(cond, expr.OpIsNull); ok {
				column, ok := test.Args[0].(*expr.Column)
				if ok && outputSet(j.Right).Has(column) && rejectsNull(j.Cond, column) {
					anti.Right = plan.Copy(j.Right) // the NULLs take over its ids
					anti.Cond = substitutionOf(define(j.Right.Output(), anti.Right.Output())).apply(j.Cond)
					return plan.Extend(anti, nulls(j.Right.Output())...), true
				}
			}
		}
	}
	return nil, false
}

// factsOf returns conditions that every row of n meets: those of one column, and equalities of two.
func (p *pusher) factsOf(n plan.Node) []expr.Expr {
	facts, known := p.facts[n]
	if !known {
		facts = slices.Clip(p.findFacts(n))
		if p.facts == nil {
			p.facts = map[plan.Node][]expr.Expr{}
		}
		p.facts[n] = facts
	}
	return facts
}

func (p *pusher) findFacts(n plan.Node) []expr.Expr {
	switch n := n.(type) {
	case *plan.Filter:
		return append(p.factsOf(n.Input), where(expr.Conjuncts(n.Cond), isFact)...)
	case *plan.Project:
		return p.factsThrough(n.Input, n.Items)
	case *plan.Aggregate:
		return p.factsThrough(n.Input, n.Keys)
	case *plan.Sort, *plan.Limit, *plan.Window:
		return p.factsOf(plan.Inputs(n)[0])
	case *plan.Join:
		switch n.Kind {
		case plan.Inner:
			return slices.Concat(p.factsOf(n.Left), p.factsOf(n.Right), where(expr.Conjuncts(n.Cond), isFact))
		case plan.RightOuter, plan.FullOuter:
			return nil
		}
		return p.factsOf(n.Left)
	}
	return nil
}

func isFact(cond expr.Expr) bool {
	_, _, equates := asColumnEquality(cond)
	return equates || isRestriction(cond)
}

// isRestriction reports whether cond tests one column, and is worth repeating for an equal one.
func isRestriction(cond expr.Expr) bool {
	call, ok := cond.(*expr.Call)
	if !ok {
		return false
	}
	_, compares := expr.Mirror(call.Name)
	return (compares || call.Name == expr.OpIn) && isColumn(call.Args[0]) && every(call.Args[1:], expr.IsLiteral)
}

func (p *pusher) factsThrough(input plan.Node, items []expr.Named) []expr.Expr {
	facts := p.factsOf(input)
	if len(facts) == 0 {
		return nil
	}
	renamed := substitution{}
	for _, item := range items {
		if source, ok := item.Expr.(*expr.Column); ok {
			renamed[source.ID] = item.Column
		}
	}
	return renamed.applyAll(where(facts, renamed.covers))
}

// infer repeats the restrictions among facts for the columns that facts say are equal.
func infer(facts []expr.Expr) []expr.Expr {
	restrictions := where(facts, isRestriction)
	if len(restrictions) == 0 {
		return nil
	}
	var known expr.Map[bool]
	for _, restriction := range distinct(restrictions) {
		known.Put(restriction, true)
	}
	var inferred []expr.Expr
	for _, class := range equalColumns(facts) {
		for _, restriction := range restrictions {
			args := restriction.Children()
			if expr.IndexOf(class, args[0].(*expr.Column).ID) < 0 {
				continue
			}
			for _, column := range class {
				cond := restriction.WithChildren(slices.Concat([]expr.Expr{column}, args[1:]))
				if _, repeated := known.Get(cond); !repeated {
					known.Put(cond, true)
					inferred = append(inferred, cond)
				}
			}
		}
	}
	return inferred
}

// equalColumns groups the columns that conds equate.
func equalColumns(conds []expr.Expr) [][]*expr.Column {
	var classes [][]*expr.Column
	classOf := func(column *expr.Column) int {
		at := slices.IndexFunc(classes, func(class []*expr.Column) bool { return expr.IndexOf(class, column.ID) >= 0 })
		if at < 0 {
			at = len(classes)
			classes = append(classes, []*expr.Column{column})
		}
		return at
	}
	for _, cond := range conds {
		if a, b, ok := asColumnEquality(cond); ok {
			if i, k := classOf(a), classOf(b); i != k {
				classes[i] = append(classes[i], classes[k]...)
				classes = slices.Delete(classes, k, k+1)
			}
		}
	}
	return classes
}
