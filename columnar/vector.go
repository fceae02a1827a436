// Package columnar holds rows in memory, a column at a time, in Arrow's layouts.
//
// # Layout
//
// A [Vector] has one fixed-width slot a row, read with [Values]:
//
//	BOOLEAN, VOID                                       bool
//	TINYINT, SMALLINT, INT, DATE, year-month interval   int32
//	BIGINT, timestamps, day-time interval               int64 (times are microseconds)
//	FLOAT, DOUBLE                                       float32, float64
//	DECIMAL                                             int64, or decimal.Int128 once [Vector.Wide]
//	calendar interval                                   [CalendarInterval]
//	STRING, BINARY, VARIANT                             a [Span] of [Vector.Heap]
//	ARRAY, MAP                                          a [Span] of rows of the children
//	STRUCT                                              none; each child has a row for each row
//
// Spans may overlap, leave gaps and come in any order, so that picking rows copies no text and
// no elements. The slot of a NULL holds anything, except that a span there is in range. Every
// row of a VOID vector is NULL.
//
// # Ownership
//
// A vector is reused: its producer resets and refills it for each batch, and it may point into
// the vectors that it was computed from. So a vector that you are given is read-only, and is good
// until you return or ask for the next. To keep rows, copy them with the Append methods.
package columnar

import (
	"unsafe"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A Slot is a Go type that a vector's slots can be read as.
type Slot interface {
	bool | int32 | int64 | float32 | float64 | decimal.Int128 | CalendarInterval | Span
}

// A Vector is a column of values of one type. The zero Vector is ready for [Vector.Reset].
type Vector struct {
	Type *types.Type
	// Valid has a set bit for each row that is not NULL. It is nil if there is no NULL.
	Valid Bitmap
	// Const tells that every row equals the first. It is only a hint: the slots are all there.
	Const bool
	// Children are an array's elements, a map's keys and values, or a struct's fields. They are flat.
	Children []*Vector
	// Dict makes the vector dictionary-encoded: row i is row Codes()[i] of Dict, which is flat.
	// Valid alone says which rows are NULL, and their codes are in range too. A producer uses a new
	// *Vector for each new dictionary, so consumers may cache what they derive from one.
	Dict *Vector

	n     int
	width int
	slots []byte
	heap  []byte

	// The buffers that Reset returns to. While a shared flag is off, the live buffer is the own one.
	ownSlots, ownHeap       []byte    `travel:"no"`
	sharedSlots, sharedHeap bool      `travel:"no"`
	ownValid                Bitmap    `travel:"no"`
	ownChildren             []*Vector `travel:"no"`

	lo, hi  int64
	bounded bool
}

// NewVector returns a vector as [Vector.Reset] leaves it.
func NewVector(t *types.Type, n int) *Vector {
	v := new(Vector)
	v.Reset(t, n)
	return v
}

// Reset makes v a flat vector of n rows that are not NULL, in the memory that it had before.
// Strings and lists start empty; other slots hold anything. Set the rows next, or pass 0 and append.
func (v *Vector) Reset(t *types.Type, n int) {
	v.restart(t, slotWidth(t))
	if t.IsNested() {
		v.resetChildren(t)
	}
	v.Grow(n)
}

// restart empties v and takes its own buffers back.
func (v *Vector) restart(t *types.Type, width int) {
	if v.sharedSlots {
		v.slots, v.sharedSlots = v.ownSlots, false
	}
	if v.sharedHeap {
		v.heap, v.sharedHeap = v.ownHeap, false
	}
	v.Type, v.width, v.n = t, width, 0
	v.slots, v.heap = v.slots[:0], v.heap[:0]
	v.Valid, v.Children, v.Dict = nil, nil, nil
	v.Const, v.bounded = false, false
}

func (v *Vector) resetChildren(t *types.Type) {
	switch t.Kind {
	case types.KindArray:
		v.useOwnChildren(1)
		v.Children[0].Reset(t.Elem, 0)
	case types.KindMap:
		v.useOwnChildren(2)
		v.Children[0].Reset(t.Key, 0)
		v.Children[1].Reset(t.Elem, 0)
	default:
		v.useOwnChildren(len(t.Fields))
		for i, field := range t.Fields {
			v.Children[i].Reset(field.Type, 0)
		}
	}
}

func (v *Vector) useOwnChildren(n int) {
	for len(v.ownChildren) < n {
		v.ownChildren = append(v.ownChildren, new(Vector))
	}
	v.Children = v.ownChildren[:n]
}

func slotWidth(t *types.Type) int {
	switch t.Kind {
	case types.KindStruct:
		return 0
	case types.KindNull, types.KindBoolean:
		return 1
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindDate, types.KindYearMonthInterval, types.KindFloat:
		return 4
	case types.KindCalendarInterval:
		return 16
	default:
		return 8
	}
}

// A Layout is the way that a flat vector stores its rows, for choosing among kernels.
type Layout uint8

// The layouts. A decimal is LayoutInt64 until it is wide.
const (
	LayoutBool Layout = iota
	LayoutInt32
	LayoutInt64
	LayoutInt128
	LayoutFloat32
	LayoutFloat64
	LayoutCalendar
	LayoutBytes
	LayoutList
	LayoutStruct
)

// LayoutOf returns the layout that a vector of type t starts with.
func LayoutOf(t *types.Type) Layout {
	switch t.Kind {
	case types.KindNull, types.KindBoolean:
		return LayoutBool
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindDate, types.KindYearMonthInterval:
		return LayoutInt32
	case types.KindFloat:
		return LayoutFloat32
	case types.KindDouble:
		return LayoutFloat64
	case types.KindCalendarInterval:
		return LayoutCalendar
	case types.KindString, types.KindBinary, types.KindVariant:
		return LayoutBytes
	case types.KindArray, types.KindMap:
		return LayoutList
	case types.KindStruct:
		return LayoutStruct
	default:
		return LayoutInt64
	}
}

// Layout returns the layout of the flat vector v.
func (v *Vector) Layout() Layout {
	if v.Wide() {
		return LayoutInt128
	}
	return LayoutOf(v.Type)
}

// Len returns the number of rows.
func (v *Vector) Len() int {
	return v.n
}

// Values returns the slots of the flat vector v.
func Values[T Slot](v *Vector) []T {
	var zero T
	if int(unsafe.Sizeof(zero)) != v.width || v.Dict != nil {
		panic("columnar: slots read as the wrong type")
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.slots))), v.n)
}

