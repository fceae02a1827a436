package temporal

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

func shiftFunctions() []function.Def {
	return []function.Def{{
		Name: "date_add", Aliases: []string{"dateadd"}, Usage: "date_add(date, days)", Infallible: true,
		Doc:      "Returns the date that is days after date. With a unit and three arguments, it is timestampadd.",
		Examples: function.Shows("date_add(DATE '2031-12-30', 3)", "2032-01-02"),
		Bind:     bindDateAndDays,
		Compile:  function.Stateless(function.Binary(nil, nil, nil, addDays).Kernel),
	}, {
		Name: "date_sub", Usage: "date_sub(date, days)", Infallible: true,
		Doc:      "Returns the date that is days before date.",
		Examples: function.Shows("date_sub(DATE '2032-03-01', 1)", "2032-02-29"),
		Bind:     bindDateAndDays,
		Compile:  function.Stateless(function.Binary(nil, nil, nil, subtractDays).Kernel),
	}, {
		Name: "add_months", Usage: "add_months(date, months)",
		Doc:       "Moves date by whole months. A day that the new month lacks becomes its last day.",
		Examples:  function.Shows("add_months(DATE '2031-01-31', 1)", "2031-02-28"),
		Overloads: []function.Overload{{Params: function.Takes(types.Date, types.Int), Result: types.Date, Compile: compileShift}},
	}, {
		Name: "next_day", Usage: "next_day(date, day_of_week)",
		Doc:       "Returns the first date after date that falls on the named day, given in full or as its first two or three letters.",
		Examples:  function.Shows("next_day(DATE '2031-05-09', 'fri')", "2031-05-16"),
		Overloads: []function.Overload{{Params: function.Takes(types.Date, types.String), Result: types.Date, Compile: compileNextDay}},
	}, {
		Name: "timestampadd", Usage: "timestampadd(unit, quantity, timestamp)", UsesZone: true,
		Doc: "Moves timestamp by a quantity of YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND " +
			"or MICROSECOND. DAY and longer units keep the time of day when the clocks change.",
		Examples: function.Shows("timestampadd(QUARTER, 2, TIMESTAMP '2031-05-31 08:00:00')", "2031-11-30 08:00:00"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			expectUnit(b)
			b.Expect(1, types.BigInt)
			return b.Call(expectTimestamp(b, 2)), nil
		},
		Compile: compileTimestampAdd,
	}, {
		// A date or a timestamp, moved by an interval.
		Name: "shift", Hidden: true, UsesZone: true,
		Bind:    func(b *function.Binder) (expr.Expr, error) { return b.Call(b.Type(0)), nil },
		Compile: compileShift,
	}}
}

func bindDateAndDays(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	b.Expect(0, types.Date)
	switch kind := b.Type(1).Kind; {
	case kind == types.KindString && b.Session.Mode == expr.Legacy && b.Foldable(1):
		days := b.Constant(1)
		if _, err := strconv.ParseInt(strings.TrimSpace(days.Text), 10, 32); err != nil && !days.Null {
			b.Fail("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER", "the number of days must be an integer, not %q", days.Text)
		}
		b.Cast(1, types.Int)
	case kind == types.KindNull, kind >= types.KindTinyInt && kind <= types.KindInt, kind == types.KindString && b.Session.Mode != expr.Legacy:
		b.Cast(1, types.Int)
	default:
		b.Mismatch(1, "INT, SMALLINT or TINYINT")
	}
	return b.Call(types.Date), nil
}

func addDays(out, dates, days []int32) {
	out, days = out[:len(dates)], days[:len(dates)]
	for i, date := range dates {
		out[i] = date + days[i]
	}
}

func subtractDays(out, dates, days []int32) {
	out, days = out[:len(dates)], days[:len(dates)]
	for i, date := range dates {
		out[i] = date - days[i]
	}
}

func compileNextDay(site *function.Site) (function.Kernel, error) {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results, dates := columnar.Values[int32](out), columnar.Values[int32](args[0])
		return function.EachRun(out, args[1], func(name string, from, to int) error {
			for weekday := range 7 {
				full := datetime.WeekdayName(weekday)
				if strings.EqualFold(name, full) || strings.EqualFold(name, full[:2]) || strings.EqualFold(name, full[:3]) {
					for i := from; i < to; i++ {
						results[i] = dates[i] + 7 - int32(datetime.Weekday(dates[i]-int32(weekday)))
					}
					return nil
				}
			}
			if site.Mode == expr.ANSI {
				return sqlerr.New("ILLEGAL_DAY_OF_WEEK", "%q is not a day of the week", name)
			}
			setNulls(out, from, to)
			return nil
		})
	}, nil
}

