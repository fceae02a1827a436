// Package text is where values become text and text becomes values, in the forms that Spark uses.
// Nothing in it allocates for a row.
package text

import (
	"strconv"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/internal/variant"
)

// A Style is one way of writing values.
type Style uint8

// The styles.
const (
	// Cast is CAST to STRING: [1, null], {k -> v}, {1, a}. A NULL row is empty.
	Cast Style = iota
	// LegacyCast is Cast with ANSI mode off, which gives tiny decimals an exponent.
	LegacyCast
	// Show is a DataFrame's show(): like Cast, with NULL in capitals and binary as [4A 4B].
	Show
	// Hive is what spark-sql prints: ["a",null], {1:"v"}, {"name":1}, and NULL for a NULL row.
	Hive
	// CSV is a field of Spark's CSV writer before quoting: like LegacyCast, with binary as in Show and every NULL empty.
	CSV
)

// An Appender appends the text of row i of v to dst. It may keep scratch space, so it is for one goroutine.
type Appender func(dst []byte, v *columnar.Vector, i int) []byte

// NewAppender returns the appender of any row of a vector of type t, flat or not. A nil zone is UTC.
func NewAppender(t *types.Type, style Style, zone *time.Location) Appender {
	return Compose(t, style, func(t *types.Type) Appender { return Scalar(t, style, zone) })
}

// Compose is like [NewAppender] for a caller that writes some types its own way. scalar is asked
// for each type in t that is not nested, and may fall back on [Scalar].
func Compose(t *types.Type, style Style, scalar func(*types.Type) Appender) Appender {
	value := composer{style: style, scalar: scalar}.value(t)
	null := ""
	if style == Show || style == Hive {
		null = "NULL"
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		switch {
		case v.IsNull(i):
			return append(dst, null...)
		case v.Dict != nil:
			return value(dst, v.Dict, int(v.Codes()[i]))
		default:
			return value(dst, v, i)
		}
	}
}

// Format returns the text of one value.
func Format(x columnar.Value, style Style, zone *time.Location) string {
	return string(NewAppender(x.Type, style, zone)(nil, x.Vector(), 0))
}

// Scalar returns the appender of a type that is not nested. It takes only rows that are not NULL, of flat vectors.
func Scalar(t *types.Type, style Style, zone *time.Location) Appender {
	switch t.Kind {
	case types.KindNull, types.KindBoolean:
		return appendBool
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		return appendInt[int32]
	case types.KindBigInt:
		return appendInt[int64]
	case types.KindFloat:
		return slotAppender(AppendFloat)
	case types.KindDouble:
		return slotAppender(AppendDouble)
	case types.KindDecimal:
		return decimalAppender(t.Scale, style)
	case types.KindString, types.KindBinary:
		if t.Kind == types.KindBinary && (style == Show || style == CSV) {
			return appendHexList
		}
		return appendBytes
	case types.KindDate:
		return withYearOfEra(style, slotAppender(datetime.AppendDate))
	case types.KindTimestamp:
		return withYearOfEra(style, slotAppender(datetime.NewClock(zone).AppendTimestamp))
	case types.KindTimestampNTZ:
		return slotAppender(datetime.AppendLocal)
	case types.KindYearMonthInterval:
		return intervalAppender[int32](t, style)
	case types.KindDayTimeInterval:
		return intervalAppender[int64](t, style)
	case types.KindCalendarInterval:
		return slotAppender(func(dst []byte, x columnar.CalendarInterval) []byte { return datetime.Calendar(x).Append(dst) })
	case types.KindVariant:
		if style == Hive {
			zone = time.UTC // as spark-sql has it
		}
		printer := &variant.Printer{Clock: datetime.NewClock(zone), Float: AppendFloat, Double: AppendDouble}
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return printer.Append(dst, variant.Open(v.Bytes(i)))
		}
	default:
		return func([]byte, *columnar.Vector, int) []byte {
			panic(sqlerr.New(sqlerr.Unsupported, "values of type %s cannot be written as text", t.SQL()))
		}
	}
}

func slotAppender[T columnar.Slot](write func([]byte, T) []byte) Appender {
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		return write(dst, columnar.Values[T](v)[i])
	}
}

func appendBool(dst []byte, v *columnar.Vector, i int) []byte {
	return strconv.AppendBool(dst, columnar.Values[bool](v)[i])
}

func appendInt[T int32 | int64](dst []byte, v *columnar.Vector, i int) []byte {
	return decimal.AppendInt64(dst, int64(columnar.Values[T](v)[i]), 0)
}

func appendBytes(dst []byte, v *columnar.Vector, i int) []byte {
	return append(dst, v.Bytes(i)...)
}

func appendHexList(dst []byte, v *columnar.Vector, i int) []byte {
	const digits = "0123456789ABCDEF"
	dst = append(dst, '[')
	for k, c := range v.Bytes(i) {
		if k > 0 {
			dst = append(dst, ' ')
		}
		dst = append(dst, digits[c>>4], digits[c&15])
	}
	return append(dst, ']')
}

func decimalAppender(scale int, style Style) Appender {
	write := decimal.Append
	if style == LegacyCast || style == CSV {
		write = appendScientific
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		const alwaysPlain = 6 // no style gives an exponent at this scale
		if !v.Wide() && scale <= alwaysPlain {
			return decimal.AppendInt64(dst, columnar.Values[int64](v)[i], scale)
		}
		return write(dst, v.Decimal(i), scale)
	}
}

func intervalAppender[T int32 | int64](t *types.Type, style Style) Appender {
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		x := datetime.Interval{From: datetime.Field(t.From), To: datetime.Field(t.To), Value: int64(columnar.Values[T](v)[i])}
		if style != Hive {
			return x.Append(dst)
		}
		if t.To != types.Second {
			x.Value -= x.Value % x.To.Size()
		}
		return x.AppendHive(dst)
	}
}
