package text

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
)

// A numeral is a number as decimal digits.
type numeral struct {
	negative        bool
	whole, fraction string
	// special is NaN or Infinity, or else empty.
	special string
}

func parseNumeral(plain string) (n numeral) {
	plain, n.negative = strings.CutPrefix(plain, "-")
	n.whole, n.fraction, _ = strings.Cut(plain, ".")
	return n
}

// A numeralSpace holds the digits of one numeral at a time, so that a row allocates nothing.
type numeralSpace struct {
	digits []byte
}

// at returns a row of a numeric vector. A floating-point number has the fewest digits that identify it as a double.
// The numeral is good until the next call.
func (s *numeralSpace) at(v *columnar.Vector, i int) numeral {
	switch {
	case v.Type.Kind == types.KindDecimal:
		s.digits = decimal.Append(s.digits[:0], v.Decimal(i), v.Type.Scale)
	case v.Type.IsIntegral():
		s.digits = strconv.AppendInt(s.digits[:0], v.Int64(i), 10)
	default:
		return s.ofFloat(v.Float64(i), -1)
	}
	return parseNumeral(memory.String(s.digits))
}

// ofFloat is like at for the exact value of x, rounded to scale digits after the point. A scale of -1 gives the fewest.
func (s *numeralSpace) ofFloat(x float64, scale int) numeral {
	switch {
	case math.IsNaN(x):
		return numeral{special: "NaN"}
	case math.IsInf(x, 0):
		return numeral{special: "Infinity", negative: x < 0}
	}
	if whole, ok := text.LargeWhole(x); ok && scale < 0 {
		s.digits = strconv.AppendInt(s.digits[:0], whole, 10)
	} else {
		s.digits = strconv.AppendFloat(s.digits[:0], x, 'f', scale, 64)
	}
	return parseNumeral(memory.String(s.digits))
}

// shifted returns n times 10 to the power places.
func (n numeral) shifted(places int) numeral {
	point := len(n.whole) + places
	digits := strings.Repeat("0", max(0, -point)) + n.whole + n.fraction + strings.Repeat("0", max(0, places-len(n.fraction)))
	point = max(point, 0)
	n.whole = cmp.Or(strings.TrimLeft(digits[:point], "0"), "0")
	n.fraction = digits[point:]
	return n
}

// exponent returns the power of ten of the first digit that is not zero, or 0.
func (n numeral) exponent() int {
	if significant := strings.TrimLeft(n.whole+n.fraction, "0"); significant != "" {
		return len(significant) - len(n.fraction) - 1
	}
	return 0
}

// rounded returns n with exactly scale digits after the point. A tie goes away from zero, unless toEven.
func (s *numeralSpace) rounded(n numeral, scale int, toEven bool) numeral {
	if len(n.fraction) == scale {
		return n
	}
	kept, first := min(scale, len(n.fraction)), len(s.digits)
	s.digits = append(append(append(s.digits, '0'), n.whole...), n.fraction[:kept]...)
	for range scale - kept {
		s.digits = append(s.digits, '0')
	}
	digits := s.digits[first:]
	dropped := strings.TrimRight(n.fraction[kept:], "0")
	if dropped > "5" || dropped == "5" && (!toEven || digits[len(digits)-1]&1 == 1) {
		at := len(digits) - 1
		for ; digits[at] == '9'; at-- {
			digits[at] = '0'
		}
		digits[at]++
	}
	point := len(digits) - scale
	n.whole = cmp.Or(strings.TrimLeft(memory.String(digits[:point]), "0"), "0")
	n.fraction = memory.String(digits[point:])
	return n
}

// appendMagnitude writes the digits, with a comma between groups of the given size unless that is 0.
func (n numeral) appendMagnitude(dst []byte, group int) []byte {
	lead := len(n.whole)
	if group > 0 && lead > group {
		lead = (lead-1)%group + 1
	}
	dst = append(dst, n.whole[:lead]...)
	for rest := n.whole[lead:]; rest != ""; rest = rest[group:] {
		dst = append(append(dst, ','), rest[:group]...)
	}
	if n.fraction != "" {
		dst = append(append(dst, '.'), n.fraction...)
	}
	return dst
}
