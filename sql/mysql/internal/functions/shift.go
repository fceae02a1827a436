package functions

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

func shifts() []function.Def {
	return []function.Def{
		define("date_add,adddate", "aau", func(b binder, x []expr.Expr) expr.Expr { return b.shift(x[0], x[1], b.unit(2), 1) }),
		define("date_sub,subdate", "aau", func(b binder, x []expr.Expr) expr.Expr { return b.shift(x[0], x[1], b.unit(2), -1) }),
		define("timestampadd", "uaa", func(b binder, x []expr.Expr) expr.Expr { return b.shift(x[2], x[1], b.unit(0), 1) }),
		define("timestampdiff", "utt", func(b binder, x []expr.Expr) expr.Expr {
			if months := map[string]int64{"MONTH": 1, "QUARTER": 3, "YEAR": 12}[b.unit(0)]; months > 0 {
				return b.Apply("div", b.own("whole months", x[1], x[2]), bigint(months))
			}
			return b.Apply("timestampdiff", x...)
		}),
		computed("whole months", "tt", types.BigInt, func(r *row) { r.setLong(wholeMonths(r.long(0), r.long(1))) }),
		computed("time in range", "l", timeType, func(r *row) { r.setLongIf(r.long(0), -maxTime <= r.long(0) && r.long(0) <= maxTime) }),
		computed("plus months", "tl", types.TimestampNTZ, plusMonths),
		computed("plus micros", "tl", types.TimestampNTZ, func(r *row) {
			local, ok := datetime.MulAdd(r.long(0), 1, r.long(1))
			r.setLongIf(local, ok && inRange(local))
		}),
		computed("interval amount", "ull", types.BigInt, intervalAmount),
		computed("written time", "u", types.BigInt, func(r *row) {
			_, hasTime, _ := parseDatetime(r.text(0), r.clock)
			r.setLongIf(1, hasTime)
		}),
	}
}

// fieldNames are the fields that a unit such as DAY_MINUTE runs over.
var fieldNames = [...]string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "MICROSECOND"}

// fieldSizes are their sizes: in months for the first two, and in microseconds for the rest.
var fieldSizes = [...]int64{12, 1, datetime.MicrosPerDay, datetime.MicrosPerHour, datetime.MicrosPerMinute, datetime.MicrosPerSecond, 1}

func fieldIndex(name string) int {
	return slices.Index(fieldNames[:], name)
}

// unit returns the unit of time that argument i names. The grammar checks it, unless the function's name is in backticks.
func (b binder) unit(i int) string {
	unit := b.Constant(i).Text
	first, last, isRun := strings.Cut(unit, "_")
	if unit != "WEEK" && unit != "QUARTER" && fieldIndex(first) < 0 || isRun && fieldIndex(last) <= fieldIndex(first) {
		b.Fail("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "%q is not a unit of time", unit)
	}
	return unit
}

func inRange(local int64) bool {
	day := datetime.FloorDiv(local, datetime.MicrosPerDay)
	return firstDay <= day && day <= lastDay
}

// shift moves a date by an amount of a unit, forward if sign is 1 and back if it is -1. A DATE stays
// one unless the unit is shorter than a day, and a column of text stays text.
func (b binder) shift(start, amount expr.Expr, unit string, sign int64) expr.Expr {
	switch unit {
	case "WEEK":
		unit, sign = "DAY", 7*sign
	case "QUARTER":
		unit, sign = "MONTH", 3*sign
	}
	first, last, isRun := strings.Cut(unit, "_")
	switch {
	case isRun:
		amount = b.own("interval amount", amount, integer(fieldIndex(first)), integer(fieldIndex(last)))
	case unit == "SECOND":
		last = unit
		amount = b.micros(amount)
	default:
		last = unit
		sign *= fieldSizes[fieldIndex(unit)]
	}
	amount = b.Apply("try_multiply", b.whole(amount), bigint(sign))
	kernel := "plus micros"
	wholeDays := fieldIndex(last) <= fieldIndex("DAY")
	if fieldIndex(last) <= fieldIndex("MONTH") {
		kernel = "plus months"
	}
	switch t := start.Type(); {
	case t.Kind == types.KindDayTimeInterval && !wholeDays:
		return b.own("time in range", b.Apply("+", b.own("micros of", start), amount))
	case t.Kind == types.KindDate && wholeDays:
		return b.date(b.own(kernel, start, amount))
	case t.IsDatetime() || !wholeDays:
		return b.own(kernel, start, amount)
	}
	if hasTime, ok := b.constant(b.own("written time", b.dateText(start))); ok {
		if hasTime.Null {
			return b.date(b.own(kernel, start, amount))
		}
		return b.own(kernel, start, amount)
	}
	return b.onceEach([]expr.Expr{start, amount}, nil, func(x []expr.Expr) expr.Expr {
		moved := b.own(kernel, x...)
		return expr.If(expr.IsNull(b.own("written time", b.dateText(x[0]))), b.text(b.date(moved)), b.text(moved))
	})
}

func plusMonths(r *row) {
	local, months := r.long(0), r.long(1)
	days, ok := datetime.AddMonths(datetime.DateOf(local), int32(months))
	moved := int64(days)*datetime.MicrosPerDay + datetime.FloorMod(local, datetime.MicrosPerDay)
	r.setLongIf(moved, ok && months == int64(int32(months)) && firstDay <= days && days <= lastDay)
}

// wholeMonths counts a month once the later DATETIME has reached the day and the time of the earlier.
func wholeMonths(from, to int64) int64 {
	if to < from {
		return -wholeMonths(to, from)
	}
	split := func(local int64) (months, rest int64) {
		year, month, day := datetime.Civil(datetime.DateOf(local))
		return int64(year*12 + month), int64(day)*datetime.MicrosPerDay + datetime.FloorMod(local, datetime.MicrosPerDay)
	}
	start, startRest := split(from)
	end, endRest := split(to)
	if endRest < startRest {
		end--
	}
	return end - start
}

// intervalAmount reads text such as '1 12:30' for a run of fields, of which the first may be left out.
func intervalAmount(r *row) {
	text := strings.TrimLeft(r.text(0), spaces)
	first := int(r.long(1))
	last := int(r.long(2))
	numbers := strings.FieldsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
	if len(numbers) > last-first+1 {
		r.setNull()
		return
	}
	var total int64
	var ok bool
	for i, number := range numbers {
		field := last - len(numbers) + 1 + i
		n := leadingInteger(number)
		if fieldNames[field] == "MICROSECOND" && len(number) < 6 {
			n = int64((&cursor{number}).micros())
		}
		if total, ok = datetime.MulAdd(n, fieldSizes[field], total); !ok || n < 0 {
			r.setNull()
			return
		}
	}
	if strings.HasPrefix(text, "-") {
		total = -total
	}
	r.setLong(total)
}
