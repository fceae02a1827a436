package functions

import (
	"math"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The days from 1970 to the first and the last that MySQL knows, and TO_DAYS of 1970-01-01.
const (
	firstDay = -719162
	lastDay  = 2932896
	epochDay = 719528
)

// zeroDate stands for 0000-00-00 in a comparison.
const zeroDate = -(epochDay + 1) * datetime.MicrosPerDay

func calendar() []function.Def {
	formatted := func(name, format string) function.Def {
		return define(name, "d", func(b binder, x []expr.Expr) expr.Expr { return b.own("date_format", x[0], expr.Text(format)) })
	}
	return []function.Def{
		define("date", "d", identity),
		define("date literal", "a", literalOf('d', "DATE")),
		define("timestamp literal", "a", literalOf('t', "DATETIME")),
		define("time literal", "a", literalOf('h', "TIME")),
		zoned(computed("parse datetime", "u", types.TimestampNTZ, func(r *row) {
			local, _, ok := parseDatetime(r.text(0), r.clock)
			r.setLongIf(local, ok)
		})),
		zoned(computed("datetime or zero", "u", types.TimestampNTZ, func(r *row) {
			local, _, ok := parseDatetime(r.text(0), r.clock)
			if !ok {
				local = zeroDate
			}
			r.setLong(local)
		})),
		fallible(zoned(computed("datetime or error", "u", types.TimestampNTZ, func(r *row) {
			local, _, ok := parseDatetime(r.text(0), r.clock)
			r.setLong(local)
			if !ok {
				r.err = sqlerr.New("CAST_INVALID_INPUT", "%q is compared with a date, but is not one", r.text(0))
			}
		}))),
		computed("date digits", "u", types.String, dateDigits),
		same("year", "d"), same("quarter", "d"), same("month", "d"), same("day,dayofmonth", "d"), same("dayofweek", "d"),
		same("weekday", "d"), same("dayofyear", "d"), same("weekofyear", "d"), same("last_day", "d"), same("datediff", "dd"),
		formatted("monthname", "%M"), formatted("dayname", "%W"),
		define("week", "d|l", withWeekMode("week in mode")),
		define("yearweek", "d|l", withWeekMode("year and week")),
		computed("week in mode", "dl", types.BigInt, func(r *row) {
			_, week := weekOf(r.date(0), int(r.long(1)&7))
			r.setLong(int64(week))
		}),
		computed("year and week", "dl", types.BigInt, func(r *row) {
			year, week := weekOf(r.date(0), int(r.long(1)&7)|weekOfOwnYear)
			r.setLong(int64(year*100 + week))
		}),
		computed("to_days", "d", types.BigInt, func(r *row) { r.setLong(int64(r.date(0)) + epochDay) }),
		computed("to_seconds", "t", types.BigInt, func(r *row) {
			r.setLong(datetime.FloorDiv(r.long(0), datetime.MicrosPerSecond) + epochDay*24*60*60)
		}),
		computed("from_days", "l", types.Date, func(r *row) { r.setDate(r.long(0) - epochDay) }),
		computed("makedate", "ll", types.Date, makeDate),
		fallible(computed("period_add", "ll", types.BigInt, func(r *row) {
			months := r.period(0) + r.long(1)
			r.setLong(months/12*100 + months%12 + 1)
			if r.err == nil && (months < 100*12 || months > math.MaxInt32) {
				r.err = sqlerr.New("DATETIME_OVERFLOW", "%d months from %d is out of the range of a period", r.long(1), r.long(0))
			}
		})),
		fallible(computed("period_diff", "ll", types.BigInt, func(r *row) { r.setLong(r.period(0) - r.period(1)) })),
		define("extract", "ua", bindExtract),
	}
}

// datetime returns e as a DATETIME in the session's zone. Text that is not one gives NULL.
func (b binder) datetime(e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.IsDatetime(), t.Kind == types.KindNull:
		return b.Converted(e, types.TimestampNTZ)
	case isText(t), t.IsNumeric():
		return b.own("parse datetime", b.dateText(e))
	}
	return b.unconvertible(e, "a date")
}

// dateText returns a string or a number as text that may be a date.
func (b binder) dateText(e expr.Expr) expr.Expr {
	if e.Type().IsNumeric() {
		return b.own("date digits", e)
	}
	return e
}

