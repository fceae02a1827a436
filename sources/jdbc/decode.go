package jdbc

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Decoder sets rows of a vector to the values of one column. Each method reports whether the
// column's type holds the value exactly.
type Decoder struct {
	*Column
	clock *datetime.Clock
}

// NewDecoder returns a decoder for one goroutine.
func NewDecoder(c *Column) *Decoder {
	return &Decoder{Column: c, clock: datetime.NewClock(c.Zone)}
}

// Misfit returns the error for a value that was refused.
func (d *Decoder) Misfit(value string) error {
	const shown = 80
	if len(value) > shown {
		value = value[:shown] + "..."
	}
	return sqlerr.New("FAILED_JDBC.VALUE_MISMATCH", "the %s column %s holds %q, which %s cannot hold exactly", d.Native, d.Name, value, d.Type.SQL()).
		WithHint("Choose another type with an option such as customSchema '" + types.QuoteIfNeeded(d.Name) + " STRING'.")
}

// Exact sets a number that is x divided by ten to the scale.
func (d *Decoder) Exact(v *columnar.Vector, i int, x decimal.Int128, scale int) bool {
	t := v.Type
	if scale != t.Scale {
		y, ok := x.Rescale(scale, t.Scale, decimal.HalfUp)
		if back, _ := y.Rescale(t.Scale, scale, decimal.HalfUp); !ok || back != x {
			return false
		}
		x = y
	}
	if t.Kind != types.KindDecimal {
		whole, ok := x.Int64()
		return ok && d.Int(v, i, whole)
	}
	if !x.FitsPrecision(t.Precision) {
		return false
	}
	v.SetDecimal(i, x)
	return true
}

// Int sets an integer.
func (d *Decoder) Int(v *columnar.Vector, i int, x int64) bool {
	switch kind := v.Type.Kind; kind {
	case types.KindBoolean:
		columnar.Values[bool](v)[i] = x == 1
		return x == 0 || x == 1
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		columnar.Values[int32](v)[i] = int32(x)
		unused := 64 - 8<<(kind-types.KindTinyInt)
		return x<<unused>>unused == x
	case types.KindBigInt:
		columnar.Values[int64](v)[i] = x
		return true
	case types.KindDecimal:
		return d.Exact(v, i, decimal.FromInt64(x), 0)
	case types.KindFloat, types.KindDouble:
		return float64(x) < 1<<63 && int64(float64(x)) == x && d.Float(v, i, float64(x))
	case types.KindString:
		v.SetAppended(i, strconv.AppendInt(v.Heap(), x, 10))
		return true
	}
	return false
}

// Float sets a floating-point number. As a decimal it is its shortest digits.
func (d *Decoder) Float(v *columnar.Vector, i int, x float64) bool {
	switch v.Type.Kind {
	case types.KindDouble:
		columnar.Values[float64](v)[i] = x
		return true
	case types.KindFloat:
		columnar.Values[float32](v)[i] = float32(x)
		return float64(float32(x)) == x || math.IsNaN(x)
	case types.KindString:
		v.SetAppended(i, text.AppendDouble(v.Heap(), x))
		return true
	}
	return v.Type.IsNumeric() && d.number(v, i, strconv.FormatFloat(x, 'f', -1, 64))
}

// Local sets a timestamp from the microseconds on a wall clock.
func (d *Decoder) Local(v *columnar.Vector, i int, local int64) bool {
	return d.local(v, i, local, d.clock)
}

func (d *Decoder) local(v *columnar.Vector, i int, local int64, clock *datetime.Clock) bool {
	if v.Type.Kind == types.KindTimestampNTZ {
		columnar.Values[int64](v)[i] = local
		return true
	}
	instant, ok := clock.Instant(local)
	columnar.Values[int64](v)[i] = instant
	return ok && clock.Local(instant) == local // which fails for a time that daylight saving skips
}

// Text sets a value from the database's text for it.
func (d *Decoder) Text(v *columnar.Vector, i int, value []byte) (ok bool) {
	switch v.Type.Kind {
	case types.KindString, types.KindBinary:
		v.SetBytes(i, value)
		return v.Type.Kind == types.KindBinary || utf8.Valid(value)
	case types.KindBoolean:
		columnar.Values[bool](v)[i], ok = text.ParseBool(value)
	case types.KindFloat:
		columnar.Values[float32](v)[i], ok = parseFloat[float32](string(value), 32)
	case types.KindDouble:
		columnar.Values[float64](v)[i], ok = parseFloat[float64](string(value), 64)
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		return d.stamp(v, i, string(value))
	default:
		return d.number(v, i, string(value))
	}
	return ok
}

func parseFloat[T float32 | float64](value string, bits int) (T, bool) {
	x, err := strconv.ParseFloat(value, bits)
	return T(x), err == nil
}

func (d *Decoder) number(v *columnar.Vector, i int, value string) bool {
	if strings.Contains(value, ".") && !strings.ContainsAny(value, "eE") {
		value = strings.TrimRight(value, "0")
		if strings.HasSuffix(value, ".") {
			value += "0"
		}
		value = strings.TrimSuffix(value, ".0")
	}
	x, _, scale, err := decimal.ParseExact(value)
	return err == nil && d.Exact(v, i, x, scale)
}

// stamp sets a date or a timestamp from ISO text.
func (d *Decoder) stamp(v *columnar.Vector, i int, value string) bool {
	if len(value) < len(time.DateOnly) || value[4] != '-' || value[7] != '-' {
		return false
	}
	if _, fraction, _ := strings.Cut(value, "."); len(fraction) > 6 {
		digits := len(fraction) - len(strings.TrimLeft(fraction, "0123456789"))
		if len(strings.TrimRight(fraction[:digits], "0")) > 6 {
			return false
		}
	}
	stamp, ok := datetime.ParseStamp(value)
	if !ok || stamp.Zone != "" && v.Type.Kind != types.KindTimestamp {
		return false
	}
	if v.Type.Kind == types.KindDate {
		columnar.Values[int32](v)[i] = stamp.Days
		return stamp.Micros == 0
	}
	clock := d.clock
	if stamp.Zone != "" {
		clock = clock.Named(stamp.Zone)
	}
	return clock != nil && d.local(v, i, int64(stamp.Days)*datetime.MicrosPerDay+stamp.Micros, clock)
}

// AnyDecimal returns the type of a decimal column that declares no precision, which is Spark's.
func AnyDecimal() *types.Type {
	return types.Decimal(types.MaxPrecision, 18)
}

// Decimal returns the type of a decimal column with any precision and scale.
func Decimal(precision, scale int) *types.Type {
	whole, scale := max(precision-scale, 0), max(scale, 0)
	if whole+scale > types.MaxPrecision {
		scale = min(scale, max(types.MaxPrecision-whole, AnyDecimal().Scale))
	}
	return types.Decimal(max(1, min(whole+scale, types.MaxPrecision)), scale)
}

// Tick returns the [Column.Tick] of a timestamp with the given digits after the point.
func Tick(digits int) int64 {
	return decimal.Pow10Int64(max(6-digits, 0))
}
