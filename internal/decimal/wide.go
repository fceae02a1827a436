package decimal

import "math/bits"

// A uint256 is the magnitude of an intermediate result, lowest word first. It holds the product of
// any two decimals, or a decimal scaled up by [MaxDigits] digits.
type uint256 [4]uint64

func magnitude(x Int128) uint256 {
	x = x.Abs()
	return uint256{x.Lo, uint64(x.Hi)}
}

// product returns the magnitude of x*y.
func product(x, y Int128) uint256 {
	x, y = x.Abs(), y.Abs()
	var p uint256
	p[1], p[0] = bits.Mul64(x.Lo, y.Lo)
	if x.Hi|y.Hi == 0 {
		return p
	}
	p[3], p[2] = bits.Mul64(uint64(x.Hi), uint64(y.Hi))
	hi, lo := bits.Mul64(x.Lo, uint64(y.Hi))
	p = p.add(uint256{0, lo, hi})
	hi, lo = bits.Mul64(uint64(x.Hi), y.Lo)
	return p.add(uint256{0, lo, hi})
}

func (u uint256) add(v uint256) uint256 {
	var carry uint64
	for i := range u {
		u[i], carry = bits.Add64(u[i], v[i], carry)
	}
	return u
}

// difference returns |u-v|, and whether v is the greater.
func (u uint256) difference(v uint256) (uint256, bool) {
	var d uint256
	var borrow uint64
	for i := range u {
		d[i], borrow = bits.Sub64(u[i], v[i], borrow)
	}
	if borrow != 0 {
		d, _ = v.difference(u)
	}
	return d, borrow != 0
}

// divide sets u to u/divisor, and returns the remainder.
func (u *uint256) divide(divisor uint64) (remainder uint64) {
	for i := len(u) - 1; i >= 0; i-- {
		if remainder == 0 && u[i] < divisor {
			remainder, u[i] = u[i], 0
			continue
		}
		u[i], remainder = bits.Div64(remainder, u[i], divisor)
	}
	return remainder
}

// signed narrows u, and reports whether it has at most MaxDigits digits.
func (u *uint256) signed(negative bool) (Int128, bool) {
	x := Int128{Lo: u[0], Hi: int64(u[1])}
	return x.negatedIf(negative), u[2]|u[3] == 0 && x.below(powers[MaxDigits])
}

// dropDigits returns u divided by 10 to the power n, with its sign, rounded.
func (u *uint256) dropDigits(n int, negative bool, mode Rounding) (Int128, bool) {
	if n == 0 {
		return u.signed(negative)
	}
	inexact := false
	for ; n > wordDigits && *u != (uint256{}); n -= wordDigits {
		inexact = u.divide(powers[wordDigits].Lo) != 0 || inexact
	}
	divisor := powers[min(n, wordDigits)].Lo
	dropped := fractionOf(u.divide(divisor), divisor)
	if inexact && (dropped == exact || dropped == half) {
		dropped++
	}
	return u.rounded(dropped, negative, mode)
}

func (u *uint256) rounded(dropped fraction, negative bool, mode Rounding) (Int128, bool) {
	if mode.awayFromZero(dropped, negative, u[0]&1 != 0) {
		*u = u.add(uint256{1})
	}
	return u.signed(negative)
}
