package pgfunction

import (
	"bytes"
	"strconv"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

const outOfRange sqlerr.Class = "NUMERIC_VALUE_OUT_OF_RANGE"

// PostgreSQL's numeric without a precision keeps every digit, and gosql's a fixed number of places. So a number
// that has more is refused, unless it is a quotient, whose last digits are a rounding already.
func numericChecks() []function.Def {
	written := function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		out.SetText(i, args[0].Text(i))
		return pgtypes.CheckPlaces(args[0].Text(i), parser.AnyNumeric.Scale)
	})
	conversion := func(name string, row func(out *columnar.Vector, args []*columnar.Vector, i int) error) function.Def {
		def := Lowered(name, 1, 1, func(b *function.Binder) expr.Expr { return b.Call(parser.AnyNumeric) })
		def.Compile = function.Stateless(function.EachRow(row))
		return def
	}
	return []function.Def{
		{Name: "written number", Overloads: []function.Overload{{Params: stringParams(1), Result: types.String, Kernel: written}}},
		conversion("as numeric", asNumeric),
		conversion("quotient as numeric", quotientAsNumeric),
	}
}

// checkedNumber returns what is cast to a numeric without a precision in place of e.
func checkedNumber(b *function.Binder, e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.Kind == types.KindString:
		return Own(b, "written number", e)
	case t.Scale > parser.AnyNumeric.Scale && expr.Any(e, isQuotient):
		return Own(b, "quotient as numeric", e)
	case t.Scale > parser.AnyNumeric.Scale, t.IsFloating():
		return Own(b, "as numeric", e)
	}
	return e
}

func isQuotient(e expr.Expr) bool {
	_, ok := expr.AsCall(e, parser.PostgresPrefix+"decimal quotient")
	return ok
}

func asNumeric(out *columnar.Vector, args []*columnar.Vector, i int) error {
	value := args[0].Value(i)
	x, scale := value.Decimal, value.Type.Scale
	if value.Type.IsFloating() {
		if value.Float-value.Float != 0 {
			return sqlerr.New(outOfRange, "numeric cannot hold %v", value.Float)
		}
		x, scale = floatAsDecimal(value)
	}
	shown := func() string {
		if value.Type.IsFloating() {
			return strconv.FormatFloat(value.Float, 'g', trustedDigits(value.Type), 64)
		}
		return decimal.Format(x, scale)
	}
	result, ok := x.Rescale(scale, out.Type.Scale, decimal.Down)
	switch {
	case !ok:
		return sqlerr.New(outOfRange, "%s has more than the %d whole digits that numeric keeps", shown(), out.Type.Precision-out.Type.Scale)
	case endsInZeros(x, scale-out.Type.Scale):
	case unseen(args[1:], i):
		result = nudged(result, x.Sign())
	default:
		return tooManyPlaces(shown(), out.Type.Scale, "Cast it to numeric(38,18) to round it, or use double precision.")
	}
	out.SetDecimal(i, result)
	return nil
}

// trustedDigits returns how many digits of a float PostgreSQL keeps when it makes a numeric of it.
func trustedDigits(t *types.Type) int {
	if t.Kind == types.KindFloat {
		return 6
	}
	return 15
}

// floatAsDecimal returns the trusted digits of a finite float, at a scale that may be negative or very large.
func floatAsDecimal(x columnar.Value) (digits decimal.Int128, scale int) {
	var buffer [32]byte
	places := trustedDigits(x.Type) - 1
	mantissa, power, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], x.Float, 'e', places, 64), []byte("e"))
	digits, _ = decimal.Parse(string(mantissa), places)
	exponent, _ := strconv.Atoi(string(power))
	return digits, places - exponent
}

func quotientAsNumeric(out *columnar.Vector, args []*columnar.Vector, i int) error {
	x := args[0].Decimal(i)
	result, ok := x.Rescale(args[0].Type.Scale, out.Type.Scale, decimal.HalfUp)
	if result.IsZero() && !x.IsZero() {
		return vanishes(out.Type.Scale)
	}
	return setDecimal(out, i, result, ok)
}

func tooManyPlaces(number string, places int, hint string) error {
	return sqlerr.New(outOfRange, "%s has more than the %d places that numeric keeps", number, places).WithHint(hint)
}

func vanishes(places int) error {
	return sqlerr.New(outOfRange, "a quotient is not zero, but would be at the %d places that numeric keeps here", places).
		WithHint("Compute in double precision, or cast to numeric(precision, scale).")
}
