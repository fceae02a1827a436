package logic

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func comparisons() []function.Def {
	const order = " NaN equals itself and is greater than every number; arrays and structs compare member by member."
	return []function.Def{
		comparison(expr.OpEqual, "Tests whether a equals b."+order, function.Shows("2 = 2.0", "true"), "=="),
		comparison(expr.OpNotEqual, "Tests whether a differs from b.", function.Shows("'tea' != 'Tea'", "true"), "<>"),
		comparison(expr.OpLess, "Tests whether a is less than b."+order, function.Shows("array(1, 2) < array(1, 3)", "true")),
		comparison(expr.OpLessOrEqual, "Tests whether a is at most b.", function.Shows("DATE'2024-03-01' <= '2024-02-29'", "false")),
		comparison(expr.OpGreater, "Tests whether a is greater than b."+order, function.Shows("double('NaN') > 1e300", "true")),
		comparison(expr.OpGreaterOrEqual, "Tests whether a is at least b.", function.Shows("3 >= NULL", "NULL")),
		comparison(expr.OpNullSafeEqual, "Like =, but never NULL: NULL equals NULL and nothing else.", function.Shows("NULL <=> NULL", "true")),
		{
			Name:     "equal_null",
			Usage:    "equal_null(a, b)",
			Doc:      "Returns a <=> b.",
			Examples: function.Shows("equal_null(4, NULL)", "false"),
			Bind:     bindComparison(expr.OpNullSafeEqual),
		},
		{
			Name:     "between",
			Usage:    "x [NOT] BETWEEN lo AND hi",
			Doc:      "Tests whether x is at least lo and at most hi.",
			Examples: function.Shows("7 BETWEEN 1 AND 7", "true"),
			Bind:     bindBetween,
		},
		{
			// Its operands are of one type with integer slots, and its bounds are literals that are not NULL.
			Name:       "in_range",
			Hidden:     true,
			Infallible: true,
			Bind:       func(b *function.Binder) (expr.Expr, error) { return b.Call(types.Boolean), nil },
			Compile:    function.Stateless(inRange),
		},
	}
}

func comparison(op, doc string, examples []function.Example, aliases ...string) function.Def {
	return function.Def{
		Name:         op,
		Aliases:      aliases,
		Usage:        "a " + op + " b",
		Doc:          doc,
		Examples:     examples,
		HandlesNulls: op == expr.OpNullSafeEqual,
		Infallible:   true,
		Bind:         bindComparison(op),
		Compile:      func(*function.Site) (function.Kernel, error) { return comparisonKernel(op), nil },
	}
}

func bindComparison(op string) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(2, 2)
		return compare(b, op, b.Args[0], b.Args[1]), nil
	}
}

// compare casts two operands to the type that they are compared in, and compares them.
func compare(b *function.Binder, op string, left, right expr.Expr) expr.Expr {
	common, ok := b.Coercion().Comparison(op, left, right)
	if !ok {
		b.Fail("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES", "cannot compare %s with %s", left.Type().SQL(), right.Type().SQL())
	}
	b.ExpectOrderable(common)
	return expr.Compare(op, b.Converted(left, common), b.Converted(right, common))
}

func bindBetween(b *function.Binder) (expr.Expr, error) {
	b.Arity(3, 3)
	args := slices.Clone(b.Args)
	return b.Once(args[0], func(x expr.Expr) expr.Expr {
		return expr.And(compare(b, expr.OpGreaterOrEqual, x, args[1]), compare(b, expr.OpLessOrEqual, x, args[2]))
	}), nil
}
