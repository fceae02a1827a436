package aggregation

import (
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
	// filled counts the rows in the table. Of the sampled ones, which came while it was over half full,
	// repeats had a key from an earlier batch.
	filled, sampled, repeats int
	// bypass is how many more rows each become a group of their own.
	bypass int
}

func newPartial(q *operator.Query, keys []*types.Type, calls []*expr.Aggregate, expected int) (*partial, error) {
	g, err := newGroups(q, keys, calls)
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
	assigned := p.assign(keys, n)
	if err := feed(assigned); err != nil {
		return err
	}
	p.filled += n
	if 2*before > p.capacity {
		p.sample(assigned.IDs, int32(before))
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
	if p.growthPays() {
		p.capacity *= 2
		p.sampled, p.repeats = 0, 0
		return nil
	}
	if 5*p.count() > 4*p.filled {
		p.bypass = bypassFactor * p.filled
	}
	return p.flush()
}

func (p *partial) sample(ids []int32, known int32) {
	repeats := 0
	for _, id := range ids {
		repeats += simd.Bit(id < known)
	}
	p.sampled += len(ids)
	p.repeats += repeats
}

// growthPays estimates the number of keys from how often they repeat, and compares it with the rows to come.
func (p *partial) growthPays() bool {
	keys := 0.75 * float64(p.count()) * float64(p.sampled) / float64(p.repeats+1)
	return p.repeats > 0 && 2*keys < float64(max(p.expected-p.seen, p.seen))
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

// flush writes out every group and empties the table.
func (p *partial) flush() error {
	err := p.each(p.formState, p.write)
	p.reset(min(p.count(), p.capacity))
	p.filled, p.sampled, p.repeats = 0, 0, 0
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
	write := p.write
	if alone && p.filled == p.seen && p.count() < cachedGroups {
		write = func(b *columnar.Batch) error { return p.writer.Add(b, make([]int32, b.Rows)) }
	}
	if err := p.each(p.formState, write); err != nil {
		return nil, err
	}
	return p.writer.Blocks(reducers)
}

func (p *partial) close() {
	p.reservation.Release()
	p.writer.Close()
}
