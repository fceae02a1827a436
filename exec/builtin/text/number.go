package text

import (
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func numberFunctions() []function.Def {
	toNumber := function.Def{
		Name: "to_number", Usage: "to_number(str, format)",
		Doc: "Reads a decimal by a constant format, in which 9 is a digit, 0 starts digits that must all be there, a comma or G " +
			"groups them, a point or D starts the fraction, $ is itself, S is a sign, MI a minus, and PR angle brackets around a negative number.",
		Examples: function.Shows("to_number('$1,250.5-', '$9,999.99MI')", "-1250.50"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			b.Expect(0, types.String)
			format := expectNumberFormat(b)
			if format == nil {
				return expr.Null(types.Decimal(10, 0)), nil
			}
			if format.whole+format.scale > types.MaxPrecision {
				b.Fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "the format has more than %d digits", types.MaxPrecision)
			}
			return b.Call(types.Decimal(format.whole+format.scale, format.scale)), nil
		},
		Compile: compileToNumber,
	}
	return []function.Def{toNumber, function.TryForm(toNumber, "try_to_number('1234', '999')"), {
		Name: "to_char", Aliases: []string{"to_varchar"}, Usage: "to_char(value, format)",
		Doc: "Writes a number by a format as for to_number, with # for each digit if it does not fit; a date or a timestamp " +
			"by a datetime pattern; or a binary value as 'base64', 'hex' or 'utf-8'.",
		Examples: function.Shows("to_char(1250.5, '$9,999.99')", "$1,250.50"),
		Bind:     bindToChar, Compile: compileToChar,
	}}
}

// expectNumberFormat returns the format that is the second argument, or nil if that is NULL.
func expectNumberFormat(b *function.Binder) *numberFormat {
	b.Expect(1, types.String)
	text := b.Constant(1)
	if text.Null {
		return nil
	}
	format, err := parseNumberFormat(text.Text)
	b.Check(err)
	return format
}

func bindToChar(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	switch t := b.Type(0); {
	case t.IsDatetime():
		return b.Apply("date_format", b.Args...), nil
	case t.Kind == types.KindBinary:
		return bindBinaryToChar(b), nil
	case t.IsFloating() || t.Kind == types.KindString || t.Kind == types.KindNull:
		b.Cast(0, map[types.Kind]*types.Type{
			types.KindFloat: types.Decimal(14, 7), types.KindDouble: types.Decimal(30, 15),
			types.KindString: types.Decimal(38, 18), types.KindNull: types.Decimal(38, 18),
		}[t.Kind])
	case t.IsIntegral():
		b.Cast(0, types.Decimal(20, 0))
	case t.Kind != types.KindDecimal:
		b.Mismatch(0, "a number, a date, a timestamp or a binary value")
	}
	if expectNumberFormat(b) == nil {
		return expr.Null(types.String), nil
	}
	return b.Call(types.String), nil
}

func bindBinaryToChar(b *function.Binder) expr.Expr {
	if !b.Foldable(1) {
		b.Fail("NON_FOLDABLE_ARGUMENT", "the format of a binary value must be a constant")
	}
	b.Expect(1, types.String)
	format := strings.ToLower(strings.TrimSpace(b.Constant(1).Text))
	if format == "utf-8" {
		return b.Apply("decode", b.Args[0], expr.Text(format))
	}
	if format != "base64" && format != "hex" {
		b.Fail("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "the format of a binary value must be 'base64', 'hex' or 'utf-8'")
	}
	return b.Apply(format, b.Args[0])
}

func numberFormatAt(site *function.Site) (*numberFormat, error) {
	text, _ := site.Constant(1)
	return parseNumberFormat(text.Text)
}

func compileToNumber(site *function.Site) (function.Kernel, error) {
	format, err := numberFormatAt(site)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		value, ok := format.read(args[0].Text(i))
		switch {
		case ok:
			out.SetDecimal(i, value)
		case site.Mode == expr.Try:
			out.SetNull(i)
		default:
			return sqlerr.New("INVALID_FORMAT.MISMATCH_INPUT", "%q does not match the number format %q", args[0].Text(i), format.text).
				WithHint("try_to_number returns NULL instead")
		}
		return nil
	}), err
}

func compileToChar(site *function.Site) (function.Kernel, error) {
	format, err := numberFormatAt(site)
	if err != nil {
		return nil, err
	}
	var space numeralSpace
	return building(func(dst []byte, r row) ([]byte, error) {
		return append(dst, format.write(space.at(r.args[0], r.i))...), nil
	})(site)
}
