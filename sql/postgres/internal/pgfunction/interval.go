package pgfunction

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

func intervals() []function.Def {
	made := Lowered("make_interval", 0, 7, func(b *function.Binder) expr.Expr {
		return b.Converted(b.Apply("make_interval", b.Args...), types.FullInterval)
	})
	for _, name := range []string{"years", "months", "weeks", "days", "hours", "mins", "secs"} {
		made.Keywords = append(made.Keywords, function.Keyword{Name: name, Default: integer(0)})
	}
	return []function.Def{
		withRows(Lowered("age", 1, 2, func(b *function.Binder) expr.Expr {
			if len(b.Args) == 1 {
				b.Args = []expr.Expr{b.Apply("current_date"), b.Args[0]}
			}
			for i := range b.Args {
				adopt(b, i, types.TimestampNTZ)
				b.Expect(i, types.TimestampNTZ)
			}
			return b.Call(types.FullInterval)
		}), age),
		zoned(Lowered("advance", 2, 2, func(b *function.Binder) expr.Expr { return b.Call(types.Timestamp) }), compileAdvance),
		handlingNulls(withRows(Lowered("overlap of", 4, 4, bindOverlap), periodsOverlap)),
		ByRow("truncate interval", function.Takes(types.String, types.FullInterval), 0, types.FullInterval, truncateInterval),
		justified("justify_hours", func(months, days, micros int64) (int64, int64, int64) {
			days, micros = carry(days, micros, datetime.MicrosPerDay)
			return months, days, micros
		}),
		justified("justify_days", func(months, days, micros int64) (int64, int64, int64) {
			months, days = carry(months, days, columnar.DaysPerMonth)
			return months, days, micros
		}),
		justified("justify_interval", func(months, days, micros int64) (int64, int64, int64) {
			days, micros = carry(months*columnar.DaysPerMonth+days, micros, datetime.MicrosPerDay)
			return days / columnar.DaysPerMonth, days % columnar.DaysPerMonth, micros
		}),
		made,
	}
}

// expectInterval requires argument i to be an interval, and gives it the dialect's type for those.
func expectInterval(b *function.Binder, i int) {
	if !adopt(b, i, types.FullInterval).IsAnyInterval() {
		b.Mismatch(i, "an interval")
	}
	b.Cast(i, types.FullInterval)
}

// widenIntervals gives the dialect's type to those arguments that are intervals of Spark's.
func widenIntervals(b *function.Binder) {
	for i, arg := range b.Args {
		if arg.Type().IsAnyInterval() {
			b.Cast(i, types.FullInterval)
		}
	}
}

// moved returns the timestamp that is the first argument, plus or minus the interval that is the second.
func moved(b *function.Binder, op string) expr.Expr {
	zone, err := datetime.Zone(b.Session.Zone)
	b.Check(err)
	_, fixed := datetime.NewClock(zone).Fixed()
	evenDays := fixed || b.Type(0).Kind != types.KindTimestamp
	if isConstant(b, b.Args[1]) {
		by := b.Constant(1)
		if micros, fits := by.Interval().Length().Int64(); evenDays && fits && by.Months == 0 && !by.Null {
			b.Args[1] = expr.Int(types.DayTimeInterval, micros) // which is added without a calendar
		}
		evenDays = evenDays || by.Months == 0 && by.Days == 0
	}
	switch {
	case evenDays:
		return b.Apply(op, b.Args...)
	case op == "-":
		b.Args[1] = b.Apply("negative", b.Args[1])
	}
	return Own(b, "advance", b.Args...)
}

func compileAdvance(site *function.Site) (function.Kernel, error) {
	clock := datetime.NewClock(site.Location)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		instant, ok := advance(clock, columnar.Values[int64](args[0])[i], columnar.Values[columnar.CalendarInterval](args[1])[i])
		if !ok {
			return sqlerr.New("DATETIME_OVERFLOW", "the result is outside the range of TIMESTAMP")
		}
		columnar.Values[int64](out)[i] = instant
		return nil
	}), nil
}

// advance adds months, then days, then time to a timestamp. Unlike Spark it takes the later of two instants with one local time.
func advance(clock *datetime.Clock, instant int64, by columnar.CalendarInterval) (int64, bool) {
	for _, step := range [...]columnar.CalendarInterval{{Months: by.Months}, {Days: by.Days}} {
		if step.Months == 0 && step.Days == 0 {
			continue
		}
		days, micros := clock.Split(instant)
		days, ok := datetime.AddMonths(days, step.Months)
		local, fits := datetime.MulAdd(int64(days)+int64(step.Days), datetime.MicrosPerDay, micros)
		if !ok || !fits {
			return 0, false
		}
		instant = pgtypes.Instant(clock, local)
	}
	return datetime.MulAdd(instant, 1, by.Micros)
}

func bindOverlap(b *function.Binder) expr.Expr {
	like := types.Timestamp
	if at := slices.IndexFunc(b.Args, func(e expr.Expr) bool { return e.Type().IsDatetime() }); at >= 0 && b.Type(at).Kind == types.KindTimestampNTZ {
		like = types.TimestampNTZ
	}
	for i := range b.Args {
		if t := adopt(b, i, like); t.IsAnyInterval() && i%2 == 1 {
			b.Args[i] = Own(b, "+", b.Args[i-1], b.Args[i])
		} else if !t.IsDatetime() {
			b.Mismatch(i, "a date or a timestamp")
		}
	}
	b.Unify(b.Args)
	return b.Call(types.Boolean)
}

