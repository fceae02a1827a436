package text

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/gosql/gosql/columnar"
	spelling "github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// A directive is literal text, and then a conversion of Java's Formatter unless verb is 0.
type directive struct {
	before, source string
	arg            int
	flags          string
	// precision is -1 if there is none.
	width, precision int
	// verb is in lower case, and upper tells whether it was written so.
	verb  byte
	upper bool
}

var directiveShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%(?:(\d{1,6})\$)?([-#+ 0,(<]*)(\d{0,6})(?:\.(\d{1,6}))?([sSdxXofeEgGcCbBn%])`)
})

const badFormatString = "INVALID_FORMAT.FORMAT_STRING"

func parsePrintf(format string) ([]directive, error) {
	var list []directive
	for rest, next, last := format, 1, 0; ; {
		at := strings.IndexByte(rest, '%')
		if at < 0 {
			return append(list, directive{before: rest}), nil
		}
		parts := directiveShape().FindStringSubmatch(rest[at:])
		if parts == nil {
			return nil, sqlerr.New(badFormatString, "the format %q has an unknown conversion at %q", format, rest[at:])
		}
		number := func(part, missing int) int {
			if n, err := strconv.Atoi(parts[part]); err == nil {
				return n
			}
			return missing
		}
		verb := parts[5][0]
		d := directive{before: rest[:at], source: parts[0], flags: parts[2], width: number(3, 0), precision: number(4, -1)}
		d.verb = verb | 0x20
		d.upper = unicode.IsUpper(rune(verb))
		switch {
		case verb == '%' || verb == 'n':
		case d.has('<'):
			d.arg = last
		case parts[1] != "":
			d.arg = number(1, 0)
		default:
			d.arg, next = next, next+1
		}
		if err := d.check(); err != nil {
			return nil, err
		}
		list, rest, last = append(list, d), rest[at+len(d.source):], cmp.Or(d.arg, last)
	}
}

func (d *directive) has(flag byte) bool {
	return strings.IndexByte(d.flags, flag) >= 0
}

func (d *directive) is(verbs string) bool {
	return strings.IndexByte(verbs, d.verb) >= 0
}

func (d *directive) check() error {
	allowed := "-<"
	switch {
	case d.is("xo"):
		allowed += "#0"
	case d.is("dfeg"):
		allowed += "+ 0,("
	}
	if d.arg == 0 && !d.is("%n") {
		return sqlerr.New("INVALID_PARAMETER_VALUE.ZERO_INDEX", "%s names no value; the first is 1$", d.source)
	}
	if strings.Trim(d.flags, allowed) != "" || d.precision >= 0 && !d.is("sbfeg") || d.width == 0 && (d.has('-') || d.has('0')) {
		return sqlerr.New(badFormatString, "the flags, width and precision of %s do not go together", d.source)
	}
	return nil
}

func compilePrintf(site *function.Site) (function.Kernel, error) {
	parse := function.Remembered(parsePrintf)
	var space numeralSpace
	return building(func(dst []byte, r row) ([]byte, error) {
		if r.isNull(0) {
			return nil, errNull
		}
		list, err := parse(r.text(0))
		for i := 0; i < len(list) && err == nil; i++ {
			dst, err = list[i].append(dst, &space, r)
		}
		return dst, err
	})(site)
}

func (d *directive) append(dst []byte, space *numeralSpace, r row) ([]byte, error) {
	dst = append(dst, d.before...)
	if d.verb == 0 {
		return dst, nil
	}
	if d.arg >= len(r.args) {
		return nil, sqlerr.New(badFormatString, "there is no value for %s", d.source)
	}
	text, ok := d.convert(space, r.args[d.arg], r.i)
	if !ok {
		return nil, sqlerr.New(badFormatString, "%s cannot write a value of type %s", d.source, r.args[d.arg].Type.SQL())
	}
	if d.upper {
		text = upperCased(text)
	}
	if d.width == 0 {
		return append(dst, text...), nil
	}
	blanks := strings.Repeat(" ", max(0, d.width-javaLength(text)))
	if d.has('-') {
		return append(append(dst, text...), blanks...), nil
	}
	return append(append(dst, blanks...), text...), nil
}

