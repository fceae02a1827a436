package numeric

import (
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An operator is a binary arithmetic operator.
type operator uint8

const (
	add       = operator(simd.Add)
	subtract  = operator(simd.Subtract)
	multiply  = operator(simd.Multiply)
	divide    = operator(simd.Divide)
	quotient  = divide + 1
	remainder = divide + 2
	modulo    = divide + 3
)

func (op operator) String() string {
	return [...]string{"+", "-", "*", "/", "div", "%", "pmod"}[op]
}

// tryName returns the function that gives NULL where op fails.
func (op operator) tryName() string {
	return [...]string{"try_add", "try_subtract", "try_multiply", "try_divide", "try_divide", "try_mod", "try_mod"}[op]
}

func operators() []function.Def {
	return []function.Def{
		add.declare("a + b", "Adds two numbers or intervals, or moves a date or timestamp forward.", function.Shows("40 + 2.5", "42.5")),
		subtract.declare("a - b", "Subtracts numbers, intervals, dates or timestamps.", function.Shows("7 - 10", "-3")),
		multiply.declare("a * b", "Multiplies a number or an interval by a number.", function.Shows("1.5 * 4", "6.0")),
		divide.declare("a / b", "Divides a by b. Numbers give a DOUBLE, unless they are decimals.", function.Shows("7 / 2", "3.5")),
		quotient.declare("a div b", "Divides a by b and drops the fraction, giving a BIGINT.", function.Shows("-7 div 2", "-3")),
		remainder.declare("a % b", "Returns the remainder of a divided by b, with the sign of a.", function.Shows("-7 % 4", "-3"), "mod"),
		modulo.declare("pmod(a, b)", "Returns the remainder of a divided by b, which is not negative if b is positive.", function.Shows("pmod(-7, 4)", "1")),
		add.declareTry("on overflow", function.Shows("try_add(2147483640, 10)", "NULL")),
		subtract.declareTry("on overflow", function.Shows("try_subtract(-2147483640, 10)", "NULL")),
		multiply.declareTry("on overflow", function.Shows("try_multiply(65536, 65536)", "NULL")),
		divide.declareTry("on overflow or if b is zero", function.Shows("try_divide(5, 0)", "NULL")),
		remainder.declareTry("if b is zero", function.Shows("try_mod(5, 0)", "NULL")),
		{Name: "decimal average", Hidden: true, Compile: compileDecimalAverage, Bind: bindDecimalAverage},
	}
}

func (op operator) declare(usage, doc string, examples []function.Example, aliases ...string) function.Def {
	return function.Def{Name: op.String(), Aliases: aliases, Usage: usage, Doc: doc, Examples: examples, Bind: op.bind, Compile: op.compile}
}

func (op operator) declareTry(when string, examples []function.Example) function.Def {
	return function.Def{
		Name:     op.tryName(),
		Usage:    op.tryName() + "(a, b)",
		Doc:      "Returns a " + op.String() + " b, or NULL " + when + ".",
		Examples: examples,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			b.Mode = expr.Try
			return b.Apply(op.String(), b.Args...), nil
		},
	}
}

func isTemporal(t *types.Type) bool {
	return t.IsDatetime() || t.IsAnyInterval()
}

func (op operator) bind(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if op <= quotient && (isTemporal(b.Type(0)) || isTemporal(b.Type(1))) {
		return b.Apply("temporal "+op.String(), b.Args...), nil
	}
	safeDivisor := isSafeDivisor(b.Args[1])
	result, mayOverflow := op.castOperands(b)
	call := b.Call(result)
	call.Infallible = b.Mode != expr.ANSI || !mayOverflow && (op < divide || safeDivisor)
	return call, nil
}

// isSafeDivisor reports whether e is a positive number as written.
func isSafeDivisor(e expr.Expr) bool {
	literal, ok := e.(*expr.Literal)
	return ok && (literal.Value.Int > 0 || literal.Value.Float > 0 || literal.Value.Decimal.Sign() > 0)
}

// castOperands casts both operands to one type, or to two decimal types, and returns the result's type.
func (op operator) castOperands(b *function.Binder) (result *types.Type, mayOverflow bool) {
	promoteOperands(b)
	left, right := b.Type(0), b.Type(1)
	if left.Kind == types.KindNull && op == quotient {
		left, right = types.BigInt, types.BigInt
	} else if left.Kind == types.KindNull {
		left, right = types.Double, types.Double
	}
	if !left.IsNumeric() || !right.IsNumeric() {
		refuseOperands(b, "numbers")
	}
	if max(left.Kind, right.Kind) == types.KindDecimal {
		for i, arg := range b.Args {
			b.Cast(i, coerce.DecimalForOperand(arg))
		}
		return op.decimalResult(b.Type(0), b.Type(1), b.Session.KeepDecimalScale || b.Session.KeepPlaces && (op == add || op == subtract))
	}
	result, _ = b.Coercion().Common(left, right)
	switch {
	case op == divide:
		result = types.Double
	case op == quotient && result.IsFloating():
		refuseOperands(b, "integers or decimals")
	case op == quotient:
		result = types.BigInt
	}
	b.Cast(0, result)
	b.Cast(1, result)
	return result, result.IsIntegral() && op < divide
}

