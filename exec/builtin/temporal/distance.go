package temporal

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

func distanceFunctions() []function.Def {
	return []function.Def{{
		Name: "datediff", Aliases: []string{"date_diff"}, Usage: "datediff(end, start)", Infallible: true,
		Doc:       "Returns the days from the date start to the date end. With a unit and three arguments, it is timestampdiff.",
		Examples:  function.Shows("datediff(DATE '2032-03-01', DATE '2032-02-01')", "29"),
		Overloads: []function.Overload{function.Binary(types.Date, types.Date, types.Int, subtractDays)},
	}, {
		Name: "timestampdiff", Aliases: []string{"timediff"}, Usage: "timestampdiff(unit, start, end)", UsesZone: true,
		Doc:      "Returns the whole units, as for timestampadd, from the local time of start to that of end.",
		Examples: function.Shows("timestampdiff(MONTH, DATE '2031-01-20', DATE '2031-04-19')", "2"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			expectUnit(b)
			b.Expect(1, types.Timestamp)
			b.Expect(2, types.Timestamp)
			return b.Call(types.BigInt), nil
		},
		Compile: compileTimestampDiff,
	}, {
		Name: "months_between", Usage: "months_between(end, start[, round])", UsesZone: true, Infallible: true,
		Doc: "Returns the months from start to end: a whole number if both are on the same day of the month or both on its last, " +
			"and otherwise with a fraction of a 31-day month, rounded to 8 digits unless round is false.",
		Examples: function.Shows("months_between(DATE '2031-03-16', DATE '2031-01-01')", "2.48387097"),
		Overloads: []function.Overload{{
			Params: function.Takes(types.Timestamp, types.Timestamp, types.Boolean), Optional: 1,
			Result: types.Double, Compile: compileMonthsBetween,
		}},
	}, {
		// The day-time interval between two dates, or between the local times of two timestamps.
		Name: "elapsed", Hidden: true, UsesZone: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			if b.Type(0).Kind == types.KindDate {
				return b.Call(types.Interval(types.Day, types.Day)), nil
			}
			return b.Call(types.DayTimeInterval), nil
		},
		Compile: compileElapsed,
	}}
}

func localDifference(clock *datetime.Clock, end, start int64) (int64, bool) {
	endDays, endMicros := clock.Split(end)
	startDays, startMicros := clock.Split(start)
	return datetime.MulAdd(int64(endDays-startDays), datetime.MicrosPerDay, endMicros-startMicros)
}

func compileElapsed(site *function.Site) (function.Kernel, error) {
	operand := site.Args[0].Type()
	overflow := intervalOverflow(site)
	if operand.Kind == types.KindDate {
		return checked(site, overflow, func(end, start int32) (int64, bool) {
			return datetime.MulAdd(int64(end)-int64(start), datetime.MicrosPerDay, 0)
		}), nil
	}
	clock := clockOf(site, operand)
	if _, fixed := clock.Fixed(); fixed {
		return sums[int64](site, overflow, true), nil
	}
	return checked(site, overflow, func(end, start int64) (int64, bool) { return localDifference(clock, end, start) }), nil
}

func compileTimestampDiff(site *function.Site) (function.Kernel, error) {
	name, _ := site.Constant(0)
	u := unitNamed(name.Text)
	clock := datetime.NewClock(site.Location)
	kernel := checked(site, datetimeOverflow(site), func(start, end int64) (int64, bool) {
		if u.months > 0 {
			return int64(wholeMonths(clock, start, end) / u.months), true
		}
		micros, ok := localDifference(clock, end, start)
		return micros / u.micros, ok
	})
	return func(out *columnar.Vector, args []*columnar.Vector) error { return kernel(out, args[1:]) }, nil
}

func wholeMonths(clock *datetime.Clock, start, end int64) int {
	startDays, startMicros := clock.Split(start)
	endDays, endMicros := clock.Split(end)
	if endDays > startDays && endMicros < startMicros {
		endDays--
	} else if endDays < startDays && endMicros > startMicros {
		endDays++
	}
	packed := func(days int32) int {
		year, month, day := datetime.Civil(days)
		return (year*12+month)*32 + day
	}
	return (packed(endDays) - packed(startDays)) / 32
}

func compileMonthsBetween(site *function.Site) (function.Kernel, error) {
	clock := datetime.NewClock(site.Location)
	// place returns an instant's month, its day, the seconds elapsed in that, and whether it is the month's last.
	place := func(instant int64) (month, day int, seconds int64, last bool) {
		days := clock.Date(instant)
		midnight, _ := clock.Midnight(days)
		year, month, day := datetime.Civil(days)
		return year*12 + month, day, (instant - midnight) / datetime.MicrosPerSecond, day == datetime.DaysInMonth(year, month)
	}
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		endMonth, endDay, endSeconds, endLast := place(columnar.Values[int64](args[0])[i])
		startMonth, startDay, startSeconds, startLast := place(columnar.Values[int64](args[1])[i])
		result := float64(endMonth - startMonth)
		if endDay != startDay && (!endLast || !startLast) {
			result += float64(int64(endDay-startDay)*datetime.SecondsPerDay+endSeconds-startSeconds) / (31 * datetime.SecondsPerDay)
			if len(args) < 3 || columnar.Values[bool](args[2])[i] {
				result = math.Floor(float64(result*1e8)+0.5) / 1e8
			}
		}
		columnar.Values[float64](out)[i] = result
		return nil
	}), nil
}
