package logic

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A valueSet is a set of constants, made once for the batches of a task.
type valueSet interface {
	// contains flags the rows of v that are in the set. The flags of NULLs mean nothing.
	contains(out []bool, v *columnar.Vector)
}

const (
	// maxPasses is the most items for which one vector comparison each beats a lookup.
	maxPasses = 4
	// maxFlagTable is the widest range of integers that gets a flag each.
	maxFlagTable = 1 << 16
)

// newValueSet returns the set of the rows of items, none of which is NULL.
func newValueSet(items *columnar.Vector) valueSet {
	sorted := newSortedSet(items)
	switch layout := items.Layout(); {
	case items.Len() == 0:
		return sorted
	case layout == columnar.LayoutInt32:
		return newIntegerSet[int32](sorted)
	case layout == columnar.LayoutInt64:
		return newIntegerSet[int64](sorted)
	case layout == columnar.LayoutBytes:
		return newTextSet(sorted.items)
	default:
		return sorted
	}
}

// A sortedSet serves any type, by binary search.
type sortedSet struct {
	items *columnar.Vector
}

func newSortedSet(items *columnar.Vector) sortedSet {
	order := make([]int32, items.Len())
	for i := range order {
		order[i] = int32(i)
	}
	compare := func(i, j int32) int { return columnar.Compare(items, int(i), items, int(j)) }
	slices.SortFunc(order, compare)
	sorted := new(columnar.Vector)
	sorted.Take(items, slices.CompactFunc(order, func(i, j int32) bool { return compare(i, j) == 0 }))
	return sortedSet{items: sorted}
}

func (s sortedSet) contains(out []bool, v *columnar.Vector) {
	for i := range out {
		lo := 0
		hi := s.items.Len()
		order := 1
		for lo < hi && order != 0 {
			middle := (lo + hi) / 2
			order = columnar.Compare(s.items, middle, v, i)
			if order < 0 {
				lo = middle + 1
			} else {
				hi = middle
			}
		}
		out[i] = order == 0
	}
}

// An integerSet is a run, a few items, a table of flags or a hash table, whichever is the first to fit.
type integerSet[T simd.Integer] struct {
	// wide serves batches of decimals that have outgrown their slots.
	wide   sortedSet
	items  []T
	isRun  bool
	passes []bool
	// flags has one more flag, a false one, than the range has values.
	flags []bool
	// slots is an open-addressed table in which the least item stands for an empty slot.
	slots []T
	shift int
}

func newIntegerSet[T simd.Integer](sorted sortedSet) *integerSet[T] {
	items := columnar.Values[T](sorted.items)
	span := uint64(items[len(items)-1]) - uint64(items[0])
	s := &integerSet[T]{wide: sorted, items: items, isRun: span == uint64(len(items)-1)}
	switch {
	case s.isRun, len(items) <= maxPasses:
	case span < maxFlagTable:
		s.flags = make([]bool, span+2)
		for _, item := range items {
			s.flags[item-items[0]] = true
		}
	default:
		size := tableBits(len(items))
		s.slots = make([]T, 1<<size)
		s.shift = 64 - size
		simd.Fill(s.slots, items[0])
		for _, item := range items[1:] {
			s.slots[s.find(item)] = item
		}
	}
	return s
}

// tableBits sizes a hash table so that most lookups end at the first slot.
func tableBits(items int) int {
	return max(8, bits.Len(uint(items))+2)
}

// find returns the slot that holds x, or the empty one where it would be.
func (s *integerSet[T]) find(x T) int {
	at := int(uint64(x) * 0x9E3779B97F4A7C15 >> (s.shift & 63))
	for s.slots[at] != s.items[0] && s.slots[at] != x {
		at = (at + 1) & (len(s.slots) - 1)
	}
	return at
}

func (s *integerSet[T]) contains(out []bool, v *columnar.Vector) {
	if v.Wide() {
		s.wide.contains(out, v)
		return
	}
	values := columnar.Values[T](v)
	least := s.items[0]
	out = out[:len(values)]
	switch {
	case s.isRun:
		simd.InRange(out, values, least, s.items[len(s.items)-1], false)
	case s.flags != nil:
		flags, outside := s.flags, uint64(len(s.flags)-1)
		for i, x := range values {
			offset := uint64(x) - uint64(least)
			beyond := -uint64(simd.Bit(offset > outside)) // a mask, since min would branch here
			out[i] = flags[offset&^beyond|outside&beyond]
		}
	case s.slots != nil:
		for i, x := range values {
			out[i] = simd.Bit(x == least)|simd.Bit(s.slots[s.find(x)] == x) != 0
		}
	default:
		simd.InRange(out, values, least, least, false)
		s.passes = memory.Reuse(s.passes, len(out))
		for _, item := range s.items[1:] {
			simd.InRange(s.passes, values, item, item, false)
			addFlags(out, s.passes)
		}
	}
}

// addFlags sets the flags of out that are set in more, eight at a time.
func addFlags(out, more []bool) {
	words := memory.As[uint64](memory.Bytes(out))
	for w, word := range memory.As[uint64](memory.Bytes(more))[:len(words)] {
		words[w] |= word
	}
	for i := 8 * len(words); i < len(out); i++ {
		out[i] = out[i] || more[i]
	}
}

// A textSet is a few strings, or a hash table of them behind a test of the length.
type textSet struct {
	items  *columnar.Vector
	passes []bool
	// lengths has the bit of each item's length, modulo 64.
	lengths uint64
	seed    maphash.Seed
	// slots holds one more than the row of an item, or 0.
	slots []int32
}

func newTextSet(items *columnar.Vector) *textSet {
	s := &textSet{items: items}
	if items.Len() <= maxPasses {
		return s
	}
	s.seed = maphash.MakeSeed()
	s.slots = make([]int32, 1<<tableBits(items.Len()))
	for i := range items.Len() {
		s.lengths |= 1 << (items.Span(i).Len() & 63)
		s.slots[s.find(items.Bytes(i))] = int32(i + 1)
	}
	return s
}

// find returns the slot that holds text, or the empty one where it would be.
func (s *textSet) find(text []byte) int {
	mask := len(s.slots) - 1
	at := int(maphash.Bytes(s.seed, text)) & mask
	for s.slots[at] != 0 && !bytes.Equal(s.items.Bytes(int(s.slots[at]-1)), text) {
		at = (at + 1) & mask
	}
	return at
}

func (s *textSet) contains(out []bool, v *columnar.Vector) {
	spans := columnar.Values[columnar.Span](v)
	heap := v.Heap()
	if s.slots != nil {
		for i, span := range spans {
			out[i] = s.lengths>>(span.Len()&63)&1 != 0 && s.slots[s.find(span.Of(heap))] != 0
		}
		return
	}
	equalText(out, spans, heap, s.items.Bytes(0), false)
	s.passes = memory.Reuse(s.passes, len(out))
	for i := 1; i < s.items.Len(); i++ {
		equalText(s.passes, spans, heap, s.items.Bytes(i), false)
		addFlags(out, s.passes)
	}
}
