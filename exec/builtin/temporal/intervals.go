package temporal

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// manySeconds is the type of the seconds that an interval is made of. Its slots are microseconds.
var manySeconds = types.Decimal(18, 6)

func intervalFunctions() []function.Def {
	whole := types.Int
	calendar := function.Def{
		Name: "make_interval", Usage: "make_interval([years[, months[, weeks[, days[, hours[, minutes[, seconds]]]]]]])",
		Doc:      "Returns a calendar interval, which holds months, days and time apart. Missing arguments are 0.",
		Examples: function.Shows("make_interval(0, 14, 1, 2, 0, 90)", "1 years 2 months 9 days 1 hours 30 minutes"),
		Overloads: []function.Overload{{
			Params: function.Takes(whole, whole, whole, whole, whole, whole, manySeconds), Optional: 7,
			Result: types.CalendarInterval, Compile: compileMakeCalendar,
		}},
	}
	return []function.Def{calendar, function.TryForm(calendar, "try_make_interval(2000000000)"), {
		Name: "make_ym_interval", Usage: "make_ym_interval([years[, months]])",
		Doc:      "Returns a year-month interval. Missing arguments are 0.",
		Examples: function.Shows("make_ym_interval(1, 14)", "2-2"),
		Overloads: []function.Overload{{
			Params: function.Takes(whole, whole), Optional: 2, Result: types.YearMonthInterval, Kernel: makeInterval(12, 1),
		}},
	}, {
		Name: "make_dt_interval", Usage: "make_dt_interval([days[, hours[, minutes[, seconds]]]])",
		Doc:      "Returns a day-time interval. Missing arguments are 0.",
		Examples: function.Shows("make_dt_interval(0, 26, 0, 1.5)", "1 02:00:01.500000000"),
		Overloads: []function.Overload{{
			Params: function.Takes(whole, whole, whole, manySeconds), Optional: 4, Result: types.DayTimeInterval,
			Kernel: makeInterval(datetime.MicrosPerDay, datetime.MicrosPerHour, datetime.MicrosPerMinute, 1),
		}},
	}}
}

// weightedSum adds up row i of the arguments from first onwards, each times its weight, as far as there are both.
func weightedSum(args []*columnar.Vector, first, i int, weights ...int64) (sum int64, fits bool) {
	fits = true
	for k := first; k < min(len(args), first+len(weights)) && fits; k++ {
		if args[k].Type.Kind == types.KindInt {
			sum, fits = datetime.MulAdd(int64(columnar.Values[int32](args[k])[i]), weights[k-first], sum)
		} else {
			sum, fits = datetime.MulAdd(columnar.Values[int64](args[k])[i], weights[k-first], sum)
		}
	}
	return sum, fits
}

func makeInterval(weights ...int64) function.Kernel {
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		if amount, fits := weightedSum(args, 0, i, weights...); !fits || !setAmount(out, i, amount) {
			return sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "the result is outside the range of %s", out.Type.SQL())
		}
		return nil
	})
}

func compileMakeCalendar(site *function.Site) (function.Kernel, error) {
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		months, _ := weightedSum(args, 0, i, 12, 1)
		days, _ := weightedSum(args, 2, i, 7, 1)
		micros, fits := weightedSum(args, 4, i, datetime.MicrosPerHour, datetime.MicrosPerMinute, 1)
		v := columnar.CalendarInterval{Months: int32(months), Days: int32(days), Micros: micros}
		columnar.Values[columnar.CalendarInterval](out)[i] = v
		if (!fits || int64(v.Months) != months || int64(v.Days) != days) && fails(out, i, site.Mode != expr.ANSI) {
			return sqlerr.New("ARITHMETIC_OVERFLOW", "the result is outside the range of INTERVAL").
				WithHint("try_make_interval returns NULL instead")
		}
		return nil
	}), nil
}
