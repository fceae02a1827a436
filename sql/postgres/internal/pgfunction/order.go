package pgfunction

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

// orderings declares what orders arrays, within which NULL is the greatest value, where in Spark it is the least,
// and chars, whose padding does not count.
func orderings() []function.Def {
	defs := []function.Def{
		Lowered("array key", 1, 1, func(b *function.Binder) expr.Expr { return arrayKey(b, b.Args[0]) }),
		extreme("min"), extreme("max"), extremeArgument("least"), extremeArgument("greatest"),
		ordering("between", 3),
	}
	for _, op := range []string{"<", "<=", ">", ">="} {
		defs = append(defs, ordering(op, 2))
	}
	return defs
}

func allArrays(args []expr.Expr) bool {
	return !slices.ContainsFunc(args, func(e expr.Expr) bool {
		return e.Type().Kind != types.KindArray && e.Type().Kind != types.KindNull
	})
}

func ordering(operator string, operands int) function.Def {
	return Lowered(operator, operands, operands, func(b *function.Binder) expr.Expr {
		if slices.ContainsFunc(b.Args, hasPadding) && operands == 3 {
			return expr.And(Own(b, ">=", b.Args[0], b.Args[1]), Own(b, "<=", b.Args[0], b.Args[2]))
		}
		b.Args[0], b.Args[1] = beside(b, b.Args[0], b.Args[1]), beside(b, b.Args[1], b.Args[0])
		if !allArrays(b.Args) {
			toBeCompared(b)
			return b.Apply(operator, b.Args...)
		}
		b.Unify(b.Args)
		keys := make([]expr.Expr, len(b.Args))
		for i, arg := range b.Args {
			keys[i] = arrayKey(b, arg)
		}
		return b.Apply(operator, keys...)
	})
}

func extremeArgument(name string) function.Def {
	return Lowered(name, 1, math.MaxInt, func(b *function.Binder) expr.Expr {
		if len(b.Args) == 1 {
			return b.Args[0]
		}
		inCommon(b, b.Args)
		if !allArrays(b.Args) && !slices.ContainsFunc(b.Args, hasPadding) {
			return b.Apply(name, b.Args...)
		}
		b.Unify(b.Args)
		keyed := make([]expr.Expr, len(b.Args))
		for i, arg := range b.Args {
			place := integer(i) // the first of equal values wins
			if name == "greatest" {
				place = integer(-i)
			}
			entry := b.Apply("named_struct", expr.Text("key"), arrayKey(b, arg), expr.Text("place"), place, expr.Text("value"), arg)
			keyed[i] = expr.If(expr.IsNull(arg), expr.Null(entry.Type()), entry)
		}
		return &expr.Field{Arg: b.Apply(name, keyed...), Index: 2}
	})
}

func extreme(name string) function.Def {
	return aggregate(name, 0, func(b *function.Binder) expr.Expr {
		if b.Type(0).Kind != types.KindArray && !coerce.IsPadded(b.Type(0)) {
			return b.Apply(name, b.Args...)
		}
		return b.Apply(name+"_by", b.Args[0], arrayKey(b, b.Args[0]))
	})
}

// arrayKey returns a value that Spark orders as PostgreSQL orders e.
func arrayKey(b *function.Binder, e expr.Expr) expr.Expr {
	if e.Type().Kind != types.KindArray {
		return unpadded(b, e)
	}
	return b.Apply("transform", e, lambda(func(element expr.Expr) expr.Expr {
		return b.Apply("named_struct", expr.Text("missing"), expr.IsNull(element), expr.Text("value"), arrayKey(b, element))
	}))
}
