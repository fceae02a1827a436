package text

import (
	"cmp"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func formatFunctions() []function.Def {
	return []function.Def{{
		Name: "format_number", Usage: "format_number(number, digits) or format_number(number, pattern)",
		Doc: "Writes number with commas and that many digits after the point, rounded half to even, " +
			"or by a pattern of Java's DecimalFormat, such as '#,##0.0#', that has no exponent.",
		Examples: []function.Example{{SQL: "format_number(1234567.125, 2)", Want: "1,234,567.12"}, {SQL: "format_number(0.256, '0.#%')", Want: "25.6%"}},
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			b.ExpectNumeric(0)
			b.Expect(1, types.Int, types.String)
			return b.Call(types.String), nil
		},
		Compile: compileFormatNumber,
	}, {
		Name: "format_string", Aliases: []string{"printf"}, Usage: "format_string(format, value, ...)", HandlesNulls: true,
		Doc: "Writes the values as Java's String.format does, with the conversions %s, %d, %x, %o, %f, %e, %g, %c, %b, %n and %%. " +
			"As in Spark, a date, a timestamp or an interval is its count of days, microseconds or months.",
		Examples: function.Shows("format_string('%-4s|%,7d|%.1f', 'go', 12000, 0.25D)", "go  | 12,000|0.3"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, function.Many)
			b.Expect(0, types.String)
			for i := range b.Args {
				if t := b.Type(i); !t.IsNumeric() && t.Kind != types.KindBoolean && !isCounted(t) {
					b.Cast(i, types.String)
				}
			}
			return b.Call(types.String), nil
		},
		Compile: compilePrintf,
	}}
}

// A decimalPattern is a pattern of Java's DecimalFormat.
type decimalPattern struct {
	// prefix and suffix are for a number that is not negative, and then for one that is.
	prefix, suffix           [2]string
	group, leastWhole        int
	leastScale, mostScale    int
	percent, alwaysShowPoint bool
}

// maxFormattedScale is the most digits after the point that Java writes for a double.
const maxFormattedScale = 340

// cutAffix returns the literal text that pattern starts with, without its quotes.
func (p *decimalPattern) cutAffix(pattern string) (affix, rest string) {
	var text []byte
	for quoted := false; pattern != "" && (quoted || strings.IndexByte("#0,.;", pattern[0]) < 0); pattern = pattern[1:] {
		switch c := pattern[0]; {
		case strings.HasPrefix(pattern, "''"):
			text = append(text, c)
			pattern = pattern[1:]
		case c == '\'':
			quoted = !quoted
		default:
			text = append(text, c)
			p.percent = p.percent || c == '%' && !quoted
		}
	}
	return string(text), pattern
}

func (p *decimalPattern) cutSide(side int, pattern string) (digits, rest string) {
	p.prefix[side], pattern = p.cutAffix(pattern)
	after := strings.TrimLeft(pattern, "#0,.")
	p.suffix[side], rest = p.cutAffix(after)
	return pattern[:len(pattern)-len(after)], rest
}

func parseDecimalPattern(text string) (*decimalPattern, error) {
	p := new(decimalPattern)
	digits, rest := p.cutSide(0, cmp.Or(text, "#,###,###,###,###,###,##0"))
	p.prefix[1], p.suffix[1] = "-"+p.prefix[0], p.suffix[0]
	if negative, found := strings.CutPrefix(rest, ";"); found && negative != "" {
		_, rest = p.cutSide(1, negative)
	}
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	if strings.Trim(rest, ";") != "" || digits == "" || strings.ContainsAny(fraction, ",.") || strings.ContainsAny(text, "¤‰") ||
		strings.HasSuffix(whole, ",") || strings.Contains(strings.ReplaceAll(whole, ",", ""), "0#") || strings.Contains(fraction, "#0") {
		return nil, sqlerr.New("INVALID_FORMAT.UNEXPECTED_TOKEN", "the pattern %q must have the form of #,##0.0#, with any text around it", text)
	}
	if at := strings.LastIndexByte(whole, ','); at >= 0 {
		p.group = len(whole) - at - 1
	}
	p.leastWhole = strings.Count(whole, "0")
	p.leastScale = strings.Count(fraction, "0")
	p.mostScale = len(fraction)
	if hasPoint && !strings.Contains(digits, "0") { // Java reads #.## as 0.##, and .## as .0#
		p.leastWhole = simd.Bit(whole != "")
		p.leastScale = simd.Bit(whole == "" && fraction != "")
	}
	p.alwaysShowPoint = hasPoint && (fraction == "" || whole == "")
	return p, nil
}

func (p *decimalPattern) append(dst []byte, space *numeralSpace, v *columnar.Vector, i int) []byte {
	var n numeral
	switch {
	case v.Type.IsFloating():
		x := v.Float64(i) * float64(1+99*simd.Bit(p.percent))
		// A double is rounded by its exact value, which matters only if its shortest digits make a tie.
		n = space.ofFloat(x, -1)
		if len(n.fraction) == p.mostScale+1 && n.fraction[p.mostScale] == '5' {
			n = space.ofFloat(x, p.mostScale)
		}
	case p.percent:
		n = space.at(v, i).shifted(2)
	default:
		n = space.at(v, i)
	}
	side := simd.Bit(n.negative)
	switch n.special {
	case "NaN":
		return append(dst, n.special...)
	case "Infinity":
		return append(dst, p.prefix[side]+"∞"+p.suffix[side]...)
	}
	n = space.rounded(n, p.mostScale, true)
	n.fraction = n.fraction[:max(p.leastScale, len(strings.TrimRight(n.fraction, "0")))]
	if n.whole == "0" && n.fraction != "" {
		n.whole = ""
	}
	n.whole = strings.Repeat("0", max(0, p.leastWhole-len(n.whole))) + n.whole
	dst = n.appendMagnitude(append(dst, p.prefix[side]...), p.group)
	if p.alwaysShowPoint && n.fraction == "" {
		dst = append(dst, '.')
	}
	return append(dst, p.suffix[side]...)
}

func compileFormatNumber(site *function.Site) (function.Kernel, error) {
	parse := function.Remembered(parseDecimalPattern)
	var space numeralSpace
	return building(func(dst []byte, r row) ([]byte, error) {
		if r.args[1].Type.Kind == types.KindString {
			p, err := parse(r.text(1))
			if err != nil {
				return nil, err
			}
			return p.append(dst, &space, r.args[0], r.i), nil
		}
		scale := min(r.int(1), maxFormattedScale)
		if scale < 0 {
			return nil, errNull
		}
		p := decimalPattern{prefix: [2]string{"", "-"}, group: 3, leastWhole: 1, leastScale: scale, mostScale: scale}
		return p.append(dst, &space, r.args[0], r.i), nil
	})(site)
}
