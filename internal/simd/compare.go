package simd

import "math"

// The comparisons write one flag a row, inverted if negate is set. Their inputs are at least as long as out.

// InRange flags the values from lo to hi, both included. The range is empty if lo is past hi.
func InRange[T Integer](out []bool, in []T, lo, hi T, negate bool) {
	if lo > hi {
		Fill(out, negate)
		return
	}
	in = in[:len(out)]
	first, span := uint64(lo), uint64(hi)-uint64(lo)
	for i := inRangeBulk(out, in, lo, hi, negate); i < len(out); i++ {
		out[i] = (uint64(in[i])-first <= span) != negate
	}
}

// Greater flags the rows where a is greater than b.
func Greater[T Integer](out []bool, a, b []T, negate bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i := greaterBulk(out, a, b, negate); i < len(out); i++ {
		out[i] = (a[i] > b[i]) != negate
	}
}

// Equal flags the rows where a equals b.
func Equal[T Integer](out []bool, a, b []T, negate bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i := equalBulk(out, a, b, negate); i < len(out); i++ {
		out[i] = (a[i] == b[i]) != negate
	}
}

// InRangeFloats is like [InRange]. NaN is in no range, and -0 equals 0.
func InRangeFloats(out []bool, in []float64, lo, hi float64, negate bool) {
	in = in[:len(out)]
	for i := inRangeFloatsBulk(out, in, lo, hi, negate); i < len(out); i++ {
		out[i] = Bit(in[i] >= lo)&Bit(in[i] <= hi) != Bit(negate)
	}
}

// GreaterFloats is like [Greater], with NaN greater than every number.
func GreaterFloats(out []bool, a, b []float64, negate bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i := greaterFloatsBulk(out, a, b, negate); i < len(out); i++ {
		out[i] = Bit(a[i] <= b[i])|Bit(math.IsNaN(b[i])) == Bit(negate)
	}
}

// EqualFloats is like [Equal], with NaN equal to itself and -0 equal to 0.
func EqualFloats(out []bool, a, b []float64, negate bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i := equalFloatsBulk(out, a, b, negate); i < len(out); i++ {
		out[i] = Bit(a[i] == b[i])|Bit(math.IsNaN(a[i]))&Bit(math.IsNaN(b[i])) != Bit(negate)
	}
}
