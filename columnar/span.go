package columnar

import (
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

const lengthBits = 29

// MaxLength is the most bytes in one string, and the most elements in one array or map.
const MaxLength = 1<<lengthBits - 1

// maxHeap is the most bytes of text in one vector.
const maxHeap = 1 << (64 - lengthBits)

// A Span is a run of bytes in a heap, or of rows in child vectors: the start, shifted left by 29
// bits, plus the length. It holds no pointer, so the collector never scans string data.
type Span uint64

// MakeSpan returns the span of length items from start. The length must be within [MaxLength].
func MakeSpan(start, length int) Span {
	return Span(start)<<lengthBits | Span(length)
}

// Start returns the position of the first item.
func (s Span) Start() int {
	return int(s >> lengthBits)
}

// Len returns the number of items.
func (s Span) Len() int {
	return int(s & MaxLength)
}

// End returns the position after the last item.
func (s Span) End() int {
	return s.Start() + s.Len()
}

// Of returns the bytes of heap that s covers.
func (s Span) Of(heap []byte) []byte {
	return heap[s.Start():s.End()]
}

// CheckLength returns an error if a string or a list of n items would pass [MaxLength].
// A kernel that can tell a size beforehand calls it before it allocates.
func CheckLength(n int64) error {
	if n > MaxLength {
		return sqlerr.New(sqlerr.LimitExceeded, "a value of %d bytes or elements is past the limit of %d", n, MaxLength)
	}
	return nil
}

// checkedSpan is [MakeSpan] for methods that have no error result; see [sqlerr.Recover].
func checkedSpan(start, length int) Span {
	if length > MaxLength {
		panic(CheckLength(int64(length)))
	}
	if start >= maxHeap {
		panic(sqlerr.New(sqlerr.LimitExceeded, "one column in memory is past the limit of %d GB", maxHeap>>30))
	}
	return MakeSpan(start, length)
}

// Heap returns the bytes that the spans of a string, binary or variant vector point into.
func (v *Vector) Heap() []byte {
	return v.heap
}

// ShareHeap makes the spans of v point into heap, which stays its owner's.
// A kernel whose results are parts of its input uses it, and then sets the spans.
func (v *Vector) ShareHeap(heap []byte) {
	if !v.sharedHeap {
		v.ownHeap, v.sharedHeap = v.heap, true
	}
	v.heap = heap[:len(heap):len(heap)]
}

// Span returns the span of row i of a flat string or list vector.
func (v *Vector) Span(i int) Span {
	return Values[Span](v)[i]
}

// Bytes returns row i of a flat string, binary or variant vector, without copying it.
func (v *Vector) Bytes(i int) []byte {
	return v.Span(i).Of(v.heap)
}

// Text is [Vector.Bytes] as a string. It is not a copy: clone it to keep it past the batch.
func (v *Vector) Text(i int) string {
	return memory.String(v.Bytes(i))
}

// SetBytes copies value to row i.
func (v *Vector) SetBytes(i int, value []byte) {
	v.SetAppended(i, append(v.heap, value...))
}

// SetText copies value to row i.
func (v *Vector) SetText(i int, value string) {
	v.SetAppended(i, append(v.heap, value...))
}

// SetAppended sets row i to the bytes that the caller has appended to Heap(), as in
//
//	v.SetAppended(i, strconv.AppendInt(v.Heap(), x, 10))
func (v *Vector) SetAppended(i int, heap []byte) {
	Values[Span](v)[i] = checkedSpan(len(v.heap), len(heap)-len(v.heap))
	v.heap = heap
}

// GrowHeap adds n bytes that hold anything to the heap, and returns where they start.
func (v *Vector) GrowHeap(n int) int {
	start := len(v.heap)
	checkedSpan(start+n, 0)
	v.heap = memory.Extend(v.heap, start+n)
	return start
}

// SetList sets row i of an array or map vector to the rows of its children from start to their end.
// Note Children[0].Len(), append the elements, and then call it.
func (v *Vector) SetList(i, start int) {
	Values[Span](v)[i] = checkedSpan(start, v.Children[0].n-start)
}
