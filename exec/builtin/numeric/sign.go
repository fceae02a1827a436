package numeric

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func signFunctions() []function.Def {
	return []function.Def{
		{
			Name:     "negative",
			Usage:    "negative(x)",
			Doc:      "Returns -x, for a number or an interval.",
			Examples: function.Shows("negative(2.50)", "-2.50"),
			Bind:     orTemporal("negative", bindSignChange),
			Compile:  signChange{}.compile,
		},
		{
			Name:     "abs",
			Usage:    "abs(x)",
			Doc:      "Returns the magnitude of a number or an interval.",
			Examples: function.Shows("abs(-7)", "7"),
			Bind:     orTemporal("abs", bindSignChange),
			Compile:  signChange{onlyNegatives: true}.compile,
		},
		{
			Name:     "positive",
			Usage:    "positive(x)",
			Doc:      "Returns x, which must be a number or an interval.",
			Examples: function.Shows("positive(-7)", "-7"),
			Bind: orTemporal("positive", func(b *function.Binder) expr.Expr {
				b.ExpectNumeric(0)
				return b.Args[0]
			}),
		},
		{
			Name:       "sign",
			Aliases:    []string{"signum"},
			Usage:      "sign(x)",
			Doc:        "Returns -1.0, 0.0 or 1.0 as a number or an interval is negative, zero or positive.",
			Examples:   function.Shows("sign(-0.3)", "-1.0"),
			Infallible: true,
			Bind:       orTemporal("sign", func(b *function.Binder) expr.Expr { return b.Overloaded() }),
			Overloads:  []function.Overload{function.Unary(types.Double, types.Double, signs)},
		},
	}
}

// orTemporal binds a function of one argument, and leaves dates, times and intervals to the temporal family.
func orTemporal(name string, bind func(*function.Binder) expr.Expr) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		if isTemporal(b.Type(0)) {
			return b.Apply("temporal "+name, b.Args...), nil
		}
		return bind(b), nil
	}
}

func bindSignChange(b *function.Binder) expr.Expr {
	call := b.Call(b.ExpectNumeric(0))
	call.Infallible = b.Mode != expr.ANSI || !call.T.IsIntegral()
	return call
}

func signs(out, in []float64) {
	for i, x := range in {
		out[i] = x
		if math.Abs(x) > 0 {
			out[i] = math.Copysign(1, x)
		}
	}
}

// A signChange negates every number, or only the negative ones.
type signChange struct {
	onlyNegatives bool
	mode          expr.Mode
}

func (k signChange) compile(site *function.Site) (function.Kernel, error) {
	k.mode = site.Mode
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		switch in := args[0]; in.Layout() {
		case columnar.LayoutInt32:
			return negateIntegers[int32](k, out, in)
		case columnar.LayoutInt64:
			return negateIntegers[int64](k, out, in)
		case columnar.LayoutFloat32:
			negateFloats(k, columnar.Values[float32](out), columnar.Values[float32](in))
		case columnar.LayoutFloat64:
			negateFloats(k, columnar.Values[float64](out), columnar.Values[float64](in))
		default:
			for i, x := range columnar.Values[decimal.Int128](in) {
				if !k.onlyNegatives || x.Hi < 0 {
					x = x.Neg()
				}
				out.SetDecimal(i, x)
			}
		}
		return nil
	}, nil
}

func negateFloats[T float](k signChange, out, in []T) {
	for i, x := range in {
		if k.onlyNegatives {
			out[i] = T(math.Abs(float64(x)))
		} else {
			out[i] = -x
		}
	}
}

func negateIntegers[T simd.Integer](k signChange, out, in *columnar.Vector) error {
	result, values := columnar.Values[T](out), columnar.Values[T](in)
	if k.onlyNegatives {
		for i, x := range values {
			result[i] = max(x, -x)
		}
	} else {
		for i, x := range values {
			result[i] = -x
		}
	}
	least := int64(math.MinInt64) // the one value whose negation does not fit
	if out.Type.IsIntegral() {
		least = limitsOf(out.Type).lo
	}
	switch lo, hi := in.Bounds(); {
	case lo > least && k.onlyNegatives:
		out.SetBounds(0, max(-lo, hi))
		return nil
	case lo > least:
		out.SetBounds(-hi, -lo)
		return nil
	}
	for i, x := range values {
		switch {
		case int64(x) != least || out.IsNull(i):
		case out.Type.Kind == types.KindDecimal:
			out.SetDecimal(i, decimal.FromInt64(least).Neg())
		case k.mode == expr.Legacy:
			result[i] = x
		case !tolerate(k.mode, out, i):
			return sqlerr.New("ARITHMETIC_OVERFLOW", "the negation of %d overflows %s", x, out.Type.SQL())
		}
	}
	return nil
}
