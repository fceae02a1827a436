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
	product := Lowered("decimal product", 3, 3, bindWithResult)
	quotient := Lowered("decimal quotient", 3, 3, bindWithResult)
	product.Compile, quotient.Compile = compileProduct, compileQuotient
	return []function.Def{
		Lowered("+", 2, 2, func(b *function.Binder) expr.Expr { return addOrSubtract(b, "+") }),
		Lowered("-", 2, 2, func(b *function.Binder) expr.Expr { return addOrSubtract(b, "-") }),
		Lowered("*", 2, 2, multiply),
		Lowered("/", 2, 2, divide),
		Lowered("%", 2, 2, remainder), Lowered("mod", 2, 2, remainder),
		Lowered("||", 2, 2, concatenate),
		product, quotient,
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
			return types.DayTimeInterval
		}
		return other
	})
	if op == "+" && isInterval(left) && right.IsDatetime() {
		b.Args[0], b.Args[1], left, right = b.Args[1], b.Args[0], right, left
	}
	utc := expr.Text("UTC")
	switch {
	case left.Kind == types.KindTimestamp && isHours(right):
		// Spark would add each 24 hours as a day on the calendar.
		return Own(b, "timezone", utc, b.Apply(op, Own(b, "timezone", utc, b.Args[0]), b.Args[1]))
	case op == "-" && left.Kind == types.KindDate && right.Kind == types.KindDate:
		return b.Apply("datediff", b.Args...)
	case left.Kind == types.KindDate && isInterval(right):
		b.Cast(0, types.TimestampNTZ)
	case right.Kind == types.KindBigInt && left.Kind == types.KindDate:
		b.Cast(1, types.Int)
	case isInterval(left) && isInterval(right) && left.Kind != right.Kind:
		return b.Apply(op, Own(b, "as calendar", b.Args[0]), Own(b, "as calendar", b.Args[1]))
	case op == "-" && left.IsDatetime() && right.IsDatetime() && (left.Kind == types.KindTimestamp || right.Kind == types.KindTimestamp):
		// Spark would subtract the clock times, which differ by an hour across a change of offset.
		for i, arg := range b.Args {
			b.Args[i] = Own(b, "timezone", utc, castTo(b, arg, types.Timestamp))
		}
		return b.Apply(op, b.Args...)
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
	if isInterval(other) {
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
	left, right := typeOperands(b, factorBeside)
	if isInterval(right) {
		b.Args[0], b.Args[1], left, right = b.Args[1], b.Args[0], right, left
	}
	if left.Kind == types.KindCalendarInterval || left.Kind == types.KindYearMonthInterval && !right.IsIntegral() {
		return Own(b, "scale interval", Own(b, "as calendar", b.Args[0]), b.Args[1], integer(1))
	}
	product := likeOperand(b, arithmetic(b, "*"))
	if left, right, ok := decimalOperands(b); ok {
		if scale := min(left.Scale+right.Scale, keptScale); scale > product.Type().Scale {
			return Own(b, "decimal product", b.Args[0], b.Args[1], expr.Null(types.Decimal(types.MaxPrecision, scale)))
		}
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
	case isInterval(left) && left.Kind != types.KindDayTimeInterval && right.IsNumeric():
		return Own(b, "scale interval", Own(b, "as calendar", b.Args[0]), integer(1), b.Args[1])
	}
	if left, right, ok := decimalOperands(b); ok {
		whole := left.Precision - left.Scale + right.Scale
		return quotient(b, b.Args[0], b.Args[1], whole, max(left.Scale, right.Scale, quotientScale(b, whole)))
	}
	return likeOperand(b, arithmetic(b, "/"))
}

func remainder(b *function.Binder) expr.Expr {
	typeOperands(b, factorBeside)
	return b.Apply("%", b.Args...)
}

// significantDigits is the least number of digits that PostgreSQL gives a quotient.
const significantDigits = 16

// quotientScale returns the digits after the point of a quotient that has up to that many before it.
// PostgreSQL chooses them for each value, by the size of its operands in groups of four digits.
func quotientScale(b *function.Binder, whole int) int {
	const group = 4
	if !isConstant(b, b.Args[0]) || !isConstant(b, b.Args[1]) {
		if whole+significantDigits+group <= types.MaxPrecision {
			return significantDigits + group
		}
		return significantDigits
	}
	leading := func(i int) (weight int, first int64) {
		x := b.Constant(i)
		if x.Decimal.IsZero() {
			return 0, 0
		}
		weight = int(datetime.FloorDiv(int64(x.Decimal.Digits()-x.Type.Scale-1), group))
		head, _ := x.Decimal.Abs().Rescale(x.Type.Scale+weight*group, 0, decimal.Down) // it has four digits at most
		first, _ = head.Int64()
		return weight, first
	}
	leftWeight, leftFirst := leading(0)
	rightWeight, rightFirst := leading(1)
	weight := leftWeight - rightWeight
	if leftFirst <= rightFirst {
		weight--
	}
	return min(max(significantDigits-weight*group, 0), types.MaxPrecision)
}

func quotient(b *function.Binder, x, y expr.Expr, whole, scale int) expr.Expr {
	return Own(b, "decimal quotient", x, y, expr.Null(types.Decimal(min(max(whole+scale, 1), types.MaxPrecision), scale)))
}

func compileProduct(site *function.Site) (function.Kernel, error) {
	drop := site.Args[0].Type().Scale + site.Args[1].Type().Scale - site.T.Scale
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		result, ok := decimal.Multiply(args[0].Decimal(i), args[1].Decimal(i), drop)
		if ok && result.IsZero() && !args[0].Decimal(i).IsZero() && !args[1].Decimal(i).IsZero() {
			return vanishes("a product", site.T.Scale)
		}
		return setDecimal(out, i, result, ok)
	}), nil
}

func compileQuotient(site *function.Site) (function.Kernel, error) {
	shift := site.T.Scale - site.Args[0].Type().Scale + site.Args[1].Type().Scale
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		divisor := args[1].Decimal(i)
		if divisor.IsZero() {
			return divisionByZero()
		}
		result, ok := decimal.Divide(args[0].Decimal(i), divisor, shift, decimal.HalfUp)
		if ok && result.IsZero() && !args[0].Decimal(i).IsZero() {
			return vanishes("a quotient", site.T.Scale)
		}
		return setDecimal(out, i, result, ok)
	}), nil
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
