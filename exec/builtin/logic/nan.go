package logic

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func nanFunctions() []function.Def {
	return []function.Def{
		{
			Name:     "isnan",
			Usage:    "isnan(x)",
			Doc:      "Tests whether x is NaN. It is false for NULL.",
			Examples: []function.Example{{SQL: "isnan(sqrt(-4))", Want: "true"}, {SQL: "isnan(NULL)", Want: "false"}},
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				b.Expect(0, types.Double, types.Float)
				return isNaN(b.Args[0]), nil
			},
		},
		{
			Name:     "nanvl",
			Usage:    "nanvl(x, fallback)",
			Doc:      "Returns x, or fallback if x is NaN.",
			Examples: function.Shows("nanvl(sqrt(-4), 0)", "0.0"),
			Bind:     bindNaNFallback,
		},
	}
}

func isNaN(x expr.Expr) expr.Expr {
	return expr.Compare(expr.OpNullSafeEqual, x, expr.Constant(columnar.Value{Type: x.Type(), Float: math.NaN()}))
}

func bindNaNFallback(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	b.Expect(0, types.Double, types.Float)
	if b.Type(1).Kind != types.KindNull {
		b.Expect(1, types.Double, types.Float)
	}
	b.Unify(b.Args)
	return b.Once(b.Args[0], func(x expr.Expr) expr.Expr { return expr.If(isNaN(x), b.Args[1], x) }), nil
}
