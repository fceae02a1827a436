package temporal

import (
	"math"
	"math/bits"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

func truncFunctions() []function.Def {
	return []function.Def{{
		Name: "trunc", Usage: "trunc(date, unit)", Infallible: true,
		Doc:       "Returns the first day of the YEAR, QUARTER, MONTH or WEEK that holds date, or NULL for another unit.",
		Examples:  function.Shows("trunc(DATE '2031-05-09', 'quarter')", "2031-04-01"),
		Overloads: []function.Overload{{Params: function.Takes(types.Date, types.String), Result: types.Date, Kernel: truncDates}},
	}, {
		Name: "date_trunc", Usage: "date_trunc(unit, timestamp)", UsesZone: true,
		Doc: "Returns the start of the YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND " +
			"that holds timestamp, or NULL for another unit.",
		Examples: function.Shows("date_trunc('hour', TIMESTAMP '2031-05-09 17:42:08')", "2031-05-09 17:00:00"),
		Overloads: []function.Overload{
			{Params: function.Takes(types.String, types.Timestamp), Result: types.Timestamp, Compile: compileDateTrunc},
		},
	}, {
		Name: "last_day", Usage: "last_day(date)", Infallible: true,
		Doc:      "Returns the last day of the month that holds date.",
		Examples: function.Shows("last_day(DATE '2032-02-10')", "2032-02-29"),
		Overloads: []function.Overload{function.Unary(types.Date, types.Date, func(out, in []int32) {
			for i, days := range in {
				year, month, day := datetime.Civil(days)
				out[i] = days + int32(datetime.DaysInMonth(year, month)-day)
			}
		})},
	}}
}

// A unit is a length of time. The zero unit is an unknown one.
type unit struct {
	// months is set from a month upwards, and micros below that.
	months int
	micros int64
}

const microsPerWeek = 7 * datetime.MicrosPerDay

func unitNamed(name string) unit {
	switch strings.ToUpper(name) {
	case "YEAR", "YYYY", "YY":
		return unit{months: 12}
	case "QUARTER":
		return unit{months: 3}
	case "MONTH", "MON", "MM":
		return unit{months: 1}
	case "WEEK":
		return unit{micros: microsPerWeek}
	case "DAY", "DD":
		return unit{micros: datetime.MicrosPerDay}
	case "HOUR":
		return unit{micros: datetime.MicrosPerHour}
	case "MINUTE":
		return unit{micros: datetime.MicrosPerMinute}
	case "SECOND":
		return unit{micros: datetime.MicrosPerSecond}
	case "MILLISECOND":
		return unit{micros: datetime.MicrosPerMilli}
	case "MICROSECOND":
		return unit{micros: 1}
	}
	return unit{}
}

func (u unit) spansDays() bool {
	return u.months > 0 || u.micros == microsPerWeek
}

// firstDay returns the first day of the unit, which spans days, that holds a date.
func (u unit) firstDay(days int32) int32 {
	switch u.months {
	case 0:
		return days - int32(datetime.Weekday(days))
	case 1:
		return days - int32(datetime.Day(days)) + 1
	case 3:
		year, month, _ := datetime.Civil(days)
		return int32(datetime.Days(year, month-(month-1)%3, 1))
	}
	return int32(datetime.Days(datetime.Year(days), 1, 1))
}

func setNulls(out *columnar.Vector, from, to int) {
	for i := from; i < to; i++ {
		out.SetNull(i)
	}
}

func truncDates(out *columnar.Vector, args []*columnar.Vector) error {
	results, dates := columnar.Values[int32](out), columnar.Values[int32](args[0])
	return function.EachRun(out, args[1], func(name string, from, to int) error {
		u := unitNamed(name)
		if !u.spansDays() {
			setNulls(out, from, to)
			return nil
		}
		for i := from; i < to; i++ {
			results[i] = u.firstDay(dates[i])
		}
		return nil
	})
}

func compileDateTrunc(site *function.Site) (function.Kernel, error) {
	clock := datetime.NewClock(site.Location)
	offset, fixed := clock.Fixed()
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[int64](out)
		instants := columnar.Values[int64](args[1])
		return function.EachRun(out, args[0], func(name string, from, to int) error {
			u := unitNamed(name)
			if u == (unit{}) {
				setNulls(out, from, to)
				return nil
			}
			if fixed && !u.spansDays() && floorTimes(results[from:to], instants[from:to], offset, u.micros) {
				return nil
			}
			for i := from; i < to; i++ {
				var ok bool
				if results[i], ok = u.start(clock, instants[i]); !ok && fails(out, i, false) {
					return datetimeOverflow(site)
				}
			}
			return nil
		})
	}, nil
}

// start returns the first instant of the unit that holds an instant.
func (u unit) start(clock *datetime.Clock, instant int64) (int64, bool) {
	days, micros := clock.Split(instant)
	if u.spansDays() {
		return clock.Midnight(u.firstDay(days))
	}
	return clock.JoinNear(days, micros-micros%u.micros, instant)
}

// floorTimes rounds instants down to whole units at a fixed offset, unless one is so far off that it might overflow.
func floorTimes(out, in []int64, offset, micros int64) bool {
	out = out[:len(in)]
	// A bias of whole units makes every time positive, and a reciprocal then stands in for the division.
	size := uint64(micros)
	bias := (1<<62)/size*size + 2*datetime.MicrosPerDay + uint64(offset)
	reciprocal := math.MaxUint64 / size
	var far int64
	for i, instant := range in {
		far |= instant ^ instant<<1
		local := uint64(instant) + bias
		quotient, _ := bits.Mul64(local, reciprocal)
		excess := local - quotient*size
		out[i] = instant - int64(min(excess, excess-size))
	}
	return far >= 0
}
