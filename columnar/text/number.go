package text

import (
	"bytes"
	"math"
	"strconv"

	"github.com/gosql/gosql/internal/decimal"
)

// AppendDouble appends x as Java 19 and later print it: the fewest digits that read back as x, at least
// one of them after the point, with an exponent outside [0.001, 10000000).
func AppendDouble(dst []byte, x float64) []byte {
	return appendFloating(dst, x, 64)
}

// AppendFloat is like [AppendDouble].
func AppendFloat(dst []byte, x float32) []byte {
	return appendFloating(dst, float64(x), 32)
}

func appendFloating(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case size >= 1e-3 && size < 1e7:
		if whole := int64(x); float64(whole) == x {
			return append(strconv.AppendInt(dst, whole, 10), ".0"...)
		}
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	case size == 0:
		return strconv.AppendFloat(dst, x, 'f', 1, bits)
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	}
	var buffer [32]byte
	digits := strconv.AppendFloat(buffer[:0], x, 'E', -1, bits)
	if bytes.IndexByte(digits, '.') < 0 {
		digits = strconv.AppendFloat(buffer[:0], x, 'E', 1, bits)
	}
	sign := bytes.IndexByte(digits, 'E') + 1
	dst = append(dst, digits[:sign]...)
	if digits[sign] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(digits[sign+1:], []byte("0"))...)
}

// AppendScientific appends a decimal as Java's BigDecimal does: with an exponent if it is below 0.000001.
func AppendScientific(dst []byte, x decimal.Int128, scale int) []byte {
	fraction := x.Digits() - 1
	if fraction-scale >= -6 {
		return decimal.Append(dst, x, scale)
	}
	return strconv.AppendInt(append(decimal.Append(dst, x, fraction), 'E'), int64(fraction-scale), 10)
}
