package coerce

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// DecimalFor returns the decimal type that stands for the numeric type t.
func DecimalFor(t *types.Type) *types.Type {
	switch t.Kind {
	case types.KindTinyInt:
		return types.Decimal(3, 0)
	case types.KindSmallInt:
		return types.Decimal(5, 0)
	case types.KindInt:
		return types.Decimal(10, 0)
	case types.KindBigInt:
		return types.Decimal(20, 0)
	case types.KindFloat:
		return types.Decimal(14, 7)
	case types.KindDouble:
		return types.Decimal(30, 15)
	default:
		return t
	}
}

// DecimalForOperand is [DecimalFor] for a number that meets a decimal in an operator: an integer
// literal counts only the digits that it has.
func DecimalForOperand(e expr.Expr) *types.Type {
	literal, ok := e.(*expr.Literal)
	if t := e.Type(); !ok || literal.Value.Null || !t.IsIntegral() || t.Kind == types.KindTinyInt {
		return DecimalFor(t)
	}
	digits := strings.TrimPrefix(strconv.FormatInt(literal.Value.Int, 10), "-")
	return types.Decimal(len(digits), 0)
}

// widerDecimal returns the decimal type that holds both a and b. Past 38 digits it gives up fraction digits, or with KeepPlaces whole ones.
func (r Rules) widerDecimal(a, b *types.Type) *types.Type {
	whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
	scale := max(a.Scale, b.Scale)
	if !r.KeepPlaces {
		scale = min(scale, types.MaxPrecision-whole)
	}
	return types.Decimal(min(whole+scale, types.MaxPrecision), scale)
}

// holdsDecimal reports whether every value of the decimal type inner is a value of outer.
func holdsDecimal(outer, inner *types.Type) bool {
	return outer.Scale >= inner.Scale && outer.Precision-outer.Scale >= inner.Precision-inner.Scale
}
