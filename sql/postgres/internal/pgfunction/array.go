package pgfunction

import (
	"cmp"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func arrays() []function.Def {
	return []function.Def{
		Lowered("array element", 2, 2, element),
		Lowered("array slice", 3, 3, slice),
		Lowered("any element", 4, 4, anyElement),
		Lowered("array_length", 2, 2, length),
		Lowered("array_upper", 2, 2, length),
		Lowered("array_lower", 2, 2, func(b *function.Binder) expr.Expr {
			return expr.If(expr.IsNull(length(b)), expr.Null(types.Int), integer(1))
		}),
		Lowered("cardinality", 1, 1, func(b *function.Binder) expr.Expr {
			if t := b.Type(0); t.Kind == types.KindArray && t.Elem.Kind == types.KindArray {
				return Own(b, "cardinality", b.Apply("flatten", b.Args[0]))
			}
			return b.Apply("cardinality", b.Args[0])
		}),
		Lowered("array_cat", 2, 2, func(b *function.Binder) expr.Expr {
			sameArrays(b)
			return expr.Coalesce(b.Apply("concat", b.Args...), b.Args[0], b.Args[1])
		}),
		Lowered("array_append", 2, 2, func(b *function.Binder) expr.Expr {
			arrayAndElement(b, 0, 1)
			return b.Apply("concat", orEmpty(b.Args[0]), b.Apply("array", b.Args[1]))
		}),
		Lowered("array_prepend", 2, 2, func(b *function.Binder) expr.Expr {
			if b.Type(0).Kind == types.KindArray && b.Type(1).Kind != types.KindArray {
				return b.Apply("array_prepend", b.Args...) // Spark's order, which PostgreSQL refuses
			}
			arrayAndElement(b, 1, 0)
			return b.Apply("concat", b.Apply("array", b.Args[0]), orEmpty(b.Args[1]))
		}),
		Lowered("array_remove", 2, 2, func(b *function.Binder) expr.Expr {
			arrayAndElement(b, 0, 1)
			return b.Apply("filter", b.Args[0], lambda(func(e expr.Expr) expr.Expr { return expr.Not(compare(b, "<=>", e, b.Args[1])) }))
		}),
		Lowered("array_replace", 3, 3, func(b *function.Binder) expr.Expr {
			arrayAndElement(b, 0, 1)
			arrayAndElement(b, 0, 2)
			return b.Apply("transform", b.Args[0], lambda(func(e expr.Expr) expr.Expr {
				return b.Apply("if", compare(b, "<=>", e, b.Args[1]), b.Args[2], e)
			}))
		}),
		Lowered("array_position", 2, 2, func(b *function.Binder) expr.Expr {
			arrayAndElement(b, 0, 1)
			matches := b.Apply("transform", b.Args[0], lambda(func(e expr.Expr) expr.Expr { return compare(b, "<=>", e, b.Args[1]) }))
			position := b.Apply("array_position", matches, expr.Constant(columnar.BoolValue(true)))
			return b.Apply("nullif", b.Converted(position, types.Int), integer(0))
		}),
		Lowered("array_to_string", 2, 3, func(b *function.Binder) expr.Expr {
			expectArray(b, 0)
			b.Args[0] = b.Apply("transform", b.Args[0], lambda(func(e expr.Expr) expr.Expr { return outputForm(b, e) }))
			if len(b.Args) == 3 {
				return expr.Coalesce(b.Apply("array_join", b.Args...), b.Apply("array_join", b.Args[:2]...))
			}
			return b.Apply("array_join", b.Args...)
		}),
		Lowered("@>", 2, 2, func(b *function.Binder) expr.Expr { return overlap(b, "forall", 0, 1) }),
		Lowered("<@", 2, 2, func(b *function.Binder) expr.Expr { return overlap(b, "forall", 1, 0) }),
		Lowered("&&", 2, 2, func(b *function.Binder) expr.Expr { return overlap(b, "exists", 0, 1) }),
	}
}

// expectArray requires argument i to be an array, which is of strings if it has no type, and returns the type of its elements.
func expectArray(b *function.Binder, i int) *types.Type {
	if adopt(b, i, types.Array(types.String)).Kind != types.KindArray {
		b.Mismatch(i, "an array")
	}
	return b.Type(i).Elem
}

func sameArrays(b *function.Binder) {
	typeOperands(b, func(other *types.Type, _ string) *types.Type { return other })
	expectArray(b, 0)
	expectArray(b, 1)
	b.Unify(inCommon(b, b.Args))
}

// arrayAndElement converts two arguments so that the second could be an element of the first.
func arrayAndElement(b *function.Binder, array, element int) {
	adoptBoth(b, array, element)
	pair := inCommon(b, []expr.Expr{b.Args[array], b.Args[element]})
	b.Args[array], b.Args[element] = pair[0], pair[1]
}

// adoptBoth gives an array or an element that has no type the one that goes with the other's.
func adoptBoth(b *function.Binder, array, element int) {
	if !untyped(b.Args[element]) {
		adopt(b, array, types.Array(b.Type(element)))
	}
	if elem := expectArray(b, array); elem.Kind != types.KindNull {
		adopt(b, element, elem)
	}
}

func orEmpty(array expr.Expr) expr.Expr {
	return expr.Coalesce(array, expr.Constant(columnar.Value{Type: array.Type()}))
}

func element(b *function.Binder) expr.Expr {
	if b.Type(0).Kind == types.KindMap {
		return b.Apply("try_element_at", b.Args...)
	}
	expectArray(b, 0)
	return b.Apply("get", b.Args[0], b.Apply("-", castTo(b, b.Args[1], types.Int), integer(1)))
}

func slice(b *function.Binder) expr.Expr {
	expectArray(b, 0)
	atLeast := func(e expr.Expr, least int) expr.Expr {
		return expr.If(expr.Compare(expr.OpLess, e, integer(least)), integer(least), e)
	}
	from := atLeast(castTo(b, b.Args[1], types.Int), 1)
	to := atLeast(castTo(b, b.Args[2], types.Int), 0)
	return b.Apply("slice", b.Args[0], from, atLeast(b.Apply("+", b.Apply("-", to, from), integer(1)), 0))
}

// length returns the size of one dimension of an array, or NULL if it has no such dimension.
func length(b *function.Binder) expr.Expr {
	expectArray(b, 0)
	b.Expect(1, types.Int)
	var branches []expr.Expr
	for array, dimension := b.Args[0], 1; array.Type().Kind == types.KindArray; dimension++ {
		size := b.Apply("nullif", b.Apply("array_size", array), integer(0))
		branches = append(branches, expr.Compare(expr.OpEqual, b.Args[1], integer(dimension)), size)
		array = b.Apply("get", array, integer(0))
	}
	return &expr.Case{Args: append(branches, expr.Null(types.Int))}
}

// anyElement binds value op ANY (array). Its last arguments are the operator, and whether each result is negated.
func anyElement(b *function.Binder) expr.Expr {
	adoptBoth(b, 1, 0)
	value, op, negated := b.Args[0], b.Constant(2).Text, b.Constant(3).Int != 0
	if _, compares := expr.Mirror(op); compares {
		value, b.Args[1] = beside(b, value, b.Args[1]), beside(b, b.Args[1], value)
	} else {
		b.Args[1] = unpadded(b, b.Args[1])
	}
	if op == expr.OpEqual && !negated && isConstant(b, b.Args[1]) {
		// As a list it is hashed, and reaches the scan.
		if list := b.Constant(1); len(list.Elems) > 0 {
			operands := []expr.Expr{value}
			for _, item := range list.Elems {
				item.Type = cmp.Or(item.Type, list.Type.Elem)
				operands = append(operands, expr.Constant(item))
			}
			return b.Apply(expr.OpIn, operands...)
		}
	}
	return b.Apply("exists", b.Args[1], lambda(func(e expr.Expr) expr.Expr {
		if negated {
			return expr.Not(b.Apply(op, value, e))
		}
		return b.Apply(op, value, e)
	}))
}

// overlap tests whether all, or any, of the elements of one array are in another. NULL is in none.
func overlap(b *function.Binder, quantifier string, holder, held int) expr.Expr {
	sameArrays(b)
	b.Args[0], b.Args[1] = unpadded(b, b.Args[0]), unpadded(b, b.Args[1])
	no := expr.Constant(columnar.BoolValue(false))
	test := b.Apply(quantifier, b.Args[held], lambda(func(e expr.Expr) expr.Expr {
		return expr.Coalesce(b.Apply("array_contains", b.Args[holder], e), no)
	}))
	return expr.If(expr.IsNull(b.Args[holder]), expr.Null(types.Boolean), test)
}