// Int64 returns row i of a vector of int32 or int64 slots.
func (v *Vector) Int64(i int) int64 {
	if v.Layout() == LayoutInt32 {
		return int64(Values[int32](v)[i])
	}
	return Values[int64](v)[i]
}

// SetInt64 sets row i of a vector of int32 or int64 slots, and reports whether x fits the slot.
func (v *Vector) SetInt64(i int, x int64) bool {
	if v.Layout() == LayoutInt32 {
		Values[int32](v)[i] = int32(x)
		return int64(int32(x)) == x
	}
	Values[int64](v)[i] = x
	return true
}

// Float64 returns row i of a FLOAT or DOUBLE vector.
func (v *Vector) Float64(i int) float64 {
	if v.Type.Kind == types.KindFloat {
		return float64(Values[float32](v)[i])
	}
	return Values[float64](v)[i]
}

// Codes returns the rows of Dict that the dictionary-encoded v stands for.
func (v *Vector) Codes() []int32 {
	return memory.As[int32](v.slots)
}

// Slots returns the memory of the slots, or of the codes.
func (v *Vector) Slots() []byte {
	return v.slots
}

// Grow adds n rows, as [Vector.Reset] leaves them, to a vector that owns its buffers.
// It returns the first of them. Slices that were taken from v before are stale.
func (v *Vector) Grow(n int) int {
	first := v.extend(n)
	switch LayoutOf(v.Type) {
	case LayoutBytes, LayoutList:
		clear(v.slots[first*v.width:])
	case LayoutStruct:
		for _, child := range v.Children {
			child.Grow(v.n - child.n)
		}
	default:
		if v.Type.Kind == types.KindNull {
			clear(v.MutableValid())
		}
	}
	return first
}

// extend adds n valid rows whose slots hold anything, and leaves the children alone.
func (v *Vector) extend(n int) int {
	first := v.n
	v.n += n
	v.Const, v.bounded = false, false
	v.slots = memory.Extend(v.slots, v.n*v.width)
	if v.Valid != nil {
		v.ownValid = memory.Extend(v.Valid, BitmapWords(v.n))
		v.Valid = v.ownValid
		v.Valid.CopyRange(first, nil, 0, n)
	}
	return first
}

// Truncate drops the rows from n onwards.
func (v *Vector) Truncate(n int) {
	v.n = n
	v.slots = v.slots[:n*v.width]
	if v.Type.Kind == types.KindStruct {
		for _, child := range v.Children {
			child.Truncate(n)
		}
	}
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool {
	return v.Valid != nil && !v.Valid.Get(i)
}

// NullCount returns the number of NULL rows.
func (v *Vector) NullCount() int {
	if v.Valid == nil {
		return 0
	}
	return v.n - v.Valid.Count(v.n)
}

// MutableValid returns Valid, after making it all ones if it was nil. It takes back the Const hint.
func (v *Vector) MutableValid() Bitmap {
	v.Const = false
	if v.Valid == nil {
		v.ownValid = memory.Reuse(v.ownValid, max(1, BitmapWords(v.n)))
		simd.Fill(v.ownValid, ^uint64(0))
		v.Valid = v.ownValid
	}
	return v.Valid
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	v.MutableValid().Clear(i)
}

// KeepValid makes NULL every row whose bit in valid is clear. A nil valid changes nothing.
func (v *Vector) KeepValid(valid Bitmap) {
	if valid == nil {
		return
	}
	own := v.MutableValid()
	for w, word := range valid[:BitmapWords(v.n)] {
		own[w] &= word
	}
}

// Bounds returns limits on every slot, NULL or not, of a flat vector of int32 or int64 slots.
// They are true limits, from the producer or from a pass over the slots, but may not be tight.
func (v *Vector) Bounds() (lo, hi int64) {
	if v.bounded {
		return v.lo, v.hi
	}
	if v.n == 0 {
		return 0, 0
	}
	n := v.n
	if v.Const {
		n = 1
	}
	if v.width == 4 {
		lo, hi := simd.MinMax(Values[int32](v)[:n])
		return int64(lo), int64(hi)
	}
	return simd.MinMax(Values[int64](v)[:n])
}

// SetBounds records limits that the producer has proved for every slot, after filling them.
func (v *Vector) SetBounds(lo, hi int64) {
	v.lo, v.hi, v.bounded = lo, hi, true
}

// Size returns the bytes of memory that v owns.
func (v *Vector) Size() int64 {
	size := int64(cap(v.ownValid) * 8)
	if !v.sharedSlots {
		size += int64(cap(v.slots))
	}
	if !v.sharedHeap {
		size += int64(cap(v.heap))
	}
	for _, child := range v.ownChildren {
		size += child.Size()
	}
	return size
}
