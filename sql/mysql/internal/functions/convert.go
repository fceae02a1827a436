package functions

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

// MySQL's TIME is an interval, and its BIGINT UNSIGNED a decimal.
var (
	timeType     = &types.Type{Kind: types.KindDayTimeInterval, From: types.Hour, To: types.Second}
	unsignedType = &types.Type{Kind: types.KindDecimal, Precision: 20}
)

func conversions() []function.Def {
	return []function.Def{
		define("is nonzero", "a", func(b binder, x []expr.Expr) expr.Expr { return b.truth(x[0]) }),
		define("as char", "u", identity),
		define("as binary", "b", identity),
		define("as double", "f", identity),
		define("as signed", "w", identity),
		define("as unsigned", "w", func(b binder, x []expr.Expr) expr.Expr { return b.unsigned(x[0]) }),
		define("as decimal", "aii", bindDecimalCast),
		define("as datetime", "ti", func(b binder, x []expr.Expr) expr.Expr { return b.toDigits(x[0], x[1], true) }),
		define("as time", "hi", func(b binder, x []expr.Expr) expr.Expr { return b.toDigits(x[0], x[1], true) }),
		computed("leading number", "a", types.String, func(r *row) { r.setText(leadingNumber(r.text(0))) }),
		computed("leading double", "a", types.Double, func(r *row) {
			x, _ := strconv.ParseFloat(leadingNumber(r.text(0)), 64) // the only error is a value out of range
			r.setDouble(min(max(x, -math.MaxFloat64), math.MaxFloat64))
		}),
		computed("leading integer", "a", types.BigInt, func(r *row) { r.setLong(leadingInteger(r.text(0))) }),
		computed("double text", "a", types.String, func(r *row) { r.setBuilt(appendDouble(r.scratch[:0], r.double(0), 64)) }),
		computed("float text", "f", types.String, func(r *row) { r.setBuilt(appendDouble(r.scratch[:0], r.double(0), 32)) }),
		computed("decimal bits", "a", types.BigInt, decimalBits),
		computed("unsigned bits", "a", unsignedType, func(r *row) {
			x := decimal.FromInt64(r.long(0))
			if x.Sign() < 0 {
				x = x.Add(twoTo64())
			}
			r.out.SetDecimal(r.i, x)
		}),
	}
}

// convert returns e as the kind of value that a letter stands for.
func (b binder) convert(e expr.Expr, letter byte) expr.Expr {
	switch letter {
	case 'n':
		return b.number(e)
	case 'f':
		return b.Converted(exact(b.number(e)), types.Double)
	case 'l':
		return b.whole(e)
	case 'i':
		return b.Converted(b.whole(e), types.Int)
	case 'w': // the 64 bits of an integer, signed or not
		return b.word(e)
	case 's': // a string whose characters count
		if e.Type().Kind == types.KindBinary {
			b.refuse("a binary string here")
		}
		return b.text(e)
	case 'u': // a string that may as well be bytes
		return b.text(e)
	case 'b':
		if e.Type().Kind == types.KindBinary {
			return e
		}
		return b.Converted(b.text(e), types.Binary)
	case 'd':
		return b.date(e)
	case 't':
		return b.datetime(e)
	case 'h':
		return b.time(e)
	default: // 'a' is any value
		return e
	}
}

func (b binder) unconvertible(e expr.Expr, to string) expr.Expr {
	b.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "a value of type %s cannot be used as %s", e.Type().SQL(), to)
	return nil
}

