package pgfunction

import (
	"strings"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

func operators() []function.Def {
	return []function.Def{
		Lowered("+", 2, 2, func(b *function.Binder) expr.Expr { return addOrSubtract(b, "+") }),
		Lowered("-", 2, 2, func(b *function.Binder) expr.Expr { return addOrSubtract(b, "-") }),
		Lowered("*", 2, 2, multiply),
		Lowered("/", 2, 2, divide),
		Lowered("%", 2, 2, remainder), Lowered("mod", 2, 2, remainder),
		Lowered("||", 2, 2, concatenate),
	}
}

// bindWithResult binds a call whose last argument is a NULL that only gives the type of the result.
func bindWithResult(b *function.Binder) expr.Expr {
	last := len(b.Args) - 1
	result := b.Type(last)
	b.Args = b.Args[:last]
	return b.Call(result)
}

// typeOperands gives an operand without a type the one that goes with the other's.
func typeOperands(b *function.Binder, beside func(other *types.Type, text string) *types.Type) (left, right *types.Type) {
	for i := range 2 {
		if text, _ := quotedText(b.Args[i]); !untyped(b.Args[1-i]) {
			adopt(b, i, beside(b.Type(1-i), text))
		}
	}
	return b.Type(0), b.Type(1)
}

func addOrSubtract(b *function.Binder, op string) expr.Expr {
	left, right := typeOperands(b, func(other *types.Type, text string) *types.Type {
		_, isStamp := datetime.ParseStamp(text)
		if other.IsDatetime() && (op == "+" || strings.Count(text, "-") < 2 || !isStamp) {
			return types.FullInterval
		}
		return other
	})
	widenIntervals(b)
	if op == "+" && left.IsAnyInterval() && right.IsDatetime() {
		b.Args[0], b.Args[1], left, right = b.Args[1], b.Args[0], right, left
	}
	switch {
	case op == "-" && left.Kind == types.KindDate && right.Kind == types.KindDate:
		return b.Apply("datediff", b.Args...)
	case left.IsDatetime() && right.IsAnyInterval():
		if left.Kind == types.KindDate {
			b.Cast(0, types.TimestampNTZ)
		}
		return moved(b, op)
	case right.Kind == types.KindBigInt && left.Kind == types.KindDate:
		b.Cast(1, types.Int)
	case op == "-" && left.IsDatetime() && right.IsDatetime():
		if left.Kind == types.KindTimestamp || right.Kind == types.KindTimestamp {
			// Spark would subtract the clock times, which differ by an hour across a change of offset.
			for i, arg := range b.Args {
				b.Args[i] = Own(b, "timezone", expr.Text("UTC"), castTo(b, arg, types.Timestamp))
			}
		}
		return b.Converted(b.Apply(op, b.Args...), types.FullInterval)
	}
	return arithmetic(b, op)
}

// arithmetic applies a built-in operator, in the form that fails if a floating-point result overflows.
func arithmetic(b *function.Binder, op string) expr.Expr {
	result := b.Apply(op, b.Args...)
	if call, ok := result.(*expr.Call); ok && call.T.IsFloating() && call.Name == op {
		return b.Apply("finite "+op, call.Args...)
	}
	return result
}

func factorBeside(other *types.Type, _ string) *types.Type {
	if other.IsAnyInterval() {
		return types.Double
	}
	return other
}

// decimalOperands makes decimals of the operands if both are exact, and one is a decimal.
func decimalOperands(b *function.Binder) (left, right *types.Type, ok bool) {
	left, right = b.Type(0), b.Type(1)
	if !left.IsNumeric() || !right.IsNumeric() || max(left.Kind, right.Kind) != types.KindDecimal {
		return nil, nil, false
	}
	for i, arg := range b.Args {
		b.Cast(i, coerce.DecimalForOperand(arg))
	}
	return b.Type(0), b.Type(1), true
}

// keptScale is the most digits after the point that a product keeps at the cost of whole digits.
const keptScale = 18

func multiply(b *function.Binder) expr.Expr {
	typeOperands(b, factorBeside)
	widenIntervals(b)
	product := arithmetic(b, "*")
	if left, right, ok := decimalOperands(b); ok && product.Type().Scale < left.Scale+right.Scale {
		scale := max(min(left.Scale+right.Scale, keptScale), product.Type().Scale)
		return Own(b, "decimal product", b.Args[0], b.Args[1], expr.Null(types.Decimal(types.MaxPrecision, scale)))
	}
	return product
}

func divide(b *function.Binder) expr.Expr {
	switch left, right := typeOperands(b, factorBeside); {
	case left.IsIntegral() && right.IsIntegral():
		common := b.Unify(b.Args)
		return b.Converted(b.Apply("div", b.Args...), common)
	case left.Kind == types.KindFloat && right.Kind == types.KindFloat:
		return b.Apply("finite /", b.Args...)
	}
	if left, right, ok := decimalOperands(b); ok {
		whole := left.Precision - left.Scale + right.Scale
		scale := max(left.Scale, right.Scale, quotientScale(b, whole))
		return quotient(b, b.Args[0], b.Args[1], max(shownPlaces(left), shownPlaces(right)), whole, scale)
	}
	widenIntervals(b)
	return arithmetic(b, "/")
}

func remainder(b *function.Binder) expr.Expr {
	typeOperands(b, factorBeside)
	return b.Apply("%", b.Args...)
}

func divisionByZero() error {
	return sqlerr.New("DIVIDE_BY_ZERO", "division by zero")
}

func setDecimal(out *columnar.Vector, i int, x decimal.Int128, ok bool) error {
	if !ok || !x.FitsPrecision(out.Type.Precision) {
		return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "the result does not fit in %s", out.Type.SQL()).
			WithHint("Cast an operand to double precision.")
	}
	out.SetDecimal(i, x)
	return nil
}

func concatenate(b *function.Binder) expr.Expr {
	left, right := typeOperands(b, func(other *types.Type, _ string) *types.Type {
		if other.Kind == types.KindArray || other.Kind == types.KindBinary {
			return other
		}
		return types.String
	})
	switch leftArray, rightArray := left.Kind == types.KindArray, right.Kind == types.KindArray; {
	case leftArray && rightArray:
		return Own(b, "array_cat", b.Args...)
	case leftArray:
		return Own(b, "array_append", b.Args...)
	case rightArray:
		return Own(b, "array_prepend", b.Args...)
	case left.Kind == types.KindBinary && right.Kind == types.KindBinary:
		return b.Apply("concat", b.Args...)
	}
	return b.Apply("concat", castTo(b, b.Args[0], types.String), castTo(b, b.Args[1], types.String))
}
