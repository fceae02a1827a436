package functions

import (
	"math"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

func clock() []function.Def {
	// It adds the third argument, away from zero in a TIME, and keeps a multiple of the second.
	cut := define("cut fraction", "all", func(b binder, x []expr.Expr) expr.Expr { return b.Call(x[0].Type()) })
	cut.Infallible = true
	cut.Compile = eachRow(func(r *row) {
		sign := int64(1)
		if r.out.Type.Kind == types.KindDayTimeInterval && r.long(0) < 0 {
			sign = -1
		}
		micros := sign*r.long(0) + r.long(2)
		r.setLong(sign * (micros - datetime.FloorMod(micros, r.long(1))))
	})
	field := func(name string, unit, limit int64) function.Def {
		return computed(name, "h", types.BigInt, func(r *row) { r.setLong(max(r.long(0), -r.long(0)) / unit % limit) })
	}
	return []function.Def{
		cut,
		define("now,current_timestamp,localtime,localtimestamp", "|i", now('t', false)),
		define("curdate,current_date", "", now('d', false)),
		define("curtime,current_time", "|i", now('h', false)),
		define("utc_timestamp", "|i", now('t', true)),
		define("utc_date", "", now('d', true)),
		define("utc_time", "|i", now('h', true)),
		define("time", "h", identity),
		fallible(zoned(computed("parse time", "u", timeType, timeOfText))),
		computed("time of day", "t", timeType, func(r *row) { r.setLong(datetime.FloorMod(r.long(0), datetime.MicrosPerDay)) }),
		computed("micros of", "a", types.BigInt, func(r *row) { r.setLong(r.long(0)) }),
		computed("time of micros", "l", timeType, func(r *row) { r.setLong(min(max(r.long(0), -maxTime), maxTime)) }),
		fallible(computed("clock digits", "u", types.BigInt, clockDigits)),
		field("hour", datetime.MicrosPerHour, math.MaxInt64),
		field("minute", datetime.MicrosPerMinute, 60),
		field("second", datetime.MicrosPerSecond, 60),
		field("microsecond", 1, datetime.MicrosPerSecond),
		computed("time_to_sec", "h", types.BigInt, func(r *row) { r.setLong(r.long(0) / datetime.MicrosPerSecond) }),
		define("sec_to_time", "n", func(b binder, x []expr.Expr) expr.Expr { return b.own("time of micros", b.micros(x[0])) }),
		define("maketime", "lln", func(b binder, x []expr.Expr) expr.Expr { return b.own("time of fields", x[0], x[1], b.micros(x[2])) }),
		computed("time of fields", "lll", timeType, timeOfFields),
		define("timediff", "aa", bindTimeDifference),
		define("addtime", "aa", addTime("+")),
		define("subtime", "aa", addTime("-")),
		define("timestamp", "t|a", func(b binder, x []expr.Expr) expr.Expr {
			if len(x) == 1 {
				return x[0]
			}
			return b.own("addtime", x...)
		}),
		define("unix_timestamp", "|a", bindUnixTimestamp),
		computed("epoch micros", "l", types.BigInt, epochMicros),
		fallible(computed(wholeSeconds, "a", types.BigInt, refuseFraction)),
		define("from_unixtime", "n|u", bindFromUnixTime),
		define("convert_tz", "tuu", func(b binder, x []expr.Expr) expr.Expr { return b.Apply("convert_timezone", x[1], x[2], x[0]) }),
	}
}

// time returns e as a TIME. Text that is not one gives NULL.
func (b binder) time(e expr.Expr) expr.Expr {
	switch t := e.Type(); {
	case t.Kind == types.KindDayTimeInterval:
		return e
	case t.IsDatetime():
		return b.own("time of day", e)
	}
	return b.own("parse time", e)
}

// timeOfText reads a TIME, or the time of a DATETIME. Without a space after it MySQL does not see a
// date, and with a warning makes 00:20:24 of 2024-01-31.
func timeOfText(r *row) {
	text := strings.Trim(r.text(0), spaces)
	if !startsWithDate(text) {
		r.setLongIf(parseTime(text))
		return
	}
	local, _, ok := parseDatetime(text, r.clock)
	r.setLongIf(datetime.FloorMod(local, datetime.MicrosPerDay), ok)
	if ok && !strings.ContainsAny(text, spaces) && digitsEnd(text, 0) < len("YYMMDDhhmmss") {
		r.err = sqlerr.New("CAST_INVALID_INPUT", "%q is a date, which MySQL would misread as a time", text).WithHint("Cast it to DATETIME first.")
	}
}

// micros converts a number of seconds.
func (b binder) micros(seconds expr.Expr) expr.Expr {
	return b.whole(b.arithmetic("*", exactSeconds(b.number(seconds)), bigint(datetime.MicrosPerSecond)))
}

func now(letter byte, utc bool) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		local := b.Apply("localtimestamp")
		if utc {
			local = b.own("plus micros", expr.Int(types.TimestampNTZ, 0), b.Apply("unix_micros", b.Apply("current_timestamp")))
		}
		if letter == 'd' {
			return b.date(local)
		}
		return b.toDigits(b.convert(local, letter), append(x, integer(0))[0], false)
	}
}

// clockDigits reads the digits of a DATETIME or a TIME as a number. With a fraction of a second that
// would be a decimal, whose scale is part of a type that gosql's values do not have.
func clockDigits(r *row) {
	text := r.text(0)
	r.setLong(leadingInteger(text))
	if text[len(text)-len("000000"):] != "000000" {
		r.err = sqlerr.New(sqlerr.Unsupported, "a time with a fraction of a second cannot be used as a number")
	}
}

func timeOfFields(r *row) {
	const beyondTime = 1000
	hour := min(max(r.long(0), -beyondTime), beyondTime)
	minute := r.long(1)
	micros := r.long(2)
	total := min(max(hour, -hour)*datetime.MicrosPerHour+minute*datetime.MicrosPerMinute+micros, maxTime)
	if hour < 0 {
		total = -total
	}
	r.setLongIf(total, 0 <= minute && minute < 60 && 0 <= micros && micros < datetime.MicrosPerMinute)
}

// datetimeOrTime converts a value that may be either. A string must be a constant, to tell which.
func (b binder) datetimeOrTime(e expr.Expr) expr.Expr {
	if e.Type().IsDatetime() {
		return b.datetime(e)
	}
	if e.Type().Kind != types.KindDayTimeInterval {
		text, ok := b.constant(b.text(e))
		if !ok {
			b.refuse("a column of text without a CAST to TIME or DATETIME")
		}
		if startsWithDate(text.Text) && b.isValue(b.own("written time", e)) {
			return b.datetime(e)
		}
	}
	return b.time(e)
}

func bindTimeDifference(b binder, x []expr.Expr) expr.Expr {
	end, start := b.datetimeOrTime(x[0]), b.datetimeOrTime(x[1])
	mixesDate := anyOf(types.KindDate, x[0], x[1]) && x[0].Type().Kind != x[1].Type().Kind
	if end.Type().Kind != start.Type().Kind || mixesDate {
		return expr.Null(timeType)
	}
	return b.own("time of micros", b.Apply("-", b.own("micros of", end), b.own("micros of", start)))
}

func addTime(op string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		start := b.datetimeOrTime(x[0])
		if x[1].Type().IsDatetime() {
			b.refuse("a date in place of the time")
		}
		by := b.Apply(op, bigint(0), b.own("micros of", b.time(x[1])))
		if start.Type().IsDatetime() {
			return b.own("plus micros", start, by)
		}
		return b.own("time of micros", b.Apply("+", b.own("micros of", start), by))
	}
}
