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
		define("now,current_timestamp,localtime,localtimestamp,sysdate", "|i", now('t', false)),
		define("curdate,current_date", "", now('d', false)),
		define("curtime,current_time", "|i", now('h', false)),
		define("utc_timestamp", "|i", now('t', true)),
		define("utc_date", "", now('d', true)),
		define("utc_time", "|i", now('h', true)),
		define("time", "h", identity),
		fallible(zoned(computed("parse time", "u", timeType, timeOfText))),
		fallible(zoned(computed("parse span", "u", timeType, func(r *row) {
			timeOfText(r)
			if startsWithDate(r.text(0)) {
				r.setNull()
			}
		}))),
		computed("written datetime", "u", types.BigInt, func(r *row) {
			_, hasTime, _ := parseDatetime(r.text(0), r.clock)
			r.setLongIf(1, hasTime && startsWithDate(r.text(0)))
		}),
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

// timeOfText reads a TIME, or the time of a DATETIME. It refuses the forms that MySQL, with a warning,
// may misread: 2024-01-31 is 00:20:24 there, as it sees a date only in long text with a space.
func timeOfText(r *row) {
	const shortestDatetime = len("YYMMDDhhmmss")
	text := strings.Trim(r.text(0), spaces)
	var malformed bool
	if startsWithDate(text) {
		local, _, ok := parseDatetime(text, r.clock)
		r.setLongIf(datetime.FloorMod(local, datetime.MicrosPerDay), ok)
		malformed = len(text) < shortestDatetime || !strings.ContainsAny(text, spaces) && digitsEnd(text, 0) < shortestDatetime
	} else {
		micros, rest, ok := parseTime(text)
		r.setLongIf(micros, ok)
		malformed = strings.ContainsAny(rest, "0123456789") || rest != "" && len(text) >= shortestDatetime
	}
	if malformed {
		r.err = sqlerr.New("CAST_INVALID_INPUT", "%q is neither a time, nor a full date with a space and a time", text).WithHint("Cast a date to DATETIME first, or use STR_TO_DATE.")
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

// datetimeOrTime returns what use makes of a value that may be either. Text tells which, row by row.
func (b binder) datetimeOrTime(e expr.Expr, use func(expr.Expr) expr.Expr) expr.Expr {
	switch {
	case e.Type().Kind == types.KindDayTimeInterval:
		return use(e)
	case e.Type().IsDatetime(), b.isValue(b.own("written datetime", e)):
		return use(b.datetime(e))
	}
	if _, isConstant := b.constant(e); isConstant {
		return use(b.time(e))
	}
	return b.Once(e, func(e expr.Expr) expr.Expr {
		return b.caseWhen([]expr.Expr{expr.IsNull(b.own("written datetime", e)), use(b.time(e)), use(b.datetime(e))})
	})
}

func bindTimeDifference(b binder, x []expr.Expr) expr.Expr {
	mixesDate := anyOf(types.KindDate, x[0], x[1]) && x[0].Type().Kind != x[1].Type().Kind
	return b.Once(x[1], func(second expr.Expr) expr.Expr {
		return b.datetimeOrTime(x[0], func(end expr.Expr) expr.Expr {
			return b.datetimeOrTime(second, func(start expr.Expr) expr.Expr {
				if end.Type().Kind != start.Type().Kind || mixesDate {
					return expr.Null(timeType)
				}
				return b.own("time of micros", b.Apply("-", b.own("micros of", end), b.own("micros of", start)))
			})
		})
	})
}

func addTime(op string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		span := x[1]
		if span.Type().IsDatetime() {
			b.refuse("a date in place of the time")
		}
		if span.Type().Kind != types.KindDayTimeInterval {
			span = b.own("parse span", span)
		}
		return b.Once(b.Apply(op, bigint(0), b.own("micros of", span)), func(by expr.Expr) expr.Expr {
			return b.datetimeOrTime(x[0], func(start expr.Expr) expr.Expr {
				if start.Type().IsDatetime() {
					return b.own("plus micros", start, by)
				}
				return b.own("time of micros", b.Apply("+", b.own("micros of", start), by))
			})
		})
	}
}
