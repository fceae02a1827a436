package functions

import (
	"slices"
	"strconv"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

func comparisons() []function.Def {
	defs := []function.Def{
		define("between", "aaa", bindBetween),
		define("in", "aa*", bindIn),
		define("in query", "a", func(_ binder, x []expr.Expr) expr.Expr {
			// The analyzer follows Spark, where IN over a subquery is never NULL. MySQL's can be.
			if coalesce, ok := expr.AsCall(x[0], expr.OpCoalesce); ok {
				return coalesce.Args[0]
			}
			return x[0]
		}),
		define("as compared", "aa", bindAsCompared),
		define("any or all", "aaaa", bindQuantified),
		define("equals row", "aa*", bindEqualsRow),
		define("isnull", "a", func(b binder, x []expr.Expr) expr.Expr { return b.number(expr.IsNull(x[0])) }),
	}
	for _, op := range []string{"=", "!=", "<=>", "<", "<=", ">", ">="} {
		defs = append(defs, define(op, "aa", func(b binder, x []expr.Expr) expr.Expr {
			return b.compare(op, b.cutToDate(x[0], x[1]), b.cutToDate(x[1], x[0]))
		}))
	}
	return defs
}

func (b binder) compare(op string, x, y expr.Expr) expr.Expr {
	x, y = exactSeconds(x), exactSeconds(y)
	return b.Apply(op, b.keepingScale(b.comparedWith(x, y), b.comparedWith(y, x))...)
}

// bindAsCompared converts one side of IN over a subquery, given a NULL of the other side's type.
func bindAsCompared(b binder, x []expr.Expr) expr.Expr {
	value, other := x[0], expr.NewColumn("other", x[1].Type())
	if value.Type().IsNumeric() && other.T.IsDatetime() { // the other side becomes a number, even if this is a constant
		return value
	}
	return b.keepingScale(b.comparedWith(b.cutToDate(value, other), b.cutToDate(other, value)), other)[0]
}

// cutToDate drops the time from a column of text that a comparison operator has against a column of dates.
func (b binder) cutToDate(e, other expr.Expr) expr.Expr {
	varies := func(e expr.Expr) bool { return expr.Any(e, isColumn) }
	if isText(e.Type()) && other.Type().Kind == types.KindDate && varies(e) && varies(other) {
		return b.date(b.own("datetime or zero", e))
	}
	return e
}

func isColumn(e expr.Expr) bool {
	_, ok := e.(*expr.Column)
	return ok
}

// comparedWith converts e to the kind of value that it is compared as when it meets other. It leaves a
// column as it is wherever it can, so that the comparison can still be pushed into a scan.
func (b binder) comparedWith(e, other expr.Expr) expr.Expr {
	t, u := e.Type(), other.Type()
	// A quotient is compared with all its digits, unless other may be the same one, which a subquery has rounded.
	if whole := unrounded(e); whole != e && (u.Scale < t.Scale || unrounded(other) != other || b.isValue(other)) {
		e = whole
	}
	switch {
	case t.Kind == u.Kind, t.Kind == types.KindNull, u.Kind == types.KindNull, t.IsNested(), u.IsNested():
		return e
	case isText(t) && isText(u):
		return b.text(e)
	case t.IsDatetime() && u.IsNumeric() && !b.isValue(other), u.IsDatetime() && t.IsNumeric() && !b.isValue(e):
		return b.number(e)
	case t.IsDatetime():
		return e
	case u.IsDatetime():
		return b.comparedWithDate(e, u)
	case b.meetAsText(e, other), b.meetAsText(other, e):
		return b.text(e)
	case t.Kind == types.KindDayTimeInterval, u.Kind == types.KindDayTimeInterval:
		return b.time(e)
	case t.Kind == types.KindString && u.IsNumeric() && !u.IsFloating():
		// As a DOUBLE, a long id in quotes would match its neighbours too.
		if text, ok := b.constant(e); ok {
			if n, err := strconv.ParseInt(text.Text, 10, 64); err == nil {
				return bigint(n)
			}
			if _, precision, scale, err := decimal.ParseExact(text.Text); err == nil && precision <= types.MaxPrecision && scale <= maxUnseenScale {
				return b.own("as decimal", e, integer(max(precision, scale, 1)), integer(scale))
			}
		}
	}
	return b.number(e)
}

// meetAsText reports whether a TIME is compared as a string. Only a column makes a TIME of a constant string.
func (b binder) meetAsText(time, text expr.Expr) bool {
	return time.Type().Kind == types.KindDayTimeInterval && isText(text.Type()) && (!isColumn(time) || !b.isValue(text))
}

// comparedWithDate converts a string or a number to a value that compares with one of type t.
// A constant must be a date, and other text that is none comes before every date.
func (b binder) comparedWithDate(e expr.Expr, t *types.Type) expr.Expr {
	converted := b.datetime(e)
	if b.isValue(e) {
		value, _ := b.constant(converted)
		if value.Null {
			shown, _ := b.constant(b.text(e))
			b.Fail("CAST_INVALID_INPUT", "%q is compared with a date, but is not one", shown.Text)
		}
		if t.Kind == types.KindDate && value.Int%datetime.MicrosPerDay == 0 {
			return expr.Constant(columnar.IntValue(types.Date, value.Int/datetime.MicrosPerDay))
		}
	} else if isText(e.Type()) {
		converted = b.own("datetime or zero", e)
	}
	if t.Kind == types.KindTimestamp {
		return b.Converted(converted, t)
	}
	return converted
}

// bindBetween compares all three values in one way: as numbers, unless all are strings or one is a date.
func bindBetween(b binder, x []expr.Expr) expr.Expr {
	return b.Once(exactSeconds(x[0]), func(value expr.Expr) expr.Expr {
		low, high := x[1], x[2]
		if at := slices.IndexFunc(x, func(e expr.Expr) bool { return e.Type().IsDatetime() }); at >= 0 {
			value = b.comparedWith(value, x[at])
			low = b.comparedWith(low, x[at])
			high = b.comparedWith(high, x[at])
		} else if isText(value.Type()) && (low.Type().IsNumeric() || high.Type().IsNumeric()) {
			value = b.number(value)
		}
		return expr.And(b.compare(">=", value, low), b.compare("<=", value, high))
	})
}

// bindIn makes one IN list for each way in which the value is compared with items.
func bindIn(b binder, x []expr.Expr) expr.Expr {
	bind := func(value expr.Expr) expr.Expr {
		var lists [][]expr.Expr
		for _, item := range x[1:] {
			left, right := b.comparedWith(value, item), b.comparedWith(item, value)
			at := slices.IndexFunc(lists, func(list []expr.Expr) bool {
				return expr.Equal(list[0], left) && list[1].Type().IsFloating() == right.Type().IsFloating()
			})
			if at < 0 {
				at = len(lists)
				lists = append(lists, []expr.Expr{left})
			}
			lists[at] = append(lists[at], right)
		}
		terms := make([]expr.Expr, len(lists))
		for i, list := range lists {
			terms[i] = b.Apply(expr.OpIn, b.keepingScale(list...)...)
		}
		return expr.Or(terms...)
	}
	if !slices.ContainsFunc(x, func(e expr.Expr) bool { return e.Type().Kind != x[0].Type().Kind || unrounded(e) != e }) {
		return b.Apply(expr.OpIn, b.keepingScale(x...)...)
	}
	return b.Once(x[0], bind)
}

// bindEqualsRow compares the struct that a subquery gives with the values after it.
func bindEqualsRow(b binder, x []expr.Expr) expr.Expr {
	found := expr.NewColumn("found", x[0].Type())
	var terms []expr.Expr
	for i, value := range x[1:] {
		terms = append(terms, b.own("=", value, &expr.Field{Arg: found, Index: i}))
	}
	return b.Apply("let", x[0], &expr.Lambda{Params: []*expr.Column{found}, Body: expr.And(terms...)})
}

// bindQuantified decides "value op ANY or ALL" from a struct of the subquery's rows, values, least and greatest.
func bindQuantified(b binder, x []expr.Expr) expr.Expr {
	op, all := b.Constant(2).Text, b.Constant(3).Int != 0
	if values := x[1].Type().Fields[2].Type; isText(values) && !isText(x[0].Type()) && x[0].Type().Kind != types.KindNull {
		b.refuse("comparing a value of type %s with ANY or ALL of some strings", x[0].Type().SQL())
	}
	// The subquery must be in the tree just once, so both operands are packed into a lambda's parameter.
	packed := b.Apply("struct", x[0], x[1])
	operands := expr.NewColumn("operands", packed.Type())
	value := &expr.Field{Arg: operands, Index: 0}
	field := func(i int) expr.Expr { return &expr.Field{Arg: &expr.Field{Arg: operands, Index: 1}, Index: i} }
	// Some value settles the matter only if the least or the greatest does.
	least := b.compare(op, value, field(2))
	greatest := b.compare(op, value, field(3))
	withNulls := expr.If(b.Apply("<", field(1), field(0)), expr.Null(types.Boolean), x[3])
	outcome := expr.Or(least, greatest, withNulls)
	if all {
		outcome = expr.And(least, greatest, withNulls)
	}
	outcome = expr.If(b.Apply("=", field(0), bigint(0)), x[3], outcome)
	return b.Apply("let", packed, &expr.Lambda{Params: []*expr.Column{operands}, Body: outcome})
}
