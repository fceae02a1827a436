package aggregation

import (
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

const (
	// cachedGroups is about the most groups whose table stays in a core's own cache.
	cachedGroups = 1 << 15
	// bypassFactor is how many times longer a task does without a useless table than it tried one.
	bypassFactor = 32
)

// A partial aggregates the rows of one map task as far as that pays, and writes partial rows to a shuffle.
//
// When its table fills, it grows if the keys will come again often enough. Otherwise the table is
// written out and emptied, and if it merged next to nothing, rows then bypass it for a while.
type partial struct {
	*groups
	writer *exchange.Writer
	hasher hashtable.Hasher

	// capacity is the number of groups, and limit the bytes, at which the table is full.
	capacity int
	limit    int64
	// expected is the planner's estimate of the task's rows, and seen the count so far.
	expected, seen int
	// filled counts the rows in the table. quarter and half tell when it became that full.
	filled        int
	quarter, half progress
	// bypass is how many more rows each become a group of their own.
	bypass int
}

// A progress is a moment in the filling of a table.
type progress struct{ rows, groups int }

// groupsPerRow returns the share of the rows since an earlier moment that brought a new key.
func (p progress) groupsPerRow(since progress) float64 {
	return float64(p.groups-since.groups) / float64(p.rows-since.rows)
}

func newPartial(q *operator.Query, keys []*types.Type, calls []*expr.Aggregate, expected int, spares *sync.Pool) (*partial, error) {
	g, err := newGroups(q, keys, calls, spares)
	if err != nil {
		return nil, err
	}
	writer := exchange.NewWriter(q, exchange.HashBuckets)
	return &partial{groups: g, writer: writer, capacity: cachedGroups, limit: q.TaskMemory(), expected: expected}, nil
}

// add takes n rows with the given keys. feed gives them to the accumulators.
func (p *partial) add(keys []*columnar.Vector, n int, feed func(function.Groups) error) error {
	p.seen += n
	if p.bypass > 0 {
		return p.addUngrouped(keys, n, feed)
	}
	before := p.count()
	if err := feed(p.assign(keys, n)); err != nil {
		return err
	}
	p.filled += n
	now := progress{p.filled, p.count()}
	if 4*before < p.capacity {
		p.quarter = now
	}
	if 2*before < p.capacity {
		p.half = now
	}
	if size := p.size(); size > p.limit || p.reservation.Resize(size) != nil {
		return p.shrink()
	}
	if p.table == nil && p.size() > operator.ChunkBytes {
		return p.flush() // such state is a list of the values, which grows by copying and merges nothing
	}
	if p.count() < p.capacity {
		return nil
	}
	if p.growthPays(now) {
		p.capacity *= 2
		p.quarter, p.half = p.half, now
		return nil
	}
	if 5*p.count() > 4*p.filled {
		p.bypass = bypassFactor * p.filled
	}
	return p.flush()
}

// growthPays estimates, from how fast new keys are becoming rarer, how many rows it takes to meet them all,
// and compares that with the rows to come. A few frequent keys do not count: a small table merges them as well.
func (p *partial) growthPays(now progress) bool {
	if p.quarter.rows >= p.half.rows || p.half.rows >= now.rows {
		return false
	}
	decline := p.half.groupsPerRow(p.quarter) - now.groupsPerRow(p.half)
	return decline*float64(max(p.expected-p.seen, p.seen)) > float64(now.groups-p.quarter.groups)
}

func (p *partial) addUngrouped(keys []*columnar.Vector, n int, feed func(function.Groups) error) error {
	p.bypass -= n
	p.ids = simd.Iota(memory.Reuse(p.ids, n), n)
	p.resize(n)
	defer p.resize(0)
	if err := feed(function.Groups{IDs: p.ids, Count: n}); err != nil {
		return err
	}
	if err := p.formState(&columnar.Batch{Rows: n, Columns: keys}, 0); err != nil {
		return err
	}
	return p.write(&p.out)
}

func (p *partial) write(b *columnar.Batch) error {
	return p.writer.AddHashed(b, p.hasher.Hash(b.Columns[:len(p.keys)], b.Rows))
}

// writeAll writes out every group. If they are many or large, they go straight into runs of their own.
func (p *partial) writeAll() error {
	bytes := int(p.stateSize())
	if p.table != nil {
		bytes += p.table.Keys().Used()
	}
	if 4*p.count() < operator.ChunkRows && 2*bytes < operator.ChunkBytes {
		return p.each(p.q.BatchSize, p.formState, p.write)
	}
	runs := 1 + max(p.count()/(2*operator.ChunkRows), bytes/(2*operator.ChunkBytes))
	return p.each(p.count()/runs+1, p.formState, func(b *columnar.Batch) error {
		return p.writer.AddRun(b, p.hasher.Hash(b.Columns[:len(p.keys)], b.Rows))
	})
}

// flush writes out every group and empties the table.
func (p *partial) flush() error {
	err := p.writeAll()
	p.reset(min(p.count(), p.capacity))
	p.filled = 0
	return err
}

// shrink is like flush, and gives the table's memory back too.
func (p *partial) shrink() error {
	p.capacity = max(cachedGroups, min(p.capacity, p.count())/2)
	if err := p.flush(); err != nil {
		return err
	}
	return p.renew()
}

// finish writes out every group and returns a block for each reducer.
// If this is the only map task and its groups are few, they stay together, in order of first appearance.
func (p *partial) finish(reducers int, alone bool) ([]*exchange.Block, error) {
	var err error
	if alone && p.filled == p.seen && p.count() < cachedGroups {
		err = p.each(p.q.BatchSize, p.formState, func(b *columnar.Batch) error { return p.writer.Add(b, make([]int32, b.Rows)) })
	} else {
		err = p.writeAll()
	}
	if err != nil {
		return nil, err
	}
	p.handOn()
	return p.writer.Blocks(reducers)
}

func (p *partial) close() {
	p.reservation.Release()
	p.writer.Close()
}