// promoteOperands gives a string or an untyped NULL the type that the other operand calls for.
// With ANSI mode off, a string is always read as a DOUBLE.
func promoteOperands(b *function.Binder) {
	for i := range 2 {
		switch other := b.Type(1 - i); {
		case b.Type(i).Kind != types.KindString:
		case b.Session.Mode == expr.Legacy:
			b.Cast(i, types.Double)
		case other.IsNumeric():
			rules := b.Coercion()
			common, _ := rules.Common(types.String, other)
			rules.Mode = b.Mode // a try_ function tolerates malformed text too
			b.Args[i] = rules.Cast(b.Args[i], common, b.Pos)
		}
	}
	for i := range 2 {
		if b.Type(i).Kind == types.KindNull {
			b.Cast(i, b.Type(1-i))
		}
	}
}

func refuseOperands(b *function.Binder, wanted string) {
	class := sqlerr.Class("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES")
	if b.Type(0).Equal(b.Type(1)) {
		class = "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"
	}
	b.Fail(class, "the operands must be %s, but are %s and %s", wanted, b.Type(0).SQL(), b.Type(1).SQL())
}

// leastKeptScale is the scale that a decimal result keeps even at the cost of whole digits.
const leastKeptScale = 6

// decimalResult returns the type of op on two decimals, and whether a result may not fit it.
func (op operator) decimalResult(a, b *types.Type, keepScale bool) (result *types.Type, mayOverflow bool) {
	aWhole, bWhole := a.Precision-a.Scale, b.Precision-b.Scale
	whole, scale := min(aWhole, bWhole), max(a.Scale, b.Scale)
	switch op {
	case add, subtract:
		whole = max(aWhole, bWhole) + 1
	case multiply:
		whole, scale = aWhole+bWhole+1, a.Scale+b.Scale
	case divide:
		whole, scale = aWhole+b.Scale, max(leastKeptScale, a.Scale+b.Precision+1)
	case quotient:
		return types.BigInt, aWhole+b.Scale > types.MaxPrecision
	}
	if whole+scale <= types.MaxPrecision {
		return types.Decimal(whole+scale, scale), op == modulo
	}
	if !keepScale {
		return types.Decimal(types.MaxPrecision, max(types.MaxPrecision-whole, min(scale, leastKeptScale))), true
	}
	whole, scale = min(whole, types.MaxPrecision), min(scale, types.MaxPrecision)
	if excess := whole + scale - types.MaxPrecision; op == divide && excess > 0 {
		scale -= excess/2 + 1
	}
	return types.Decimal(types.MaxPrecision, scale), true
}

// An arithmetic is one call of an operator.
type arithmetic struct {
	op   operator
	mode expr.Mode
}

func (op operator) compile(site *function.Site) (function.Kernel, error) {
	call := arithmetic{op: op, mode: site.Mode}
	operand := site.Args[0].Type()
	if operand.Kind == types.KindDecimal {
		return newDecimalArithmetic(call, operand, site.Args[1].Type(), site.T).run, nil
	}
	switch columnar.LayoutOf(operand) {
	case columnar.LayoutInt32:
		return integerArithmetic[int32](call).run, nil
	case columnar.LayoutInt64:
		return integerArithmetic[int64](call).run, nil
	case columnar.LayoutFloat32:
		return floatArithmetic[float32](call).run, nil
	default:
		return floatArithmetic[float64](call).run, nil
	}
}

// tolerate makes row i, which has no result, NULL. It reports false if that must be an error instead.
func tolerate(mode expr.Mode, out *columnar.Vector, i int) bool {
	if mode == expr.ANSI {
		return out.IsNull(i)
	}
	out.SetNull(i)
	return true
}

func (op operator) byZero() error {
	err := sqlerr.New("DIVIDE_BY_ZERO", "division by zero")
	if op > quotient {
		err = sqlerr.New("REMAINDER_BY_ZERO", "remainder of a division by zero")
	}
	return err.WithHint(op.tryHint())
}

func (op operator) tryHint() string {
	return op.tryName() + " gives NULL instead"
}
