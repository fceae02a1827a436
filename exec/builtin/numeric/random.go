package numeric

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/xorshift"
)

func randomFunctions() []function.Def {
	uniform := func(out []float64, source *xorshift.Source) {
		for i := range out {
			out[i] = source.Float64()
		}
	}
	normal := func(out []float64, source *xorshift.Source) {
		for i := range out {
			out[i] = source.Normal()
		}
	}
	return []function.Def{
		declareRandom("rand", "that is uniform in [0, 1)", function.Shows("rand(-5)", "0.7332337014740989"), uniform, "random"),
		declareRandom("randn", "from the standard normal distribution", function.Shows("round(randn(7), 6)", "-1.773756"), normal),
		{
			Name:     "uniform",
			Usage:    "uniform(min, max[, seed])",
			Doc:      "Returns a random number from min up to max, which are constants. It is an integer if both are.",
			Examples: function.Shows("uniform(100, 200, -5)", "173"),
			Bind:     bindUniform,
		},
	}
}

func declareRandom(name, which string, examples []function.Example, fill func([]float64, *xorshift.Source), aliases ...string) function.Def {
	return function.Def{
		Name:         name,
		Aliases:      aliases,
		Usage:        name + "([seed])",
		Doc:          "Returns a random DOUBLE " + which + ". A seed gives the same numbers for the same partitions.",
		Examples:     examples,
		Volatile:     true,
		Infallible:   true,
		HandlesNulls: true,
		Bind:         bindRandom,
		Compile: func(site *function.Site) (function.Kernel, error) {
			seed, _ := site.Constant(0)
			source := xorshift.New(seed.Int + int64(site.Partition))
			return func(out *columnar.Vector, _ []*columnar.Vector) error {
				fill(columnar.Values[float64](out), source)
				return nil
			}, nil
		},
	}
}

func bindRandom(b *function.Binder) (expr.Expr, error) {
	b.Arity(0, 1)
	b.Seed(0)
	return b.Call(types.Double), nil
}

func bindUniform(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	for i := range b.Args {
		if !b.Type(i).IsNumeric() && b.Type(i).Kind != types.KindNull {
			b.Mismatch(i, "a number")
		}
		b.Constant(i)
	}
	result, other := b.Type(0), b.Type(1)
	if other.Kind > result.Kind || other.Kind == result.Kind && (other.Scale > result.Scale || other.Precision-other.Scale > result.Precision-result.Scale) {
		result, other = other, result
	}
	if other.Kind == types.KindNull {
		return expr.Null(types.Double), nil
	}
	lo := b.Converted(b.Args[0], types.Double)
	hi := b.Converted(b.Args[1], types.Double)
	return b.Converted(b.Apply("+", lo, b.Apply("*", b.Apply("-", hi, lo), b.Apply("rand", b.Args[2:]...))), result), nil
}
