package arrowconv

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Vector returns a flat, read-only vector that shows an array, and is good until that is released.
// The array must be of type t, as [FromSchema] reads types.
func Vector(a arrow.Array, t *types.Type) (v *columnar.Vector, err error) {
	defer sqlerr.Recover(&err)
	if found := sqlType(a.DataType()); !found.Equal(t) {
		return nil, sqlerr.New("ARROW_TYPE_MISMATCH", "an Arrow array is %s, which is %s and not %s", a.DataType(), found.SQL(), t.SQL())
	}
	return imported(a, t), nil
}

func imported(a arrow.Array, t *types.Type) *columnar.Vector {
	if a.Len() == 0 || t.Kind == types.KindNull {
		return columnar.NewVector(t, a.Len())
	}
	v := new(columnar.Vector)
	switch a := a.(type) {
	case *array.Dictionary:
		importDictionary(v, a, t)
	case *array.Struct:
		v.Reset(t, a.Len())
		for i, field := range t.Fields {
			v.Children[i] = imported(a.Field(i), field.Type)
		}
	case array.ListLike:
		importLists(v, a, t)
	default:
		if columnar.LayoutOf(t) == columnar.LayoutBytes {
			importBytes(v, a, t)
		} else {
			importFixed(v, a, t)
		}
	}
	for i := 0; i < a.Len() && a.NullN() > 0; i++ {
		if a.IsNull(i) {
			v.SetNull(i)
		}
	}
	return v
}

func importDictionary(v *columnar.Vector, a *array.Dictionary, t *types.Type) {
	dictionary := imported(a.Dictionary(), t)
	rows := make([]int32, a.Len())
	if dictionary.Len() == 0 {
		dictionary.AppendNull()
	}
	for i := range rows {
		if !a.IsValid(i) {
			continue
		}
		code := a.GetValueIndex(i)
		if code < 0 || code >= a.Dictionary().Len() {
			panic(sqlerr.New("ARROW_TYPE_MISMATCH", "an Arrow dictionary of %d values has the index %d", a.Dictionary().Len(), code))
		}
		rows[i] = int32(code)
	}
	v.Take(dictionary, rows)
}

func span(start, end int64) columnar.Span {
	if err := columnar.CheckLength(end - start); err != nil {
		panic(err)
	}
	return columnar.MakeSpan(int(start), int(end-start))
}

func importLists(v *columnar.Vector, a array.ListLike, t *types.Type) {
	v.Reset(t, a.Len())
	spans := columnar.Values[columnar.Span](v)
	first, _ := a.ValueOffsets(0)
	_, last := a.ValueOffsets(a.Len() - 1)
	for i := range spans {
		if start, end := a.ValueOffsets(i); a.IsValid(i) {
			spans[i] = span(start-first, end-first)
		}
	}
	elements := array.NewSlice(a.ListValues(), first, last)
	defer elements.Release()
	if t.Kind == types.KindArray {
		v.Children[0] = imported(elements, t.Elem)
		return
	}
	entries := elements.(*array.Struct)
	v.Children[0], v.Children[1] = imported(entries.Field(0), t.Key), imported(entries.Field(1), t.Elem)
	if v.Children[0].NullCount() > 0 {
		panic(sqlerr.New("NULL_MAP_KEY", "an Arrow map has a NULL key"))
	}
}

func importBytes(v *columnar.Vector, a arrow.Array, t *types.Type) {
	v.Reset(t, a.Len())
	switch a := a.(type) {
	case array.BinaryLike:
		v.ShareHeap(a.ValueBytes())
		spans := columnar.Values[columnar.Span](v)
		first := a.ValueOffset64(0)
		for i := range spans {
			start := a.ValueOffset64(i) - first
			spans[i] = span(start, start+int64(a.ValueLen(i)))
		}
	case interface{ Value(int) string }:
		for i := range v.Len() {
			v.SetText(i, a.Value(i))
		}
	case interface{ Value(int) []byte }:
		for i := range v.Len() {
			v.SetBytes(i, a.Value(i))
		}
	}
}

