package numeric

import (
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxScale is a scale beyond which, either way, rounding gives the same for every number.
const maxScale = 400

func roundings() []function.Def {
	ceil := declareRounding("ceil", "up", decimal.Ceiling, bindDirected, function.Shows("ceil(-2.78, 1)", "-2.7"))
	ceil.Aliases = []string{"ceiling"}
	return []function.Def{
		ceil,
		declareRounding("floor", "down", decimal.Floor, bindDirected, function.Shows("floor(-2.1)", "-3")),
		declareRounding("round", "to the nearest, with a tie away from zero", decimal.HalfUp, bindNearest, function.Shows("round(1250, -2)", "1300")),
		declareRounding("bround", "to the nearest, with a tie to the even digit", decimal.HalfEven, bindNearest, function.Shows("bround(1250, -2)", "1200")),
		ofDouble("rint", "Returns the whole DOUBLE nearest to x; a tie goes to the even one.", function.Shows("rint(4.5)", "4.0"), func(out, in []float64) {
			for i, x := range in {
				out[i] = math.RoundToEven(x)
			}
		}),
	}
}

func declareRounding(name, how string, rounding decimal.Rounding, bind func(*function.Binder) (expr.Expr, error), examples []function.Example) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(x[, scale])",
		Doc:      "Rounds x " + how + ", keeping scale digits after the point: none by default, and it may be negative.",
		Examples: examples,
		Bind:     bind,
		Compile: func(site *function.Site) (function.Kernel, error) {
			k := rounder{rounding: rounding, mode: site.Mode}
			if len(site.Args) == 2 {
				scale, _ := site.Constant(1)
				k.scale = int(min(max(scale.Int, -maxScale), maxScale))
			}
			return k.run, nil
		},
	}
}

func bindNearest(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	t := b.ExpectNumeric(0)
	scale := 0
	if len(b.Args) == 2 {
		b.Expect(1, types.Int)
		scale = int(b.Constant(1).Int)
	}
	call := b.Call(roundedType(t, scale))
	call.Infallible = scale >= 0 || t.IsFloating()
	return call, nil
}

func bindDirected(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	if len(b.Args) == 2 {
		if b.Type(1).Kind != types.KindInt || !b.Foldable(1) || b.Constant(1).Null {
			b.Fail("NON_FOLDABLE_ARGUMENT", "the scale must be a constant INT that is not NULL")
		}
		if !b.Type(0).IsNumeric() {
			b.Expect(0, types.Decimal(types.MaxPrecision, decimal.MaxNarrowDigits))
		}
		b.Cast(0, coerce.DecimalFor(b.Type(0)))
		return bindNearest(b)
	}
	switch t := b.ExpectNumeric(0); {
	case t.IsIntegral():
		return b.Converted(b.Args[0], types.BigInt), nil
	case t.IsFloating():
		b.Cast(0, types.Double)
		call := b.Call(types.BigInt)
		call.Infallible = true
		return call, nil
	case t.Scale == 0:
		return b.Args[0], nil
	default:
		return bindNearest(b)
	}
}

func roundedType(t *types.Type, scale int) *types.Type {
	if t.Kind != types.KindDecimal {
		return t
	}
	whole := max(t.Precision-t.Scale, -scale) + 1
	kept := max(min(t.Scale, scale), 0)
	return types.Decimal(min(whole+kept, types.MaxPrecision), kept)
}

type rounder struct {
	rounding decimal.Rounding
	scale    int
	mode     expr.Mode
}

func (k rounder) run(out *columnar.Vector, args []*columnar.Vector) error {
	in := args[0]
	switch {
	case in.Type.Kind == types.KindDouble && out.Type.Kind == types.KindBigInt:
		k.toIntegers(columnar.Values[int64](out), columnar.Values[float64](in))
	case in.Type.Kind == types.KindDouble:
		roundFloats(k, columnar.Values[float64](out), columnar.Values[float64](in))
	case in.Type.Kind == types.KindFloat:
		roundFloats(k, columnar.Values[float32](out), columnar.Values[float32](in))
	case k.scale >= in.Type.Scale:
		t := out.Type
		out.Alias(in)
		out.Type = t
		for _, scale := range args[1:] {
			out.KeepValid(scale.Valid)
		}
	case in.Layout() == columnar.LayoutInt32:
		return roundExact[int32](k, out, in)
	default:
		return roundExact[int64](k, out, in)
	}
	return nil
}

func (k rounder) toIntegers(out []int64, in []float64) {
	for i, x := range in {
		if k.rounding == decimal.Floor {
			x = math.Floor(x)
		} else {
			x = math.Ceil(x)
		}
		out[i] = saturated(x)
	}
}

// saturated converts x as Java does: to the nearest limit if it is out of range, and NaN to 0.
func saturated(x float64) int64 {
	switch {
	case math.Abs(x) < 1<<63:
		return int64(x)
	case x > 0:
		return math.MaxInt64
	case x < 0:
		return math.MinInt64
	default:
		return 0
	}
}

