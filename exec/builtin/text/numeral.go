package text

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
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

func floatAt(v *columnar.Vector, i int) float64 {
	if v.Type.Kind == types.KindFloat {
		return float64(columnar.Values[float32](v)[i])
	}
	return columnar.Values[float64](v)[i]
}

func integerAt(v *columnar.Vector, i int) int64 {
	if v.Layout() == columnar.LayoutInt32 {
		return int64(columnar.Values[int32](v)[i])
	}
	return columnar.Values[int64](v)[i]
}

// numeralAt returns a row of a numeric vector. A floating-point number has the fewest digits that identify it as a double.
func numeralAt(v *columnar.Vector, i int) numeral {
	if v.Type.Kind == types.KindDecimal {
		return parseNumeral(decimal.Format(v.Decimal(i), v.Type.Scale))
	}
	if v.Type.IsIntegral() {
		return parseNumeral(strconv.FormatInt(integerAt(v, i), 10))
	}
	switch x := floatAt(v, i); {
	case math.IsNaN(x):
		return numeral{special: "NaN"}
	case math.IsInf(x, 0):
		return numeral{special: "Infinity", negative: x < 0}
	default:
		return parseNumeral(strconv.FormatFloat(x, 'f', -1, 64))
	}
}

// shifted returns n times 10 to the power places.
func (n numeral) shifted(places int) numeral {
	point := len(n.whole) + places
	digits := strings.Repeat("0", max(0, -point)) + n.whole + n.fraction + strings.Repeat("0", max(0, places-len(n.fraction)))
	point = max(point, 0)
	n.whole, n.fraction = cmp.Or(strings.TrimLeft(digits[:point], "0"), "0"), digits[point:]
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
func (n numeral) rounded(scale int, toEven bool) numeral {
	if len(n.fraction) <= scale {
		n.fraction += strings.Repeat("0", scale-len(n.fraction))
		return n
	}
	digits, dropped := []byte("0"+n.whole+n.fraction[:scale]), strings.TrimRight(n.fraction[scale:], "0")
	if dropped > "5" || dropped == "5" && (!toEven || digits[len(digits)-1]&1 == 1) {
		at := len(digits) - 1
		for ; digits[at] == '9'; at-- {
			digits[at] = '0'
		}
		digits[at]++
	}
	point := len(digits) - scale
	n.whole, n.fraction = cmp.Or(strings.TrimLeft(string(digits[:point]), "0"), "0"), string(digits[point:])
	return n
}

// appendMagnitude writes the digits, with a comma between groups of the given size unless that is 0.
func (n numeral) appendMagnitude(dst []byte, group int) []byte {
	for i := range len(n.whole) {
		if group > 0 && i > 0 && (len(n.whole)-i)%group == 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, n.whole[i])
	}
	if n.fraction != "" {
		dst = append(append(dst, '.'), n.fraction...)
	}
	return dst
}
