package pgtypes

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// PostgreSQL counts time from 2000-01-01.
const (
	epochDays   = 10957
	epochMicros = epochDays * datetime.MicrosPerDay
)

var wire = binary.BigEndian

func binaryEncoder(t *types.Type, zone *time.Location) text.Appender {
	switch t.Kind {
	case types.KindBoolean, types.KindNull:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			if columnar.Values[bool](v)[i] {
				return append(dst, 1)
			}
			return append(dst, 0)
		}
	case types.KindTinyInt, types.KindSmallInt:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return wire.AppendUint16(dst, uint16(columnar.Values[int32](v)[i]))
		}
	case types.KindInt:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return wire.AppendUint32(dst, uint32(columnar.Values[int32](v)[i]))
		}
	case types.KindBigInt:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return wire.AppendUint64(dst, uint64(columnar.Values[int64](v)[i]))
		}
	case types.KindFloat:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return wire.AppendUint32(dst, math.Float32bits(columnar.Values[float32](v)[i]))
		}
	case types.KindDouble:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return wire.AppendUint64(dst, math.Float64bits(columnar.Values[float64](v)[i]))
		}
	case types.KindDecimal:
		return func(dst []byte, v *columnar.Vector, i int) []byte { return appendNumeric(dst, v.Decimal(i), t.Scale) }
	case types.KindDate:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			days := columnar.Values[int32](v)[i]
			if days <= math.MinInt32+epochDays {
				panic(tooEarly())
			}
			return wire.AppendUint32(dst, uint32(days-epochDays))
		}
	case types.KindTimestamp, types.KindTimestampNTZ:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			micros := columnar.Values[int64](v)[i]
			if micros <= math.MinInt64+epochMicros {
				panic(tooEarly())
			}
			return wire.AppendUint64(dst, uint64(micros-epochMicros))
		}
	case types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			x := intervalAt(v, i)
			return wire.AppendUint32(wire.AppendUint32(wire.AppendUint64(dst, uint64(x.Micros)), uint32(x.Days)), uint32(x.Months))
		}
	case types.KindArray:
		elem, _ := Of(t.Elem)
		return binaryArray(elem.OID, NewEncoder(t.Elem, Binary, zone))
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte { return append(dst, v.Bytes(i)...) }
}

func tooEarly() error {
	return sqlerr.New("DATETIME_OVERFLOW", "a date in the result is too early for PostgreSQL's binary format")
}

// AppendField appends the length of row i of the flat vector v and then its value, or -1 for NULL.
func AppendField(dst []byte, encode text.Appender, v *columnar.Vector, i int) []byte {
	dst = append(dst, 0xff, 0xff, 0xff, 0xff)
	if v.Valid != nil && !v.Valid.Get(i) {
		return dst
	}
	start := len(dst)
	dst = encode(dst, v, i)
	wire.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func binaryArray(elem OID, encode text.Appender) text.Appender {
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		elements, span := v.Children[0], v.Span(i)
		dst = wire.AppendUint32(dst, uint32(min(span.Len(), 1)))
		dst = wire.AppendUint32(dst, 0)
		hasNull := len(dst) - 1
		dst = wire.AppendUint32(dst, elem)
		if span.Len() > 0 {
			dst = wire.AppendUint32(wire.AppendUint32(dst, uint32(span.Len())), 1)
		}
		for at := span.Start(); at < span.End(); at++ {
			if elements.IsNull(at) {
				dst[hasNull] = 1
			}
			dst = AppendField(dst, encode, elements, at)
		}
		return dst
	}
}

// A numeric is groups of four digits, aligned at the point.
const (
	groupBase    = 10000
	negativeSign = 0x4000
)

func appendNumeric(dst []byte, x decimal.Int128, scale int) []byte {
	var sign uint16
	if x.Hi < 0 {
		sign = negativeSign
		x = x.Neg()
	}
	var groups [11]uint16 // from the last
	count, hi, lo := 0, uint64(x.Hi), x.Lo
	if partial := scale % 4; partial != 0 {
		var digits uint64
		hi, lo, digits = divide(hi, lo, uint64(decimal.Pow10Int64(partial)))
		groups[0] = uint16(digits) * uint16(decimal.Pow10Int64(4-partial))
		count = 1
	}
	for ; hi != 0; count++ {
		var digits uint64
		hi, lo, digits = divide(hi, lo, groupBase)
		groups[count] = uint16(digits)
	}
	for ; lo != 0; count++ {
		groups[count], lo = uint16(lo%groupBase), lo/groupBase
	}
	first := 0
	for first < count && groups[first] == 0 {
		first++
	}
	weight := count - 1 - (scale+3)/4
	if first == count {
		weight = 0
	}
	dst = wire.AppendUint64(dst, uint64(count-first)<<48|uint64(uint16(weight))<<32|uint64(sign)<<16|uint64(scale))
	for at := count - 1; at >= first; at-- {
		dst = wire.AppendUint16(dst, groups[at])
	}
	return dst
}

func divide(hi, lo, divisor uint64) (quotientHi, quotientLo, remainder uint64) {
	if hi != 0 {
		quotientHi, hi = hi/divisor, hi%divisor
	}
	quotientLo, remainder = bits.Div64(hi, lo, divisor)
	return quotientHi, quotientLo, remainder
}
