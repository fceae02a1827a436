package json

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/sources/infer"
)

// A purpose is what JSON is written for.
type purpose uint8

const (
	// forFile keeps every value: microseconds, and map keys that can be read back.
	forFile purpose = iota
	// forFunction is Spark's to_json.
	forFunction
	// forDisplay is like forFile, with times as CAST writes them.
	forDisplay
)

// An encoding makes the appenders of one way of writing JSON.
type encoding struct {
	infer.Notation
	purpose    purpose
	omitsNulls bool
	pretty     bool
}

// NewAppender returns the appender of any row of type t, for showing results: NULL fields are kept,
// and times have the form that CAST gives them.
func NewAppender(t *types.Type, zone *time.Location) text.Appender {
	return (&encoding{purpose: forDisplay, Notation: infer.Notation{Zone: zone}}).cell(t)
}

// cell returns the appender of any row, flat or not.
func (e *encoding) cell(t *types.Type) text.Appender {
	value := e.value(t)
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		return appendCell(dst, value, v, i)
	}
}

func appendCell(dst []byte, value text.Appender, v *columnar.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "null"...)
	}
	if v.Dict != nil {
		v, i = v.Dict, int(v.Codes()[i])
	}
	return value(dst, v, i)
}

// value returns the appender of a flat row that is not NULL.
func (e *encoding) value(t *types.Type) text.Appender {
	switch t.Kind {
	case types.KindArray:
		return list("[]", nil, e.value(t.Elem))
	case types.KindMap:
		return list("{}", e.key(t.Key), e.value(t.Elem))
	case types.KindStruct:
		object := e.object(t.Fields)
		return func(dst []byte, v *columnar.Vector, i int) []byte { return object.append(dst, v.Children, i) }
	case types.KindString:
		return func(dst []byte, v *columnar.Vector, i int) []byte { return jsontext.AppendQuoted(dst, v.Bytes(i)) }
	case types.KindBinary:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes(i)), '"')
		}
	case types.KindDouble:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return appendDouble(dst, columnar.Values[float64](v)[i])
		}
	case types.KindFloat:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			x := columnar.Values[float32](v)[i]
			if x-x != 0 {
				return appendDouble(dst, float64(x))
			}
			return text.AppendFloat(dst, x)
		}
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		return e.datetime(t)
	case types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
		return quoted(text.Scalar(t, text.Cast, nil))
	}
	if e.purpose == forFunction {
		return text.Scalar(t, text.LegacyCast, e.Zone)
	}
	return text.Scalar(t, text.Cast, e.Zone)
}

// appendDouble quotes NaN and the infinities, which JSON has no number for.
func appendDouble(dst []byte, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(text.AppendDouble(append(dst, '"'), x), '"')
	}
	return text.AppendDouble(dst, x)
}

func quoted(plain text.Appender) text.Appender {
	var scratch []byte
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		scratch = plain(scratch[:0], v, i)
		return jsontext.AppendQuoted(dst, scratch)
	}
}

func (e *encoding) datetime(t *types.Type) text.Appender {
	clock := datetime.NewClock(nil)
	pattern := e.Date
	switch t.Kind {
	case types.KindTimestamp:
		clock = datetime.NewClock(e.Zone)
		pattern = e.Timestamp
	case types.KindTimestampNTZ:
		pattern = e.Local
	}
	switch {
	case pattern != nil:
		return quoted(e.Appender(t, func(err error) { panic(err) }))
	case t.Kind == types.KindDate:
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			return append(datetime.AppendDate(append(dst, '"'), columnar.Values[int32](v)[i]), '"')
		}
	case e.purpose == forDisplay:
		return quoted(text.Scalar(t, text.Cast, e.Zone))
	}
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		instant := columnar.Values[int64](v)[i]
		days, micros := clock.Split(instant)
		if e.purpose == forFunction {
			micros -= micros % datetime.MicrosPerMilli
		}
		dst = datetime.AppendISO(append(dst, '"'), days, micros)
		if t.Kind == types.KindTimestampNTZ {
			return append(dst, '"')
		}
		if offset := clock.Offset(instant); offset != 0 {
			return append(datetime.AppendOffset(dst, offset), '"')
		}
		return append(dst, 'Z', '"')
	}
}

// key returns the appender of the keys of a map, in quotes.
func (e *encoding) key(t *types.Type) text.Appender {
	switch {
	case t.Kind == types.KindString:
		return e.value(t)
	case e.purpose == forFunction:
		return quoted(internalText(t))
	case t.IsNested() || t.IsNumeric() || t.Kind == types.KindBoolean:
		return quoted(text.NewAppender(t, text.Cast, e.Zone))
	}
	return e.value(t)
}

// internalText writes a value as Spark writes a map's key: a time as its number, and a struct as a list.
func internalText(t *types.Type) text.Appender {
	switch {
	case t.Kind == types.KindArray:
		return list("[]", nil, internalText(t.Elem))
	case t.Kind == types.KindStruct:
		fields := make([]text.Appender, len(t.Fields))
		for k, field := range t.Fields {
			fields[k] = internalText(field.Type)
		}
		return func(dst []byte, v *columnar.Vector, i int) []byte {
			dst = append(dst, '[')
			for k, field := range fields {
				dst = appendCell(append(dst, ","[:min(k, 1)]...), field, v.Children[k], i)
			}
			return append(dst, ']')
		}
	case t.IsDatetime() || t.IsInterval():
		return func(dst []byte, v *columnar.Vector, i int) []byte { return strconv.AppendInt(dst, v.Value(i).Int, 10) }
	}
	return text.Scalar(t, text.LegacyCast, nil)
}

// list returns the appender of an array, or with key of a map.
func list(brackets string, key, element text.Appender) text.Appender {
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		dst = append(dst, brackets[0])
		span := v.Span(i)
		for row := span.Start(); row < span.End(); row++ {
			if row > span.Start() {
				dst = append(dst, ',')
			}
			if key != nil {
				dst = append(key(dst, v.Children[0], row), ':')
			}
			dst = appendCell(dst, element, v.Children[len(v.Children)-1], row)
		}
		return append(dst, brackets[1])
	}
}

// An object writes the fields of a struct, or the columns of a row.
type object struct {
	fields     []field
	omitsNulls bool
}

type field struct {
	// label is a comma, the key and a colon, with room after it for one move of a fixed size.
	label []byte
	value text.Appender
}

const shortLabel = 16

func (e *encoding) object(fields types.Schema) *object {
	o := &object{omitsNulls: e.omitsNulls}
	for _, f := range fields {
		label := append(jsontext.AppendQuoted([]byte{','}, []byte(f.Name)), ':')
		o.fields = append(o.fields, field{label: slices.Grow(label, shortLabel), value: e.value(f.Type)})
	}
	return o
}

func (o *object) append(dst []byte, columns []*columnar.Vector, i int) []byte {
	start := len(dst)
	for k := range o.fields {
		f, v := &o.fields[k], columns[k]
		if o.omitsNulls && v.IsNull(i) {
			continue
		}
		if at := len(dst); len(f.label) <= shortLabel && cap(dst)-at >= shortLabel {
			*(*[shortLabel]byte)(dst[at : at+shortLabel]) = [shortLabel]byte(f.label[:shortLabel])
			dst = dst[:at+len(f.label)]
		} else {
			dst = append(dst, f.label...)
		}
		dst = appendCell(dst, f.value, v, i)
	}
	if len(dst) == start {
		return append(dst, "{}"...)
	}
	dst[start] = '{' // in place of the first comma
	return append(dst, '}')
}
