package sorting

import (
	"math/bits"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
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
	Task *rdd.Task

	// work counts the items handled since Task was last asked.
	work         int
	stopped      bool
	keys         []*columnar.Vector
	items, spare []item
	// counts is a stack with the bucket counts of each radix pass in progress.
	counts []int32
	order  []int32
}

// Order returns the n rows of the flat keys in order. The result is good until the next call.
func (s *Sorter) Order(keys []*columnar.Vector, n int) []int32 {
	s.keys, s.items, s.spare = keys, inOrder(s.items, n), memory.Reuse(s.spare, n)
	s.byKey(s.items, 0)
	s.order = memory.Reuse(s.order, n)
	for i, it := range s.items {
		s.order[i] = it.row
	}
	return s.order
}

// stops notes work on that many items, and reports whether the task has been cancelled.
func (s *Sorter) stops(items int) bool {
	const checkEvery = 1 << 16
	if s.work += items; s.work > checkEvery && s.Task != nil {
		s.work, s.stopped = 0, s.Task.Err() != nil
	}
	return s.stopped
}

func inOrder(items []item, n int) []item {
	items = memory.Reuse(items, n)
	for i := range items {
		items[i].row = int32(i)
	}
	return items
}

// byKey sorts items that tie on all keys before this one.
func (s *Sorter) byKey(items []item, key int) {
	if len(items) < 2 || key == len(s.keys) {
		return
	}
	v := s.keys[key]
	if !hasWords(v) {
		slices.SortStableFunc(items, func(a, b item) int {
			return compareRows(s.Directions[key:], s.keys[key:], int(a.row), s.keys[key:], int(b.row))
		})
		return
	}
	if v.Valid != nil {
		var nulls []item
		nulls, items = s.separateNulls(items, v.Valid, s.Directions[key].NullsFirst)
		s.byKey(nulls, key+1)
	}
	s.byWord(items, key, 0)
}

func (s *Sorter) separateNulls(items []item, valid columnar.Bitmap, nullsFirst bool) (nulls, values []item) {
	front, back := items[:0], s.spare[:0]
	for _, it := range items {
		if valid.Get(int(it.row)) == nullsFirst {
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
func (s *Sorter) byWord(items []item, key, depth int) {
	if len(items) < 2 || s.stops(len(items)) {
		return
	}
	v, flip := s.keys[key], s.Directions[key].flip()
	for {
		loadWords(items, v, depth, flip)
		s.radixSort(items)
		if items[0].word != items[len(items)-1].word || !goesDeeper(v, depth, items[0].word^flip) {
			break
		}
		depth++ // a long common prefix costs no stack
	}
	if key+1 == len(s.keys) && v.Layout() != columnar.LayoutBytes && !v.Wide() {
		return
	}
	for len(items) > 1 {
		word, ties := items[0].word, 1
		for ties < len(items) && items[ties].word == word {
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
func (s *Sorter) radixSort(items []item) {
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
		ends[(it.word-lo)>>shift+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	spare := s.spare[:len(items)]
	for _, it := range items {
		digit := (it.word - lo) >> shift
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

func wordRange(items []item) (lo, hi uint64, sorted bool) {
	lo, hi = items[0].word, items[0].word
	var falls uint64
	for _, it := range items {
		lo, hi = min(lo, it.word), max(hi, it.word)
		falls |= hi ^ it.word
	}
	return lo, hi, falls == 0
}

func insertionSort(items []item) {
	for i := 1; i < len(items); i++ {
		it := items[i]
		if it.word >= items[i-1].word {
			continue
		}
		j := i
		for ; j > 0 && items[j-1].word > it.word; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}
