package pgfunction

import (
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

// timeField returns a field of a time of day or of an interval's hours, in units of its scale.
func timeField(unit string) (field func(micros int64) int64, scale int) {
	withinMinute := func(micros int64) int64 { return micros % datetime.MicrosPerMinute }
	switch unit {
	case "hour":
		return func(micros int64) int64 { return micros / datetime.MicrosPerHour }, 0
	case "minute":
		return func(micros int64) int64 { return micros / datetime.MicrosPerMinute % 60 }, 0
	case "second":
		return withinMinute, 6
	case "millisecond":
		return withinMinute, 3
	case "microsecond":
		return withinMinute, 0
	}
	return nil, 0
}

// momentField returns how to extract a field, or nil.
func momentField(unit string) (field func(moment) int64, scale int) {
	// There is no year 0: what comes before year 1 counts down from -1.
	era := func(years int64) func(moment) int64 {
		return func(m moment) int64 {
			if year := m.year(); year <= 0 {
				return year/years - 1
			}
			return (m.year() + years - 1) / years
		}
	}
	ofDate := func(f func(days int32) int) func(moment) int64 {
		return func(m moment) int64 { return int64(f(m.days)) }
	}
	if ofTime, scale := timeField(unit); ofTime != nil {
		return func(m moment) int64 { return ofTime(m.micros) }, scale
	}
	switch unit {
	case "epoch":
		return func(m moment) int64 { return m.instant }, 6
	case "millennium":
		return era(1000), 0
	case "century":
		return era(100), 0
	case "decade":
		return func(m moment) int64 { return datetime.FloorDiv(m.year(), 10) }, 0
	case "year":
		return era(1), 0
	case "isoyear":
		return ofDate(isoYear), 0
	case "quarter":
		return ofDate(func(days int32) int { return (datetime.Month(days) + 2) / 3 }), 0
	case "month":
		return ofDate(datetime.Month), 0
	case "week":
		return ofDate(isoWeek), 0
	case "day":
		return ofDate(datetime.Day), 0
	case "doy":
		return ofDate(datetime.DayOfYear), 0
	case "dow":
		return ofDate(func(days int32) int { return isoWeekday(days) % 7 }), 0
	case "isodow":
		return ofDate(isoWeekday), 0
	case "timezone":
		return moment.offset, 0
	case "timezone_hour":
		return func(m moment) int64 { return m.offset() / 3600 }, 0
	case "timezone_minute":
		return func(m moment) int64 { return m.offset() / 60 % 60 }, 0
	}
	return nil, 0
}

func isoYear(days int32) int {
	year, _ := datetime.ISOWeek(days)
	return year
}

func isoWeek(days int32) int {
	_, week := datetime.ISOWeek(days)
	return week
}

// isoWeekday counts from 1 on Monday. Day 0 was a Thursday.
func isoWeekday(days int32) int {
	return int(datetime.FloorMod(int64(days)+3, 7)) + 1
}

func bindExtract(b *function.Binder) expr.Expr {
	const fieldDigits, epochDigits = 9, 19
	b.Expect(0, types.String)
	written := b.Constant(0)
	unit := unitName(written.Text)
	t := adopt(b, 1, types.Timestamp)
	var known bool
	var scale int
	switch {
	case written.Null:
		return expr.Null(types.Decimal(fieldDigits, 0))
	case t.Kind == types.KindDate && unit == "epoch":
		return b.Apply("*", readAs(b, b.Apply("unix_date", b.Args[1]), types.Decimal(1, 0)), integer(datetime.SecondsPerDay))
	case t.IsAnyInterval():
		expectInterval(b, 1)
		field, digits := intervalField(unit)
		known, scale = field != nil, digits
	default:
		b.Expect(1, types.TimestampNTZ, types.Timestamp)
		field, digits := momentField(unit)
		known = field != nil && (t.Kind == types.KindTimestamp || !strings.HasPrefix(unit, "timezone"))
		scale = digits
	}
	if !known {
		b.Fail("INVALID_EXTRACT_FIELD", "%s has no field %q", t.SQL(), written.Text)
	}
	if unit == "epoch" || t.IsAnyInterval() {
		return b.Call(types.Decimal(epochDigits, scale))
	}
	return b.Call(types.Decimal(fieldDigits, scale))
}

func compileExtract(site *function.Site) (function.Kernel, error) {
	unit, _ := site.Constant(0)
	t := site.Args[1].Type()
	ofMoment, _ := momentField(unitName(unit.Text))
	ofInterval, _ := intervalField(unitName(unit.Text))
	clock := clockOf(t, site)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		if t.Kind == types.KindCalendarInterval {
			return setDecimal(out, i, ofInterval(columnar.Values[columnar.CalendarInterval](args[1])[i]), true)
		}
		out.SetDecimal(i, decimal.FromInt64(ofMoment(momentOf(clock, columnar.Values[int64](args[1])[i]))))
		return nil
	}), nil
}
