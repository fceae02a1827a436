package join

import (
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
)

// A table is build rows in memory, all or some, and their index.
type table struct {
	// rows has the stored columns, and keys the build side's half of each key or bound.
	rows  *columnar.Batch
	keys  []*columnar.Vector
	dense *denseSet
	index index
	// marks has a bit for each row that has matched, if the output depends on that.
	marks []atomic.Uint64
}

// newTable returns the table of the kept rows, with no index yet.
func (j *join) newTable(kept *columnar.Batch) *table {
	t := &table{rows: &columnar.Batch{Rows: kept.Rows, Columns: kept.Columns[:len(j.stored)]}}
	t.keys = operator.Pick(&columnar.Batch{}, kept, j.keyAt).Columns
	if len(j.Keys) == 1 && !j.Keys[0].NullSafe {
		t.dense = newDenseSet(t.keys[0])
	}
	if j.KeepsBuildRows() || j.marksOnly() {
		t.marks = make([]atomic.Uint64, columnar.BitmapWords(kept.Rows))
	}
	return t
}

// buildIndex makes the index within one task.
func (t *table) buildIndex(j *join, task *rdd.Task) (err error) {
	switch {
	case len(j.Keys) == 0:
		t.index = newOrderedIndex(task, j, t)
		err = task.Err()
	case t.dense == nil:
		t.index, err = newHashIndex(task, j, t)
	default:
		alone := func(rows int, work func(*rdd.Task, int, int) error) error { return work(task, 0, rows) }
		t.index, err = newDenseIndex(alone, j, t)
	}
	return err
}

// eachKeys passes the keys of rows [from, to) to use, n rows from first at a time.
func (t *table) eachKeys(task *rdd.Task, from, to int, use func(first, n int, keys []*columnar.Vector)) error {
	all := &columnar.Batch{Columns: t.keys}
	var some columnar.Batch
	for ; from < to && task.Err() == nil; from += some.Rows {
		some.Slice(all, from, min(from+columnar.BatchSize, to))
		use(from, some.Rows, some.Columns)
	}
	return task.Err()
}

func (t *table) marked(row int32) bool {
	return t.marks[row>>6].Load()>>(row&63)&1 != 0
}

func (t *table) mark(rows []int32) {
	for _, row := range rows {
		if !t.marked(row) {
			t.marks[row>>6].Or(1 << (row & 63))
		}
	}
}

// findNullKey notes whether the key of a null-aware join is NULL in any build row.
func (j *join) findNullKey(rows *operator.Table) error {
	if !j.NullAware {
		return nil
	}
	return rows.Each(operator.ChunkRows, func(b *columnar.Batch) error {
		j.buildHasNull = j.buildHasNull || b.Columns[j.keyAt[0]].NullCount() > 0
		return nil
	})
}
