package parser

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

func isString(e ast.Expr) bool {
	literal, ok := e.(*ast.Literal)
	return ok && literal.Type.Kind == types.KindString
}

// stringValue reads a string. Adjacent ones are joined, and a parameter can stand for one.
func (p *parser) stringValue() string {
	if p.atParameter() {
		return p.constant(p.parameter())
	}
	if p.peek(0).kind != tokenString {
		panic(p.unexpected("a string in quotes"))
	}
	var value strings.Builder
	for p.peek(0).kind == tokenString {
		value.WriteString(p.stringToken())
	}
	return value.String()
}

func (p *parser) stringToken() string {
	if p.opts.Postgres {
		return p.postgresString()
	}
	return p.opts.stringValue(p.next().pos(p.source).Text())
}

func (p *parser) atString() bool {
	return p.peek(0).kind == tokenString || p.atParameter()
}

func (p *parser) atParameter() bool {
	return p.peek(0).kind == tokenNumbered || p.peek(0).word == "?" || p.peek(0).word == ":" && p.peek(1).isName()
}

func (p *parser) parameter() *ast.Parameter {
	if p.peek(0).kind == tokenNumbered {
		return p.numbered()
	}
	start := p.here()
	parameter := &ast.Parameter{}
	if p.next().word == "?" {
		p.positional++
		parameter.Index = p.positional
	} else {
		p.named++
		parameter.Name = p.identifier()
	}
	if p.positional > 0 && p.named > 0 {
		panic(p.errorSince(start, "INVALID_QUERY_MIXED_QUERY_PARAMETERS", "a statement cannot have both named and positional parameters"))
	}
	parameter.At = p.since(start)
	return parameter
}

// unescape decodes the backslashes and doubled quotes in the body of a string.
func unescape(body string, quote byte) string {
	if strings.IndexByte(body, '\\') < 0 && strings.IndexByte(body, quote) < 0 {
		return body
	}
	var value strings.Builder
	for i := 0; i < len(body); i++ {
		switch c := body[i]; c {
		case '\\':
			i += writeEscape(&value, body[i+1:])
		case quote:
			value.WriteByte(quote)
			i++
		default:
			value.WriteByte(c)
		}
	}
	return value.String()
}

// writeEscape decodes what follows a backslash, and returns how many bytes that took.
func writeEscape(value *strings.Builder, rest string) int {
	if r, ok := codePoint(rest, "u", 4, 16); ok {
		if low, ok := codePoint(rest[5:], `\u`, 4, 16); ok && utf16.DecodeRune(r, low) != unicode.ReplacementChar {
			value.WriteRune(utf16.DecodeRune(r, low))
			return 11
		}
		if utf16.IsSurrogate(r) {
			r = '?' // what Java encodes half of a pair as
		}
		value.WriteRune(r)
		return 5
	}
	if r, ok := codePoint(rest, "U", 8, 16); ok {
		value.WriteRune(r)
		return 9
	}
	if r, ok := codePoint(rest, "", 3, 8); ok && r <= unicode.MaxASCII {
		value.WriteRune(r)
		return 3
	}
	const letters, controls = "0bnrtZ", "\x00\b\n\r\t\x1a"
	switch c, known := rest[0], strings.IndexByte(letters, rest[0]); {
	case known >= 0:
		value.WriteByte(controls[known])
	case c == '%' || c == '_': // kept escaped, for LIKE
		value.WriteByte('\\')
		value.WriteByte(c)
	default:
		value.WriteByte(c)
	}
	return 1
}

// codePoint reads prefix and then exactly that many digits.
func codePoint(text, prefix string, digits, base int) (rune, bool) {
	text, ok := strings.CutPrefix(text, prefix)
	if !ok || len(text) < digits {
		return 0, false
	}
	code, err := strconv.ParseUint(text[:digits], base, 31)
	return rune(code), err == nil
}