func importFixed(v *columnar.Vector, a arrow.Array, t *types.Type) {
	const millisPerDay = 24 * 60 * 60 * 1000
	switch a := a.(type) {
	case *array.Int8:
		columnar.Wrap(v, t, converted[int32](a.Int8Values()))
	case *array.Uint8:
		columnar.Wrap(v, t, converted[int32](a.Uint8Values()))
	case *array.Int16:
		columnar.Wrap(v, t, converted[int32](a.Int16Values()))
	case *array.Uint16:
		columnar.Wrap(v, t, converted[int32](a.Uint16Values()))
	case *array.Uint32:
		columnar.Wrap(v, t, converted[int64](a.Uint32Values()))
	case *array.Int32, *array.Date32, *array.MonthInterval:
		columnar.Wrap(v, t, slots[int32](a))
	case *array.Int64:
		columnar.Wrap(v, t, a.Int64Values())
	case *array.Float32:
		columnar.Wrap(v, t, a.Float32Values())
	case *array.Float64:
		columnar.Wrap(v, t, a.Float64Values())
	case *array.Timestamp, *array.Duration:
		importTimes(v, a, t)
	case *array.Boolean:
		fill(v, a, t, func(i int) (bool, bool) { return a.Value(i), true })
	case *array.Float16:
		fill(v, a, t, func(i int) (float32, bool) { return a.Value(i).Float32(), true })
	case *array.Date64:
		fill(v, a, t, func(i int) (int32, bool) {
			days := int32(a.Value(i) / millisPerDay)
			return days, int64(days)*millisPerDay == int64(a.Value(i))
		})
	case *array.MonthDayNanoInterval:
		fill(v, a, t, func(i int) (columnar.CalendarInterval, bool) {
			x := a.Value(i)
			return columnar.CalendarInterval{Months: x.Months, Days: x.Days, Micros: x.Nanoseconds / 1000}, x.Nanoseconds%1000 == 0
		})
	case *array.Uint64:
		importDecimals(v, a, t, func(i int) decimal.Int128 { return decimal.Int128{Lo: a.Value(i)} })
	case *array.Decimal128:
		importDecimals(v, a, t, func(i int) decimal.Int128 { return decimal.Int128{Hi: a.Value(i).HighBits(), Lo: a.Value(i).LowBits()} })
	}
}

func slots[T int32 | int64](a arrow.Array) []T {
	return arrow.GetValues[T](a.Data(), 1)
}

// fill sets each row that is not NULL to what value returns, unless that is not exact.
func fill[T columnar.Slot](v *columnar.Vector, a arrow.Array, t *types.Type, value func(i int) (x T, exact bool)) {
	out := make([]T, a.Len())
	for i := range out {
		exact := a.IsNull(i)
		if !exact {
			out[i], exact = value(i)
		}
		if !exact {
			failInexact(a, i, t)
		}
	}
	columnar.Wrap(v, t, out)
}

func failInexact(a arrow.Array, i int, t *types.Type) {
	panic(sqlerr.New("CAST_OVERFLOW", "an Arrow array of %s has the value %s, which %s cannot hold exactly", a.DataType(), a.ValueStr(i), t.SQL()))
}

func importTimes(v *columnar.Vector, a arrow.Array, t *types.Type) {
	values := slots[int64](a)
	switch unit := a.DataType().(arrow.TemporalWithUnit).TimeUnit(); unit {
	case arrow.Microsecond:
		columnar.Wrap(v, t, values)
	case arrow.Nanosecond:
		fill(v, a, t, func(i int) (int64, bool) { return values[i] / 1000, values[i]%1000 == 0 })
	default:
		factor := unit.Multiplier().Microseconds()
		fill(v, a, t, func(i int) (int64, bool) { return values[i] * factor, values[i]*factor/factor == values[i] })
	}
}

func importDecimals(v *columnar.Vector, a arrow.Array, t *types.Type, value func(i int) decimal.Int128) {
	v.Reset(t, a.Len())
	for i := range a.Len() {
		if a.IsNull(i) {
			continue
		}
		if !value(i).FitsPrecision(t.Precision) {
			failInexact(a, i, t)
		}
		v.SetDecimal(i, value(i))
	}
}