// number returns e as an integer, a decimal or a DOUBLE. A string is the number that it starts with.
func (b binder) number(e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.Kind == types.KindFloat:
		return b.Converted(e, types.Double)
	case t.IsNumeric():
		return e
	case t.Kind == types.KindNull, t.Kind == types.KindBoolean:
		return b.Converted(e, types.Int)
	case isHexLiteral(e):
		var n uint64
		for _, c := range []byte(e.(*expr.Literal).Value.Text) {
			n = n<<8 | uint64(c)
		}
		return b.unsigned(bigint(int64(n)))
	case isText(t):
		return b.own("leading double", e)
	case t.Kind == types.KindDate:
		return b.own("leading integer", b.own("date_format", e, expr.Text("%Y%m%d")))
	case t.IsDatetime():
		return b.own("clock digits", b.own("date_format", e, expr.Text("%Y%m%d%H%i%s.%f")))
	case t.Kind == types.KindDayTimeInterval:
		return b.own("clock digits", b.own("time_format", e, expr.Text("%H%i%s.%f")))
	}
	return b.unconvertible(e, "a number")
}

func isText(t *types.Type) bool {
	return t.Kind == types.KindString || t.Kind == types.KindBinary
}

// isHexLiteral reports whether e was written as 0x1F or b'101', which are numbers where one is wanted.
func isHexLiteral(e expr.Expr) bool {
	literal, ok := e.(*expr.Literal)
	return ok && e.Type().Kind == types.KindBinary && !literal.Value.Null
}

func (b binder) truth(e expr.Expr) expr.Expr {
	if e.Type().Kind == types.KindBoolean {
		return e
	}
	if e.Type().IsDatetime() {
		return expr.If(expr.IsNull(e), expr.Null(types.Boolean), expr.True)
	}
	return b.Apply(expr.OpNotEqual, b.number(e), integer(0))
}

// whole returns e as a BIGINT. A number is rounded, and a string is cut at its point.
func (b binder) whole(e expr.Expr) expr.Expr {
	if isText(e.Type()) && !isHexLiteral(e) {
		return b.own("leading integer", e)
	}
	e = exact(b.number(e))
	switch e.Type().Kind {
	case types.KindDouble:
		e = b.Apply("rint", e)
	case types.KindDecimal:
		e = b.Apply("round", e)
	}
	return b.Converted(e, types.BigInt)
}

// word is like whole, but also takes an unsigned value past the greatest BIGINT, for its bits.
func (b binder) word(e expr.Expr) expr.Expr {
	if bits, ok := expr.AsCall(e, Prefix+"unsigned bits"); ok {
		return bits.Args[0]
	}
	if isHexLiteral(e) {
		return b.word(b.number(e))
	}
	if e.Type().Kind == types.KindDecimal {
		return b.own("decimal bits", b.Apply("round", unrounded(e)))
	}
	return b.whole(e)
}

func (b binder) unsigned(word expr.Expr) expr.Expr {
	return b.own("unsigned bits", word)
}

func twoTo64() decimal.Int128 {
	return decimal.Mul64(1<<32, 1<<32)
}

// decimalBits gives the bits of a whole decimal. One that needs more than 64 is the nearest BIGINT.
func decimalBits(r *row) {
	x := r.args[0].Decimal(r.i)
	n, fits := x.Int64()
	switch {
	case fits:
	case x.Sign() < 0:
		n = math.MinInt64
	case x.Cmp(twoTo64()) < 0:
		n, _ = x.Sub(twoTo64()).Int64()
	default:
		n = math.MaxInt64
	}
	r.setLong(n)
}

// text returns e as a string.
func (b binder) text(e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.Kind == types.KindBoolean:
		e = b.number(e)
	case t.Kind == types.KindDouble:
		return b.own("double text", e)
	case t.Kind == types.KindFloat:
		return b.own("float text", e)
	case t.Kind == types.KindDayTimeInterval:
		return b.own("time text", e)
	case t.IsDatetime() && t.Kind != types.KindDate:
		return b.own("datetime text", e)
	case t.IsNested(), t.IsInterval():
		return b.unconvertible(e, "a string")
	}
	return b.Converted(e, types.String)
}

