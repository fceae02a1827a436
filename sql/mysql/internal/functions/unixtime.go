package functions

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// MySQL's UNIX_TIMESTAMP is an integer for a DATETIME and a decimal for a DATETIME(6), which are one
// type here. So that of a column is bound as an integer that refuses a fraction, around the exact
// decimal. What rounds, divides or compares it takes that decimal instead.
const wholeSeconds = "whole seconds"

const (
	microDigits = 6
	// secondDigits hold the seconds of any timestamp.
	secondDigits = 13
	// lastSecond is MySQL's limit, in the year 3001.
	lastSecond = 32536771199
)

// exactSeconds returns e with its fraction, if it is whole seconds.
func exactSeconds(e expr.Expr) expr.Expr {
	if whole, ok := expr.AsCall(e, Prefix+wholeSeconds); ok {
		return whole.Args[0]
	}
	return e
}

func refuseFraction(r *row) {
	seconds := r.args[0].Decimal(r.i)
	scale := r.args[0].Type.Scale
	whole, _ := seconds.Rescale(scale, 0, decimal.Down) // dropping digits cannot overflow
	back, _ := whole.Rescale(0, scale, decimal.Down)
	n, fits := whole.Int64()
	r.setLong(n)
	switch {
	case back != seconds:
		r.err = sqlerr.New(sqlerr.Unsupported, "UNIX_TIMESTAMP gives %s here, and cannot tell how many digits of a second you want", decimal.Format(seconds, scale)).
			WithHint("Use FLOOR(UNIX_TIMESTAMP(t)) for none, or UNIX_TIMESTAMP(CAST(t AS DATETIME(6))) for all.")
	case !fits:
		r.err = sqlerr.New("ARITHMETIC_OVERFLOW", "%s is too large for BIGINT", decimal.Format(seconds, scale))
	}
}

// bindUnixTimestamp gives 0 before 1970, after lastSecond, and for text that is no date.
func bindUnixTimestamp(b binder, x []expr.Expr) expr.Expr {
	if len(x) == 0 {
		return b.Apply("unix_timestamp")
	}
	instant := x[0]
	if isText(instant.Type()) || instant.Type().IsNumeric() {
		instant = b.own("datetime or zero", b.dateText(instant))
	}
	if instant.Type().Kind != types.KindTimestamp {
		instant = b.Converted(b.datetime(instant), types.Timestamp)
	}
	micros := b.own("epoch micros", b.Apply("unix_micros", instant))
	digits, known := b.fractionDigits(x[0])
	if known && digits == 0 {
		return b.Apply("div", micros, bigint(datetime.MicrosPerSecond))
	}
	million := b.asDecimal(integer(int(datetime.MicrosPerSecond)))
	seconds := b.own("decimal quotient", b.asDecimal(micros), million, expr.Null(decimalOf(secondDigits, digits)))
	if known {
		return seconds
	}
	return b.own(wholeSeconds, seconds)
}

func epochMicros(r *row) {
	micros := r.long(0)
	if micros < 0 || micros/datetime.MicrosPerSecond > lastSecond {
		micros = 0
	}
	r.setLong(micros)
}

// fractionDigits returns the most digits of a second that e has, and whether MySQL shows that many.
func (b binder) fractionDigits(e expr.Expr) (digits int, known bool) {
	if e.Type().Kind == types.KindDate {
		return 0, true
	}
	if cut, ok := expr.AsCall(e, Prefix+"cut fraction"); ok {
		e = cut.Args[1] // its unit
	} else if !e.Type().IsDatetime() {
		e = b.datetime(e)
	}
	micros, known := b.constant(e)
	digits = microDigits
	for n := micros.Int; known && digits > 0 && n%10 == 0; n /= 10 {
		digits--
	}
	return digits, known
}

func bindFromUnixTime(b binder, x []expr.Expr) expr.Expr {
	local := b.Once(exactSeconds(x[0]), func(seconds expr.Expr) expr.Expr {
		instant := b.Apply("timestamp_micros", b.micros(seconds))
		return expr.If(b.own("between", seconds, bigint(0), bigint(lastSecond)), b.datetime(instant), expr.Null(types.TimestampNTZ))
	})
	if len(x) == 2 {
		return b.own("date_format", local, x[1])
	}
	return local
}