// roundExact drops at least one digit of integers or decimals.
func roundExact[T simd.Integer](k rounder, out, in *columnar.Vector) error {
	if !in.Wide() && roundNarrow[T](k, out, in) {
		return nil
	}
	limits := limitsOf(out.Type)
	for i := range out.Len() {
		if out.IsNull(i) {
			continue
		}
		var x decimal.Int128
		if in.Wide() {
			x = in.Decimal(i)
		} else {
			x = decimal.FromInt64(int64(columnar.Values[T](in)[i]))
		}
		rounded, _ := x.Rescale(in.Type.Scale, k.scale, k.rounding)
		rounded, ok := rounded.Rescale(k.scale, out.Type.Scale, decimal.Down)
		narrow, fits := rounded.Int64()
		switch isDecimal := out.Type.Kind == types.KindDecimal; {
		case isDecimal && ok:
			out.SetDecimal(i, rounded)
		case isDecimal:
			return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION", "%s does not fit %s when rounded", decimal.Format(x, in.Type.Scale), out.Type.SQL())
		case k.mode == expr.Legacy || fits && narrow >= limits.lo && narrow <= limits.hi:
			columnar.Values[T](out)[i] = T(wrapTo(narrow, bitWidth(out.Type)))
		default:
			return sqlerr.New("ARITHMETIC_OVERFLOW", "%s overflows %s when rounded", decimal.Format(x, 0), out.Type.SQL())
		}
	}
	return nil
}

// roundNarrow rounds in 64 bits. It reports false if it cannot prove that the results fit.
func roundNarrow[T simd.Integer](k rounder, out, in *columnar.Vector) bool {
	drop := in.Type.Scale - k.scale
	if drop > decimal.MaxNarrowDigits {
		return false
	}
	unit, zeros := decimal.Pow10Int64(drop), decimal.Pow10Int64(max(-k.scale, 0))
	operands := boundsOf(in)
	if !operands.within(halfRange) {
		return false
	}
	proved := bounds{decimal.DivideInt64(operands.lo, unit, k.rounding) * zeros, decimal.DivideInt64(operands.hi, unit, k.rounding) * zeros}
	if !proved.within(limitsOf(out.Type)) {
		return false
	}
	// Truncation rounds as asked once a value has been moved away from zero by so much.
	up, down := unit/2, -unit/2
	switch k.rounding {
	case decimal.Floor:
		up, down = 0, 1-unit
	case decimal.Ceiling:
		up, down = unit-1, 0
	}
	result := columnar.Values[T](out)
	d := newDivisor(unit)
	for i, x := range columnar.Values[T](in) {
		moved := int64(x) + up + int64(x)>>63&(down-up)
		q := d.into(moved)
		if k.rounding == decimal.HalfEven && q*unit == moved {
			q -= q % 2
		}
		result[i] = T(q * zeros)
	}
	out.SetBounds(proved.lo, proved.hi)
	return true
}

// roundFloats rounds the shortest decimal that reads back as each double.
func roundFloats[T float](k rounder, out, in []T) {
	const exactPowers, safeUnits = 22, 1 << 44
	digits := max(k.scale, -k.scale)
	power, perUnit := math.Pow10(digits), math.Pow10(k.scale)
	fromUnits := func(units float64) float64 {
		if k.scale < 0 {
			return units * power
		}
		return units / power
	}
	oddOnly := simd.Bit(k.rounding == decimal.HalfEven)
	for i, value := range in {
		x := float64(value)
		size := math.Abs(x)
		if digits > exactPowers || !(size*perUnit < safeUnits) {
			out[i] = T(k.roundDigits(x))
			continue
		}
		// The tie has at most 15 digits, so a double equals it just if it prints as it.
		units := int64(size * perUnit)
		tie := fromUnits(float64(units) + 0.5)
		units += int64(simd.Bit(size > tie) | simd.Bit(size == tie)&(int(units)|^oddOnly))
		out[i] = T(math.Copysign(fromUnits(float64(units)), x) + 0) // adding 0 turns -0 into 0
	}
}

func (k rounder) roundDigits(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) || k.scale >= 0 && math.Abs(x) >= 1<<52 { // the last are whole
		return x
	}
	const mantissaScale = 17
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	digits, _ := decimal.Parse(mantissa, mantissaScale)
	power, _ := strconv.Atoi(exponent)
	if mantissaScale-power <= k.scale {
		return x + 0
	}
	digits, _ = digits.Rescale(mantissaScale-power, k.scale, k.rounding)
	rounded, _ := strconv.ParseFloat(decimal.Format(digits, 0)+"e"+strconv.Itoa(-k.scale), 64) // out of range is infinite
	return rounded
}
