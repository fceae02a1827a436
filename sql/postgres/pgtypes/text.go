package pgtypes

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/json"
)

// NewEncoder returns the appender of the rows, not NULL, of flat vectors of type t, as values of
// the type that [Of] gives. For a value that the format cannot hold it panics with a [*sqlerr.Error].
func NewEncoder(t *types.Type, format Format, zone *time.Location) text.Appender {
	switch reported, _ := Of(t); {
	case reported.Name == "json":
		return json.NewAppender(t, zone)
	case t.Kind == types.KindString:
		return appendString
	case format == Binary:
		return binaryEncoder(t, zone)
	}
	return textEncoder(t, zone)
}

// NewTextForm is like [NewEncoder] for text, but writes rows and arrays of arrays as PostgreSQL does, not as JSON.
func NewTextForm(t *types.Type, zone *time.Location) text.Appender {
	switch {
	case t.Kind == types.KindStruct:
		return textRow(t, zone)
	case t.Kind != types.KindArray || t.Contains(types.KindMap, types.KindVariant):
		return NewEncoder(t, Text, zone)
	case t.Elem.Kind != types.KindArray:
		return textArray(NewTextForm(t.Elem, zone), appendElement)
	}
	nested := textArray(NewTextForm(t.Elem, zone), func(dst, value []byte) []byte { return append(dst, value...) })
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		if !hasElements(v, i) {
			return append(dst, "{}"...) // such an array has no dimensions
		}
		return nested(dst, v, i)
	}
}

// hasElements reports whether row i of v is, or has within its arrays, a value that is not an array.
func hasElements(v *columnar.Vector, i int) bool {
	if v.Type.Kind != types.KindArray || v.IsNull(i) {
		return v.Type.Kind != types.KindArray
	}
	for at := v.Span(i).Start(); at < v.Span(i).End(); at++ {
		if hasElements(v.Children[0], at) {
			return true
		}
	}
	return false
}

func textRow(t *types.Type, zone *time.Location) text.Appender {
	fields := make([]text.Appender, len(t.Fields))
	for k, field := range t.Fields {
		fields[k] = NewTextForm(field.Type, zone)
	}
	var written []byte
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		dst = append(dst, '(')
		for k, field := range fields {
			if k > 0 {
				dst = append(dst, ',')
			}
			if !v.Children[k].IsNull(i) {
				written = field(written[:0], v.Children[k], i)
				dst = appendField(dst, written)
			}
		}
		return append(dst, ')')
	}
}

func appendField(dst, value []byte) []byte {
	if len(value) > 0 && !bytes.ContainsAny(value, "(),\"\\ \t\n\r\v\f") {
		return append(dst, value...)
	}
	dst = append(dst, '"')
	for _, c := range value {
		if c == '"' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func appendString(dst []byte, v *columnar.Vector, i int) []byte {
	value := v.Bytes(i)
	if !utf8.Valid(value) {
		panic(sqlerr.New("INVALID_UTF8_STRING", "a string in the result is not valid UTF-8").WithHint("Cast it to bytea, or use make_valid_utf8."))
	}
	return append(dst, value...)
}

func textEncoder(t *types.Type, zone *time.Location) text.Appender {
	switch t.Kind {
	case types.KindBoolean:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			if columnar.Values[bool](v)[i] {
				return append(dst, 't')
			}
			return append(dst, 'f')
		}
	case types.KindFloat:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return appendFloat(dst, float64(columnar.Values[float32](v)[i]), 32)
		}
	case types.KindDouble:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return appendFloat(dst, columnar.Values[float64](v)[i], 64)
		}
	case types.KindBinary:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return hex.AppendEncode(append(dst, `\x`...), v.Bytes(i))
		}
	case types.KindDate:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			days := columnar.Values[int32](v)[i]
			return appendEra(appendDate(dst, days), days)
		}
	case types.KindTimestampNTZ:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			local := columnar.Values[int64](v)[i]
			days := datetime.DateOf(local)
			return appendEra(appendLocal(dst, days, datetime.FloorMod(local, datetime.MicrosPerDay)), days)
		}
	case types.KindTimestamp:
		clock := datetime.NewClock(zone)
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			instant := columnar.Values[int64](v)[i]
			days, micros := clock.Split(instant)
			offset := clock.Offset(instant)
			dst = datetime.AppendOffset(appendLocal(dst, days, micros), offset)
			if offset%datetime.MicrosPerHour == 0 {
				dst = dst[:len(dst)-len(":00")]
			}
			return appendEra(dst, days)
		}
	case types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
		return func(dst []byte, v *columnar.Vector, i int) []byte { return appendInterval(dst, intervalAt(v, i)) }
	case types.KindArray:
		return textArray(NewEncoder(t.Elem, Text, zone), appendElement)
	}
	return text.Scalar(t, text.Cast, zone)
}

// appendFloat appends the fewest digits that read back as x, which has 32 or 64 bits.
func appendFloat(dst []byte, x float64, bits int) []byte {
	least, limit := 1e-4, 1e15
	if bits == 32 {
		least, limit = float64(float32(least)), 1e6
	}
	switch size := math.Abs(x); {
	case size == 0 || size >= least && size < limit:
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, bits)
}

// The dates of 0001-01-01 and 9999-12-31.
const firstCommonDay, lastShortDay = -719162, 2932896

func appendDate(dst []byte, days int32) []byte {
	if days >= firstCommonDay && days <= lastShortDay {
		return datetime.AppendDate(dst, days)
	}
	year, month, day := datetime.Civil(days)
	if year <= 0 {
		year = 1 - year
	}
	dst = datetime.AppendPadded(dst, uint64(year), 4)
	dst = datetime.AppendPadded(append(dst, '-'), uint64(month), 2)
	return datetime.AppendPadded(append(dst, '-'), uint64(day), 2)
}

func appendLocal(dst []byte, days int32, micros int64) []byte {
	return datetime.AppendTime(append(appendDate(dst, days), ' '), micros)
}

func appendEra(dst []byte, days int32) []byte {
	if days < firstCommonDay {
		return append(dst, " BC"...)
	}
	return dst
}

func textArray(element text.Appender, quote func(dst, value []byte) []byte) text.Appender {
	var written []byte
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		elements, span := v.Children[0], v.Span(i)
		dst = append(dst, '{')
		for at := span.Start(); at < span.End(); at++ {
			if at > span.Start() {
				dst = append(dst, ',')
			}
			if elements.IsNull(at) {
				dst = append(dst, "NULL"...)
				continue
			}
			written = element(written[:0], elements, at)
			dst = quote(dst, written)
		}
		return append(dst, '}')
	}
}

func appendElement(dst, value []byte) []byte {
	if len(value) > 0 && !bytes.ContainsAny(value, "{},\"\\ \t\n\r\v\f") && !bytes.EqualFold(value, []byte("null")) {
		return append(dst, value...)
	}
	dst = append(dst, '"')
	for _, c := range value {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
