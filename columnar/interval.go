package columnar

import (
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
)

// DaysPerMonth is what a [types.FullInterval] takes a month for where it must choose.
const DaysPerMonth = 30

const microsPerDay = 24 * 60 * 60 * 1_000_000

// A CalendarInterval is the slot of the interval types that mix months, days and time.
type CalendarInterval struct {
	Months, Days int32
	Micros       int64
}

// Length returns the microseconds of x, with 24 hours to a day. Values of a [types.FullInterval] compare by it.
func (x CalendarInterval) Length() decimal.Int128 {
	return decimal.Mul64(int64(x.Months)*DaysPerMonth+int64(x.Days), microsPerDay).Add(decimal.FromInt64(x.Micros))
}

// IntervalOf returns the parts of the slot of a year-month or a day-time interval of type t.
// Each 24 hours are a day if the type counts days.
func IntervalOf(t *types.Type, amount int64) CalendarInterval {
	switch {
	case t.Kind == types.KindYearMonthInterval:
		return CalendarInterval{Months: int32(amount)}
	case t.From > types.Day:
		return CalendarInterval{Micros: amount}
	}
	return CalendarInterval{Days: int32(amount / microsPerDay), Micros: amount % microsPerDay}
}

// Amount is the reverse of [IntervalOf]. It reports false if no slot of type t has the same parts as x.
func (x CalendarInterval) Amount(t *types.Type) (int64, bool) {
	amount := int64(x.Months)
	if t.Kind == types.KindDayTimeInterval {
		amount = int64(x.Days)*microsPerDay + x.Micros
	}
	return amount, IntervalOf(t, amount) == x
}

// Interval returns the parts of a calendar interval.
func (x Value) Interval() CalendarInterval {
	return CalendarInterval{Months: x.Months, Days: x.Days, Micros: x.Int}
}
