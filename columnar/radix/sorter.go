// Package radix finds the order of rows by the values of some vectors.
package radix

import (
	"math/bits"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
)

const (
	// insertionItems is the most items that are sorted by insertion.
	insertionItems = 32
	// maxRadixBits keeps the counts of one pass in the first-level cache.
	maxRadixBits = 12
)

// A Sorter finds the order of rows. It radix-sorts them on one word of their first key, and then sorts
// each run of ties on the next word, so most rows are never compared. It is stable, and for one task.
type Sorter struct {
	Directions []Direction
	// Task, if set, is watched during a long sort. Once it is cancelled, the order that comes out is of no use.
	Task interface{ Err() error }

	// work counts the items handled since Task was last asked.
	work         int
	stopped      bool
	keys         []*columnar.Vector
	items, spare []Item
	// counts is a stack with the bucket counts of each radix pass in progress.
	counts []int32
	order  []int32
}

// Order returns the n rows of the flat keys in order. The result is good until the next call.
func (s *Sorter) Order(keys []*columnar.Vector, n int) []int32 {
	s.keys = keys
	s.items = inOrder(s.items, n)
	s.spare = memory.Reuse(s.spare, n)
	s.byKey(s.items, 0)
	s.order = memory.Reuse(s.order, n)
	for i, it := range s.items {
		s.order[i] = it.Row
	}
	return s.order
}

// stops notes work on that many items, and reports whether the task has been cancelled.
func (s *Sorter) stops(items int) bool {
	const checkEvery = 1 << 16
	s.work += items
	if s.work > checkEvery && s.Task != nil {
		s.work = 0
		s.stopped = s.Task.Err() != nil
	}
	return s.stopped
}

func inOrder(items []Item, n int) []Item {
	items = memory.Reuse(items, n)
	for i := range items {
		items[i].Row = int32(i)
	}
	return items
}

// byKey sorts items that tie on all keys before this one.
func (s *Sorter) byKey(items []Item, key int) {
	if len(items) < 2 || key == len(s.keys) {
		return
	}
	v := s.keys[key]
	if !hasWords(v) {
		slices.SortStableFunc(items, func(a, b Item) int {
			return CompareRows(s.Directions[key:], s.keys[key:], int(a.Row), s.keys[key:], int(b.Row))
		})
		return
	}
	if v.Valid != nil {
		var nulls []Item
		nulls, items = s.separateNulls(items, v.Valid, s.Directions[key].NullsFirst)
		s.byKey(nulls, key+1)
	}
	s.byWord(items, key, 0)
}

func (s *Sorter) separateNulls(items []Item, valid columnar.Bitmap, nullsFirst bool) (nulls, values []Item) {
	front, back := items[:0], s.spare[:0]
	for _, it := range items {
		if valid.Get(int(it.Row)) == nullsFirst {
			back = append(back, it)
		} else {
			front = append(front, it)
		}
	}
	copy(items[len(front):], back)
	if nullsFirst {
		return front, items[len(front):]
	}
	return items[len(front):], front
}

// byWord sorts items that tie on all words before this one.
func (s *Sorter) byWord(items []Item, key, depth int) {
	if len(items) < 2 || s.stops(len(items)) {
		return
	}
	v, flip := s.keys[key], s.Directions[key].flip()
	for {
		loadWords(items, v, depth, flip)
		s.radixSort(items)
		if items[0].Word != items[len(items)-1].Word || !goesDeeper(v, depth, items[0].Word^flip) {
			break
		}
		depth++ // a long common prefix costs no stack
	}
	if key+1 == len(s.keys) && v.Layout() != columnar.LayoutBytes && !v.Wide() {
		return
	}
	for len(items) > 1 {
		word, ties := items[0].Word, 1
		for ties < len(items) && items[ties].Word == word {
			ties++
		}
		switch {
		case ties == 1:
		case goesDeeper(v, depth, word^flip):
			s.byWord(items[:ties], key, depth+1)
		default:
			s.byKey(items[:ties], key+1)
		}
		items = items[ties:]
	}
}

// radixSort sorts items by word, most significant digit first, on the digits in which they differ.
func (s *Sorter) radixSort(items []Item) {
	if len(items) <= insertionItems {
		insertionSort(items)
		return
	}
	if s.stops(len(items)) {
		return
	}
	lo, hi, sorted := wordRange(items)
	if sorted {
		return
	}
	digitBits := min(bits.Len(uint(len(items))), maxRadixBits)
	shift := uint(max(0, bits.Len64(hi-lo)-digitBits)) & 63
	base := len(s.counts)
	s.counts = memory.ExtendZeroed(s.counts, base+int((hi-lo)>>shift)+2)
	ends := s.counts[base:]
	for _, it := range items {
		ends[(it.Word-lo)>>shift+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	spare := s.spare[:len(items)]
	for _, it := range items {
		digit := (it.Word - lo) >> shift
		spare[ends[digit]] = it
		ends[digit]++
	}
	copy(items, spare)
	if shift > 0 {
		// Large buckets get a pass of their own; one insertion sort then finishes all the small ones.
		start := int32(0)
		for _, end := range ends[:len(ends)-1] {
			if end-start > insertionItems {
				s.radixSort(items[start:end])
			}
			start = end
		}
		if !s.stopped {
			insertionSort(items)
		}
	}
	s.counts = s.counts[:base]
}

func wordRange(items []Item) (lo, hi uint64, sorted bool) {
	lo, hi = items[0].Word, items[0].Word
	var falls uint64
	for _, it := range items {
		lo, hi = min(lo, it.Word), max(hi, it.Word)
		falls |= hi ^ it.Word
	}
	return lo, hi, falls == 0
}

func insertionSort(items []Item) {
	for i := 1; i < len(items); i++ {
		it := items[i]
		if it.Word >= items[i-1].Word {
			continue
		}
		j := i
		for ; j > 0 && items[j-1].Word > it.Word; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}
