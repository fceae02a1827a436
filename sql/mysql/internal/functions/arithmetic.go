package functions

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	// divisionDigits is MySQL's div_precision_increment.
	divisionDigits = 4
	// maxScale is the most digits that MySQL keeps after the point.
	maxScale = 30
	// maxUnseenScale bounds the scale of an unrounded value, to leave it room for whole digits.
	maxUnseenScale = 18
)

func arithmetic() []function.Def {
	quotient := define("decimal quotient", "aaa", func(b binder, x []expr.Expr) expr.Expr {
		b.Args = x[:2]
		return b.Call(x[2].Type())
	})
	quotient.Compile = eachRow(decimalQuotient)
	return []function.Def{
		define("+", "nn", func(b binder, x []expr.Expr) expr.Expr { return b.arithmetic("+", x[0], x[1]) }),
		define("-", "nn", func(b binder, x []expr.Expr) expr.Expr { return b.arithmetic("-", x[0], x[1]) }),
		define("*", "nn", func(b binder, x []expr.Expr) expr.Expr { return b.arithmetic("*", x[0], x[1]) }),
		define("%,mod", "nn", func(b binder, x []expr.Expr) expr.Expr { return b.arithmetic("try_mod", x[0], x[1]) }),
		define("/", "nn", func(b binder, x []expr.Expr) expr.Expr { return b.divide(x[0], x[1]) }),
		define("div", "aa", bindWholeQuotient),
		define("unary minus", "n", signChange("negative")),
		define("abs", "n", signChange("abs")),
		quotient,
	}
}

// MySQL computes a quotient to more digits than its type shows, and later arithmetic sees them all:
// 1/3*100 is 33.3333, not 33.3300. Such a value is bound as a cast that rounds the digits away.

// unrounded returns e with all the digits that MySQL would compute with.
func unrounded(e expr.Expr) expr.Expr {
	if cast, ok := e.(*expr.Cast); ok && cast.To.Kind == types.KindDecimal && cast.Arg.Type().Scale > cast.To.Scale {
		return cast.Arg
	}
	return e
}

// exact is like unrounded, for a result whose type does not follow from that of e.
func exact(e expr.Expr) expr.Expr {
	return unrounded(exactSeconds(e))
}

// shownTo rounds an exact number to scale, if it has more digits than that.
func (b binder) shownTo(e expr.Expr, scale int) expr.Expr {
	t := e.Type()
	if t.Scale <= scale {
		return e
	}
	return b.Converted(e, decimalOf(t.Precision-t.Scale+1, scale))
}

func decimalOf(whole, scale int) *types.Type {
	return types.Decimal(min(whole+scale, types.MaxPrecision), scale)
}

// widened returns an integer as a BIGINT, in which MySQL computes.
func (b binder) widened(e expr.Expr) expr.Expr {
	if e.Type().IsIntegral() {
		return b.Converted(e, types.BigInt)
	}
	return e
}

func anyOf(kind types.Kind, x, y expr.Expr) bool {
	return x.Type().Kind == kind || y.Type().Kind == kind
}

// arithmetic applies a built-in operator to two numbers.
func (b binder) arithmetic(op string, x, y expr.Expr) expr.Expr {
	if exactX, exactY := exactSeconds(x), exactSeconds(y); exactX != x || exactY != y {
		result := b.arithmetic(op, exactX, exactY)
		if x.Type().IsIntegral() && y.Type().IsIntegral() {
			return b.own(wholeSeconds, result)
		}
		// MySQL may have fewer digits after the point, but never more.
		return result
	}
	if anyOf(types.KindDouble, x, y) {
		if op != "try_mod" {
			op = "finite " + op
		}
		return b.Apply(op, b.convert(x, 'f'), b.convert(y, 'f'))
	}
	if !anyOf(types.KindDecimal, x, y) {
		return b.Apply(op, b.widened(x), b.widened(y))
	}
	scale := max(x.Type().Scale, y.Type().Scale)
	if op == "*" {
		scale = min(x.Type().Scale+y.Type().Scale, maxScale)
	}
	result := b.Apply(op, unrounded(x), unrounded(y))
	if hasUnsignedResult(op, x, y) {
		return b.own("unsigned result", result)
	}
	if call, ok := result.(*expr.Call); ok && op == "*" && call.T.Scale > max(scale, maxUnseenScale) {
		// The kernel rounds a product to the scale of its call.
		narrowed := *call
		narrowed.T = types.Decimal(types.MaxPrecision, max(scale, maxUnseenScale))
		narrowed.Infallible = false
		result = &narrowed
	}
	return b.shownTo(result, scale)
}

// divide returns x/y, or NULL if y is zero.
func (b binder) divide(x, y expr.Expr) expr.Expr {
	if anyOf(types.KindDouble, x, y) {
		return b.Apply("finite try_divide", b.convert(x, 'f'), b.convert(y, 'f'))
	}
	scale := min(x.Type().Scale+divisionDigits, maxScale)
	x, y = b.asDecimal(exact(x)), b.asDecimal(exact(y))
	// MySQL holds digits in groups of nine, and fills the last group of each operand and of the result.
	filled := func(digits int) int { return (digits + 8) / 9 * 9 }
	dividend, divisor := x.Type(), y.Type()
	computed := filled(max(filled(dividend.Scale)+filled(divisor.Scale), dividend.Scale+divisor.Scale+divisionDigits))
	computed = min(computed, max(scale+1, maxUnseenScale))
	t := decimalOf(dividend.Precision-dividend.Scale+divisor.Scale, computed)
	return b.shownTo(b.own("decimal quotient", x, y, expr.Null(t)), scale)
}

func decimalQuotient(r *row) {
	x, y, t := r.args[0], r.args[1], r.out.Type
	divisor := y.Decimal(r.i)
	if divisor.IsZero() {
		r.setNull()
		return
	}
	quotient, ok := decimal.Divide(x.Decimal(r.i), divisor, t.Scale-x.Type.Scale+y.Type.Scale, decimal.Down)
	if !ok || !quotient.FitsPrecision(t.Precision) {
		r.err = sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "a quotient does not fit %s", t.SQL())
		return
	}
	r.out.SetDecimal(r.i, quotient)
}

func bindWholeQuotient(b binder, x []expr.Expr) expr.Expr {
	for i, operand := range x {
		x[i] = b.widened(exact(b.number(operand)))
		if x[i].Type().Kind == types.KindDouble { // as text is, whose digits all count here
			x[i] = b.own("as decimal", operand, integer(types.MaxPrecision), integer(maxUnseenScale))
		}
	}
	if anyOf(types.KindDecimal, x[0], x[1]) { // of which the built-in operator would keep just the low 64 bits
		quotient := b.own("decimal quotient", b.asDecimal(x[0]), b.asDecimal(x[1]), expr.Null(decimalOf(types.MaxPrecision, 0)))
		if isUnsigned(x[0]) || isUnsigned(x[1]) {
			return b.own("unsigned result", quotient)
		}
		if x[0].Type().Equal(unsignedType) { // a column that may be unsigned
			return b.Converted(quotient, unsignedType)
		}
		return b.Converted(quotient, types.BigInt)
	}
	if divisor, ok := b.constant(b.truth(x[1])); !ok || divisor.Int == 0 {
		x[1] = b.Apply("nullif", x[1], integer(0))
	}
	return b.Apply("div", x...)
}

func signChange(builtIn string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		return b.shownTo(b.Apply(builtIn, b.widened(unrounded(x[0]))), x[0].Type().Scale)
	}
}
