package logic

import (
	"slices"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func memberships() []function.Def {
	return []function.Def{{
		Name:         expr.OpIn,
		Usage:        "x [NOT] IN (item, ...)",
		Doc:          "Tests whether x equals one of the items. If it equals none, and x or an item is NULL, the result is NULL.",
		Examples:     []function.Example{{SQL: "'b' IN ('a', 'b')", Want: "true"}, {SQL: "5 IN (1, NULL)", Want: "NULL"}},
		HandlesNulls: true,
		Infallible:   true,
		Bind:         bindIn,
		Compile:      compileIn,
	}}
}

func bindIn(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, function.Many)
	if len(b.Args) == 1 {
		return expr.False, nil
	}
	first := b.Type(0)
	if first.IsNested() && !slices.ContainsFunc(b.Args, func(e expr.Expr) bool { return !coerce.SameButForNames(first, e.Type()) }) {
		for i := range b.Args {
			b.Cast(i, first)
		}
	}
	b.ExpectOrderable(b.Unify(b.Args))
	return expr.In(b.Args...), nil
}

// An inList is the list of an IN. Its kernel never reads the vectors of the literals.
type inList struct {
	literals valueSet
	hasNull  bool
	// computed has the positions of the other items.
	computed []int

	equal   comparer
	matches []bool
}

func compileIn(site *function.Site) (function.Kernel, error) {
	list := &inList{equal: comparer{equality: true}}
	literals := columnar.NewVector(site.Args[0].Type(), 0)
	for i := 1; i < len(site.Args); i++ {
		switch literal, ok := site.Args[i].(*expr.Literal); {
		case !ok:
			list.computed = append(list.computed, i)
		case literal.Value.Null:
			list.hasNull = true
		default:
			literals.AppendValue(literal.Value)
		}
	}
	list.literals = newValueSet(literals)
	return list.test, nil
}

func (l *inList) test(out *columnar.Vector, args []*columnar.Vector) error {
	found := columnar.Values[bool](out)
	l.literals.contains(found, args[0])
	for _, at := range l.computed {
		item := args[at]
		l.matches = memory.Reuse(l.matches, len(found))
		l.equal.run(l.matches, args[0], item)
		for i, match := range l.matches {
			found[i] = simd.Bit(found[i])|simd.Bit(match)&^simd.Bit(item.IsNull(i)) != 0
		}
		out.KeepValid(item.Valid)
	}
	if l.hasNull {
		clear(out.MutableValid())
	}
	if out.Valid != nil {
		for i, match := range found { // a match outweighs a NULL item
			out.Valid[i>>6] |= uint64(simd.Bit(match)) << (i & 63)
		}
	}
	out.KeepValid(args[0].Valid)
	return nil
}
