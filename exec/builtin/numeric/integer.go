package numeric

import (
	"math"
	"math/bits"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// bitWidth returns the size of the integer type t.
func bitWidth(t *types.Type) int {
	return 8 << (t.Kind - types.KindTinyInt)
}

// wrapTo returns x wrapped around to the given number of bits.
func wrapTo(x int64, width int) int64 {
	shift := (64 - width) & 63
	return x << shift >> shift
}

// A bounds holds every slot of a vector.
type bounds struct{ lo, hi int64 }

func boundsOf(v *columnar.Vector) bounds {
	lo, hi := v.Bounds()
	return bounds{lo, hi}
}

// limitsOf returns the values of the integer or decimal type t that fit an int64.
func limitsOf(t *types.Type) bounds {
	if t.Kind == types.KindDecimal {
		limit := decimal.NarrowLimit(t.Precision)
		return bounds{-limit, limit}
	}
	limit := int64(math.MaxInt64) >> (64 - bitWidth(t))
	return bounds{^limit, limit}
}

func (b bounds) within(outer bounds) bool {
	return b.lo >= outer.lo && b.hi <= outer.hi
}

// exact returns x op y for an operator that does not divide.
func (op operator) exact(x, y int64) decimal.Int128 {
	switch op {
	case add:
		return decimal.FromInt64(x).Add(decimal.FromInt64(y))
	case subtract:
		return decimal.FromInt64(x).Sub(decimal.FromInt64(y))
	default:
		return decimal.Mul64(x, y)
	}
}

// bounds returns the bounds of a op b, and reports whether they fit an int64.
func (op operator) bounds(a, b bounds) (bounds, bool) {
	result := bounds{math.MaxInt64, math.MinInt64}
	for _, corner := range [...][2]int64{{a.lo, b.lo}, {a.lo, b.hi}, {a.hi, b.lo}, {a.hi, b.hi}} {
		x, fits := op.exact(corner[0], corner[1]).Int64()
		if !fits {
			return result, false
		}
		result = bounds{min(result.lo, x), max(result.hi, x)}
	}
	return result, true
}

type integerArithmetic[T simd.Integer] arithmetic

func (k integerArithmetic[T]) run(out *columnar.Vector, args []*columnar.Vector) error {
	if k.op > divide {
		return k.divide(out, args)
	}
	result := columnar.Values[T](out)
	a := columnar.Values[T](args[0])
	b := columnar.Values[T](args[1])
	limits := limitsOf(out.Type)
	simd.Arithmetic(simd.Operator(k.op), result, a, b)
	if proved, ok := k.op.bounds(boundsOf(args[0]), boundsOf(args[1])); ok && proved.within(limits) {
		out.SetBounds(proved.lo, proved.hi)
		return nil
	}
	if k.mode == expr.Legacy {
		wrapSmall(result, out.Type)
		return nil
	}
	for i := range result {
		x, fits := k.op.exact(int64(a[i]), int64(b[i])).Int64()
		if (!fits || x < limits.lo || x > limits.hi) && !tolerate(k.mode, out, i) {
			return k.op.overflow(int64(a[i]), int64(b[i]), out.Type)
		}
	}
	return nil
}

// wrapSmall wraps around values of the types that are narrower than their slots.
func wrapSmall[T simd.Integer](values []T, t *types.Type) {
	if width := bitWidth(t); width < 32 {
		for i, x := range values {
			values[i] = T(wrapTo(int64(x), width))
		}
	}
}

func (op operator) overflow(x, y int64, t *types.Type) error {
	class := sqlerr.Class("ARITHMETIC_OVERFLOW")
	if t.Kind < types.KindInt {
		class = "BINARY_ARITHMETIC_OVERFLOW"
	}
	return sqlerr.New(class, "%d %s %d overflows %s", x, op, y, t.SQL()).WithHint(op.tryHint())
}

func (k integerArithmetic[T]) divide(out *columnar.Vector, args []*columnar.Vector) error {
	result := columnar.Values[T](out)
	a := columnar.Values[T](args[0])
	b := columnar.Values[T](args[1])
	if args[1].Const && b[0] > 1 {
		divideByConstant(k.op, out, a, int64(b[0]))
		return nil
	}
	for i, y := range b {
		x := a[i]
		switch {
		case y == 0:
			if !tolerate(k.mode, out, i) {
				return k.op.byZero()
			}
		case k.op == quotient:
			if y == -1 && int64(x) == math.MinInt64 && k.mode != expr.Legacy && !tolerate(k.mode, out, i) {
				return k.op.overflow(int64(x), int64(y), out.Type)
			}
			result[i] = x / y
		default:
			r := x % y
			if k.op == modulo && r < 0 {
				r = (r + y) % y
			}
			result[i] = r
		}
	}
	return nil
}

// A divisor divides by a constant above 1 with a multiplication.
type divisor struct {
	reciprocal uint64
	shift      int
}

func newDivisor(d int64) divisor {
	shift := bits.Len64(uint64(d-1)) - 1
	reciprocal, _ := bits.Div64(1<<shift, 0, uint64(d))
	return divisor{reciprocal: reciprocal + 1, shift: shift}
}

// into returns x divided by d, towards zero.
func (d divisor) into(x int64) int64 {
	sign := x >> 63
	high, _ := bits.Mul64(uint64(x^sign-sign), d.reciprocal)
	return int64(high>>(d.shift&63)) ^ sign - sign
}

func divideByConstant[T simd.Integer](op operator, out *columnar.Vector, in []T, by int64) {
	result := columnar.Values[T](out)[:len(in)]
	d := newDivisor(by)
	switch op {
	case quotient:
		for i, x := range in {
			result[i] = T(d.into(int64(x)))
		}
	case remainder:
		var signs T
		for i, x := range in {
			result[i] = x - T(d.into(int64(x))*by)
			signs |= x
		}
		out.SetBounds(int64(signs)>>63&(1-by), by-1)
	default:
		for i, x := range in {
			r := int64(x) - d.into(int64(x))*by
			result[i] = T(r + r>>63&by)
		}
		out.SetBounds(0, by-1)
	}
}
