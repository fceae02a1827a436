package text

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/gosql/gosql/internal/decimal"
)

// AppendDouble appends x as Java prints it: with a digit after the point, and with an exponent outside
// [0.001, 10000000). A whole number below 2^63 has the digits that Java 17 gives it, and any other the
// fewest that read back as x.
func AppendDouble(dst []byte, x float64) []byte {
	return appendFloating(dst, x, 64)
}

// AppendFloat is like [AppendDouble].
func AppendFloat(dst []byte, x float32) []byte {
	return appendFloating(dst, float64(x), 32)
}

func appendFloating(dst []byte, x float64, width int) []byte {
	switch size := math.Abs(x); {
	case size >= 1e-3 && size < 1e7:
		if whole := int64(x); float64(whole) == x {
			return append(strconv.AppendInt(dst, whole, 10), ".0"...)
		}
		// No two numbers of 13 digits are the same double, so these are its fewest.
		if millionths := int64(x*1e6 + math.Copysign(0.5, x)); width == 64 && float64(millionths)/1e6 == x {
			for dst = decimal.AppendInt64(dst, millionths, 6); dst[len(dst)-1] == '0'; {
				dst = dst[:len(dst)-1]
			}
			return dst
		}
		return strconv.AppendFloat(dst, x, 'f', -1, width)
	case size == 0:
		return strconv.AppendFloat(dst, x, 'f', 1, width)
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case size < 1<<63 && float64(int64(x)) == x:
		return appendLargeWhole(dst, int64(x), width)
	}
	var buffer [32]byte
	digits := strconv.AppendFloat(buffer[:0], x, 'E', -1, width)
	if bytes.IndexByte(digits, '.') < 0 {
		digits = strconv.AppendFloat(buffer[:0], x, 'E', 1, width)
	}
	sign := bytes.IndexByte(digits, 'E') + 1
	dst = append(dst, digits[:sign]...)
	if digits[sign] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(digits[sign+1:], []byte("0"))...)
}

// LargeWhole returns the number that [AppendDouble] writes for x, if x is a whole number from 2^53 up to 2^63 in size.
// Those are written with more digits than the fewest.
func LargeWhole(x float64) (int64, bool) {
	size := math.Abs(x)
	if size >= 1<<53 && size < 1<<63 {
		return roundedWhole(int64(size), 64) * int64(math.Copysign(1, x)), true
	}
	return 0, false
}

// roundedWhole rounds a positive x to the greatest power of ten within a quarter of the gap to the next value.
func roundedWhole(x int64, width int) int64 {
	significand := 53
	if width == 32 {
		significand = 24
	}
	quarterGap := int64(1) << max(0, bits.Len64(uint64(x))-significand-2)
	unit := int64(1)
	for unit*10 <= quarterGap {
		unit *= 10
	}
	return (x + unit/2) / unit * unit
}

func appendLargeWhole(dst []byte, x int64, width int) []byte {
	if x < 0 {
		dst = append(dst, '-')
		x = -x
	}
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], roundedWhole(x, width), 10)
	kept := max(2, len(bytes.TrimRight(digits, "0")))
	dst = append(append(dst, digits[0], '.'), digits[1:kept]...)
	return strconv.AppendInt(append(dst, 'E'), int64(len(digits)-1), 10)
}

// appendScientific appends a decimal as Java's BigDecimal does: with an exponent if it is below 0.000001.
func appendScientific(dst []byte, x decimal.Int128, scale int) []byte {
	fraction := x.Digits() - 1
	if fraction-scale >= -6 {
		return decimal.Append(dst, x, scale)
	}
	return strconv.AppendInt(append(decimal.Append(dst, x, fraction), 'E'), int64(fraction-scale), 10)
}
