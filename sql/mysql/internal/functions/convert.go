package functions

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

// timeType is MySQL's TIME.
var timeType = &types.Type{Kind: types.KindDayTimeInterval, From: types.Hour, To: types.Second}

func conversions() []function.Def {
	return []function.Def{
		define("is nonzero", "a", func(b binder, x []expr.Expr) expr.Expr { return b.truth(x[0]) }),
		define("as char", "u", identity),
		define("as binary", "b", identity),
		define("as double", "f", identity),
		define("as signed", "w", identity),
		define("as decimal", "aii", bindDecimalCast),
		define("as datetime", "ti", func(b binder, x []expr.Expr) expr.Expr { return b.toDigits(x[0], x[1], true) }),
		define("as time", "hi", func(b binder, x []expr.Expr) expr.Expr { return b.toDigits(x[0], x[1], true) }),
		define("as year", "a", func(b binder, x []expr.Expr) expr.Expr {
			if !x[0].Type().IsDatetime() {
				b.refuse("a cast of anything but a date")
			}
			return b.own("year", x[0])
		}),
		computed("leading number", "a", types.String, func(r *row) { r.setText(leadingNumber(r.text(0))) }),
		computed("leading double", "a", types.Double, func(r *row) {
			x, _ := strconv.ParseFloat(leadingNumber(r.text(0)), 64) // the only error is a value out of range
			r.setDouble(min(max(x, -math.MaxFloat64), math.MaxFloat64))
		}),
		computed("leading integer", "a", types.BigInt, func(r *row) { r.setLong(leadingInteger(r.text(0))) }),
		computed("double text", "a", types.String, func(r *row) { r.setBuilt(appendDouble(r.scratch[:0], r.double(0), 64)) }),
		computed("float text", "f", types.String, func(r *row) { r.setBuilt(appendDouble(r.scratch[:0], r.double(0), 32)) }),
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
	case 'x': // an operand of a bit function
		if isBinaryString(e) {
			b.refuse("a bit operation on a binary string")
		}
		return b.word(e)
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
		digits := []byte(e.(*expr.Literal).Value.Text)
		if len(digits) > 8 {
			b.refuse("a literal of more than 64 bits as a number")
		}
		var n uint64
		for _, c := range digits {
			n = n<<8 | uint64(c)
		}
		return b.unsigned(bigint(int64(n)))
	case choosesHexLiteral(e):
		b.refuse("a hexadecimal literal from IF or CASE as a number")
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

// choosesHexLiteral reports whether e is a CASE that may give such a literal, which is text by then.
func choosesHexLiteral(e expr.Expr) bool {
	choice, ok := e.(*expr.Case)
	return ok && slices.ContainsFunc(choice.Args, func(result expr.Expr) bool {
		if cast, ok := result.(*expr.Cast); ok {
			result = cast.Arg
		}
		return isHexLiteral(result)
	})
}

// isBinaryString reports whether e is bytes that are never taken for a number.
func isBinaryString(e expr.Expr) bool {
	return e.Type().Kind == types.KindBinary && !isHexLiteral(e)
}

func (b binder) truth(e expr.Expr) expr.Expr {
	if e.Type().Kind == types.KindBoolean {
		return e
	}
	if e.Type().IsDatetime() {
		return expr.If(expr.IsNull(e), expr.Null(types.Boolean), expr.True)
	}
	return b.Apply(expr.OpNotEqual, exact(b.number(e)), integer(0))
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
		return b.clockText(e, "time text")
	case t.IsDatetime() && t.Kind != types.KindDate:
		return b.clockText(e, "datetime text")
	case t.IsNested(), t.IsInterval():
		return b.unconvertible(e, "a string")
	}
	return b.Converted(e, types.String)
}

// clockText writes a DATETIME or a TIME, with the digits of a second that it was cast to if it was.
func (b binder) clockText(e expr.Expr, kernel string) expr.Expr {
	digits := unknownDigits
	if _, isCast := expr.AsCall(e, Prefix+"cut fraction"); isCast {
		digits, _ = b.fractionDigits(e)
	}
	return b.own(kernel, e, integer(digits))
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
	if value.Type().Scale > scale || isUnsigned(value) {
		value = b.Apply("round", value, integer(scale)) // so that neither unrounded nor isUnsigned sees through the cast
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
	text = strings.TrimLeft(text, " \t")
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

// appendDouble writes the fewest digits that tell x apart, with an exponent only if it is far from 1 or long.
func appendDouble(dst []byte, x float64, size int) []byte {
	const least, most, longest = 1e-15, 1e15, 22
	if size == 32 {
		const floatDigits = 6
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', floatDigits, 32), 64)
	}
	magnitude := math.Abs(x)
	if x == 0 || least <= magnitude && magnitude < most || most <= magnitude && x != math.Trunc(x) {
		if plain := strconv.AppendFloat(dst, x, 'f', -1, 64); len(plain)-len(dst) <= longest {
			return plain
		}
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	power, _ := strconv.ParseInt(exponent, 10, 64)
	return strconv.AppendInt(append(append(dst, digits...), 'e'), power, 10)
}
