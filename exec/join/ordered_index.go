package join

import (
	"slices"
	"sort"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/rdd"
)

// An orderedIndex serves a join without keys. With no bound, every build row is a candidate.
// Otherwise the rows are sorted by the first bound: those at or below a value are a prefix, and
// those at or above one lie after the first place where the running maximum reaches it.
type orderedIndex struct {
	rows         int
	below, above *columnar.Vector
	order        []int32
	// peaks has, for each place in order, the row up to there whose value of above is greatest.
	peaks []int32
}

func newOrderedIndex(task *rdd.Task, j *join, t *table) index {
	x := &orderedIndex{rows: t.rows.Rows}
	if len(t.keys) == 0 {
		return x
	}
	first := t.keys[0]
	sorter := radix.Sorter{Directions: []radix.Direction{{NullsFirst: true}}, Task: task}
	x.order = sorter.Order(t.keys[:1], x.rows)
	if j.Below != nil {
		x.below = first
	}
	if j.Above == nil {
		return x
	}
	x.above = t.keys[len(t.keys)-1]
	x.peaks = slices.Clone(x.order)
	for i := 1; i < x.rows && (i%columnar.BatchSize > 0 || task.Err() == nil); i++ {
		if columnar.Compare(x.above, int(x.peaks[i-1]), x.above, int(x.peaks[i])) > 0 {
			x.peaks[i] = x.peaks[i-1]
		}
	}
	return x
}

func (x *orderedIndex) newLookup() func(*candidates, []*columnar.Vector, int) {
	var flat columnar.Vector
	// search finds, for each row of key, the first of rows whose value compares as at least the given order.
	search := func(places []int32, key, values *columnar.Vector, rows []int32, order int, ifNull int32) {
		key = key.Flat(&flat)
		for i := range places {
			places[i] = ifNull
			if !key.IsNull(i) {
				places[i] = int32(sort.Search(len(rows), func(at int) bool { return columnar.Compare(values, int(rows[at]), key, i) >= order }))
			}
		}
	}
	return func(found *candidates, keys []*columnar.Vector, n int) {
		found.order = x.order
		found.from = memory.ExtendZeroed(found.from[:0], n)
		found.to = memory.Reuse(found.to, n)
		simd.Fill(found.to, int32(x.rows))
		if x.below != nil {
			search(found.to, keys[0], x.below, x.order, 1, 0)
		}
		if x.above != nil {
			search(found.from, keys[len(keys)-1], x.above, x.peaks, 0, int32(x.rows))
		}
	}
}

func (x *orderedIndex) size() int64 {
	return int64(4 * (len(x.order) + len(x.peaks)))
}
