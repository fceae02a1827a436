package hashtable

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// runsRetry is how many batches go by, after one without runs, before runs are looked for again.
const runsRetry = 32

// runs looks up only the first row of each run of equal keys, which pays on sorted or clustered input.
type runs struct {
	wait   int
	starts []bool
	firsts []int32
	ids    []int32
	picked columnar.Batch
}

// find sets ids by way of lookup, and reports whether keys had enough runs for it.
func (r *runs) find(ids []int32, keys []*columnar.Vector, lookup func([]int32, []*columnar.Vector)) bool {
	if r.wait > 0 {
		r.wait--
		return false
	}
	r.starts = memory.ExtendZeroed(r.starts[:0], len(ids))
	r.starts[0] = true
	for _, key := range keys {
		if !markChanges(r.starts, key) {
			r.wait = runsRetry
			return false
		}
	}
	r.firsts = simd.Select(memory.Reuse(r.firsts, len(ids)), r.starts)
	if 2*len(r.firsts) > len(ids) {
		r.wait = runsRetry
		return false
	}
	r.picked.Take(&columnar.Batch{Columns: keys}, r.firsts)
	r.ids = memory.Reuse(r.ids, len(r.firsts))
	lookup(r.ids, r.picked.Columns)
	run, runIDs := -1, r.ids
	for i, start := range r.starts[:len(ids)] {
		run += simd.Bit(start)
		ids[i] = runIDs[run]
	}
	return true
}

// markChanges flags the rows whose slot differs from the one before. Equal slots are equal values.
func markChanges(starts []bool, key *columnar.Vector) bool {
	switch {
	case key.Valid != nil:
		return false
	case len(key.Slots()) == 4*len(starts):
		simd.MarkChanges(starts, memory.As[int32](key.Slots()))
	case len(key.Slots()) == 8*len(starts):
		simd.MarkChanges(starts, memory.As[int64](key.Slots()))
	default:
		return false
	}
	return true
}
