package hashtable

import (
	"github.com/gosql/gosql/columnar"
)

// appendUnequal appends each of rows whose value in key may differ from row ids[row] of stored.
func appendUnequal(out []int32, key, stored *columnar.Vector, rows, ids []int32) []int32 {
	if key.Valid != nil || stored.Valid != nil {
		for _, row := range rows {
			if key.IsNull(int(row)) != stored.IsNull(int(ids[row])) {
				out = append(out, row)
			}
		}
	}
	switch layout := key.Layout(); {
	case layout != stored.Layout():
	case layout == columnar.LayoutBool:
		return appendUnequalSlots[bool](out, key, stored, rows, ids)
	case layout == columnar.LayoutInt32:
		return appendUnequalSlots[int32](out, key, stored, rows, ids)
	case layout == columnar.LayoutInt64:
		return appendUnequalSlots[int64](out, key, stored, rows, ids)
	case layout == columnar.LayoutFloat64:
		return appendUnequalSlots[float64](out, key, stored, rows, ids)
	case layout == columnar.LayoutBytes:
		return appendUnequalText(out, key, stored, rows, ids)
	case layout == columnar.LayoutStruct && key.Valid == nil && stored.Valid == nil:
		for i, field := range key.Children {
			out = appendUnequal(out, field, stored.Children[i], rows, ids)
		}
		return out
	}
	for _, row := range rows {
		if columnar.Compare(key, int(row), stored, int(ids[row])) != 0 {
			out = append(out, row)
		}
	}
	return out
}

func appendUnequalSlots[T bool | int32 | int64 | float64](out []int32, key, stored *columnar.Vector, rows, ids []int32) []int32 {
	values, known := columnar.Values[T](key), columnar.Values[T](stored)
	for _, row := range rows {
		if values[row] != known[ids[row]] && !key.IsNull(int(row)) {
			out = append(out, row)
		}
	}
	return out
}

func appendUnequalText(out []int32, key, stored *columnar.Vector, rows, ids []int32) []int32 {
	spans := columnar.Values[columnar.Span](key)
	knownSpans := columnar.Values[columnar.Span](stored)
	heap, knownHeap := key.Heap(), stored.Heap()
	if len(knownHeap) > cachedText {
		fetchText(knownSpans, knownHeap, rows, ids)
	}
	for _, row := range rows {
		span, known := spans[row], knownSpans[ids[row]]
		// Short strings are compared as two words, with no call, so that the cache misses of many rows overlap.
		if length := span.Len(); length == known.Len() && length <= shortText &&
			span.Start()+shortText <= len(heap) && known.Start()+shortText <= len(knownHeap) {
			a := (*[shortText]byte)(heap[span.Start():])
			b := (*[shortText]byte)(knownHeap[known.Start():])
			masks := &shortMasks[length]
			if (load(a[:8])^load(b[:8]))&masks[0]|(load(a[8:])^load(b[8:]))&masks[1] == 0 {
				continue
			}
		}
		if string(span.Of(heap)) != string(known.Of(knownHeap)) && !key.IsNull(int(row)) {
			out = append(out, row)
		}
	}
	return out
}

// cachedText is the size above which the text of keys is fetched ahead of comparing.
const cachedText = 256 << 10

// fetchText loads the start of the stored text of each row. In so short a loop, many cache misses overlap.
//
//go:noinline
func fetchText(spans []columnar.Span, heap []byte, rows, ids []int32) (touched byte) {
	last := len(heap) - 1
	for _, row := range rows {
		touched |= heap[min(spans[ids[row]].Start(), last)]
	}
	return touched
}
