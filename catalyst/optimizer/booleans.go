package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
)

// distinct drops the terms that repeat an earlier one.
func distinct(terms []expr.Expr) []expr.Expr {
	if len(terms) < 2 {
		return terms
	}
	var seen expr.Map[bool]
	return where(terms, func(term expr.Expr) bool {
		if _, repeated := seen.Get(term); repeated {
			return !expr.Deterministic(term)
		}
		seen.Put(term, true)
		return true
	})
}

func contains(terms []expr.Expr, e expr.Expr) bool {
	return slices.ContainsFunc(terms, func(term expr.Expr) bool { return expr.Equal(term, e) })
}

// conjunction is the simplified AND of simple terms.
func conjunction(terms ...expr.Expr) expr.Expr {
	terms = expr.Conjuncts(expr.And(terms...))
	if contains(terms, expr.False) {
		return expr.False
	}
	terms = distinct(terms)
	return expr.And(where(terms, func(term expr.Expr) bool {
		or, ok := expr.AsCall(term, expr.OpOr) // a AND (a OR b) is a
		return !ok || !slices.ContainsFunc(or.Args, func(arg expr.Expr) bool { return contains(terms[:slices.Index(terms, term)], arg) })
	})...)
}

// disjunction is the simplified OR of simple terms. What all of them require is taken out in
// front, where it can become a join key or be pushed down.
func disjunction(terms ...expr.Expr) expr.Expr {
	terms = distinct(expr.Disjuncts(expr.Or(terms...)))
	if contains(terms, expr.True) {
		return expr.True
	}
	if len(terms) < 2 {
		return expr.Or(terms...)
	}
	common := where(expr.Conjuncts(terms[0]), func(factor expr.Expr) bool {
		return every(terms[1:], func(term expr.Expr) bool { return contains(expr.Conjuncts(term), factor) }) && copyable(factor)
	})
	if len(common) == 0 {
		return expr.Or(mergeMemberships(mergeRanges(terms))...)
	}
	rest := mapSlice(terms, func(term expr.Expr) expr.Expr {
		return expr.And(where(expr.Conjuncts(term), func(factor expr.Expr) bool { return !contains(common, factor) })...)
	})
	return conjunction(append(common, disjunction(rest...))...)
}

// mergeMemberships turns the terms of an OR that compare one operand with literals into one IN.
func mergeMemberships(terms []expr.Expr) []expr.Expr {
	var merged []expr.Expr
	var positions expr.Map[int]
	lists := map[int][]expr.Expr{}
	for _, term := range terms {
		call, ok := term.(*expr.Call)
		if !ok || call.Name != expr.OpEqual && call.Name != expr.OpIn || !every(call.Args[1:], expr.IsLiteral) || !copyable(call.Args[0]) {
			merged = append(merged, term)
		} else if at, seen := positions.Get(call.Args[0]); seen {
			if lists[at] == nil {
				lists[at] = slices.Clone(merged[at].Children())
			}
			lists[at] = append(lists[at], call.Args[1:]...)
		} else {
			positions.Put(call.Args[0], len(merged))
			merged = append(merged, term)
		}
	}
	for at, args := range lists {
		merged[at] = expr.In(slices.Concat(args[:1], distinct(args[1:]))...)
	}
	return merged
}

// negate is the simplified NOT of a simple expression. Values are totally ordered, NaN included,
// so each comparison has an opposite.
func negate(e expr.Expr) expr.Expr {
	call, ok := e.(*expr.Call)
	if !ok {
		return expr.Not(e)
	}
	opposite := ""
	switch call.Name {
	case expr.OpNot:
		return call.Args[0]
	case expr.OpAnd:
		return disjunction(mapSlice(call.Args, negate)...)
	case expr.OpOr:
		return conjunction(mapSlice(call.Args, negate)...)
	case expr.OpIsNull:
		return expr.IsNotNull(call.Args[0])
	case expr.OpIsNotNull:
		return expr.IsNull(call.Args[0])
	case expr.OpEqual:
		opposite = expr.OpNotEqual
	case expr.OpNotEqual:
		opposite = expr.OpEqual
	case expr.OpLess:
		opposite = expr.OpGreaterOrEqual
	case expr.OpLessOrEqual:
		opposite = expr.OpGreater
	case expr.OpGreater:
		opposite = expr.OpLessOrEqual
	case expr.OpGreaterOrEqual:
		opposite = expr.OpLess
	default:
		return expr.Not(e)
	}
	return expr.Compare(opposite, call.Args[0], call.Args[1])
}
