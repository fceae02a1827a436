package join

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
)

// cachedRows is about the most build rows whose index stays in the cache.
const cachedRows = 1 << 16

// partitioned shuffles both sides by key, and joins them a few buckets at a time.
type partitioned struct {
	join         *join
	build, probe *operator.Rows
}

func (p partitioned) Build() *operator.Rows {
	j := p.join
	columns := j.Probe.Output()
	carried := expr.List(columns)
	var probeKeyAt []int
	for _, key := range j.Keys {
		probeKeyAt = append(probeKeyAt, expr.Intern(&carried, key.Probe))
	}
	// One shuffle takes both sides, so that a reducer has the same buckets of each.
	buildTasks := p.build.NumPartitions()
	both := rdd.Union(p.build, j.q.Project(p.probe, carried, columns))
	reducers := min(2*j.q.Partitions, exchange.HashBuckets)
	shuffled := exchange.Shuffle(j.q, both, exchange.HashBuckets, reducers, func(t *rdd.Task, w *exchange.Writer) (operator.Emit, error) {
		if t.Partition() < buildTasks {
			return w.ByColumns(j.keyAt[:len(j.Keys)]), nil
		}
		return w.ByColumns(probeKeyAt), nil
	})
	return rdd.PipeIndexed(shuffled, "Join", func(t *rdd.Task, partition int, in rdd.Input[*exchange.Block], emit operator.Emit) error {
		blocks, err := rdd.Gather(in)
		if err != nil {
			return err
		}
		r := &reducer{join: j, task: t, partition: partition, emit: emit, reservation: j.q.Memory.Reserve("a join")}
		defer r.reservation.Release()
		r.kept = columnar.NewBatch(expr.Types(j.kept))
		probeSide := exchange.Whole(blocks[buildTasks:])
		for part := range exchange.Whole(blocks[:buildTasks]).Split(cachedRows, exchange.PartBytes(j.q)) {
			if err := r.joinPart(part, probeSide.Buckets(part.From, part.To)); err != nil {
				return err
			}
		}
		return nil
	})
}

// A reducer joins the buckets of one task.
type reducer struct {
	*join
	task        *rdd.Task
	partition   int
	emit        operator.Emit
	reservation *memory.Reservation
	kept        *columnar.Batch
}

// joinPart joins some buckets. If their build rows still do not fit, as when one key has most of them,
// it takes those a slice at a time, and passes the probe rows by each.
func (r *reducer) joinPart(build, probe exchange.Part) error {
	if build.Rows == 0 && (probe.Rows == 0 || !r.KeepsProbeRows()) {
		return nil
	}
	past := &history{}
	left := build.Rows
	err := build.Each(r.task, r.q.BatchSize, func(b *columnar.Batch) error {
		r.kept.AppendBatch(b)
		left -= b.Rows
		needed := int64(r.kept.Used() + indexBytes*r.kept.Rows)
		if err := r.reservation.Resize(max(r.reservation.Size(), r.kept.Size()+needed+past.size())); err != nil {
			return err
		}
		if needed < r.q.TaskMemory()/2 || left == 0 {
			return nil
		}
		return r.pass(probe, past)
	})
	if err != nil {
		return err
	}
	past.complete = true
	return r.pass(probe, past)
}

// pass joins the probe rows with the build rows that have been gathered, and then drops those.
func (r *reducer) pass(probe exchange.Part, past *history) error {
	defer r.kept.Clear()
	// The batch is reused, and consumers know a dictionary by its address.
	var slice columnar.Batch
	slice.Slice(r.kept, 0, r.kept.Rows)
	t := r.newTable(&slice)
	if err := t.buildIndex(r.join, r.task); err != nil {
		return err
	}
	p, err := newProber(r.join, t, r.task, r.partition, r.emit)
	if err != nil {
		return err
	}
	past.at = 0
	if !past.complete || len(past.matched) > 0 {
		p.past = past
	}
	if err := probe.Each(r.task, r.q.BatchSize, p.probe); err != nil || t.marks == nil {
		return err
	}
	return p.emitBuildRows(0, t.rows.Rows)
}

// A history has what earlier passes found for each probe row, in the order in which the rows come.
type history struct {
	matched, unknown []bool
	at               int
	// complete is set for the last pass, after which a row that has not matched never will.
	complete bool
}

// next returns the flags of the next n rows.
func (h *history) next(n int) (matched, unknown []bool) {
	from := h.at
	h.at += n
	if h.at > len(h.matched) {
		h.matched = memory.ExtendZeroed(h.matched, h.at)
		h.unknown = memory.ExtendZeroed(h.unknown, h.at)
	}
	return slices.Clip(h.matched[from:h.at]), slices.Clip(h.unknown[from:h.at])
}

func (h *history) size() int64 {
	return int64(cap(h.matched) + cap(h.unknown))
}
