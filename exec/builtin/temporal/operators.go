package temporal

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// operatorFunctions are what the arithmetic operators become when an operand is a date, a timestamp or an interval.
func operatorFunctions() []function.Def {
	return []function.Def{
		{Name: "temporal +", Hidden: true, Bind: bindPlus, Compile: compileIntervalSum(false)},
		{Name: "temporal -", Hidden: true, Bind: bindMinus, Compile: compileIntervalSum(true)},
		{Name: "temporal *", Hidden: true, Bind: bindTimes, Compile: compileScale(false)},
		{Name: "temporal /", Hidden: true, Bind: bindScale, Compile: compileScale(true)},
		{Name: "temporal div", Hidden: true, Bind: bindQuotient, Compile: compileQuotient},
		{Name: "temporal positive", Hidden: true, Bind: func(b *function.Binder) (expr.Expr, error) {
			expectInterval(b, true)
			return b.Args[0], nil
		}},
		{Name: "temporal negative", Hidden: true, Bind: func(b *function.Binder) (expr.Expr, error) {
			return b.Apply("temporal -", zeroOf(expectInterval(b, true)), b.Args[0]), nil
		}},
		{Name: "temporal abs", Hidden: true, Bind: bindAbs, Compile: compileAbs},
		{Name: "temporal sign", Hidden: true, Infallible: true, Bind: func(b *function.Binder) (expr.Expr, error) {
			expectInterval(b, false)
			return b.Call(types.Double), nil
		}, Compile: compileSign},
	}
}

func isString(e expr.Expr) bool {
	return e.Type().Kind == types.KindString
}

func zeroOf(t *types.Type) expr.Expr {
	return expr.Int(t, 0)
}

func expectInterval(b *function.Binder, orCalendar bool) *types.Type {
	b.Arity(1, 1)
	if t := b.Type(0); !t.IsInterval() && (!orCalendar || t.Kind != types.KindCalendarInterval) {
		b.Mismatch(0, "a number or an interval")
	}
	return b.Type(0)
}

func bindAbs(b *function.Binder) (expr.Expr, error) {
	if len(b.Args) != 1 || !b.Type(0).IsFullInterval() {
		return b.Call(expectInterval(b, false)), nil
	}
	return b.Once(b.Args[0], func(x expr.Expr) expr.Expr {
		return expr.If(b.Apply("<", x, zeroOf(x.Type())), b.Apply("negative", x), x)
	}), nil
}

func operandError(b *function.Binder) error {
	class := sqlerr.Class("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES")
	if b.Type(0).Kind == b.Type(1).Kind {
		class = "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"
	}
	return sqlerr.New(class, "%s does not take %s and %s", b.Name, b.Type(0).SQL(), b.Type(1).SQL())
}

// unifyIntervals gives two intervals of one kind, or an interval and an untyped NULL, their common type.
// It returns nil for other operands.
func unifyIntervals(b *function.Binder) *types.Type {
	left, right := b.Type(0), b.Type(1)
	if left.Kind == types.KindNull {
		left = right
	} else if right.Kind == types.KindNull {
		right = left
	}
	if left.IsAnyInterval() && right.IsFullInterval() || left.IsFullInterval() && right.IsAnyInterval() {
		left, right = types.FullInterval, types.FullInterval
	}
	if !left.IsAnyInterval() || left.Kind != right.Kind {
		return nil
	}
	if left.IsInterval() {
		left = types.Interval(min(left.From, right.From), max(left.To, right.To))
	}
	b.Cast(0, left)
	b.Cast(1, left)
	return left
}

// movesTime reports whether an interval of type t is added to any operand as to a timestamp.
func movesTime(t *types.Type) bool {
	return t.Kind == types.KindDayTimeInterval || t.Kind == types.KindCalendarInterval
}

