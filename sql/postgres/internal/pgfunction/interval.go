package pgfunction

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// daysPerMonth is what PostgreSQL takes a month for where it must choose.
const daysPerMonth = 30

func intervals() []function.Def {
	made := renamed("make_interval", "make_interval", 0, 7)
	for _, name := range []string{"years", "months", "weeks", "days", "hours", "mins", "secs"} {
		made.Keywords = append(made.Keywords, function.Keyword{Name: name, Default: integer(0)})
	}
	return []function.Def{
		withRows(Lowered("as calendar", 1, 1, func(b *function.Binder) expr.Expr {
			switch t := adopt(b, 0, types.DayTimeInterval); {
			case t.Kind == types.KindCalendarInterval:
				return b.Args[0]
			case !t.IsInterval():
				b.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "needs an interval, not %s", t.SQL())
			}
			return b.Call(types.CalendarInterval)
		}), asCalendar),
		ByRow("scale interval", function.Takes(types.CalendarInterval, types.Double, types.Double), 0, types.CalendarInterval, scaleInterval),
		withRows(Lowered("age", 1, 2, func(b *function.Binder) expr.Expr {
			if len(b.Args) == 1 {
				b.Args = []expr.Expr{b.Apply("current_date"), b.Args[0]}
			}
			for i := range b.Args {
				adopt(b, i, types.TimestampNTZ)
				b.Expect(i, types.TimestampNTZ)
			}
			return b.Call(types.CalendarInterval)
		}), age),
		withRows(Lowered("interval span", 1, 1, span), spanOf),
		ByRow("truncate interval", function.Takes(types.String, types.CalendarInterval), 0, types.CalendarInterval, truncateInterval),
		made,
	}
}

// isHours reports whether t is an interval that counts no days, however long it is.
func isHours(t *types.Type) bool {
	return t.Kind == types.KindDayTimeInterval && t.From > types.Day
}

// likeOperand returns a multiple of an interval as hours if that interval is.
func likeOperand(b *function.Binder, result expr.Expr) expr.Expr {
	if isHours(b.Type(0)) {
		return b.Converted(result, types.Interval(types.Hour, types.Second))
	}
	return result
}

// span returns the length by which an interval is compared with one of another kind.
func span(b *function.Binder) expr.Expr {
	if t := adopt(b, 0, types.DayTimeInterval); !isInterval(t) || t.Kind == types.KindDayTimeInterval {
		return b.Args[0]
	}
	b.Args[0] = Own(b, "as calendar", b.Args[0])
	return b.Call(types.DayTimeInterval)
}

func spanOf(args []columnar.Value) (columnar.Value, error) {
	micros, ok := datetime.MulAdd(int64(args[0].Months)*daysPerMonth+int64(args[0].Days), datetime.MicrosPerDay, args[0].Int)
	if !ok {
		return null, sqlerr.New(overflow, "the interval is too long to compare")
	}
	return columnar.Value{Int: micros}, nil
}

func asCalendar(args []columnar.Value) (columnar.Value, error) {
	x := args[0].Int
	if args[0].Type.Kind == types.KindYearMonthInterval {
		return columnar.Value{Months: int32(x)}, nil
	}
	if isHours(args[0].Type) {
		return columnar.Value{Int: x}, nil
	}
	return columnar.Value{Days: int32(x / datetime.MicrosPerDay), Int: x % datetime.MicrosPerDay}, nil
}

// scaleInterval multiplies an interval by its second argument and divides it by its third.
// A fraction of a month becomes days, and one of a day becomes time.
func scaleInterval(args []columnar.Value) (columnar.Value, error) {
	if args[2].Float == 0 {
		return null, divisionByZero()
	}
	scaled := func(x int64) float64 { return float64(x) * args[1].Float / args[2].Float }
	months, monthFraction := math.Modf(scaled(int64(args[0].Months)))
	days, dayFraction := math.Modf(scaled(int64(args[0].Days)) + math.Round(monthFraction*daysPerMonth*1e6)/1e6)
	micros := math.RoundToEven(float64(scaled(args[0].Int)) + float64(dayFraction*datetime.MicrosPerDay))
	if fits := math.Abs(months) <= math.MaxInt32 && math.Abs(days) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64; !fits {
		return null, sqlerr.New(overflow, "the interval is out of range")
	}
	return columnar.Value{Months: int32(months), Days: int32(days), Int: int64(micros)}, nil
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
	months := map[string]int32{"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12000}[unit]
	if months == 0 {
		return null, sqlerr.New(invalidArgument, "date_trunc has no unit %.40q for an interval", args[0].Text)
	}
	return columnar.Value{Months: x.Months - x.Months%months}, nil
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
	case "year":
		return ofMonths(func(months int64) int64 { return months / 12 }), 0
	case "month":
		return ofMonths(func(months int64) int64 { return months % 12 }), 0
	case "day":
		return func(x columnar.CalendarInterval) decimal.Int128 { return decimal.FromInt64(int64(x.Days)) }, 0
	case "epoch":
		return func(x columnar.CalendarInterval) decimal.Int128 {
			seconds := int64(x.Months/12)*secondsPerYear + (int64(x.Months%12)*daysPerMonth+int64(x.Days))*datetime.SecondsPerDay
			return decimal.Mul64(seconds, datetime.MicrosPerSecond).Add(decimal.FromInt64(x.Micros))
		}, 6
	}
	return nil, 0
}
