package incremental

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// delayOf returns the delay of the watermark, if e is an event time: a column that is one, or the window_time of one.
func (c *cutter) delayOf(e expr.Expr) (int64, bool) {
	if moved, by, ok := asShift(e); ok && by == -1 {
		if end, ok := moved.(*expr.Field); ok && end.Index == 1 {
			e = end.Arg
		}
	}
	column, ok := e.(*expr.Column)
	if !ok {
		return 0, false
	}
	delay, ok := c.delays[column.ID]
	return delay, ok
}

func (c *cutter) isEventTime(e expr.Expr) bool {
	_, is := c.delayOf(e)
	return is
}

// inherit makes a column an event time if its definition is one.
func (c *cutter) inherit(column *expr.Column, definition expr.Expr) {
	if delay, ok := c.delayOf(definition); ok {
		c.delays[column.ID] = delay
	}
}

// eventTime returns the one of list that is an event time, or nil.
func (c *cutter) eventTime(list []expr.Expr) expr.Expr {
	found := slices.DeleteFunc(slices.Clone(list), func(e expr.Expr) bool { return !c.isEventTime(e) })
	if len(found) == 0 {
		return nil
	}
	if slices.ContainsFunc(found, func(e expr.Expr) bool { return c.lineage.spell(e) != c.lineage.spell(found[0]) }) {
		panic(sqlerr.New("MULTIPLE_EVENT_TIME_COLUMNS", "a stateful operator takes one event time, and has several: %s", c.lineage.list(found)).
			WithHint("Leave out all but one, or make the others plain with an expression such as t + INTERVAL 0 SECONDS."))
	}
	return found[0]
}

// asShift matches a timestamp plus a constant number of microseconds.
func asShift(e expr.Expr) (moved expr.Expr, by int64, ok bool) {
	call, ok := expr.AsCall(e, "shift")
	if !ok {
		return nil, 0, false
	}
	literal, ok := call.Args[1].(*expr.Literal)
	if !ok || literal.Value.Null || literal.Value.Months != 0 || literal.Type().Kind == types.KindYearMonthInterval {
		return nil, 0, false
	}
	by, ok = datetime.MulAdd(int64(literal.Value.Days), datetime.MicrosPerDay, literal.Value.Int)
	return call.Args[0], by, ok
}

// moment returns the timestamp that the watermark is compared with: an event time, or the end of a window.
// It is NULL for nil.
func moment(eventTime expr.Expr) expr.Expr {
	switch {
	case eventTime == nil:
		return expr.Null(types.Timestamp)
	case eventTime.Type().Kind == types.KindStruct:
		return &expr.Field{Arg: eventTime, Index: 1}
	}
	return eventTime
}

// expiryAt returns row i of a flat vector of moments, plus some microseconds. NULL is neither late nor ever evicted.
func expiryAt(moments *columnar.Vector, i int, plus int64) int64 {
	if moments.IsNull(i) {
		return state.Never
	}
	if expiry, fits := datetime.MulAdd(1, plus, columnar.Values[int64](moments)[i]); fits {
		return expiry
	}
	return state.Never
}
