package join

import (
	"math/bits"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/rdd"
)

// An index finds the build rows that may match each probe row.
type index interface {
	// newLookup returns the lookup function for one task.
	newLookup() func(found *candidates, keys []*columnar.Vector, n int)
	size() int64
}

// candidates says that probe row i may match the build rows order[from[i]:to[i]].
type candidates struct {
	// order is nil if it would list every row in turn.
	order []int32
	// If single is set, to is not: a row has the one candidate at from, or none if from is negative.
	single   bool
	from, to []int32
}

// A keyIndex numbers the distinct keys, by rank if they are dense integers and otherwise by hashing.
type keyIndex struct {
	dense *denseSet
	// ranks has the number of keys before each word of the dense set.
	ranks []int32
	table *hashtable.Table
	// strict has the keys for which NULL matches nothing.
	strict []int
	// order has the build rows by key, unless they came so, and starts the first of each key, unless each has just one.
	order, starts []int32
}

func newKeyIndex(j *join) *keyIndex {
	x := &keyIndex{}
	for i, key := range j.Keys {
		if !key.NullSafe {
			x.strict = append(x.strict, i)
		}
	}
	return x
}

func newHashIndex(task *rdd.Task, j *join, t *table) (index, error) {
	x := newKeyIndex(j)
	keys := &columnar.Batch{Rows: t.rows.Rows, Columns: t.keys}
	x.table = hashtable.New(keys.Types())
	x.table.Reset(min(keys.Rows, presizedKeys))
	ids := memory.Make[int32](keys.Rows)
	err := t.eachKeys(task, 0, keys.Rows, func(first, n int, keys []*columnar.Vector) {
		x.table.Insert(ids[first:first+n], keys)
		x.dropNulls(ids[first:first+n], keys)
	})
	if err == nil && j.needsEveryMatch() {
		x.arrange(ids, x.table.Len())
	}
	return x, err
}

// A spreader has work done on ranges that cover that many rows, perhaps side by side.
type spreader func(rows int, work func(task *rdd.Task, from, to int) error) error

func newDenseIndex(spread spreader, j *join, t *table) (index, error) {
	x := newKeyIndex(j)
	rows := t.rows.Rows
	x.dense = t.dense
	count := x.rankDense()
	switch {
	case !j.needsEveryMatch():
		return x, nil
	case count == rows:
		return x, x.placeUnique(spread, t)
	}
	ids := memory.Make[int32](rows)
	err := spread(rows, func(task *rdd.Task, from, to int) error {
		return t.eachKeys(task, from, to, func(first, n int, keys []*columnar.Vector) {
			x.denseIDs(ids[first:first+n], keys)
			x.dropNulls(ids[first:first+n], keys)
		})
	})
	if err == nil {
		x.arrange(ids, count)
	}
	return x, err
}

// placeUnique is [keyIndex.arrange] for dense keys of which none is NULL or comes twice.
func (x *keyIndex) placeUnique(spread spreader, t *table) error {
	if x.dense.ascending {
		return nil
	}
	x.order = memory.Make[int32](t.rows.Rows)
	return spread(t.rows.Rows, func(task *rdd.Task, from, to int) error {
		ids := make([]int32, min(to-from, columnar.BatchSize))
		return t.eachKeys(task, from, to, func(first, n int, keys []*columnar.Vector) {
			x.denseIDs(ids[:n], keys)
			for i, id := range ids[:n] {
				x.order[id] = int32(first + i)
			}
		})
	})
}

// presizedKeys is the most keys that a table is sized for before it is known that they differ.
const presizedKeys = 1 << 24

// rankDense counts the keys of the dense set.
func (x *keyIndex) rankDense() int {
	x.ranks = memory.Make[int32](len(x.dense.words))
	count := 0
	for i, word := range x.dense.words {
		x.ranks[i] = int32(count)
		count += bits.OnesCount64(word)
	}
	return count
}

// arrange lists the build rows by the ids of their keys, of which there are count.
func (x *keyIndex) arrange(ids []int32, count int) {
	listed := 0
	for _, id := range ids {
		listed += simd.Bit(id >= 0)
	}
	inOrder := listed == len(ids) && slices.IsSorted(ids)
	if inOrder && listed == count {
		return
	}
	if listed == count && listed == len(ids) {
		x.order = memory.Make[int32](listed)
		for row, id := range ids {
			x.order[id] = int32(row)
		}
		return
	}
	starts := memory.Make[int32](count + 2)
	for _, id := range ids {
		starts[id+2] += int32(simd.Bit(id >= 0))
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	if inOrder {
		x.starts = starts[1:]
		return
	}
	x.order = memory.Make[int32](listed)
	for row, id := range ids {
		if id >= 0 {
			x.order[starts[id+1]] = int32(row)
			starts[id+1]++
		}
	}
	x.starts = starts[:count+1]
}

func (x *keyIndex) denseIDs(ids []int32, keys []*columnar.Vector) {
	switch key := keys[0]; key.Layout() {
	case columnar.LayoutInt32:
		simd.Rank(ids, columnar.Values[int32](key), x.dense.words, x.ranks, x.dense.lo, x.dense.span)
	default:
		simd.Rank(ids, columnar.Values[int64](key), x.dense.words, x.ranks, x.dense.lo, x.dense.span)
	}
}

func (x *keyIndex) dropNulls(ids []int32, keys []*columnar.Vector) {
	for _, i := range x.strict {
		if valid := keys[i].Valid; valid != nil {
			for row := range ids {
				ids[row] |= int32(simd.Bit(valid.Get(row))) - 1
			}
		}
	}
}

func (x *keyIndex) newLookup() func(*candidates, []*columnar.Vector, int) {
	var flat columnar.Vector
	number := func(ids []int32, keys []*columnar.Vector) {
		x.denseIDs(ids, []*columnar.Vector{keys[0].Flat(&flat)})
	}
	if x.table != nil {
		number = x.table.NewFinder().Find
	}
	return func(found *candidates, keys []*columnar.Vector, n int) {
		found.order, found.single = x.order, x.starts == nil
		found.from = memory.Reuse(found.from, n)
		number(found.from, keys)
		x.dropNulls(found.from, keys)
		if found.single {
			return
		}
		found.to = memory.Reuse(found.to, n)
		for i, id := range found.from {
			found.from[i], found.to[i] = x.starts[max(id, 0)], x.starts[id+1]
		}
	}
}

func (x *keyIndex) size() int64 {
	size := int64(4*(len(x.order)+len(x.starts)) + 12*len(x.ranks))
	if x.table != nil {
		size += x.table.Size()
	}
	return size
}
