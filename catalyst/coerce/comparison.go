package coerce

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// Comparison returns the type in which the comparison op, such as [expr.OpLess], compares its operands.
func (r Rules) Comparison(op string, left, right expr.Expr) (*types.Type, bool) {
	common := r.comparison(op, left, right)
	return common, common != nil
}

func (r Rules) comparison(op string, left, right expr.Expr) *types.Type {
	a, b := left.Type(), right.Type()
	if other, mixed := besideString(a, b); mixed {
		return r.comparedWithString(other)
	}
	lenient := r.Mode == expr.Legacy && (op == expr.OpEqual || op == expr.OpNotEqual || op == expr.OpNullSafeEqual)
	switch {
	case isExact(a) && isExact(b) && max(a.Kind, b.Kind) == types.KindDecimal:
		return r.widerDecimal(DecimalForOperand(left), DecimalForOperand(right))
	case a.IsNumeric() && b.IsNumeric():
		return r.widerWithoutStrings(a, b)
	case lenient && a.Kind == types.KindBoolean && b.IsNumeric():
		return b
	case lenient && b.Kind == types.KindBoolean && a.IsNumeric():
		return a
	case a.IsNested() && SameButForNames(a, b):
		return a
	default:
		return r.tightest(a, b)
	}
}

func (r Rules) comparedWithString(other *types.Type) *types.Type {
	common := parsedAs(other)
	if r.Mode == expr.Legacy && other.IsNumeric() && other.Scale == 0 {
		return other
	}
	return common
}

// SameButForNames reports whether a and b differ at most in the names of struct fields.
func SameButForNames(a, b *types.Type) bool {
	if a.IsNested() {
		return eachMember(a, b, SameButForNames)
	}
	return a.Equal(b)
}