// periodsOverlap reports whether two periods, each without its end, share a moment. A NULL is a period's unknown end.
func periodsOverlap(args []columnar.Value) (columnar.Value, error) {
	first, second := args[:2], args[2:]
	for _, ends := range [][]columnar.Value{first, second} {
		if ends[0].Null || !ends[1].Null && ends[1].Int < ends[0].Int {
			slices.Reverse(ends)
		}
	}
	if second[0].Int < first[0].Int {
		first, second = second, first
	}
	switch same := first[0].Int == second[0].Int; {
	case first[1].Null, second[0].Null:
		return null, nil
	case !same && second[0].Int < first[1].Int:
		return columnar.BoolValue(true), nil
	case second[1].Null:
		return null, nil
	default:
		return columnar.BoolValue(same), nil
	}
}

// justified declares a function that moves an interval's parts into larger ones.
func justified(name string, move func(months, days, micros int64) (int64, int64, int64)) function.Def {
	def := Lowered(name, 1, 1, func(b *function.Binder) expr.Expr {
		expectInterval(b, 0)
		return b.Call(types.FullInterval)
	})
	return withRows(def, func(args []columnar.Value) (columnar.Value, error) {
		months, days, micros := move(int64(args[0].Months), int64(args[0].Days), args[0].Int)
		if months != int64(int32(months)) || days != int64(int32(days)) {
			return null, sqlerr.New(overflow, "the interval is out of range")
		}
		return columnar.Value{Months: int32(months), Days: int32(days), Int: micros}, nil
	})
}

// carry moves whole units from small to large, and leaves the two with one sign.
func carry(large, small, unit int64) (int64, int64) {
	large, small = large+small/unit, small%unit
	if sign := int64(cmp.Compare(large, 0)); sign*small < 0 {
		return large - sign, small + sign*unit
	}
	return large, small
}

func truncateInterval(args []columnar.Value) (columnar.Value, error) {
	unit := unitName(args[0].Text)
	x := args[1]
	if length := unitMicros(unit); length > 0 {
		return columnar.Value{Months: x.Months, Days: x.Days, Int: x.Int - x.Int%length}, nil
	}
	if unit == "day" {
		return columnar.Value{Months: x.Months, Days: x.Days}, nil
	}
	months := unitMonths(unit)
	if months == 0 {
		return null, sqlerr.New(invalidArgument, "date_trunc has no unit %.40q for an interval", args[0].Text)
	}
	return columnar.Value{Months: x.Months - x.Months%months}, nil
}

// unitMonths returns the length of a unit of a month or more, or 0.
func unitMonths(unit string) int32 {
	return map[string]int32{"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12000}[unit]
}

// age subtracts field by field, borrowing the days of the earlier timestamp's month.
func age(args []columnar.Value) (columnar.Value, error) {
	later, earlier, sign := args[0].Int, args[1].Int, 1
	if later < earlier {
		later, earlier, sign = earlier, later, -1
	}
	year, month, day := datetime.Civil(datetime.DateOf(later))
	fromYear, fromMonth, fromDay := datetime.Civil(datetime.DateOf(earlier))
	months, days := (year-fromYear)*12+month-fromMonth, day-fromDay
	micros := datetime.FloorMod(later, datetime.MicrosPerDay) - datetime.FloorMod(earlier, datetime.MicrosPerDay)
	if micros < 0 {
		micros, days = micros+datetime.MicrosPerDay, days-1
	}
	if days < 0 {
		days += datetime.DaysInMonth(fromYear, fromMonth)
		months--
	}
	return columnar.Value{Months: int32(sign * months), Days: int32(sign * days), Int: int64(sign) * micros}, nil
}

// intervalField returns how to extract a field of an interval, or nil.
func intervalField(unit string) (field func(columnar.CalendarInterval) decimal.Int128, scale int) {
	const secondsPerYear = 365.25 * datetime.SecondsPerDay
	ofMonths := func(f func(months int64) int64) func(columnar.CalendarInterval) decimal.Int128 {
		return func(x columnar.CalendarInterval) decimal.Int128 { return decimal.FromInt64(f(int64(x.Months))) }
	}
	if ofTime, scale := timeField(unit); ofTime != nil {
		return func(x columnar.CalendarInterval) decimal.Int128 { return decimal.FromInt64(ofTime(x.Micros)) }, scale
	}
	switch unit {
	case "year", "decade", "century", "millennium":
		length := int64(unitMonths(unit))
		return ofMonths(func(months int64) int64 { return months / length }), 0
	case "quarter":
		return ofMonths(func(months int64) int64 { return months%12/3 + 1 }), 0
	case "month":
		return ofMonths(func(months int64) int64 { return months % 12 }), 0
	case "day":
		return func(x columnar.CalendarInterval) decimal.Int128 { return decimal.FromInt64(int64(x.Days)) }, 0
	case "epoch":
		return func(x columnar.CalendarInterval) decimal.Int128 {
			seconds := int64(x.Months/12)*secondsPerYear + (int64(x.Months%12)*columnar.DaysPerMonth+int64(x.Days))*datetime.SecondsPerDay
			return decimal.Mul64(seconds, datetime.MicrosPerSecond).Add(decimal.FromInt64(x.Micros))
		}, 6
	}
	return nil, 0
}