// shift moves an instant by months and then days on the clock's calendar, and then by elapsed time.
func shift(clock *datetime.Clock, instant int64, by columnar.CalendarInterval) (int64, bool) {
	ok := true
	if by.Months != 0 {
		days, micros := clock.Split(instant)
		if days, ok = datetime.AddMonths(days, by.Months); ok {
			instant, ok = clock.JoinNear(days, micros, instant)
		}
	}
	if by.Days != 0 && ok {
		days, micros := clock.Split(instant)
		if days, ok = add(days, by.Days); ok {
			instant, ok = clock.JoinNear(days, micros, instant)
		}
	}
	instant, fits := add(instant, by.Micros)
	return instant, ok && fits
}

// inDays splits a day-time interval into calendar days and elapsed time.
func inDays(micros int64) columnar.CalendarInterval {
	return columnar.CalendarInterval{Days: int32(micros / datetime.MicrosPerDay), Micros: micros % datetime.MicrosPerDay}
}

func compileShift(site *function.Site) (function.Kernel, error) {
	if site.T.Kind == types.KindDate {
		return compileDateShift(site), nil
	}
	clock := clockOf(site, site.T)
	overflow := datetimeOverflow(site)
	switch site.Args[1].Type().Kind {
	case types.KindYearMonthInterval:
		return checked(site, overflow, func(instant int64, months int32) (int64, bool) {
			return shift(clock, instant, columnar.CalendarInterval{Months: months})
		}), nil
	case types.KindDayTimeInterval:
		if _, fixed := clock.Fixed(); fixed {
			return sums[int64](site, overflow, false), nil
		}
		return checked(site, overflow, func(instant, micros int64) (int64, bool) {
			return shift(clock, instant, inDays(micros))
		}), nil
	}
	return checked(site, overflow, func(instant int64, by columnar.CalendarInterval) (int64, bool) {
		return shift(clock, instant, by)
	}), nil
}

func compileDateShift(site *function.Site) function.Kernel {
	overflow := datetimeOverflow(site)
	switch site.Args[1].Type().Kind {
	case types.KindDayTimeInterval:
		return checked(site, overflow, func(date int32, micros int64) (int32, bool) { return add(date, inDays(micros).Days) })
	case types.KindCalendarInterval:
		clock := datetime.NewClock(site.Location)
		if site.Mode != expr.Legacy {
			overflow = sqlerr.New("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", "only whole months and days within its range can be added to a DATE")
		}
		return checked(site, overflow, func(date int32, by columnar.CalendarInterval) (int32, bool) {
			midnight, isInstant := clock.Midnight(date)
			moved, fits := shift(clock, midnight, by)
			return clock.Date(moved), isInstant && fits && (by.Micros == 0 || site.Mode == expr.Legacy)
		})
	}
	return checked(site, sqlerr.New("ARITHMETIC_OVERFLOW", "the result is outside the range of DATE"), datetime.AddMonths)
}

// expectUnit requires three arguments, the first of which is a constant unit.
func expectUnit(b *function.Binder) {
	b.Arity(3, 3)
	b.Expect(0, types.String)
	name := b.Constant(0).Text
	if strings.EqualFold(name, "dayofyear") {
		b.Args[0] = expr.Text("DAY")
	} else if unitNamed(name) == (unit{}) {
		b.Fail("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "%q is not a unit of time", name)
	}
}

func compileTimestampAdd(site *function.Site) (function.Kernel, error) {
	name, _ := site.Constant(0)
	u := unitNamed(name.Text)
	clock := clockOf(site, site.T)
	kernel := checked(site, datetimeOverflow(site), func(quantity, instant int64) (int64, bool) {
		amount, ok := datetime.MulAdd(quantity, u.micros+int64(u.months), 0)
		by := columnar.CalendarInterval{Micros: amount}
		if u.months > 0 {
			by = columnar.CalendarInterval{Months: int32(amount)}
			ok = ok && amount == int64(int32(amount))
		} else if u.micros >= datetime.MicrosPerDay {
			by = inDays(amount)
		}
		instant, fits := shift(clock, instant, by)
		return instant, ok && fits
	})
	return func(out *columnar.Vector, args []*columnar.Vector) error { return kernel(out, args[1:]) }, nil
}
