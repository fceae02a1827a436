package pgfunction

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

func numbers() []function.Def {
	truncate := Lowered("truncate decimal", 3, 3, bindWithResult)
	truncate.Compile = compileTruncate
	return []function.Def{
		Lowered("round", 1, 2, round),
		Lowered("trunc", 1, 2, trunc),
		truncate,
		Lowered("width_bucket", 4, 4, widthBucket),
		wholeNumber("ceil", "ceil", math.Ceil), wholeNumber("ceiling", "ceil", math.Ceil), wholeNumber("floor", "floor", math.Floor),
		floating("truncate float", math.Trunc),
		Lowered("sign", 1, 1, func(b *function.Binder) expr.Expr {
			if b.ExpectNumeric(0).Kind == types.KindDecimal {
				return b.Converted(b.Apply("sign", b.Args...), types.Decimal(1, 0))
			}
			return b.Apply("+", b.Apply("sign", b.Args...), integer(0)) // the sum drops the sign of a zero
		}),
		Lowered("div", 2, 2, func(b *function.Binder) expr.Expr {
			return b.Converted(b.Apply("div", b.Args...), integerDecimal(types.BigInt))
		}),
		shift("<<"), shift(">>"),
		Lowered("ln", 1, 1, func(b *function.Binder) expr.Expr { return logarithm(b, "ln", 0) }),
		Lowered("log10", 1, 1, func(b *function.Binder) expr.Expr { return logarithm(b, "log10", 0) }),
		Lowered("log", 1, 2, func(b *function.Binder) expr.Expr {
			if len(b.Args) == 1 {
				return logarithm(b, "log10", 0)
			}
			return b.Apply("/", logarithm(b, "log2", 1), logarithm(b, "log2", 0))
		}),
		checked("sqrt", 1, func(x, _ float64) float64 { return math.Sqrt(x) }),
		checked("asin", 1, func(x, _ float64) float64 { return math.Asin(x) }),
		checked("acos", 1, func(x, _ float64) float64 { return math.Acos(x) }),
		checked("acosh", 1, func(x, _ float64) float64 { return math.Acosh(x) }),
		checked("atanh", 1, func(x, _ float64) float64 { return math.Atanh(x) }),
		ByRow("factorial", function.Takes(types.BigInt), 0, types.Decimal(types.MaxPrecision, 0), factorial),
		checked("exp", 1, func(x, _ float64) float64 { return math.Exp(x) }),
		checked("power", 2, math.Pow), checked("pow", 2, math.Pow),
		Lowered("gcd", 2, 2, func(b *function.Binder) expr.Expr {
			b.ExpectIntegral(0)
			b.ExpectIntegral(1)
			common := b.Unify(b.Args)
			return b.Converted(Own(b, "integer gcd", b.Args...), common)
		}),
		ByRow("integer gcd", function.Takes(types.BigInt, types.BigInt), 0, types.BigInt, gcd),
	}
}

// shift declares a shift of bits that keeps the type smallint, and so drops the bits that leave it.
func shift(op string) function.Def {
	return Lowered(op, 2, 2, func(b *function.Binder) expr.Expr {
		shifted := b.Apply(op, b.Args...)
		if b.Type(0).Kind != types.KindSmallInt {
			return shifted
		}
		return b.Coercion().Legacy().Cast(shifted, types.SmallInt, b.Pos)
	})
}

func round(b *function.Binder) expr.Expr {
	switch t := b.ExpectNumeric(0); {
	case len(b.Args) == 1 && t.Kind != types.KindDecimal:
		return b.Apply("rint", b.Args[0])
	case len(b.Args) == 1:
		return b.Apply("round", toBeRounded(b, b.Args[0], 0))
	case t.IsFloating():
		// PostgreSQL lacks this form, so it is Spark's.
		return b.Apply("round", b.Args...)
	}
	return withPlaces(b, func(x expr.Expr, places int) expr.Expr {
		return b.Apply("round", toBeRounded(b, x, places), integer(places))
	})
}

func trunc(b *function.Binder) expr.Expr {
	if b.Type(0).IsDatetime() || len(b.Args) == 2 && b.Type(1).Kind == types.KindString {
		return b.Apply("trunc", b.Args...)
	}
	if t := b.ExpectNumeric(0); len(b.Args) == 1 && t.Kind != types.KindDecimal {
		return Own(b, "truncate float", b.Args[0])
	}
	return withPlaces(b, func(x expr.Expr, places int) expr.Expr {
		t := x.Type()
		scale := max(min(places, t.Scale), 0)
		return Own(b, "truncate decimal", toBeCut(b, x, places), integer(places), expr.Null(types.Decimal(max(t.Precision-t.Scale+scale, 1), scale)))
	})
}

