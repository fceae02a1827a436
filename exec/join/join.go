// Package join carries out hash, range and nested-loop joins of every kind. The build side is
// collected and indexed once, all tasks share it, and the probe side streams past.
package join

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// A join is what the tasks of one join share.
type join struct {
	*physical.Join
	q *operator.Query
	// stored are the build side's columns that are needed once rows have matched.
	stored []*expr.Column
	// rows has the stored columns, and keys the build side's half of each key or bound.
	rows  *columnar.Batch
	keys  []*columnar.Vector
	index index
	// marks has a bit for each build row that has matched, if the output depends on that.
	marks []atomic.Uint64

	mu sync.Mutex
	// finished has the probe partitions that have run to their end. The one that did so last is the
	// closer: only it knows which build rows never matched, so it yields them, again if it is retried.
	finished map[int]bool
	closer   int
}

// Compute carries out n. It runs build, publishes the filters of its keys, and then calls probe to
// compile the other side, unless that cannot matter.
func Compute(q *operator.Query, n *physical.Join, build *operator.Rows, probe func() (*operator.Rows, error)) (*operator.Rows, error) {
	j := &join{Join: n, q: q, finished: map[int]bool{}, closer: -1}
	if err := j.build(build); err != nil {
		return nil, err
	}
	if j.rows.Rows == 0 && !j.KeepsProbeRows() {
		return q.Replay(nil, "Join"), nil
	}
	probeRows, err := probe()
	if err != nil {
		return nil, err
	}
	if j.KeepsBuildRows() || j.marksOnly() {
		j.marks = make([]atomic.Uint64, columnar.BitmapWords(j.rows.Rows))
	}
	if j.marksOnly() {
		return j.markedRows(probeRows)
	}
	return j.joinedRows(probeRows), nil
}

// marksOnly reports whether the output is just build rows, chosen or labelled by whether they match.
func (j *join) marksOnly() bool {
	return j.BuildLeft && !j.Kind.YieldsRight()
}

// compared returns the pairs of expressions that the index is on.
func (j *join) compared() []physical.JoinKey {
	keys := slices.Clone(j.Keys)
	for _, bound := range []*physical.JoinKey{j.Below, j.Above} {
		if bound != nil {
			keys = append(keys, *bound)
		}
	}
	return keys
}

func (j *join) build(input *operator.Rows) error {
	used := expr.References(j.Residual, j.Test)
	used.AddReferences(expr.List(j.Columns)...)
	j.stored = slices.DeleteFunc(slices.Clone(j.Build.Output()), func(c *expr.Column) bool { return !used.Has(c) })
	list := expr.List(j.stored)
	var keyAt []int
	for _, key := range j.compared() {
		at := slices.IndexFunc(list, func(e expr.Expr) bool { return expr.Equal(e, key.Build) })
		if at < 0 {
			at, list = len(list), append(list, key.Build)
		}
		keyAt = append(keyAt, at)
	}
	stores, err := j.q.Collect(j.q.Project(input, list, j.Build.Output()), "join")
	if err != nil {
		return err
	}
	reservation := j.q.Hold("join")
	all, err := j.q.Concat(stores, expr.Types(list), reservation)
	if err != nil {
		return err
	}
	if all.Rows > math.MaxInt32 {
		return sqlerr.New(sqlerr.LimitExceeded, "the smaller side of a join is past the limit of %d rows", math.MaxInt32)
	}
	j.rows = &columnar.Batch{Rows: all.Rows, Columns: all.Columns[:len(j.stored)]}
	j.keys = operator.Pick(&columnar.Batch{}, all, keyAt).Columns
	return j.buildIndex(reservation)
}

// buildIndex makes the index and the run-time filters.
func (j *join) buildIndex(reservation *memory.Reservation) error {
	if len(j.Keys) == 0 {
		j.index = newOrderedIndex(j)
		return reservation.Resize(reservation.Size() + j.index.size())
	}
	filters := make([]*keyFilter, len(j.Keys))
	dense := len(j.Keys) == 1 && !j.Keys[0].NullSafe
	var set *denseSet
	if dense {
		set = newDenseSet(j.keys[0])
	}
	err := j.q.Parallel("index", 1+len(j.Keys), func(t *rdd.Task, task int) (err error) {
		switch key := task - 1; {
		case task == 0:
			j.index, err = newKeyIndex(t, j, set)
		case j.Keys[key].Filter != 0 && dense:
			filters[key] = newKeyFilter(j.keys[key], set)
		case j.Keys[key].Filter != 0:
			filters[key] = newKeyFilter(j.keys[key], newDenseSet(j.keys[key]))
		}
		return err
	})
	if err != nil {
		return err
	}
	size := j.index.size()
	for key, filter := range filters {
		if filter != nil {
			j.q.Filters[j.Keys[key].Filter] = filter
			size += filter.size()
		}
	}
	return reservation.Resize(reservation.Size() + size)
}

// joinedRows returns the output of a join that yields rows as it probes.
func (j *join) joinedRows(probe *operator.Rows) *operator.Rows {
	partitions := probe.NumPartitions()
	return rdd.PipeIndexed(probe, "Join", func(t *rdd.Task, partition int, in operator.Input, emit operator.Emit) error {
		p, err := newProber(j, t, partition, emit)
		if err != nil {
			return err
		}
		if err := in(p.probe); err != nil || j.marks == nil || !j.closes(partition, partitions) {
			return err
		}
		return p.emitBuildRows(0, j.rows.Rows)
	})
}

func (j *join) closes(partition, partitions int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.finished[partition] = true
	if j.closer < 0 && len(j.finished) == partitions {
		j.closer = partition
	}
	return j.closer == partition
}

// markedRows probes in a job of its own, and returns the build rows that the marks call for.
func (j *join) markedRows(probe *operator.Rows) (*operator.Rows, error) {
	defer probe.FreeShuffles()
	_, err := rdd.RunJob(j.q.Context, probe, func(t *rdd.Task, in operator.Input) (struct{}, error) {
		p, err := newProber(j, t, t.Partition(), nil)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, in(p.probe)
	})
	rows := j.rows.Rows
	partitions := min(j.q.Partitions, rows/j.q.BatchSize+1)
	return rdd.New(j.q.Cluster, "Join", partitions, func(t *rdd.Task, partition int, emit operator.Emit) error {
		p, err := newProber(j, t, partition, emit)
		if err != nil {
			return err
		}
		return p.emitBuildRows(partition*rows/partitions, (partition+1)*rows/partitions)
	}), err
}

func (j *join) marked(row int32) bool {
	return j.marks[row>>6].Load()>>(row&63)&1 != 0
}

func (j *join) mark(rows []int32) {
	for _, row := range rows {
		if !j.marked(row) {
			j.marks[row>>6].Or(1 << (row & 63))
		}
	}
}

// needsEveryMatch reports whether it matters which build rows match, and not just whether any does.
func (j *join) needsEveryMatch() bool {
	return j.Kind.YieldsRight() || j.BuildLeft || j.Residual != nil || j.Test != nil
}