// dateDigits puts back the zeros that a date loses as a number: 10203 is 2001-02-03.
func dateDigits(r *row) {
	text := r.text(0)
	digits := digitsEnd(text, 0)
	width := digits
	for _, form := range [...]string{"YYYYMMDDhhmmss", "YYMMDDhhmmss", "YYYYMMDD", "YYMMDD"} {
		if 0 < digits && digits <= len(form) {
			width = len(form)
		}
	}
	r.setBuilt(append(append(r.scratch[:0], "00000"[:width-digits]...), text...))
}

func (b binder) date(e expr.Expr) expr.Expr {
	if !e.Type().IsDatetime() {
		e = b.datetime(e)
	}
	return b.Converted(e, types.Date)
}

func literalOf(letter byte, name string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		value := b.required(b.convert(x[0], letter), "a literal")
		if value.Null {
			b.Fail("INVALID_TYPED_LITERAL", "%s is not a %s", x[0], name)
		}
		return expr.Constant(value)
	}
}

// setDate gives NULL outside the years 1 to 9999.
func (r *row) setDate(days int64) {
	columnar.Values[int32](r.out)[r.i] = int32(days)
	if days < firstDay || days > lastDay {
		r.setNull()
	}
}

func makeDate(r *row) {
	year, day := r.long(0), r.long(1)
	if year < 0 || year > 9999 || day < 1 || day > lastDay-firstDay {
		r.setNull()
		return
	}
	if year < 100 {
		year = int64(fullYear(int(year)))
	}
	r.setDate(datetime.Days(int(year), 1, 1) + day - 1)
}

// period counts the months before argument k, which is YYMM or YYYYMM.
func (r *row) period(k int) int64 {
	period := r.long(k)
	if month := period % 100; month < 1 || month > 12 {
		r.err = sqlerr.New("INVALID_PARAMETER_VALUE", "%d is not a period, such as 202401", period)
	}
	year := period / 100
	if year < 100 {
		year = int64(fullYear(int(year)))
	}
	return year*12 + period%100 - 1
}

// The bits of the mode of WEEK.
const (
	weekFromMonday = 1
	// weekOfOwnYear counts days before week 1 to the last week of the year before, not to week 0.
	weekOfOwnYear = 2
	// weekOtherFirst swaps the rule for week 1. Without it, that is the first with four days in the
	// year if weeks start on Monday, and otherwise the first that starts in the year.
	weekOtherFirst = 4
)

// withWeekMode takes a mode that is NULL or left out for 0.
func withWeekMode(kernel string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		return b.own(kernel, x[0], b.Apply(expr.OpCoalesce, append(x[1:], bigint(0))...))
	}
}

// firstWeek returns the day on which week 1 of a year starts.
func firstWeek(year, mode int) int {
	anchor := int(datetime.Days(year, 1, 7))
	if (mode&weekFromMonday != 0) != (mode&weekOtherFirst != 0) {
		anchor -= 3
	}
	intoWeek := (datetime.Weekday(int32(anchor)) + 1 - mode&weekFromMonday) % 7
	return anchor - intoWeek
}

func weekOf(date int32, mode int) (year, week int) {
	day := int(date)
	year = datetime.Year(date)
	switch {
	case mode&weekOfOwnYear == 0:
	case day < firstWeek(year, mode):
		year--
	case day >= firstWeek(year+1, mode):
		year++
	}
	return year, (day - firstWeek(year, mode) + 7) / 7
}

// bindExtract gives one field, or for a unit such as DAY_MINUTE the digits of a run of them.
func bindExtract(b binder, x []expr.Expr) expr.Expr {
	unit := b.unit(0)
	first, last, isRun := strings.Cut(unit, "_")
	if first == "DAY" && isRun && !x[1].Type().IsDatetime() {
		return b.datetimeOrTime(x[1], func(e expr.Expr) expr.Expr {
			if e.Type().IsDatetime() {
				return b.fieldDigits(e, first, last)
			}
			return b.fieldDigits(e, "HOUR", last) // a TIME counts its days as hours
		})
	}
	if !isRun {
		if x[1].Type().IsDatetime() || fieldIndex(unit) < fieldIndex("HOUR") {
			return b.own(strings.ToLower(unit), x[1])
		}
		last = first // here the field of a TIME has its sign
	}
	return b.fieldDigits(x[1], first, last)
}

func (b binder) fieldDigits(e expr.Expr, first, last string) expr.Expr {
	format := strings.Join([]string{"%Y", "%m", "%d", "%H", "%i", "%s", "%f"}[fieldIndex(first):fieldIndex(last)+1], "")
	if fieldIndex(first) >= fieldIndex("HOUR") {
		return b.whole(b.own("time_format", e, expr.Text(format)))
	}
	return b.whole(b.own("date_format", e, expr.Text(format)))
}