// withPlaces shortens the first argument, as a decimal, to the places that the second gives, and shows them all.
func withPlaces(b *function.Binder, shorten func(x expr.Expr, places int) expr.Expr) expr.Expr {
	x := readAs(b, b.Args[0], types.Decimal(1, 0))
	places := 0
	if len(b.Args) == 2 {
		b.Expect(1, types.Int)
		given := b.Constant(1)
		if given.Null {
			return expr.Null(x.Type())
		}
		places = int(min(max(given.Int, -types.MaxPrecision), types.MaxPrecision))
	}
	result := shorten(x, places)
	if t := result.Type(); places > t.Scale {
		return b.Converted(result, types.Decimal(min(t.Precision-t.Scale+places, types.MaxPrecision), places))
	}
	return result
}

func compileTruncate(site *function.Site) (function.Kernel, error) {
	from := site.Args[0].Type().Scale
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		places := min(int(columnar.Values[int32](args[1])[i]), from)
		kept, _ := args[0].Decimal(i).Rescale(from, places, decimal.Down) // dropping digits cannot overflow
		result, ok := kept.Rescale(places, site.T.Scale, decimal.Down)
		return setDecimal(out, i, result, ok)
	}), nil
}

func floating(name string, f func(float64) float64) function.Def {
	return function.Def{Name: name, Infallible: true, Overloads: []function.Overload{
		function.Unary(types.Double, types.Double, func(out, in []float64) {
			for i, x := range in {
				out[i] = f(x)
			}
		}),
	}}
}

// wholeNumber declares a rounding that keeps a decimal a decimal, and makes a double of the rest.
func wholeNumber(name, builtin string, f func(float64) float64) function.Def {
	def := floating(name, f)
	def.Bind = func(b *function.Binder) (expr.Expr, error) {
		if len(b.Args) == 2 {
			return b.Apply(builtin, b.Args...), nil
		}
		if len(b.Args) == 1 && b.Type(0).Kind == types.KindDecimal {
			return b.Apply(builtin, toBeCut(b, b.Args[0], 0)), nil
		}
		return b.Overloaded(), nil
	}
	return def
}

func logarithm(b *function.Binder, builtin string, i int) expr.Expr {
	b.Expect(i, types.Double)
	bad := expr.Compare(expr.OpLessOrEqual, b.Args[i], expr.Constant(columnar.DoubleValue(0)))
	return required(b, b.Apply(builtin, b.Args[i]), bad, "only a positive number has a logarithm")
}

// checked declares a function of one or two doubles that fails where finite arguments have no finite result.
func checked(name string, arity int, f func(x, y float64) float64) function.Def {
	finite := func(x float64) bool { return x-x == 0 }
	kernel := func(out *columnar.Vector, args []*columnar.Vector) error {
		xs := columnar.Values[float64](args[0])
		ys := columnar.Values[float64](args[arity-1])
		results := columnar.Values[float64](out)
		for i := range results {
			results[i] = f(xs[i], ys[i])
			if finite(results[i]) || !finite(xs[i]) || !finite(ys[i]) || out.IsNull(i) {
				continue
			}
			if math.IsNaN(results[i]) || xs[i] == 0 {
				return sqlerr.New(invalidArgument, "%s is not defined for %g", name, xs[i])
			}
			return sqlerr.New(overflow, "%s overflows double precision", name)
		}
		return nil
	}
	params := function.Takes(types.Double, types.Double)[:arity]
	return function.Def{Name: name, Overloads: []function.Overload{{Params: params, Result: types.Double, Kernel: kernel}}}
}

func gcd(args []columnar.Value) (columnar.Value, error) {
	a, b := args[0].Int, args[1].Int
	for b != 0 {
		a, b = b, a%b
	}
	if a == math.MinInt64 {
		return null, sqlerr.New(overflow, "gcd overflows bigint")
	}
	return columnar.IntValue(types.BigInt, max(a, -a)), nil
}

func factorial(args []columnar.Value) (columnar.Value, error) {
	const largest = 33
	if args[0].Int < 0 || args[0].Int > largest {
		return null, sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "factorial takes a number from 0 to %d, not %d", largest, args[0].Int)
	}
	product := decimal.FromInt64(1)
	for n := range args[0].Int {
		product, _ = product.Mul(decimal.FromInt64(n + 1)) // it fits up to the largest
	}
	return columnar.Value{Decimal: product}, nil
}

// widthBucket fails where Spark gives NULL.
func widthBucket(b *function.Binder) expr.Expr {
	bucket := b.Apply("width_bucket", b.Args...)
	terms := []expr.Expr{expr.IsNull(bucket)}
	for _, arg := range b.Args {
		terms = append(terms, expr.IsNotNull(arg))
	}
	const message = "width_bucket needs finite bounds that differ, a positive count, and a value that is not NaN"
	return b.Converted(required(b, bucket, expr.And(terms...), message), types.Int)
}
