package optimizer

import (
	"math/big"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// simplifyComparison puts a literal on the right, and compares it with the bare operand of a cast
// that loses nothing, which a scan can test against its statistics and dictionaries.
func simplifyComparison(call *expr.Call) expr.Expr {
	if expr.IsLiteral(call.Args[0]) && !expr.IsLiteral(call.Args[1]) {
		op, _ := expr.Mirror(call.Name)
		call = expr.Compare(op, call.Args[1], call.Args[0])
	}
	op, operand, literal := call.Name, call.Args[0], call.Args[1]
	switch {
	case isNullLiteral(literal):
		if op == expr.OpNullSafeEqual {
			return expr.IsNull(operand)
		}
		return expr.Null(types.Boolean)
	case op == expr.OpEqual && expr.Equal(literal, expr.True):
		return operand
	}
	narrow, ok := widened(operand)
	if !ok {
		return call
	}
	floor, exact := narrowed(literal, narrow.Type())
	switch {
	case floor == nil:
		return call
	case exact:
	case op == expr.OpLess || op == expr.OpLessOrEqual:
		op = expr.OpLessOrEqual
	case op == expr.OpGreater || op == expr.OpGreaterOrEqual:
		op = expr.OpGreater
	default:
		return call
	}
	return simplifyComparison(expr.Compare(op, narrow, floor))
}

func simplifyIn(call *expr.Call) expr.Expr {
	if len(call.Args) == 2 && !call.Args[0].Type().IsNested() {
		return simplifyComparison(expr.Compare(expr.OpEqual, call.Args[0], call.Args[1]))
	}
	narrow, ok := widened(call.Args[0])
	if !ok {
		return call
	}
	args := []expr.Expr{narrow}
	for _, item := range call.Args[1:] {
		literal, exact := narrowed(item, narrow.Type())
		if !exact {
			return call
		}
		args = append(args, literal)
	}
	return simplifyIn(expr.In(args...))
}

// widened matches a cast of an integer or a decimal that keeps every value exactly.
func widened(e expr.Expr) (expr.Expr, bool) {
	cast, ok := e.(*expr.Cast)
	if !ok {
		return nil, false
	}
	from := cast.Arg.Type()
	switch {
	case !from.IsIntegral() && from.Kind != types.KindDecimal:
		return nil, false
	case cast.To.Kind == types.KindDouble:
		return cast.Arg, from.Kind <= types.KindInt
	case cast.To.IsIntegral() || cast.To.Kind == types.KindDecimal:
		return cast.Arg, !expr.CanFail(&expr.Cast{Arg: expr.Null(from), To: cast.To})
	}
	return nil, false
}

// exactValue returns the value of a finite numeric literal.
func exactValue(e expr.Expr) (*big.Rat, bool) {
	literal, ok := e.(*expr.Literal)
	if !ok || literal.Value.Null {
		return nil, false
	}
	switch x := literal.Value; {
	case x.Type.IsIntegral():
		return big.NewRat(x.Int, 1), true
	case x.Type.IsFloating():
		value := new(big.Rat).SetFloat64(x.Float)
		return value, value != nil
	case x.Type.Kind == types.KindDecimal:
		unscaled, small := x.Decimal.Int64()
		return new(big.Rat).SetFrac(big.NewInt(unscaled), powerOfTen(x.Type.Scale)), small
	}
	return nil, false
}

// narrowed returns the greatest value of type t that is not above a literal, or nil if that is out of range.
func narrowed(literal expr.Expr, t *types.Type) (floor *expr.Literal, exact bool) {
	value, ok := exactValue(literal)
	if !ok {
		return nil, false
	}
	value.Mul(value, new(big.Rat).SetInt(powerOfTen(t.Scale)))
	slot := new(big.Int).Div(value.Num(), value.Denom())
	limit := powerOfTen(t.Precision)
	if t.IsIntegral() {
		bits := uint(8) << (t.Kind - types.KindTinyInt)
		limit = new(big.Int).Lsh(big.NewInt(1), bits-1)
	}
	if slot.CmpAbs(limit) >= 0 || !slot.IsInt64() {
		return nil, false
	}
	return expr.Int(t, slot.Int64()), value.IsInt()
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}