func bindDecimalCast(b binder, x []expr.Expr) expr.Expr {
	precision, scale := int(b.Constant(1).Int), int(b.Constant(2).Int)
	if precision == 0 && scale == 0 {
		precision = 10
	}
	if scale > precision || scale > types.MaxPrecision {
		b.Fail("INVALID_PARAMETER_VALUE", "DECIMAL(%d, %d) has too many digits after the point", precision, scale)
	}
	to := types.Decimal(min(precision, types.MaxPrecision), scale)
	if isText(x[0].Type()) && !isHexLiteral(x[0]) {
		return b.Converted(b.own("leading number", x[0]), to)
	}
	value := exact(b.number(x[0]))
	if value.Type().Scale > scale {
		value = b.Apply("round", value, integer(scale)) // so that the cast is not one that unrounded undoes
	}
	return b.Converted(value, to)
}

// asDecimal returns an exact number as a decimal.
func (b binder) asDecimal(e expr.Expr) expr.Expr {
	return b.Converted(e, coerce.DecimalForOperand(e))
}

// toDigits rounds, or else cuts, a DATETIME or a TIME to a number of digits of a second.
func (b binder) toDigits(e, digits expr.Expr, rounds bool) expr.Expr {
	n := b.required(digits, "a precision").Int
	if n < 0 || n > microDigits {
		b.Fail("INVALID_PARAMETER_VALUE", "a second has at most %d digits after the point, not %d", microDigits, n)
	}
	unit := datetime.MicrosPerSecond / decimal.Pow10Int64(int(n))
	bias := int64(0)
	if rounds {
		bias = unit / 2
	}
	return b.own("cut fraction", e, bigint(unit), bigint(bias))
}

func digitsEnd(text string, from int) int {
	for from < len(text) && '0' <= text[from] && text[from] <= '9' {
		from++
	}
	return from
}

func signEnd(text string, from int) int {
	if from < len(text) && (text[from] == '-' || text[from] == '+') {
		return from + 1
	}
	return from
}

const spaces = " \t\n\v\f\r"

// leadingNumber returns the number that text starts with, or "0".
func leadingNumber(text string) string {
	text = strings.TrimLeft(text, spaces)
	start := signEnd(text, 0)
	end := digitsEnd(text, start)
	if strings.HasPrefix(text[end:], ".") && digitsEnd(text, end+1) > end+1 {
		end = digitsEnd(text, end+1)
	} else if end > start && strings.HasPrefix(text[end:], ".") {
		end++
	}
	if end == start {
		return "0"
	}
	if end < len(text) && text[end]|0x20 == 'e' {
		if digits := signEnd(text, end+1); digitsEnd(text, digits) > digits {
			end = digitsEnd(text, digits)
		}
	}
	return text[:end]
}

// leadingInteger returns the bits of the integer that text starts with, or of the nearest that fits them.
func leadingInteger(text string) int64 {
	text = strings.TrimLeft(text, spaces)
	start := signEnd(text, 0)
	end := digitsEnd(text, start)
	if end == start {
		return 0
	}
	if text[0] == '-' {
		n, _ := strconv.ParseInt(text[:end], 10, 64) // out of range, it is the nearest
		return n
	}
	n, _ := strconv.ParseUint(text[start:end], 10, 64)
	return int64(n)
}

// appendDouble writes the fewest digits that tell x apart, with an exponent only if it is far from 1.
func appendDouble(dst []byte, x float64, size int) []byte {
	const least, most = 1e-15, 1e15
	if size == 32 {
		const floatDigits = 6
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', floatDigits, 32), 64)
	}
	magnitude := math.Abs(x)
	if x == 0 {
		return append(dst, '0')
	}
	if least <= magnitude && magnitude < most || most <= magnitude && x != math.Trunc(x) {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, 64)
	if plus := bytes.LastIndexByte(dst, '+'); plus >= 0 {
		dst = append(dst[:plus], dst[plus+1:]...)
	}
	return dst
}
