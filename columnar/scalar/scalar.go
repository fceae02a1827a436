// Package scalar has Go types for the SQL values that the standard library has none for.
// They serve as struct fields, parameters, literals, and arguments of user functions.
package scalar

import (
	"math/big"
	"time"

	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Decimal is an exact number of up to 38 digits. The zero Decimal is 0.
// The operator == tells 1.5 from 1.50; [Decimal.Cmp] does not.
type Decimal struct {
	// Package native, which fills these in place, has a twin of this struct.
	unscaled decimal.Int128
	scale    int
}

// NewDecimal returns unscaled / 10^scale, so NewDecimal(1250, 2) is 12.50.
// A query refuses a scale that is not from 0 to 38.
func NewDecimal(unscaled int64, scale int) Decimal {
	return Decimal{decimal.FromInt64(unscaled), scale}
}

// ParseDecimal reads a number such as "-12.50", and keeps all its digits.
func ParseDecimal(text string) (Decimal, error) {
	unscaled, _, scale, err := decimal.ParseExact(text)
	if err != nil {
		return Decimal{}, sqlerr.New("CAST_INVALID_INPUT", "%.100q is not a decimal of up to 38 digits", text)
	}
	return Decimal{unscaled, scale}, nil
}

// Unscaled returns the digits of d as an integer.
func (d Decimal) Unscaled() *big.Int {
	return d.unscaled.Big()
}

// Scale returns the number of digits after the point.
func (d Decimal) Scale() int {
	return d.scale
}

// Rat returns d exactly.
func (d Decimal) Rat() *big.Rat {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(d.scale, -d.scale))), nil)
	if d.scale < 0 {
		return new(big.Rat).SetInt(power.Mul(power, d.Unscaled()))
	}
	return new(big.Rat).SetFrac(d.Unscaled(), power)
}

// Float64 returns the float64 nearest to d.
func (d Decimal) Float64() float64 {
	nearest, _ := d.Rat().Float64()
	return nearest
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Cmp(other Decimal) int {
	return d.Rat().Cmp(other.Rat())
}

// String returns d with all the digits of its scale.
func (d Decimal) String() string {
	return d.Rat().FloatString(max(d.scale, 0))
}

// MarshalText implements [encoding.TextMarshaler].
func (d Decimal) MarshalText() ([]byte, error) {
	return []byte(d.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDecimal(string(text))
	return err
}

// Scan implements the Scanner of database/sql, for a DECIMAL or an integer.
func (d *Decimal) Scan(src any) (err error) {
	switch src := src.(type) {
	case string:
		*d, err = ParseDecimal(src)
	case int64:
		*d = NewDecimal(src, 0)
	default:
		err = sqlerr.New("CANNOT_UP_CAST_DATATYPE", "a Decimal cannot hold %T", src)
	}
	return err
}

// A Date is a day of the proleptic Gregorian calendar, in no time zone.
// A query refuses one that is not in the calendar, as the zero Date is not.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// DateOf returns the day on which t falls in its own location.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{year, month, day}
}

// In returns the start of the day in a location.
func (d Date) In(location *time.Location) time.Time {
	return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, location)
}

// String returns the date as in 2024-01-31.
func (d Date) String() string {
	if days, ok := datetime.Date(d.Year, int(d.Month), d.Day); ok {
		return string(datetime.AppendDate(nil, days))
	}
	return "invalid date"
}

// MarshalText implements [encoding.TextMarshaler], so that JSON has a date as in "2024-01-31".
func (d Date) MarshalText() ([]byte, error) {
	days, ok := datetime.Date(d.Year, int(d.Month), d.Day)
	if !ok {
		return nil, sqlerr.New("DATETIME_FIELD_OUT_OF_BOUNDS", "%d-%02d-%02d is not in the calendar", d.Year, d.Month, d.Day)
	}
	return datetime.AppendDate(nil, days), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler]. It takes only what [Date.MarshalText] gives.
func (d *Date) UnmarshalText(text []byte) error {
	const secondsPerDay = 24 * 60 * 60
	days, ok := datetime.ParseDate(string(text))
	date := DateOf(time.Unix(int64(days)*secondsPerDay, 0).UTC())
	if !ok || date.String() != string(text) {
		return sqlerr.New("CAST_INVALID_INPUT", "%.100q is not a date such as 2024-01-31", text)
	}
	*d = date
	return nil
}

// Months is a year-month interval.
type Months int32

// An Interval is a calendar interval, as make_interval returns. A day-time interval is a [time.Duration].
type Interval struct {
	Months, Days int32
	Microseconds int64
}
