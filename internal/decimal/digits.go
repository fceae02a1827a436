package decimal

import (
	"math"
	"math/big"
	"math/bits"
)

const (
	// MaxDigits is the most digits that a decimal holds.
	MaxDigits = 38
	// MaxNarrowDigits is the most digits that always fit an int64.
	MaxNarrowDigits = 18
	// wordDigits is the exponent of the greatest power of ten that fits a uint64.
	wordDigits = 19
)

var powers = [MaxDigits + 1]Int128{
	{Lo: 1e0},
	{Lo: 1e1},
	{Lo: 1e2},
	{Lo: 1e3},
	{Lo: 1e4},
	{Lo: 1e5},
	{Lo: 1e6},
	{Lo: 1e7},
	{Lo: 1e8},
	{Lo: 1e9},
	{Lo: 1e10},
	{Lo: 1e11},
	{Lo: 1e12},
	{Lo: 1e13},
	{Lo: 1e14},
	{Lo: 1e15},
	{Lo: 1e16},
	{Lo: 1e17},
	{Lo: 1e18},
	{Lo: 1e19},
	{Lo: 0x6bc75e2d63100000, Hi: 0x5},        // 1e20
	{Lo: 0x35c9adc5dea00000, Hi: 0x36},       // 1e21
	{Lo: 0x19e0c9bab2400000, Hi: 0x21e},      // 1e22
	{Lo: 0x02c7e14af6800000, Hi: 0x152d},     // 1e23
	{Lo: 0x1bcecceda1000000, Hi: 0xd3c2},     // 1e24
	{Lo: 0x161401484a000000, Hi: 0x84595},    // 1e25
	{Lo: 0xdcc80cd2e4000000, Hi: 0x52b7d2},   // 1e26
	{Lo: 0x9fd0803ce8000000, Hi: 0x33b2e3c},  // 1e27
	{Lo: 0x3e25026110000000, Hi: 0x204fce5e}, // 1e28
	{Lo: 0x6d7217caa0000000, Hi: 0x1431e0fae},        // 1e29
	{Lo: 0x4674edea40000000, Hi: 0xc9f2c9cd0},        // 1e30
	{Lo: 0xc0914b2680000000, Hi: 0x7e37be2022},       // 1e31
	{Lo: 0x85acef8100000000, Hi: 0x4ee2d6d415b},      // 1e32
	{Lo: 0x38c15b0a00000000, Hi: 0x314dc6448d93},     // 1e33
	{Lo: 0x378d8e6400000000, Hi: 0x1ed09bead87c0},    // 1e34
	{Lo: 0x2b878fe800000000, Hi: 0x13426172c74d82},   // 1e35
	{Lo: 0xb34b9f1000000000, Hi: 0xc097ce7bc90715},   // 1e36
	{Lo: 0x00f436a000000000, Hi: 0x785ee10d5da46d9},  // 1e37
	{Lo: 0x098a224000000000, Hi: 0x4b3b4ca85a86c47a}, // 1e38
}

// Pow10 returns 10 to the power n, for n from 0 to [MaxDigits].
func Pow10(n int) Int128 {
	return powers[n]
}

// Pow10Int64 returns 10 to the power n, for n from 0 to [MaxNarrowDigits].
func Pow10Int64(n int) int64 {
	return int64(powers[:MaxNarrowDigits+1][n].Lo)
}

// NarrowLimit returns the greatest int64 that has at most precision digits.
func NarrowLimit(precision int) int64 {
	if precision > MaxNarrowDigits {
		return math.MaxInt64
	}
	return Pow10Int64(precision) - 1
}

// IsZero reports whether x is 0.
func (x Int128) IsZero() bool {
	return x == Int128{}
}

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int {
	return x.Cmp(Int128{})
}

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 {
	return x.negatedIf(x.Hi < 0)
}

func (x Int128) negatedIf(negative bool) Int128 {
	if negative {
		return x.Neg()
	}
	return x
}

// below compares x and y as unsigned numbers.
func (x Int128) below(y Int128) bool {
	_, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	_, borrow = bits.Sub64(uint64(x.Hi), uint64(y.Hi), borrow)
	return borrow != 0
}

// FitsPrecision reports whether x has at most precision digits, which is from 0 to [MaxDigits].
func (x Int128) FitsPrecision(precision int) bool {
	return x.Abs().below(powers[precision])
}

// Digits returns the number of digits in x, which is 1 for zero.
func (x Int128) Digits() int {
	n := 1
	for n <= MaxDigits && !x.FitsPrecision(n) {
		n++
	}
	return n
}

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Add(b.Lsh(b, 64), new(big.Int).SetUint64(x.Lo))
}

// FromBig narrows b, and reports whether it has at most [MaxDigits] digits.
func FromBig(b *big.Int) (Int128, bool) {
	if b.BitLen() > 127 {
		return Int128{}, false
	}
	var x Int128
	for i, word := range b.Bits() {
		if at := i * bits.UintSize; at < 64 {
			x.Lo |= uint64(word) << at
		} else {
			x.Hi |= int64(word) << (at - 64)
		}
	}
	return x.negatedIf(b.Sign() < 0), x.FitsPrecision(MaxDigits)
}
