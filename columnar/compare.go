package columnar

import (
	"bytes"
	"cmp"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/simd"
)

// Compare orders row i of a and row j of b, which are flat and of one type, as Spark does: NULL is
// least, NaN is greatest and equals itself, -0 equals 0, and nested values go member by member.
// It is the general case; hot loops over one layout have their own.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		return simd.Bit(bNull) - simd.Bit(aNull)
	}
	switch LayoutOf(a.Type) {
	case LayoutBool:
		return simd.Bit(Values[bool](a)[i]) - simd.Bit(Values[bool](b)[j])
	case LayoutInt32:
		return cmp.Compare(Values[int32](a)[i], Values[int32](b)[j])
	case LayoutFloat32:
		return CompareFloats(Values[float32](a)[i], Values[float32](b)[j])
	case LayoutFloat64:
		return CompareFloats(Values[float64](a)[i], Values[float64](b)[j])
	case LayoutCalendar:
		x := Values[CalendarInterval](a)[i]
		y := Values[CalendarInterval](b)[j]
		if a.Type.IsFullInterval() {
			return x.Length().Cmp(y.Length())
		}
		return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days), cmp.Compare(x.Micros, y.Micros))
	case LayoutBytes:
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	case LayoutList:
		x, y := a.Span(i), b.Span(j)
		for k := range min(x.Len(), y.Len()) {
			if order := compareChildren(a, x.Start()+k, b, y.Start()+k); order != 0 {
				return order
			}
		}
		return cmp.Compare(x.Len(), y.Len())
	case LayoutStruct:
		return compareChildren(a, i, b, j)
	}
	if a.Type.Kind == types.KindDecimal {
		return a.Decimal(i).Cmp(b.Decimal(j))
	}
	return cmp.Compare(Values[int64](a)[i], Values[int64](b)[j])
}

func compareChildren(a *Vector, i int, b *Vector, j int) int {
	for c, child := range a.Children {
		if order := Compare(child, i, b.Children[c], j); order != 0 {
			return order
		}
	}
	return 0
}

// CompareFloats orders x and y with NaN greatest.
func CompareFloats[T float32 | float64](x, y T) int {
	return cmp.Compare(-y, -x) // cmp puts NaN least
}

// Compare orders two values of one type as [Compare] does.
func (x Value) Compare(y Value) int {
	if x.Null || y.Null {
		return simd.Bit(y.Null) - simd.Bit(x.Null)
	}
	if len(x.Elems)+len(y.Elems) > 0 {
		return Compare(x.Vector(), 0, y.Vector(), 0)
	}
	if x.Type != nil && x.Type.IsFullInterval() {
		return x.Interval().Length().Cmp(y.Interval().Length())
	}
	return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days), cmp.Compare(x.Int, y.Int),
		CompareFloats(x.Float, y.Float), x.Decimal.Cmp(y.Decimal), cmp.Compare(x.Text, y.Text))
}
