package arrowconv

import (
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Record returns a record that shows a batch, and is good for as long as the batch is unchanged.
// schema is from [Schema]. Its memory is Go's, so it need not be released.
func Record(schema *arrow.Schema, batch *columnar.Batch) (_ arrow.Record, err error) {
	defer sqlerr.Recover(&err)
	columns := make([]arrow.Array, len(batch.Columns))
	for i, v := range batch.Columns {
		columns[i] = array.MakeFromData(export(v, schema.Field(i).Type))
	}
	return array.NewRecord(schema, columns, int64(batch.Rows)), nil
}

func buffer[T any](values []T) *arrowmemory.Buffer {
	return arrowmemory.NewBufferBytes(memory.Bytes(values))
}

func export(v *columnar.Vector, t arrow.DataType) arrow.ArrayData {
	v = v.Flat(new(columnar.Vector))
	buffers := []*arrowmemory.Buffer{nil}
	nulls := v.NullCount()
	if nulls > 0 && v.Type.Kind != types.KindNull {
		buffers[0] = buffer(v.Valid)
	}
	var children []arrow.ArrayData
	switch v.Type.Kind {
	case types.KindNull:
	case types.KindBoolean:
		bits := make(columnar.Bitmap, columnar.BitmapWords(v.Len()))
		for i, x := range columnar.Values[bool](v) {
			bits.Put(i, x)
		}
		buffers = append(buffers, buffer(bits))
	case types.KindTinyInt:
		buffers = append(buffers, buffer(converted[int8](columnar.Values[int32](v))))
	case types.KindSmallInt:
		buffers = append(buffers, buffer(converted[int16](columnar.Values[int32](v))))
	case types.KindDecimal:
		buffers = append(buffers, buffer(exportDecimals(v)))
	case types.KindCalendarInterval:
		buffers = append(buffers, buffer(exportIntervals(v)))
	case types.KindString, types.KindBinary:
		offsets, text := exportBytes(v)
		buffers = append(buffers, buffer(offsets), buffer(text))
	case types.KindArray, types.KindMap:
		offsets, elements := exportElements(v)
		buffers = append(buffers, buffer(offsets))
		elem := t.(arrow.ListLikeType).Elem()
		if v.Type.Kind == types.KindArray {
			children = []arrow.ArrayData{export(elements[0], elem)}
		} else {
			children = []arrow.ArrayData{array.NewData(elem, elements[0].Len(), []*arrowmemory.Buffer{nil}, exportFields(elements, elem), 0, 0)}
		}
	case types.KindStruct:
		children = exportFields(v.Children, t)
	default:
		buffers = append(buffers, buffer(v.Slots()))
	}
	return array.NewData(t, v.Len(), buffers, children, nulls, 0)
}

func exportFields(fields []*columnar.Vector, t arrow.DataType) []arrow.ArrayData {
	children := make([]arrow.ArrayData, len(fields))
	for i, field := range fields {
		children[i] = export(field, t.(*arrow.StructType).Field(i).Type)
	}
	return children
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32
}

func converted[To, From integer](values []From) []To {
	out := make([]To, len(values))
	for i, x := range values {
		out[i] = To(x)
	}
	return out
}

func exportDecimals(v *columnar.Vector) []decimal128.Num {
	out := make([]decimal128.Num, v.Len())
	for i := range out {
		x := v.Decimal(i)
		out[i] = decimal128.New(x.Hi, x.Lo)
	}
	return out
}

func exportIntervals(v *columnar.Vector) []arrow.MonthDayNanoInterval {
	out := make([]arrow.MonthDayNanoInterval, v.Len())
	for i, x := range columnar.Values[columnar.CalendarInterval](v) {
		out[i] = arrow.MonthDayNanoInterval{Months: x.Months, Days: x.Days, Nanoseconds: x.Micros * 1000}
		if out[i].Nanoseconds/1000 != x.Micros && !v.IsNull(i) {
			panic(sqlerr.New("CAST_OVERFLOW", "an interval of %d microseconds does not fit Arrow's nanoseconds", x.Micros))
		}
	}
	return out
}

// offsetsOf returns where each row would start if all were end to end. If they are so already, it also
// returns where the first starts, and otherwise -1.
func offsetsOf(v *columnar.Vector) (offsets []int32, start int) {
	offsets = make([]int32, v.Len()+1)
	size := 0
	for i, span := range columnar.Values[columnar.Span](v) {
		switch {
		case v.IsNull(i) || span.Len() == 0:
			span = 0
		case size == 0:
			start = span.Start()
		case start+size != span.Start():
			start = -1 << 62
		}
		size += span.Len()
		if size > math.MaxInt32 {
			panic(sqlerr.New(sqlerr.LimitExceeded, "a column of one Arrow record is past the limit of 2 GB"))
		}
		offsets[i+1] = int32(size)
	}
	return offsets, max(start, -1)
}

func exportBytes(v *columnar.Vector) (offsets []int32, text []byte) {
	offsets, start := offsetsOf(v)
	size := int(offsets[v.Len()])
	if start >= 0 {
		return offsets, v.Heap()[start : start+size]
	}
	text = make([]byte, 0, size)
	for i := range v.Len() {
		if !v.IsNull(i) {
			text = append(text, v.Bytes(i)...)
		}
	}
	return offsets, text
}

func exportElements(v *columnar.Vector) (offsets []int32, children []*columnar.Vector) {
	offsets, start := offsetsOf(v)
	var rows []int32
	for i := 0; start < 0 && i < v.Len(); i++ {
		for k := range offsets[i+1] - offsets[i] {
			rows = append(rows, int32(v.Span(i).Start())+k)
		}
	}
	for _, child := range v.Children {
		view := new(columnar.Vector)
		if start >= 0 {
			view.Slice(child, start, start+int(offsets[v.Len()]))
		} else {
			view.Take(child, rows)
		}
		children = append(children, view)
	}
	return offsets, children
}
