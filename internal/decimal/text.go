package decimal

import (
	"errors"
	"math"
	"math/bits"
	"strconv"

	"github.com/gosql/gosql/internal/memory"
)

// The errors of parsing.
var (
	ErrSyntax = errors.New("not a decimal number")
	errRange  = errors.New("more than 38 digits")
)

// maxExponent caps a written exponent, far past any that gives a decimal.
const maxExponent = 1 << 30

// A numeral is the text of a number, taken apart.
type numeral struct {
	negative bool
	// mantissa is the digits from the first that is not zero, with any point among them.
	mantissa string
	// digits is the number of digits in mantissa, and scale the number that lie after the point.
	digits, scale int
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func scan(text string) (n numeral, ok bool) {
	text, n.negative = cutSign(text)
	point, end := -1, 0
	for ; end < len(text); end++ {
		c := text[end]
		if c == '.' && point < 0 {
			point = end
			continue
		}
		if c-'0' > 9 {
			break
		}
		ok = true
		if n.digits > 0 || c != '0' {
			if n.digits == 0 {
				n.mantissa = text[end:]
			}
			n.digits++
		}
	}
	if point >= 0 {
		n.scale = end - point - 1
	}
	if end == len(text) {
		return n, ok
	}
	exponent, err := strconv.ParseInt(text[end+1:], 10, 32)
	n.scale -= int(min(max(exponent, -maxExponent), maxExponent))
	return n, ok && text[end]|0x20 == 'e' && err == nil
}

// at returns the unscaled value at the given scale, rounded half up.
func (n *numeral) at(scale int) (Int128, error) {
	keep := n.digits - n.scale + scale
	if n.digits == 0 || keep < 0 {
		return Int128{}, nil
	}
	if keep > MaxDigits {
		return Int128{}, errRange
	}
	var x Int128
	for i, taken := 0, 0; taken < n.digits; i++ {
		c := n.mantissa[i]
		if c == '.' {
			continue
		}
		if taken == keep {
			if c >= '5' {
				x = x.Add(Int128{Lo: 1})
			}
			break
		}
		carry, lo := bits.Mul64(x.Lo, 10)
		x = Int128{Lo: lo, Hi: x.Hi*10 + int64(carry)}.Add(Int128{Lo: uint64(c - '0')})
		taken++
	}
	if keep > n.digits {
		x, _ = x.Mul(powers[keep-n.digits])
	}
	if !x.below(powers[MaxDigits]) {
		return Int128{}, errRange
	}
	return x.negatedIf(n.negative), nil
}

// Parse returns the unscaled value of text at the given scale, rounded half up. The text has an optional
// sign, digits with an optional point, and an optional exponent, and no spaces.
func Parse(text string, scale int) (Int128, error) {
	n, ok := scan(text)
	if !ok {
		return Int128{}, ErrSyntax
	}
	return n.at(scale)
}

// ParseExact is like [Parse], but keeps every digit as a literal does, and returns the least precision
// and scale that hold them. The scale is never negative.
func ParseExact(text string) (x Int128, precision, scale int, err error) {
	n, ok := scan(text)
	if !ok {
		return x, 0, 0, ErrSyntax
	}
	scale = max(n.scale, 0)
	if scale > MaxDigits {
		return x, 0, 0, errRange
	}
	x, err = n.at(scale)
	return x, max(x.Digits(), scale), scale, err
}

// Append appends x in plain notation, with scale digits after the point. The scale must not be negative.
func Append(dst []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [MaxDigits + 2]byte
	digits := appendDigits(buffer[:0], x.Abs())
	if whole := len(digits) - scale; whole > 0 {
		dst = append(dst, digits[:whole]...)
		digits = digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	if scale == 0 {
		return dst
	}
	return appendPadded(append(dst, '.'), digits, scale)
}

func appendDigits(dst []byte, x Int128) []byte {
	if x.Hi == 0 {
		return strconv.AppendUint(dst, x.Lo, 10)
	}
	high, low := bits.Div64(uint64(x.Hi), x.Lo, powers[wordDigits].Lo)
	var buffer [wordDigits]byte
	return appendPadded(strconv.AppendUint(dst, high, 10), strconv.AppendUint(buffer[:0], low, 10), wordDigits)
}

func appendPadded(dst, digits []byte, width int) []byte {
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// Format returns what [Append] appends.
func Format(x Int128, scale int) string {
	return string(Append(nil, x, scale))
}

// Float64 returns the double that is nearest to x at the given scale.
func (x Int128) Float64(scale int) float64 {
	// When both operands are exact, so is the rounding of their quotient.
	if narrow, fits := x.Int64(); fits && uint64(narrow+1<<53) <= 1<<54 && scale <= 22 {
		return float64(narrow) / math.Pow10(scale)
	}
	return x.parseFloat(scale, 64)
}

// Float32 returns the float that is nearest to x at the given scale.
func (x Int128) Float32(scale int) float32 {
	if narrow, fits := x.Int64(); fits && uint64(narrow+1<<24) <= 1<<25 && scale <= 10 {
		return float32(narrow) / float32(math.Pow10(scale))
	}
	return float32(x.parseFloat(scale, 32))
}

func (x Int128) parseFloat(scale, size int) float64 {
	var buffer [MaxDigits + 4]byte
	f, _ := strconv.ParseFloat(memory.String(Append(buffer[:0], x, scale)), size)
	return f
}

// FromFloat64 returns the shortest decimal that reads back as f, rounded half up to the given scale.
// It reports false for NaN, for an infinity and for a result of more than [MaxDigits] digits.
func FromFloat64(f float64, scale int) (Int128, bool) {
	if scale >= 0 && scale <= 22 {
		// Away from a tie, the errors of the product and of the shortest form cannot change the rounding.
		scaled := f * math.Pow10(scale)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1<<44 && math.Abs(scaled-nearest) < 0.5-math.Abs(scaled)*0x1p-50 {
			return FromInt64(int64(nearest)), true
		}
	}
	var buffer [32]byte
	x, err := Parse(memory.String(strconv.AppendFloat(buffer[:0], f, 'e', -1, 64)), scale)
	return x, err == nil
}
