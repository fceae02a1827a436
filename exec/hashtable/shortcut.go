package hashtable

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

const (
	// maxCells bounds a shortcut to 16 MB.
	maxCells = 1 << 22
	// cellsPerRow is how many cells may be cleared for each row looked up, which bounds the cost of starting over.
	cellsPerRow = 32
	// After maxColdBatches batches in a row that nearly all miss, a shortcut rests for restBatches.
	maxColdBatches = 32
	restBatches    = 1024
)

// A shortcut remembers ids in an array that the keys address directly, while every key is a
// dictionary code or an integer in a narrow range. It is only a cache: misses go to the table.
type shortcut struct {
	// axes is empty while ids is not valid.
	axes, proposed []axis
	// ids has, for each cell, the id of its key plus 2, or 0 if that is not known.
	ids        []int32
	credit     int
	cold, rest int

	interners []interner
	// coded has the keys, with numbers in place of those that are interned.
	coded []*columnar.Vector

	cells, missed, found, nulls, terms []int32
	flags                              []bool
	picked                             columnar.Batch
}

// An axis maps the values of one key to the numbers from 1 to size-1, and NULL to 0.
type axis struct {
	// dict is set if the values are its codes.
	dict *columnar.Vector
	lo   int64
	size int64
}

func (s *shortcut) forget() {
	s.axes = s.axes[:0]
}

// fits reports whether the shortcut covers keys, after starting it over with wider axes if that pays.
func (s *shortcut) fits(keys []*columnar.Vector, n int) bool {
	s.credit = min(s.credit+n*cellsPerRow, 2*maxCells)
	if s.rest > 0 {
		s.rest--
		return false
	}
	s.proposed = s.proposed[:0]
	cells, same := int64(1), len(s.axes) > 0
	for c, key := range s.code(keys) {
		var current axis
		if len(s.axes) > 0 {
			current = s.axes[c]
		}
		next, ok := current.covering(key)
		cells *= next.size
		if !ok || cells > maxCells {
			s.forget()
			s.rest = maxColdBatches
			return false
		}
		s.proposed = append(s.proposed, next)
		same = same && next == current
	}
	if same {
		return true
	}
	if int(cells) > s.credit {
		return false
	}
	s.credit -= int(cells)
	s.axes, s.proposed = s.proposed, s.axes
	s.ids = memory.ExtendZeroed(s.ids[:0], int(cells))
	return true
}

// code interns the dictionary-encoded keys where there are several, so that their cells are few and last.
func (s *shortcut) code(keys []*columnar.Vector) []*columnar.Vector {
	s.coded = append(s.coded[:0], keys...)
	if len(keys) == 1 {
		return s.coded
	}
	if s.interners == nil {
		s.interners = make([]interner, len(keys))
	}
	for c, key := range keys {
		if key.Dict == nil || columnar.LayoutOf(key.Type) != columnar.LayoutBytes {
			continue
		}
		if numbers := s.interners[c].number(key); numbers != nil {
			s.coded[c] = numbers
		}
	}
	return s.coded
}

// covering returns a, or an axis that has room for key too.
func (a axis) covering(key *columnar.Vector) (axis, bool) {
	if key.Const && key.IsNull(0) {
		a.size = max(a.size, 1)
		return a, true
	}
	if key.Dict != nil {
		return axis{dict: key.Dict, size: int64(key.Dict.Len()) + 1}, true
	}
	var lo, hi int64
	switch key.Layout() {
	case columnar.LayoutBool:
		hi = 1
	case columnar.LayoutInt32, columnar.LayoutInt64:
		lo, hi = key.Bounds()
	default:
		return a, false
	}
	if lo < math.MinInt64/4 || hi > math.MaxInt64/4 {
		return a, false
	}
	if a.dict == nil && a.size > 1 {
		top := a.lo + a.size - 2
		if lo >= a.lo && hi <= top {
			return a, true
		}
		// Overshoot, so that a range that creeps outwards starts over only a few times.
		lo, hi = min(lo, a.lo)-a.size/4*int64(simd.Bit(lo < a.lo)), max(hi, top)+a.size/4*int64(simd.Bit(hi > top))
	}
	return axis{lo: lo, size: hi - lo + 2}, hi-lo < maxCells
}

// find sets ids, asking lookup for the keys that it does not know yet.
func (s *shortcut) find(ids []int32, keys []*columnar.Vector, lookup func([]int32, []*columnar.Vector)) {
	s.locate(s.coded, len(ids))
	simd.Gather(ids, s.ids, s.cells)
	simd.AddScaled(ids, ids, 0, -2)
	if least, _ := simd.MinMax(ids); least > -2 {
		s.cold = 0
		return
	}
	s.flags = memory.Reuse(s.flags, len(ids))
	for i, id := range ids {
		s.flags[i] = id == -2
	}
	s.missed = simd.Select(memory.Reuse(s.missed, len(ids)), s.flags)
	s.picked.Take(&columnar.Batch{Columns: keys}, s.missed)
	s.found = memory.Reuse(s.found, len(s.missed))
	lookup(s.found, s.picked.Columns)
	for i, row := range s.missed {
		ids[row], s.ids[s.cells[row]] = s.found[i], s.found[i]+2
	}
	s.cold++
	if len(ids)-len(s.missed) > len(ids)/64 {
		s.cold = 0
	}
	if s.cold > maxColdBatches {
		s.cold, s.rest = 0, restBatches
	}
}

// locate computes the cell of each row.
func (s *shortcut) locate(keys []*columnar.Vector, n int) {
	s.cells = memory.ExtendZeroed(s.cells[:0], n)
	stride := int32(1)
	for c, key := range keys {
		if !key.Const || !key.IsNull(0) {
			s.addAxis(key, stride, int32(1-s.axes[c].lo))
		}
		stride *= int32(s.axes[c].size)
	}
}

// addAxis adds one key's share to the cells. The low 32 bits of an integer suffice, as its offset is small.
func (s *shortcut) addAxis(key *columnar.Vector, stride, offset int32) {
	terms := memory.As[int32](key.Slots())
	if len(terms) != key.Len() {
		s.terms = memory.Reuse(s.terms, key.Len())
		terms = s.terms
		if key.Layout() == columnar.LayoutInt64 {
			simd.Narrow(terms, columnar.Values[int64](key))
		} else {
			for i, flag := range columnar.Values[bool](key) {
				terms[i] = int32(simd.Bit(flag))
			}
		}
	}
	simd.AddScaled(s.cells, terms, stride, offset*stride)
	if key.Valid != nil {
		s.nulls = key.Valid.Rows(s.nulls[:0], key.Len(), false)
		for _, row := range s.nulls {
			s.cells[row] -= (terms[row] + offset) * stride
		}
	}
}
