package pgfunction

import (
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A numberTemplate is a template of to_char for numbers.
type numberTemplate struct {
	// before and after are the texts around the digits.
	before, after []string
	// whole has 9, 0 and commas, and fraction has 9 and 0.
	whole, fraction string
	point, bare     bool
	// sign is S, MI or PR, if the template has one, and signFirst tells that it comes before the digits.
	sign      string
	signFirst bool
}

func numberFormat() function.Def {
	def := Lowered("format number", 2, 2, func(b *function.Binder) expr.Expr { return b.Call(types.String) })
	def.Compile = func(*function.Site) (function.Kernel, error) {
		parse := function.Remembered(parseNumberTemplate)
		return RowKernel(func(args []columnar.Value) (columnar.Value, error) {
			template, err := parse(args[1].Text)
			if err != nil {
				return null, err
			}
			x, scale := args[0].Decimal, args[0].Type.Scale
			if args[0].Type.IsFloating() {
				if x, _, scale, err = decimal.ParseExact(strconv.FormatFloat(args[0].Float, 'f', len(template.fraction), 64)); err != nil {
					return null, sqlerr.New(invalidArgument, "to_char cannot write %g", args[0].Float)
				}
			}
			return columnar.StringValue(template.format(x, scale, math.Signbit(args[0].Float))), nil
		}), nil
	}
	return def
}

func parseNumberTemplate(text string) (*numberTemplate, error) {
	t := &numberTemplate{}
	unsupported := sqlerr.New("INVALID_FORMAT", "%.100q is not a template for numbers that gosql supports", text).
		WithHint("Use 9, 0, a point, commas, FM, S, MI and PR, with other text only before or after the digits.")
	for rest := text; rest != ""; {
		upper := strings.ToUpper(rest[:min(2, len(rest))])
		length := 1
		started := t.whole != "" || t.point
		ended := t.after != nil || t.sign != "" && !t.signFirst
		switch c := upper[0]; {
		case upper == "FM":
			t.bare, length = true, 2
		case upper == "MI" || upper == "PR" || c == 'S' && upper != "SG":
			if t.sign != "" || t.after != nil {
				return nil, unsupported
			}
			if c != 'S' {
				length = 2
			}
			t.sign, t.signFirst = upper[:length], !started
		case strings.IndexByte("90,G.D", c) >= 0 && ended, t.point && strings.IndexByte(",G.D", c) >= 0:
			return nil, unsupported
		case (c == '9' || c == '0') && t.point:
			t.fraction += upper[:1]
		case c == '9' || c == '0':
			t.whole += upper[:1]
		case c == ',' || c == 'G':
			t.whole += ","
		case c == '.' || c == 'D':
			t.point = true
		case c >= 'A' && c <= 'Z':
			return nil, unsupported
		default:
			literal := rest[:1]
			if c == '"' {
				literal, _, _ = strings.Cut(rest[1:], `"`)
				length = min(len(literal)+2, len(rest))
			}
			if started {
				t.after = append(t.after, literal)
			} else {
				t.before = append(t.before, literal)
			}
		}
		rest = rest[length:]
	}
	if t.whole == "" && t.fraction == "" {
		return nil, unsupported
	}
	return t, nil
}

// digits returns the number without its sign, and without the blanks before it.
func (t *numberTemplate) digits(x decimal.Int128, scale int) (text string, zero bool) {
	kept := min(scale, len(t.fraction))
	x, _ = x.Abs().Rescale(scale, kept, decimal.HalfUp) // dropping digits cannot overflow
	whole, fraction, _ := strings.Cut(decimal.Format(x, kept), ".")
	fraction += strings.Repeat("0", len(t.fraction)-kept)
	places := strings.ReplaceAll(t.whole, ",", "")
	if whole == "0" && t.fraction != "" {
		whole = ""
	}
	if len(whole) > len(places) {
		whole = strings.Repeat("#", len(places))
		fraction = strings.Repeat("#", len(fraction))
	}
	if first := strings.IndexByte(places, '0'); first >= 0 {
		whole = strings.Repeat("0", max(len(places)-first-len(whole), 0)) + whole
	}
	if t.bare {
		fraction = fraction[:max(len(strings.TrimRight(fraction, "0")), strings.LastIndexByte(t.fraction, '0')+1)]
		if whole == "" && fraction == "" {
			whole = "0"
		}
	}
	grouped, at := []byte(t.whole), len(t.whole)
	for left := len(whole); left > 0; {
		at--
		if grouped[at] != ',' {
			left--
			grouped[at] = whole[left]
		}
	}
	text = string(grouped[at:])
	if t.point {
		text += "." + fraction
	}
	return text, x.IsZero()
}

// format writes x. A float, unlike a numeric, keeps its minus when it is rounded to zero.
func (t *numberTemplate) format(x decimal.Int128, scale int, negativeFloat bool) string {
	digits, zero := t.digits(x, scale)
	blank := " "
	if t.bare {
		blank = ""
	}
	wholeLength, _, _ := strings.Cut(digits, ".")
	padding := strings.Repeat(blank, len(t.whole)-len(wholeLength))
	open, closing := blank, ""
	switch negative := negativeFloat || x.Sign() < 0 && !zero; {
	case t.sign == "PR" && negative:
		open, closing = "<", ">"
	case t.sign == "PR":
		closing = blank
	case negative:
		open = "-"
	case t.sign == "S":
		open = "+"
	}
	if t.sign == "MI" && t.signFirst {
		open, padding = "", open+padding
	} else if t.sign != "" && t.sign != "PR" && !t.signFirst {
		open, closing = "", open
	}
	return strings.Join(t.before, "") + padding + open + digits + closing + strings.Join(t.after, "")
}
