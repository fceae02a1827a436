package infer

import (
	"bytes"

	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
)

// doubleDigits is how many significant digits every double keeps.
const doubleDigits = 15

// Numbers finds a type that holds some numbers exactly. The zero value has seen none.
type Numbers struct {
	// whole and scale are the most digits before and after the point.
	whole, scale int
	// fraction tells that one had a point or an exponent, and special that one was NaN or infinite.
	fraction, special bool
	pastInt           bool
	pastBigInt        bool
	pastDouble        bool
}

// Add notes a number written as [+-]digits[.digits][e[+-]digits], and reports whether it was so written.
func (n *Numbers) Add(number []byte) bool {
	s, ok := splitNumber(number)
	if !ok {
		return false
	}
	whole := bytes.TrimLeft(s.whole, "0")
	n.whole = max(n.whole, len(whole)+s.exponent, 1)
	n.scale = max(n.scale, len(s.fraction)-s.exponent)
	n.fraction = n.fraction || !s.integer
	if s.integer && len(whole) > 9 {
		x, fits := text.ParseInt(number)
		n.pastInt = n.pastInt || !fits || int64(int32(x)) != x
		n.pastBigInt = n.pastBigInt || !fits
	}
	const safeExponent = 290
	if !n.pastDouble && (len(whole)+len(s.fraction) > doubleDigits || max(s.exponent, -s.exponent) > safeExponent) {
		n.pastDouble = !doubleKeeps(number, s)
	}
	return true
}

// AddSpecial notes a NaN or an infinity.
func (n *Numbers) AddSpecial() {
	n.special, n.fraction = true, true
}

// Merge notes all that other has seen.
func (n *Numbers) Merge(other Numbers) {
	n.whole, n.scale = max(n.whole, other.whole), max(n.scale, other.scale)
	n.fraction = n.fraction || other.fraction
	n.special = n.special || other.special
	n.pastInt = n.pastInt || other.pastInt
	n.pastBigInt = n.pastBigInt || other.pastBigInt
	n.pastDouble = n.pastDouble || other.pastDouble
}

// Type returns the first of narrowest (INT or BIGINT), BIGINT, DOUBLE, DECIMAL and STRING that keeps
// every digit. Whole numbers are never DOUBLE.
func (n *Numbers) Type(narrowest *types.Type) *types.Type {
	switch {
	case !n.fraction && !n.pastInt:
		return narrowest
	case !n.fraction && !n.pastBigInt:
		return types.BigInt
	case n.fraction && !n.pastDouble:
		return types.Double
	case !n.special && n.whole+n.scale <= types.MaxPrecision:
		return types.Decimal(n.whole+n.scale, n.scale)
	default:
		return types.String
	}
}

// numberParts are the parts of a number as it is written.
type numberParts struct {
	whole, fraction []byte
	exponent        int
	integer         bool
}

func cutDigits(b []byte) (digits, rest []byte) {
	n := 0
	for n < len(b) && b[n]-'0' <= 9 {
		n++
	}
	return b[:n], b[n:]
}

func cutSign(b []byte) []byte {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[1:]
	}
	return b
}

func splitNumber(b []byte) (s numberParts, ok bool) {
	s.whole, b = cutDigits(cutSign(b))
	s.integer = len(b) == 0
	if len(b) > 0 && b[0] == '.' {
		s.fraction, b = cutDigits(b[1:])
	}
	if len(b) > 0 && b[0]|0x20 == 'e' {
		const beyondAnyType = 1 << 20
		digits, rest := cutDigits(cutSign(b[1:]))
		exponent, fits := text.ParseInt(b[1:])
		if !fits {
			exponent = beyondAnyType
		}
		s.exponent = int(max(-beyondAnyType, min(exponent, beyondAnyType)))
		return s, len(digits) > 0 && len(rest) == 0 && len(s.whole)+len(s.fraction) > 0
	}
	return s, len(b) == 0 && len(s.whole)+len(s.fraction) > 0
}

// doubleKeeps reports whether the double nearest to a number prints with the same significant digits.
func doubleKeeps(number []byte, s numberParts) bool {
	x, _ := text.ParseDouble(number)
	var written, printed [40]byte
	digits := bytes.Trim(append(append(written[:0], s.whole...), s.fraction...), "0")
	shown, ok := splitNumber(text.AppendDouble(printed[:0], x))
	return ok && bytes.Equal(digits, bytes.Trim(append(shown.whole, shown.fraction...), "0"))
}

// looksLikeCode reports whether text that reads as a number is more likely an identifier, which a
// number would not keep: 007, +4930123456, 1. or 2310009E13.
func looksLikeCode(number []byte) bool {
	const shortestPhone = 7
	whole, rest := cutDigits(cutSign(number))
	switch {
	case len(whole) > 1 && whole[0] == '0':
		return true
	case len(rest) == 0:
		return len(whole) >= shortestPhone && number[0] == '+'
	case rest[0] == '.':
		return len(rest) == 1
	default:
		return len(rest) > 1 && rest[1]-'0' <= 9 && (len(whole) > 1 || rest[0] == 'E')
	}
}

// plainNumber appends to dst a number whose marks have the given meaning, without its grouping
// and with a decimal point. It reports false if the marks are not where they belong.
func plainNumber(dst, number []byte, marks Marks) ([]byte, bool) {
	point, group := byte('.'), byte(',')
	if marks == DecimalComma {
		point, group = group, point
	}
	if rest, found := bytes.CutPrefix(number, []byte("\u2212")); found {
		dst = append(dst, '-')
		number = rest
	}
	unsigned := cutSign(number)
	first, rest := cutDigits(unsigned)
	dst = append(dst, number[:len(number)-len(rest)]...)
	for size := groupMark(rest, group); size > 0; size = groupMark(rest, group) {
		var digits []byte
		if digits, rest = cutDigits(rest[size:]); len(digits) != 3 || len(first) == 0 || len(first) > 3 || first[0] == '0' {
			return dst, false
		}
		dst = append(dst, digits...)
	}
	if len(rest) > 0 && rest[0] == point {
		dst = append(dst, '.')
		rest = rest[1:]
	}
	return append(dst, rest...), true
}

// groupMark returns the size of the mark between thousands that b starts with, or 0.
func groupMark(b []byte, mark byte) int {
	switch {
	case len(b) > 0 && b[0] == mark:
		return 1
	case bytes.HasPrefix(b, []byte("\u00A0")):
		return len("\u00A0")
	case bytes.HasPrefix(b, []byte("\u202F")):
		return len("\u202F")
	default:
		return 0
	}
}