// typedLiteral reads a word and a string, such as DATE '2020-01-31' or X'1F'.
func (p *parser) typedLiteral() ast.Expr {
	start := p.here()
	word := p.next().word
	literal := &ast.Literal{Text: p.stringToken()}
	literal.At = p.since(start)
	switch word {
	case "DATE":
		literal.Type = types.Date
	case "TIMESTAMP", "TIMESTAMP_LTZ":
		literal.Type, literal.LocalZone = types.Timestamp, word == "TIMESTAMP_LTZ"
	case "TIMESTAMP_NTZ":
		literal.Type = types.TimestampNTZ
	case "INTERVAL":
		return &ast.Interval{At: literal.At, Text: literal.Text}
	case "X":
		bytes, err := hex.DecodeString(strings.Repeat("0", len(literal.Text)%2) + literal.Text)
		if err != nil {
			panic(p.errorSince(start, "INVALID_TYPED_LITERAL", "a binary literal holds only hexadecimal digits"))
		}
		literal.Type, literal.Text = types.Binary, string(bytes)
	case "TIME":
		panic(p.errorSince(start, "UNSUPPORTED_TIME_TYPE", "the type TIME is not supported"))
	default:
		hint := sqlerr.DidYouMean(word, []string{"DATE", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "INTERVAL"})
		if hint == "" {
			hint = "An alias takes backquotes, as in AS `my name`."
		}
		panic(p.errorSince(start, "UNSUPPORTED_TYPED_LITERAL", "there are no literals of type %s", word).WithHint(hint))
	}
	return literal
}

// number reads a number and any minus before it, and gives it Spark's type.
func (p *parser) number() *ast.Literal {
	start := p.here()
	sign := p.acceptAny("-")
	if p.peek(0).kind != tokenNumber {
		panic(p.unexpected("a number"))
	}
	written := strings.ToUpper(p.next().pos(p.source).Text())
	digits := strings.TrimRight(written, "YSLFDB")
	literal := &ast.Literal{At: p.since(start), Text: sign + digits}
	switch suffix := written[len(digits):]; {
	case suffix == "Y":
		requireFit(literal, types.TinyInt, 8)
	case suffix == "S":
		requireFit(literal, types.SmallInt, 16)
	case suffix == "L":
		requireFit(literal, types.BigInt, 64)
	case suffix == "F":
		requireFit(literal, types.Float, 32)
	case suffix == "D", suffix == "" && strings.Contains(digits, "E") && !p.exactExponent(literal, sign, digits):
		requireFit(literal, types.Double, 64)
	case suffix == "" && (fit(literal, types.Int, 32) || fit(literal, types.BigInt, 64)):
	default:
		makeDecimal(literal, sign, digits)
	}
	return literal
}

// fit gives literal the type t, and reports whether it is a value of that type.
func fit(literal *ast.Literal, t *types.Type, bits int) bool {
	literal.Type = t
	if t.IsFloating() {
		_, err := strconv.ParseFloat(literal.Text, bits)
		return err == nil
	}
	value, err := strconv.ParseInt(literal.Text, 10, bits)
	if err == nil {
		literal.Text = strconv.FormatInt(value, 10)
	}
	return err == nil
}

func requireFit(literal *ast.Literal, t *types.Type, bits int) {
	if !fit(literal, t, bits) {
		panic(sqlerr.New("INVALID_NUMERIC_LITERAL_RANGE", "this number is out of the range of %s", t.SQL()).At(literal.Pos))
	}
}

// makeDecimal gives literal the narrowest decimal type that keeps every digit written.
func makeDecimal(literal *ast.Literal, sign, written string) {
	mantissa, exponentText, _ := strings.Cut(written, "E")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	// An exponent that is out of range is clamped, and then fails the check on precision.
	exponent, _ := strconv.ParseInt(exponentText, 10, 31)
	digits := strings.TrimLeft(whole+fraction, "0")
	scale := len(fraction) - int(exponent)
	zeros := max(0, -scale)
	scale = max(0, scale)
	precision := max(max(1, len(digits))+zeros, scale)
	if precision > types.MaxPrecision {
		panic(tooPrecise(precision).At(literal.Pos))
	}
	if digits == "" {
		sign, zeros = "", 0
	}
	digits += strings.Repeat("0", zeros)
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	if point := len(digits) - scale; scale > 0 {
		digits = digits[:point] + "." + digits[point:]
	}
	literal.Type = types.Decimal(precision, scale)
	literal.Text = sign + digits
}

func tooPrecise(precision int) *sqlerr.Error {
	return sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "a decimal holds at most %d digits, not %d", types.MaxPrecision, precision)
}

// integer reads a whole number without a sign or a suffix.
func (p *parser) integer() int {
	value, err := strconv.Atoi(p.here().Text())
	if err != nil {
		panic(p.unexpected("a whole number"))
	}
	p.skip(1)
	return value
}
