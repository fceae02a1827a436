package join

import (
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
)

// shared joins with one table of all build rows, which every task probes.
func (j *join) shared(rows *operator.Table, reservation *memory.Reservation, probe func() (*operator.Rows, error)) (*operator.Rows, error) {
	kept, err := j.q.Concat(rows, expr.Types(j.kept))
	if err != nil {
		return nil, err
	}
	for _, pin := range j.buildPins {
		pin.Release() // nothing refers to those tables any more
	}
	t := j.newTable(kept)
	extra, err := j.indexAndPublish(t)
	if err != nil {
		return nil, err
	}
	if err := reservation.Resize(kept.Size() + extra); err != nil {
		return nil, err
	}
	probeRows, err := probe()
	if err != nil {
		return nil, err
	}
	if j.marksOnly() {
		return j.markedRows(t, probeRows)
	}
	return rdd.Build(joinedRows{probing{j, t, probeRows}}), nil
}

// indexAndFilters makes the index, and the run-time filter of each key that has one.
func (j *join) indexAndFilters(t *table) (filters []*keyFilter, err error) {
	filters = make([]*keyFilter, len(j.Keys))
	if t.dense != nil {
		if j.Keys[0].Filter != 0 {
			filters[0] = newKeyFilter(t.keys[0], t.dense)
		}
		t.index, err = newDenseIndex(j.spread, j, t)
		return filters, err
	}
	return filters, j.q.Parallel("index", 1+len(j.Keys), func(task *rdd.Task, i int) error {
		switch key := i - 1; {
		case i == 0:
			return t.buildIndex(j, task)
		case j.Keys[key].Filter == 0:
		case len(j.Keys) == 1:
			filters[key] = newKeyFilter(t.keys[key], nil)
		default:
			filters[key] = newKeyFilter(t.keys[key], newDenseSet(t.keys[key]))
		}
		return nil
	})
}

// spread is the [spreader] that uses every core.
func (j *join) spread(rows int, work func(task *rdd.Task, from, to int) error) error {
	shares := j.q.Shares(rows)
	return j.q.Parallel("index", shares, func(task *rdd.Task, i int) error { return work(task, i*rows/shares, (i+1)*rows/shares) })
}

// indexAndPublish makes the index, publishes the run-time filters, and returns their size.
func (j *join) indexAndPublish(t *table) (int64, error) {
	filters, err := j.indexAndFilters(t)
	if err != nil {
		return 0, err
	}
	size := t.index.size()
	for key, filter := range filters {
		if filter != nil {
			j.q.Filters[j.Keys[key].Filter] = rdd.NewBroadcast[operator.RuntimeFilter](filter)
			size += filter.size()
		}
	}
	return size, nil
}

// probing is a table, and the rows that stream past it.
type probing struct {
	join  *join
	table *table
	probe *operator.Rows
}

// joinedRows is the output of a join that yields rows as it probes.
type joinedRows struct {
	probing
}

func (r joinedRows) Build() *operator.Rows {
	j, t, probe := r.join, r.table, r.probe
	race := finishLine{runners: probe.NumPartitions(), finished: map[int]bool{}, last: -1}
	return rdd.PipeIndexed(probe, "Join", func(task *rdd.Task, partition int, in operator.Input, emit operator.Emit) error {
		p, err := newProber(j, t, task, partition, emit)
		if err != nil {
			return err
		}
		if err := in(p.probe); err != nil || t.marks == nil || !race.cross(partition) {
			return err
		}
		return p.emitBuildRows(0, t.rows.Rows)
	})
}

// A finishLine finds the probe partition that ends last. Only that one knows which build rows never
// matched, so it yields them, and does again if it is computed again.
type finishLine struct {
	mu       sync.Mutex
	runners  int
	finished map[int]bool
	last     int
}

// cross notes that a partition has run to its end, and reports whether it is the last.
func (f *finishLine) cross(partition int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.finished[partition] = true
	if f.last < 0 && len(f.finished) == f.runners {
		f.last = partition
	}
	return f.last == partition
}

// marking only marks the rows of the table. An executor has a copy of its own, so there each task
// yields the marks so far.
type marking struct {
	probing
}

func (m marking) Build() *rdd.RDD[[]uint64] {
	return rdd.PipeIndexed(m.probe, "Join", func(task *rdd.Task, partition int, in operator.Input, emit func([]uint64) error) error {
		p, err := newProber(m.join, m.table, task, partition, nil)
		if err != nil {
			return err
		}
		if err := in(p.probe); err != nil || !m.join.q.Cluster.Distributed() {
			return err
		}
		words := make([]uint64, len(m.table.marks))
		for i := range words {
			words[i] = m.table.marks[i].Load()
		}
		return emit(words)
	})
}

// markedRows probes in a job of its own, and returns the build rows that the marks call for.
func (j *join) markedRows(t *table, probe *operator.Rows) (*operator.Rows, error) {
	marks := rdd.Build(marking{probing{j, t, probe}})
	defer marks.FreeShuffles()
	_, err := rdd.RunJob(j.q.Context, marks, func(_ *rdd.Task, in rdd.Input[[]uint64]) (struct{}, error) {
		return struct{}{}, in(func(words []uint64) error {
			for i, word := range words {
				t.marks[i].Or(word)
			}
			return nil
		})
	})
	rows := t.rows.Rows
	partitions := min(j.q.Partitions, rows/j.q.BatchSize+1)
	return rdd.Local(j.q.Cluster, "Join", partitions, func(task *rdd.Task, partition int, emit operator.Emit) error {
		p, err := newProber(j, t, task, partition, emit)
		if err != nil {
			return err
		}
		return p.emitBuildRows(partition*rows/partitions, (partition+1)*rows/partitions)
	}), err
}