func upperCased(text string) string {
	if isASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

// javaLength counts the UTF-16 units of text, in which widths and precisions are measured.
func javaLength(text string) int {
	if isASCII(text) {
		return len(text)
	}
	length := 0
	for _, c := range text {
		length += utf16.RuneLen(c)
	}
	return length
}

// isCounted reports whether a value of type t is formatted as the integer that stores it.
func isCounted(t *types.Type) bool {
	return t.IsDatetime() || t.IsInterval()
}

func (d *directive) convert(space *numeralSpace, v *columnar.Vector, i int) (string, bool) {
	switch t := v.Type; {
	case d.verb == '%':
		return "%", true
	case d.verb == 'n':
		return "\n", true
	case d.verb == 'b':
		return d.cut(strconv.FormatBool(!v.IsNull(i) && (t.Kind != types.KindBoolean || columnar.Values[bool](v)[i]))), true
	case v.IsNull(i):
		return d.cut("null"), true
	case d.verb == 's' && t.Kind == types.KindString:
		return d.cut(v.Text(i)), true
	case isCounted(t):
		return d.convert(space, columnar.IntValue(types.BigInt, v.Int64(i)).Vector(), 0)
	case d.verb == 's' && t.Kind == types.KindDecimal:
		return d.cut(spelling.Format(v.Value(i), spelling.LegacyCast, time.UTC)), true
	case d.verb == 's':
		return d.cut(spelling.Format(v.Value(i), spelling.Cast, time.UTC)), true
	case d.is("feg") && t.IsNumeric() && !t.IsIntegral(), d.verb == 'd' && t.IsIntegral():
		return d.number(space, space.at(v, i)), true
	case !t.IsIntegral() || d.is("feg"):
		return "", false
	case d.verb == 'c':
		return string(rune(v.Int64(i))), true
	}
	width := 8 << (v.Type.Kind - types.KindTinyInt)
	base, prefix := 16, "0x"
	if d.verb == 'o' {
		base, prefix = 8, "0"
	}
	if !d.has('#') {
		prefix = ""
	}
	return d.zeroPadded(prefix, strconv.FormatUint(uint64(v.Int64(i))&(1<<width-1), base), ""), true
}

func (d *directive) cut(text string) string {
	if d.precision < 0 {
		return text
	}
	length := 0
	for at, c := range text {
		if length >= d.precision {
			return text[:at]
		}
		length += utf16.RuneLen(c)
	}
	return text
}

func (d *directive) zeroPadded(prefix, digits, suffix string) string {
	if zeros := d.width - len(prefix) - len(digits) - len(suffix); zeros > 0 && d.has('0') {
		prefix += strings.Repeat("0", zeros)
	}
	return prefix + digits + suffix
}

func (d *directive) number(space *numeralSpace, n numeral) string {
	var prefix, suffix, power string
	switch {
	case n.special == "NaN":
	case n.negative && d.has('('):
		prefix, suffix = "(", ")"
	case n.negative:
		prefix = "-"
	case d.has('+'):
		prefix = "+"
	case d.has(' '):
		prefix = " "
	}
	if n.special != "" {
		return prefix + n.special + suffix
	}
	scale := d.precision
	if scale < 0 {
		scale = 6 * simd.Bit(d.verb != 'd')
	}
	if d.is("eg") {
		scale = max(0, scale-simd.Bit(d.verb == 'g'))
		exponent := n.exponent()
		n = space.rounded(n.shifted(-exponent), scale, false).shifted(exponent)
		exponent = n.exponent()
		if d.verb == 'g' && exponent >= -4 && exponent <= scale {
			scale -= exponent
		} else {
			n = n.shifted(-exponent)
			power = fmt.Sprintf("e%+03d", exponent)
		}
	}
	n = space.rounded(n, scale, false)
	first := len(space.digits)
	space.digits = n.appendMagnitude(space.digits, 3*simd.Bit(d.has(',')))
	return d.zeroPadded(prefix, memory.String(space.digits[first:]), power+suffix)
}
