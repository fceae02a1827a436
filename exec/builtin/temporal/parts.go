package temporal

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/memory"
)

func partFunctions() []function.Def {
	day := datePart("day", "the day of the month, from 1", "9", daysOfMonth)
	day.Aliases = []string{"dayofmonth"}
	return []function.Def{
		datePart("year", "the year", "2031", years),
		datePart("quarter", "the quarter of the year, from 1 to 4", "2", quarters),
		datePart("month", "the month, from 1 to 12", "5", months),
		day,
		datePart("dayofyear", "the day of the year, from 1", "129", daysOfYear),
		datePart("dayofweek", "the day of the week, from 1 for Sunday to 7 for Saturday", "6", weekdays(1, 1)),
		datePart("weekday", "the day of the week, from 0 for Monday to 6 for Sunday", "4", weekdays(0, 0)),
		datePart("weekofyear", "the ISO 8601 week, which starts on a Monday", "19", isoWeeks),
		hidden(datePart("dayofweek_iso", "", "", weekdays(0, 1))),
		hidden(datePart("yearofweek", "", "", isoYears)),
		dateName("dayname", "day of the week", "Fri", "MonTueWedThuFriSatSun", weekdays(0, 1)),
		dateName("monthname", "month", "May", "JanFebMarAprMayJunJulAugSepOctNovDec", months),
		timePart("hour", "17", types.Int, hours),
		timePart("minute", "42", types.Int, minutes),
		timePart("second", "8", types.Int, seconds),
		hidden(timePart("second_with_fraction", "", secondsType, secondsWithFraction)),
	}
}

var secondsType = types.Decimal(8, 6)

func hidden(def function.Def) function.Def {
	def.Hidden, def.Doc, def.Examples = true, "", nil
	return def
}

func datePart(name, what, want string, loop func(out, in []int32)) function.Def {
	return function.Def{
		Name: name, Usage: name + "(date)", Doc: "Returns " + what + ".", Infallible: true,
		Examples:  function.Shows(name+"(DATE '2031-05-09')", want),
		Overloads: []function.Overload{function.Unary(types.Date, types.Int, loop)},
	}
}

// dateName declares a function that picks three letters of names, by a part of the date that counts from 1.
func dateName(name, what, want, names string, part func(out, in []int32)) function.Def {
	const letters = 3
	compile := func(*function.Site) (function.Kernel, error) {
		var numbers []int32
		return func(out *columnar.Vector, args []*columnar.Vector) error {
			numbers = memory.Reuse(numbers, out.Len())
			part(numbers, columnar.Values[int32](args[0]))
			spans := columnar.Values[columnar.Span](out)
			first := out.GrowHeap(len(names))
			copy(out.Heap()[first:], names)
			for i, number := range numbers {
				spans[i] = columnar.MakeSpan(first+int(number-1)*letters, letters)
			}
			return nil
		}, nil
	}
	return function.Def{
		Name: name, Usage: name + "(date)", Doc: "Returns the three-letter English name of the " + what + ".", Infallible: true,
		Examples:  function.Shows(name+"(DATE '2031-05-09')", want),
		Overloads: []function.Overload{{Params: function.Takes(types.Date), Result: types.String, Compile: compile}},
	}
}

func years(out, in []int32) {
	out = out[:len(in)]
	for i, days := range in {
		out[i] = int32(datetime.Year(days))
	}
}

func months(out, in []int32) {
	out = out[:len(in)]
	for i, days := range in {
		out[i] = int32(datetime.Month(days))
	}
}

func quarters(out, in []int32) {
	out = out[:len(in)]
	for i, days := range in {
		out[i] = int32(uint32(datetime.Month(days)+2) / 3)
	}
}

func daysOfMonth(out, in []int32) {
	out = out[:len(in)]
	for i, days := range in {
		out[i] = int32(datetime.Day(days))
	}
}

func daysOfYear(out, in []int32) {
	for i, days := range in {
		out[i] = int32(datetime.DayOfYear(days))
	}
}

// weekdays numbers the days from first, in weeks that start the given number of days before Monday.
func weekdays(before, first int32) func(out, in []int32) {
	return func(out, in []int32) {
		out = out[:len(in)]
		for i, days := range in {
			out[i] = int32(datetime.Weekday(days+before)) + first
		}
	}
}

func isoWeeks(out, in []int32) {
	for i, days := range in {
		_, week := datetime.ISOWeek(days)
		out[i] = int32(week)
	}
}

func isoYears(out, in []int32) {
	for i, days := range in {
		year, _ := datetime.ISOWeek(days)
		out[i] = int32(year)
	}
}

// timePart declares a function of the time of day. Its loop is given local times.
func timePart[R int32 | int64](name, want string, result *types.Type, loop func(out []R, local []int64)) function.Def {
	return function.Def{
		Name: name, Usage: name + "(timestamp)", Doc: "Returns the " + name + " of the local time, from 0.",
		Infallible: true, UsesZone: true,
		Examples: function.Shows(name+"(TIMESTAMP '2031-05-09 17:42:08')", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			expectTimestamp(b, 0)
			return b.Call(result), nil
		},
		Compile: func(site *function.Site) (function.Kernel, error) {
			clock := clockOf(site, site.Args[0].Type())
			var scratch []int64
			return func(out *columnar.Vector, args []*columnar.Vector) error {
				times := columnar.Values[int64](args[0])
				if offset, fixed := clock.Fixed(); !fixed || offset != 0 {
					scratch = memory.Reuse(scratch, len(times))
					for i, instant := range times {
						_, scratch[i] = clock.Split(instant)
					}
					times = scratch
				}
				loop(columnar.Values[R](out), times)
				return nil
			}, nil
		},
	}
}

func hours(out []int32, local []int64) {
	out = out[:len(local)]
	for i, t := range local {
		out[i] = int32(uint64(datetime.FloorMod(t, datetime.MicrosPerDay)) / datetime.MicrosPerHour)
	}
}

func minutes(out []int32, local []int64) {
	out = out[:len(local)]
	for i, t := range local {
		out[i] = int32(uint32(datetime.FloorMod(t, datetime.MicrosPerHour)) / datetime.MicrosPerMinute)
	}
}

func seconds(out []int32, local []int64) {
	out = out[:len(local)]
	for i, t := range local {
		out[i] = int32(uint32(datetime.FloorMod(t, datetime.MicrosPerMinute)) / datetime.MicrosPerSecond)
	}
}

func secondsWithFraction(out, local []int64) {
	for i, t := range local {
		out[i] = datetime.FloorMod(t, datetime.MicrosPerMinute)
	}
}
