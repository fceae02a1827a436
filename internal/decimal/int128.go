// Package decimal does exact arithmetic on the unscaled values of decimals of up to 38 digits.
package decimal

import (
	"cmp"
	"math/bits"
)

// An Int128 is a two's complement integer, laid out as in Arrow.
type Int128 struct {
	Lo uint64
	Hi int64
}

// FromInt64 widens x.
func FromInt64(x int64) Int128 {
	return Int128{Lo: uint64(x), Hi: x >> 63}
}

// Int64 narrows x, and reports whether it fits.
func (x Int128) Int64() (int64, bool) {
	return int64(x.Lo), x.Hi == int64(x.Lo)>>63
}

// Add returns x+y, wrapping around on overflow.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi, _ := bits.Add64(uint64(x.Hi), uint64(y.Hi), carry)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Sub returns x-y, wrapping around on overflow.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	hi, _ := bits.Sub64(uint64(x.Hi), uint64(y.Hi), borrow)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 {
	return Int128{}.Sub(x)
}

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}
