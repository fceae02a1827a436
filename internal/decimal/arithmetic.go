package decimal

import (
	"math/big"
	"math/bits"

	"github.com/gosql/gosql/internal/simd"
)

// Every function here that can overflow reports whether its result has at most MaxDigits digits.
// Check a smaller precision with FitsPrecision.

// A Rounding says which neighbour stands for a number that has too many digits.
type Rounding uint8

// The roundings.
const (
	HalfUp   Rounding = iota // the nearest; a tie goes away from zero
	HalfEven                 // the nearest; a tie goes to the even one
	Down                     // towards zero
	Floor                    // towards negative infinity
	Ceiling                  // towards positive infinity
)

// A fraction is the size of the part that rounding drops, against one unit of the result.
type fraction uint8

const (
	exact fraction = iota
	belowHalf
	half
	aboveHalf
)

// fractionOf has no branch, as the digits that are dropped cannot be predicted.
func fractionOf(remainder, divisor uint64) fraction {
	rest := divisor - remainder
	return fraction(simd.Bit(remainder != 0) + simd.Bit(remainder >= rest) + simd.Bit(remainder > rest))
}

func (mode Rounding) awayFromZero(dropped fraction, negative, odd bool) bool {
	switch mode {
	case HalfUp:
		return dropped >= half
	case HalfEven:
		return dropped > half || dropped == half && odd
	case Floor:
		return dropped != exact && negative
	case Ceiling:
		return dropped != exact && !negative
	default:
		return false
	}
}

// DivideInt64 returns x/divisor, rounded. The divisor must be positive.
func DivideInt64(x, divisor int64, mode Rounding) int64 {
	quotient, remainder := x/divisor, x%divisor
	if mode.awayFromZero(fractionOf(uint64(max(remainder, -remainder)), uint64(divisor)), x < 0, quotient&1 != 0) {
		quotient += x>>63 | 1
	}
	return quotient
}

// Mul64 returns x*y, which always fits.
func Mul64(x, y int64) Int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int128{Lo: lo, Hi: int64(hi) - x>>63&y - y>>63&x}
}

// Mul returns x*y.
func (x Int128) Mul(y Int128) (Int128, bool) {
	return Multiply(x, y, 0)
}

// Rescale returns x, which has from digits after the point, with to digits. Either may be negative.
func (x Int128) Rescale(from, to int, mode Rounding) (Int128, bool) {
	switch {
	case to-from > MaxDigits:
		return Int128{}, x.IsZero()
	case to >= from:
		return x.Mul(powers[to-from])
	}
	if narrow, fits := x.Int64(); fits && from-to <= MaxNarrowDigits {
		return FromInt64(DivideInt64(narrow, Pow10Int64(from-to), mode)), true
	}
	u := magnitude(x)
	return u.dropDigits(from-to, x.Hi < 0, mode)
}

// Sum returns x+y at the given scale, rounded half up. The scale is at most the greater of the operands'.
func Sum(x Int128, xScale int, y Int128, yScale, scale int) (Int128, bool) {
	if xScale == scale && yScale == scale {
		sum := x.Add(y) // a sum that wraps around has 39 digits too
		return sum, sum.FitsPrecision(MaxDigits)
	}
	common := max(xScale, yScale)
	u, v := product(x, powers[common-xScale]), product(y, powers[common-yScale])
	negative := x.Hi < 0
	if negative == (y.Hi < 0) {
		u = u.add(v)
	} else {
		var flipped bool
		u, flipped = u.difference(v)
		negative = negative != flipped
	}
	return u.dropDigits(common-scale, negative, HalfUp)
}

// Multiply returns x*y without its last drop digits, rounded half up.
func Multiply(x, y Int128, drop int) (Int128, bool) {
	a, aFits := x.Int64()
	if b, bFits := y.Int64(); aFits && bFits && drop == 0 {
		return Mul64(a, b), true
	}
	if result, ok := mulDivWords(x, y, powers[min(drop, MaxDigits)], HalfUp); ok {
		return result, true
	}
	u := product(x, y)
	return u.dropDigits(drop, x.Hi^y.Hi < 0, HalfUp)
}

// mulDivWords returns x*y/z, rounded. It reports false unless each magnitude is one word and the result fits.
func mulDivWords(x, y, z Int128, mode Rounding) (Int128, bool) {
	negative := x.Hi^y.Hi^z.Hi < 0
	x = x.Abs()
	y = y.Abs()
	z = z.Abs()
	if x.Hi|y.Hi|z.Hi != 0 {
		return Int128{}, false
	}
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	var upper uint64
	if hi >= z.Lo {
		upper, hi = hi/z.Lo, hi%z.Lo
	}
	lower, remainder := bits.Div64(hi, lo, z.Lo)
	carry := simd.Bit(mode.awayFromZero(fractionOf(remainder, z.Lo), negative, lower&1 != 0))
	result := Int128{Lo: lower, Hi: int64(upper)}.Add(Int128{Lo: uint64(carry)})
	return result.negatedIf(negative), upper < uint64(powers[MaxDigits].Hi)-1
}

// Divide returns x/y times 10 to the power shift, rounded. y must not be zero.
// For a result of scale s, shift is s minus the scale of x plus that of y.
func Divide(x, y Int128, shift int, mode Rounding) (Int128, bool) {
	negative := x.Hi^y.Hi < 0
	if divisor := y.Abs(); divisor.Hi == 0 && shift >= 0 && shift <= MaxDigits {
		if result, ok := mulDivWords(x, powers[shift], y, mode); ok {
			return result, true
		}
		u := product(x, powers[shift])
		return u.rounded(fractionOf(u.divide(divisor.Lo), divisor.Lo), negative, mode)
	}
	divisor := scaledBig(y.Abs(), max(-shift, 0))
	quotient, remainder := new(big.Int).QuoRem(scaledBig(x.Abs(), max(shift, 0)), divisor, new(big.Int))
	truncated, fits := FromBig(quotient)
	if !fits {
		return Int128{}, false
	}
	dropped := exact
	if remainder.Sign() != 0 {
		dropped = fraction(int(half) + remainder.Lsh(remainder, 1).Cmp(divisor))
	}
	u := magnitude(truncated)
	return u.rounded(dropped, negative, mode)
}

// Remainder returns x%y, with the sign of x, at the greater of the two scales. y must not be zero.
// It always fits, as it is no greater than either operand.
func Remainder(x Int128, xScale int, y Int128, yScale int) Int128 {
	common := max(xScale, yScale)
	u, v := product(x, powers[common-xScale]), product(y, powers[common-yScale])
	if v[1]|v[2]|v[3] == 0 {
		return Int128{Lo: u.divide(v[0])}.negatedIf(x.Hi < 0)
	}
	remainder, _ := FromBig(new(big.Int).Rem(scaledBig(x, common-xScale), scaledBig(y, common-yScale)))
	return remainder
}

func scaledBig(x Int128, digits int) *big.Int {
	b := x.Big()
	for ; digits > 0; digits -= MaxDigits {
		b.Mul(b, powers[min(digits, MaxDigits)].Big())
	}
	return b
}
