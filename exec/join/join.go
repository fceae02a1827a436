// Package join carries out hash, range and nested-loop joins of every kind. The build side is collected
// and indexed once, all tasks share it, and the probe side streams past. A build side that does not fit
// in memory, or on a cluster is too large to broadcast, is instead shuffled by key, with the probe side, and joined a few buckets at a time.
package join

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// A join is what the tasks of one join share.
type join struct {
	*physical.Join
	q *operator.Query
	// stored are the build side's columns that are needed once rows have matched.
	stored []*expr.Column
	// kept is what is kept of a build row: the stored columns, and any other operand of the index.
	// keyAt has the position among them of the build side's half of each key or bound.
	kept  []expr.Expr
	keyAt []int
	// buildPins hold the tables of the joins that the build rows came through.
	buildPins []*memory.Reservation `travel:"no"`
	// What a null-aware join must know of the whole build side.
	buildIsEmpty, buildHasNull bool
}

const (
	// indexBytes is about the memory that an index takes for each row.
	indexBytes = 28
	// The sides are not worth swapping unless the build side has over swapRows rows, and over
	// swapFactor times those expected of the probe side.
	swapRows   = 1 << 20
	swapFactor = 4
	// shuffleRows is the fewest build rows that are shuffled though they would fit in memory.
	shuffleRows = 1 << 22
)

// Compute carries out n. It compiles and runs the build side, publishes the filters of its keys, and
// then compiles the probe side, unless that cannot matter.
func Compute(q *operator.Query, n *physical.Join, build, probe func() (*operator.Rows, error)) (*operator.Rows, error) {
	j := newJoin(q, n)
	for _, key := range j.Keys {
		delete(q.Filters, key.Filter) // from the last round of a recursive query
	}
	pins := q.Pins()
	buildRows, err := build()
	if err != nil {
		return nil, err
	}
	j.buildPins = q.Pins()[len(pins):]
	rows, err := q.Collect(q.Project(buildRows, j.kept, j.Build.Output()))
	if err != nil {
		return nil, err
	}
	j.buildIsEmpty = rows.Rows == 0
	if j.buildIsEmpty && !j.KeepsProbeRows() {
		return q.Empty("Join"), nil
	}
	if err := j.findNullKey(rows); err != nil {
		return nil, err
	}
	if rows.Rows > swapRows && float64(rows.Rows) > swapFactor*j.ProbeRows && j.CanSwap() {
		return j.reconsider(rows, probe)
	}
	return j.run(rows, probe)
}

func newJoin(q *operator.Query, n *physical.Join) *join {
	j := &join{Join: n, q: q}
	used := expr.References(j.Residual, j.Test)
	used.AddReferences(expr.List(j.Columns)...)
	j.stored = slices.DeleteFunc(slices.Clone(j.Build.Output()), func(c *expr.Column) bool { return !used.Has(c) })
	j.kept = expr.List(j.stored)
	for _, key := range j.compared() {
		j.keyAt = append(j.keyAt, expr.Intern(&j.kept, key.Build))
	}
	return j
}

// run joins with the build rows in memory, if they leave room for the rest of the query.
func (j *join) run(rows *operator.Table, probe func() (*operator.Rows, error)) (*operator.Rows, error) {
	reservation := j.q.Hold("a join")
	needed := rows.Bytes + indexBytes*int64(rows.Rows)
	if !j.q.ForceSpill && rows.Rows <= math.MaxInt32 && j.suitsSharing(rows, needed) && j.q.Pin(reservation, needed) {
		return j.shared(rows, reservation, probe)
	}
	probeRows, err := probe()
	if err != nil {
		return nil, err
	}
	return rdd.Build(partitioned{j, j.q.Drain(rows, "Join"), probeRows}), nil
}

// broadcastShare is how many broadcast tables of the largest size an executor's memory has room for.
const broadcastShare = 8

// suitsSharing reports whether all tasks should probe one table, which needs that many bytes.
func (j *join) suitsSharing(rows *operator.Table, needed int64) bool {
	if !j.q.Cluster.Distributed() {
		return !j.shufflingPays(rows)
	}
	if j.KeepsBuildRows() && !j.marksOnly() {
		return false // no executor would know which build rows have found no match in any other
	}
	fits := !slices.ContainsFunc(j.q.Cluster.Executors(), func(e rdd.ExecutorStatus) bool { return needed > e.Memory/broadcastShare })
	return fits && (rows.Bytes <= j.q.BroadcastBytes || len(j.Keys) == 0)
}

// shufflingPays reports whether the sides are of a like size, and their one hash table would be far larger
// than the cache. Many small tables are then built in parallel, and probed without cache misses.
func (j *join) shufflingPays(rows *operator.Table) bool {
	if rows.Rows < shuffleRows || j.ProbeRows > 2*float64(rows.Rows) || len(j.Keys) == 0 {
		return false
	}
	layout := columnar.LayoutOf(j.Keys[0].Build.Type())
	if len(j.Keys) > 1 || layout != columnar.LayoutInt32 && layout != columnar.LayoutInt64 {
		return true
	}
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	err := rows.Each(operator.ChunkRows, func(b *columnar.Batch) error {
		if key := b.Columns[j.keyAt[0]]; !key.Wide() {
			least, most := key.Bounds()
			lo, hi = min(lo, least), max(hi, most)
		}
		return nil
	})
	return err == nil && !isDense(uint64(hi-lo), rows.Rows)
}

// reconsider runs the probe side too, when the build side has proved far larger than the planner
// thought, and builds on the one that is truly smaller.
func (j *join) reconsider(build *operator.Table, probe func() (*operator.Rows, error)) (*operator.Rows, error) {
	probeRows, err := probe()
	if err != nil {
		return nil, err
	}
	other, err := j.q.Collect(probeRows)
	if err != nil {
		return nil, err
	}
	replay := func(rows *operator.Table) func() (*operator.Rows, error) {
		return func() (*operator.Rows, error) { return j.q.Replay(rows, "Join"), nil }
	}
	if other.Rows >= build.Rows {
		return j.run(build, replay(other))
	}
	swapped := j.Swapped(j.stored, j.kept, j.keyAt)
	return Compute(j.q, swapped, replay(other), replay(build))
}

// marksOnly reports whether the output is just build rows, chosen or labelled by whether they match.
func (j *join) marksOnly() bool {
	return j.BuildLeft && !j.Kind.YieldsRight()
}

// needsEveryMatch reports whether it matters which build rows match, and not just whether any does.
func (j *join) needsEveryMatch() bool {
	return j.Kind.YieldsRight() || j.BuildLeft || j.Residual != nil || j.Test != nil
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

// probeKeys returns the probe side's half of each key or bound.
func (j *join) probeKeys() []expr.Expr {
	var keys []expr.Expr
	for _, key := range j.compared() {
		keys = append(keys, key.Probe)
	}
	return keys
}
