package columnar

import (
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

// The methods in this file copy values, with their text and elements, into a flat vector that owns
// its buffers. The source may be flat or dictionary-encoded, and must be of the same layout.

// Append adds one slot to v.
func Append[T Slot](v *Vector, value T) {
	i := v.extend(1)
	Values[T](v)[i] = value
}

// AppendNull adds a NULL row.
func (v *Vector) AppendNull() {
	v.AppendNulls(1)
}

// AppendNulls adds n NULL rows.
func (v *Vector) AppendNulls(n int) {
	first := v.Grow(n)
	clear(v.slots[first*v.width:])
	for i := range n {
		v.SetNull(first + i)
	}
}

// AppendBytes adds a copy of a string, binary or variant value.
func (v *Vector) AppendBytes(value []byte) {
	v.SetBytes(v.extend(1), value)
}

// AppendText adds a copy of a string.
func (v *Vector) AppendText(value string) {
	v.SetText(v.extend(1), value)
}

// AppendRow adds row i of src.
func (v *Vector) AppendRow(src *Vector, i int) {
	v.SetRow(v.Grow(1), src, i)
}

// SetRow sets row at of v to row i of src. Rows may be set in any order, and again.
func (v *Vector) SetRow(at int, src *Vector, i int) {
	if src.IsNull(i) {
		v.SetNull(at)
		return
	}
	if v.Valid != nil {
		v.Valid.Set(at)
	}
	if src.Dict != nil {
		src, i = src.Dict, int(src.Codes()[i])
	}
	switch layout := LayoutOf(v.Type); {
	case layout == LayoutBytes:
		v.SetBytes(at, src.Bytes(i))
	case layout == LayoutList:
		Values[Span](v)[at] = v.copyElements(src, src.Span(i))
	case layout == LayoutStruct:
		for c, child := range v.Children {
			child.SetRow(at, src.Children[c], i)
		}
	case v.Type.Kind == types.KindDecimal:
		v.SetDecimal(at, src.Decimal(i))
	default:
		copy(v.slots[at*v.width:(at+1)*v.width], src.slots[i*v.width:])
	}
}

// AppendVector adds every row of src.
func (v *Vector) AppendVector(src *Vector) {
	v.AppendRange(src, 0, src.n)
}

// AppendRange adds rows [from, to) of src.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	first := v.extend(to - from)
	if src.Valid != nil {
		v.MutableValid().CopyRange(first, src.Valid, from, to-from)
	}
	switch {
	case src.Dict != nil:
		v.copySlots(first, src.Dict, src.Codes()[from:to])
	case src.hasFields():
		for c, child := range v.Children {
			child.AppendRange(src.Children[c], from, to)
		}
	case v.width != src.width:
		for i := from; i < to; i++ {
			v.SetDecimal(first+i-from, src.Decimal(i))
		}
	default:
		copy(v.slots[first*v.width:], src.slots[from*v.width:to*v.width])
		v.adoptSpans(first, src)
	}
}

// AppendRows adds the given rows of src, in that order.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	if src.Dict != nil {
		var codes [256]int32
		for len(rows) > 0 {
			step := rows[:min(len(rows), len(codes))]
			gatherSlots(memory.Bytes(codes[:]), src.slots, 4, step)
			v.copySlots(v.extendFrom(src, step), src.Dict, codes[:len(step)])
			rows = rows[len(step):]
		}
		return
	}
	v.copySlots(v.extendFrom(src, rows), src, rows)
}

// extendFrom adds rows that are NULL where the given rows of src are, and returns the first.
func (v *Vector) extendFrom(src *Vector, rows []int32) int {
	first := v.extend(len(rows))
	if src.Valid != nil {
		v.MutableValid().gather(first, src.Valid, rows)
	}
	return first
}

// copySlots fills the last rows of v, from first, with the given rows of the flat src.
func (v *Vector) copySlots(first int, src *Vector, rows []int32) {
	switch {
	case src.hasFields():
		for c, child := range v.Children {
			child.AppendRows(src.Children[c], rows)
		}
	case v.width != src.width:
		for i, row := range rows {
			v.SetDecimal(first+i, src.Decimal(int(row)))
		}
	default:
		gatherSlots(v.slots[first*v.width:], src.slots, v.width, rows)
		v.adoptSpans(first, src)
	}
}

// adoptSpans copies what the spans of v from first onwards cover in src, and points them at the copy.
func (v *Vector) adoptSpans(first int, src *Vector) {
	layout := LayoutOf(v.Type)
	if layout != LayoutBytes && layout != LayoutList || first == v.n {
		return
	}
	spans := Values[Span](v)[first:]
	if v.Valid != nil {
		for i := range spans {
			if !v.Valid.Get(first + i) {
				spans[i] = 0
			}
		}
	}
	if layout == LayoutBytes {
		v.adoptBytes(spans, src.heap)
		return
	}
	for len(spans) > 0 {
		// Neighbouring lists are copied as one run.
		start := spans[0].Start()
		end := spans[0].End()
		n := 1
		for ; n < len(spans) && (spans[n].Start() == end || spans[n].Len() == 0); n++ {
			end += spans[n].Len()
		}
		at := v.Children[0].n
		for c, child := range v.Children {
			child.AppendRange(src.Children[c], start, end)
		}
		for i, span := range spans[:n] {
			spans[i] = checkedSpan(at, span.Len())
			at += span.Len()
		}
		spans = spans[n:]
	}
}

func (v *Vector) adoptBytes(spans []Span, from []byte) {
	const short = heapSlack // up to this length, one fixed-size move beats a call to copy
	total := 0
	for _, span := range spans {
		total += span.Len()
	}
	at := v.GrowHeap(total + short)
	heap := v.heap
	for i, span := range spans {
		start := span.Start()
		length := span.Len()
		if length <= short && start+short <= len(from) {
			*(*[short]byte)(heap[at:]) = [short]byte(from[start:])
		} else {
			copy(heap[at:], from[start:start+length])
		}
		spans[i] = MakeSpan(at, length)
		at += length
	}
	v.heap = heap[:at]
}

func (v *Vector) copyElements(src *Vector, span Span) Span {
	start := v.Children[0].n
	for c, child := range v.Children {
		child.AppendRange(src.Children[c], span.Start(), span.End())
	}
	return checkedSpan(start, span.Len())
}

// Clone returns a flat copy of v that shares nothing with it.
func (v *Vector) Clone() *Vector {
	clone := NewVector(v.Type, 0)
	clone.AppendVector(v)
	return clone
}
