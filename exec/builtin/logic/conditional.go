package logic

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func conditionals() []function.Def {
	return []function.Def{
		{
			Name:     expr.OpCoalesce,
			Usage:    "coalesce(x, ...)",
			Doc:      "Returns the first argument that is not NULL, and evaluates none after it.",
			Examples: function.Shows("coalesce(NULL, 4, 1 / 0)", "4.0"),
			Bind:     bindCoalesce(1, function.Many),
		},
		{
			Name:     "nvl",
			Aliases:  []string{"ifnull"},
			Usage:    "nvl(x, fallback)",
			Doc:      "Returns x, or fallback if x is NULL.",
			Examples: function.Shows("nvl(NULL, 'unknown')", "unknown"),
			Bind:     bindCoalesce(2, 2),
		},
		{
			Name:     "zeroifnull",
			Usage:    "zeroifnull(x)",
			Doc:      "Returns x, or 0 if x is NULL.",
			Examples: function.Shows("zeroifnull(CAST(NULL AS DOUBLE))", "0.0"),
			Bind:     withZero(expr.OpCoalesce),
		},
		{
			Name:     "if",
			Usage:    "if(condition, then, otherwise)",
			Doc:      "Returns then if the condition is true, and otherwise if it is false or NULL.",
			Examples: function.Shows("if(3 > 4, 'up', 'down')", "down"),
			Bind:     bindIf,
		},
		{
			Name:     "nvl2",
			Usage:    "nvl2(x, then, otherwise)",
			Doc:      "Returns then if x is not NULL, and otherwise if it is.",
			Examples: function.Shows("nvl2(0, 'set', 'unset')", "set"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(3, 3)
				b.Args[0] = expr.IsNotNull(b.Args[0])
				return bindIf(b)
			},
		},
		{
			Name:     "nullif",
			Usage:    "nullif(x, marker)",
			Doc:      "Returns x, or NULL if x equals marker.",
			Examples: function.Shows("nullif('n/a', 'n/a')", "NULL"),
			Bind:     bindNullIf,
		},
		{
			Name:     "nullifzero",
			Usage:    "nullifzero(x)",
			Doc:      "Returns x, or NULL if x is 0.",
			Examples: function.Shows("10 / nullifzero(0)", "NULL"),
			Bind:     withZero("nullif"),
		},
		{Name: "decode_case", Hidden: true, Usage: "decode(x, search, result[, search, result]...[, default])", Bind: bindDecode},
		{Name: "let", Hidden: true, HandlesNulls: true, Infallible: true, Bind: bindLet, Compile: compileLet},
	}
}

func bindCoalesce(least, most int) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(least, most)
		b.Unify(b.Args)
		return expr.Coalesce(b.Args...), nil
	}
}

// withZero binds a function of one argument to the named one, with 0 as its second.
func withZero(name string) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		return b.Apply(name, b.Args[0], expr.Int(types.Int, 0)), nil
	}
}

func bindIf(b *function.Binder) (expr.Expr, error) {
	b.Arity(3, 3)
	if b.Type(0).Kind == types.KindString {
		b.Mismatch(0, "BOOLEAN")
	}
	b.Expect(0, types.Boolean)
	b.Unify(b.Args[1:])
	return expr.If(b.Args[0], b.Args[1], b.Args[2]), nil
}

func bindNullIf(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	return b.Once(b.Args[0], func(x expr.Expr) expr.Expr {
		return expr.If(compare(b, expr.OpEqual, x, b.Args[1]), expr.Null(x.Type()), x)
	}), nil
}

func bindDecode(b *function.Binder) (expr.Expr, error) {
	b.Arity(3, function.Many)
	var searches, results []expr.Expr
	fallback := expr.Expr(expr.Null(types.String))
	for pair := range slices.Chunk(b.Args[1:], 2) {
		if len(pair) == 1 {
			fallback = pair[0]
			break
		}
		searches, results = append(searches, pair[0]), append(results, pair[1])
	}
	results = append(results, fallback)
	b.Unify(results)
	return b.Once(b.Args[0], func(x expr.Expr) expr.Expr {
		var args []expr.Expr
		for i, search := range searches {
			args = append(args, compare(b, expr.OpNullSafeEqual, x, search), results[i])
		}
		return &expr.Case{Args: append(args, results[len(searches)])}
	}), nil
}

func bindLet(b *function.Binder) (expr.Expr, error) {
	return b.Call(b.Type(1)), nil
}

func compileLet(site *function.Site) (function.Kernel, error) {
	var rows []int32
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		for len(rows) < out.Len() {
			rows = append(rows, int32(len(rows)))
		}
		result, err := site.Lambdas[1](rows[:out.Len()], args[0])
		if err != nil {
			return err
		}
		out.Alias(result)
		return nil
	}, nil
}
