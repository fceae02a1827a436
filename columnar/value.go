package columnar

import (
	"math"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
)

// A Value is one value as plain data, for literals, statistics and options. It is not for loops over rows.
type Value struct {
	Type *types.Type
	Null bool
	// Int is a boolean (0 or 1), any int32 or int64 slot, or a calendar interval's microseconds.
	Int int64
	// Months and Days are the rest of a calendar interval.
	Months, Days int32
	// Float is a FLOAT or a DOUBLE.
	Float float64
	// Decimal is a decimal's unscaled value.
	Decimal decimal.Int128
	// Text is a string, binary or variant.
	Text string
	// Elems are an array's elements, a struct's fields, or a map's keys and values in turn.
	Elems []Value
}

// NullValue returns the NULL of type t.
func NullValue(t *types.Type) Value {
	return Value{Type: t, Null: true}
}

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	return Value{Type: types.Boolean, Int: int64(simd.Bit(b))}
}

// IntValue returns the value of type t whose slot is x. For a decimal, x is unscaled.
func IntValue(t *types.Type, x int64) Value {
	if t.Kind == types.KindDecimal {
		return Value{Type: t, Decimal: decimal.FromInt64(x)}
	}
	return Value{Type: t, Int: x}
}

// DoubleValue returns a DOUBLE.
func DoubleValue(x float64) Value {
	return Value{Type: types.Double, Float: x}
}

// StringValue returns a STRING.
func StringValue(s string) Value {
	return Value{Type: types.String, Text: s}
}

// Identical reports whether x and y have the same type and the same bits.
func (x Value) Identical(y Value) bool {
	return x.Type.Equal(y.Type) && x.Null == y.Null && x.Int == y.Int && x.Months == y.Months && x.Days == y.Days &&
		math.Float64bits(x.Float) == math.Float64bits(y.Float) && x.Decimal == y.Decimal && x.Text == y.Text &&
		slices.EqualFunc(x.Elems, y.Elems, Value.Identical)
}

// Value returns a copy of row i.
func (v *Vector) Value(i int) Value {
	x := Value{Type: v.Type, Null: v.IsNull(i)}
	if x.Null {
		return x
	}
	if v.Dict != nil {
		v, i = v.Dict, int(v.Codes()[i])
	}
	switch LayoutOf(v.Type) {
	case LayoutBool:
		x.Int = int64(simd.Bit(Values[bool](v)[i]))
	case LayoutInt32:
		x.Int = int64(Values[int32](v)[i])
	case LayoutFloat32:
		x.Float = float64(Values[float32](v)[i])
	case LayoutFloat64:
		x.Float = Values[float64](v)[i]
	case LayoutCalendar:
		interval := Values[CalendarInterval](v)[i]
		x.Months, x.Days, x.Int = interval.Months, interval.Days, interval.Micros
	case LayoutBytes:
		x.Text = string(v.Bytes(i))
	case LayoutList:
		for row := v.Span(i).Start(); row < v.Span(i).End(); row++ {
			x.Elems = v.appendChildValues(x.Elems, row)
		}
	case LayoutStruct:
		x.Elems = v.appendChildValues(nil, i)
	default:
		if v.Type.Kind == types.KindDecimal {
			x.Decimal = v.Decimal(i)
		} else {
			x.Int = Values[int64](v)[i]
		}
	}
	return x
}

func (v *Vector) appendChildValues(values []Value, row int) []Value {
	for _, child := range v.Children {
		values = append(values, child.Value(row))
	}
	return values
}

// AppendValue adds x, which must be of the type of v.
func (v *Vector) AppendValue(x Value) {
	if x.Null {
		v.AppendNull()
		return
	}
	switch LayoutOf(v.Type) {
	case LayoutBool:
		Append(v, x.Int != 0)
	case LayoutInt32:
		Append(v, int32(x.Int))
	case LayoutFloat32:
		Append(v, float32(x.Float))
	case LayoutFloat64:
		Append(v, x.Float)
	case LayoutCalendar:
		Append(v, CalendarInterval{Months: x.Months, Days: x.Days, Micros: x.Int})
	case LayoutBytes:
		v.AppendText(x.Text)
	case LayoutList:
		start := v.Children[0].n
		v.appendToChildren(x.Elems)
		v.SetList(v.Grow(1), start)
	case LayoutStruct:
		v.appendToChildren(x.Elems)
		v.Grow(1)
	default:
		if v.Type.Kind == types.KindDecimal {
			v.SetDecimal(v.Grow(1), x.Decimal)
		} else {
			Append(v, x.Int)
		}
	}
}

func (v *Vector) appendToChildren(values []Value) {
	for i, x := range values {
		v.Children[i%len(v.Children)].AppendValue(x)
	}
}

// Vector returns a vector of the one row x.
func (x Value) Vector() *Vector {
	v := NewVector(x.Type, 0)
	v.AppendValue(x)
	return v
}

// Repeat returns a constant vector that has x in each of n rows.
func (x Value) Repeat(n int) *Vector {
	v := new(Vector)
	v.Take(x.Vector(), make([]int32, n))
	v.Const = n > 0
	return v
}