// bindShift binds the first operand moved by an interval.
func bindShift(b *function.Binder, by expr.Expr) expr.Expr {
	t, interval := b.Type(0), by.Type()
	if t.Kind == types.KindDate && (interval.Kind != types.KindDayTimeInterval || interval.To == types.Day) {
		return b.Apply("shift", b.Args[0], by)
	}
	expectTimestamp(b, 0)
	moved := b.Apply("shift", b.Args[0], by)
	if t.Kind == types.KindString {
		return b.Converted(moved, types.String)
	}
	return moved
}

func bindPlus(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if common := unifyIntervals(b); common != nil {
		return b.Call(common), nil
	}
	if left, right := b.Type(0), b.Type(1); !left.IsDatetime() && (right.IsDatetime() || movesTime(left) && !movesTime(right)) {
		b.Args[0], b.Args[1] = b.Args[1], b.Args[0]
	}
	switch left, right := b.Type(0), b.Type(1); {
	case right.Kind == types.KindNull:
		return bindShift(b, expr.Null(types.DayTimeInterval)), nil
	case movesTime(right), left.IsDatetime() && right.IsInterval():
		return bindShift(b, b.Args[1]), nil
	case left.Kind == types.KindDate && right.Kind == types.KindString:
		b.Mismatch(1, "a number of days or an interval")
	case left.Kind == types.KindDate:
		return b.Apply("date_add", b.Args...), nil
	case right.Kind == types.KindDate:
		b.Mismatch(0, "a number of days or an interval")
	case isTimestamp(left) && right.Kind == types.KindString && b.Session.Mode != expr.Legacy:
		b.Cast(1, left)
	}
	return nil, operandError(b)
}

func bindMinus(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if common := unifyIntervals(b); common != nil {
		return b.Call(common), nil
	}
	switch left, right := b.Type(0), b.Type(1); {
	case movesTime(right), left.IsDatetime() && right.IsInterval():
		return bindShift(b, b.Apply("temporal negative", b.Args[1])), nil
	case isTimestamp(left) || isTimestamp(right):
		if at := slices.IndexFunc(b.Args, isString); at >= 0 && b.Session.Mode == expr.Legacy {
			b.Mismatch(at, "a timestamp")
		}
		common := types.Timestamp
		if left.Kind == types.KindTimestampNTZ || right.Kind == types.KindTimestampNTZ {
			common = types.TimestampNTZ // as an instant, a local time that the zone skips would move
		}
		b.Expect(0, common)
		b.Expect(1, common)
		return b.Apply("elapsed", b.Args...), nil
	case left.Kind == types.KindDate && right.Kind == types.KindString && b.Session.Mode == expr.Legacy:
		b.Mismatch(1, "a date, a number of days or an interval")
	case right.Kind == types.KindDate, left.Kind == types.KindDate && (right.Kind == types.KindString || right.Kind == types.KindNull):
		b.Expect(0, types.Date)
		b.Expect(1, types.Date)
		return b.Apply("elapsed", b.Args...), nil
	case left.Kind == types.KindDate:
		return b.Apply("date_sub", b.Args...), nil
	}
	return nil, operandError(b)
}

func bindTimes(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if !b.Type(0).IsAnyInterval() && b.Type(1).IsAnyInterval() {
		b.Args[0], b.Args[1] = b.Args[1], b.Args[0]
	}
	return bindScale(b)
}

func bindScale(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if b.Type(0).Kind == types.KindCalendarInterval {
		b.Expect(1, types.Double)
		return b.Call(b.Type(0)), nil
	}
	if !b.Type(0).IsInterval() {
		return nil, operandError(b)
	}
	if factor := b.ExpectNumeric(1); factor.IsIntegral() {
		b.Cast(1, types.BigInt)
	} else if factor.IsFloating() {
		b.Cast(1, types.Double)
	}
	if b.Type(0).Kind == types.KindYearMonthInterval {
		return b.Call(types.YearMonthInterval), nil
	}
	return b.Call(types.DayTimeInterval), nil
}

func bindQuotient(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if common := unifyIntervals(b); common == nil || !common.IsInterval() {
		return nil, operandError(b)
	}
	return b.Call(types.BigInt), nil
}
