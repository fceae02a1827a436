package rdd

import (
	"errors"
	"unsafe"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/keys"
)

// maxKeys bounds the distinct keys of one partition, which are numbered in 32 bits.
const maxKeys = 1 << 31

// firstTrial is how many pairs show whether folding them before a shuffle pays.
const firstTrial = 128 * keys.BatchSize

// A fold makes one C of the values of a key.
type fold[V, C any] struct {
	first func(V) C
	next  func(C, V) C
}

// A combiner folds the pairs of a partition by key, a batch at a time.
type combiner[K comparable, V, C any] struct {
	fold    fold[V, C]
	task    *Task
	hasher  keys.Hasher[K]
	table   *keys.Table[K]
	results []C

	pending int
	keys    []K
	values  []V
	numbers [keys.BatchSize]uint32

	store       *store
	reservation *memory.Reservation
	sizer       codec.Sizer[C]
	// resultSize is the bytes that results held when last measured, and grown what they may have gained since.
	resultSize, grown int64
	valueSizer        codec.Sizer[V]
	// overflow, if set, takes the results whenever they outgrow limit.
	overflow func(Pair[K, C]) error
	limit    int64
	// With overflow, folding is judged after trial pairs, of which folded have come. If it did not pay, the next
	// bypass pairs go to overflow as they are.
	trial, folded, bypass int64
}

// combine returns the fold of each key in each partition of r, in the order of first appearance if all fit in memory.
// If partial is set, a key may come out more than once, so that memory stays bounded.
func combine[K comparable, V, C any](r *RDD[Pair[K, V]], name string, k keying[K], f fold[V, C], partial bool) *RDD[Pair[K, C]] {
	return narrow(r, name, func(t *Task, partition int, emit func(Pair[K, C]) error) error {
		if !partial {
			return combineWhole(t, k, f, 0, func(func(Pair[K, C]) error) error { return nil }, r.input(t, partition), emit)
		}
		c := newCombiner(t, k, f)
		defer c.reservation.Release()
		c.overflow = emit
		c.limit = taskShare(t) / 4
		c.trial = firstTrial
		if err := r.each(t, partition, c.add); err != nil {
			return err
		}
		if err := c.flush(); err != nil {
			return err
		}
		return c.drain(emit)
	})
}

func newCombiner[K comparable, V, C any](t *Task, k keying[K], f fold[V, C]) *combiner[K, V, C] {
	store := t.job.context.store
	return &combiner[K, V, C]{
		fold:        f,
		task:        t,
		hasher:      k.hasher,
		table:       keys.NewTable(k.hasher),
		keys:        make([]K, keys.BatchSize),
		values:      make([]V, keys.BatchSize),
		store:       store,
		reservation: store.budget.Reserve("one partition of " + k.operation),
		sizer:       codec.NewSizer[C](),
		valueSizer:  codec.NewSizer[V](),
	}
}

func (c *combiner[K, V, C]) add(pair Pair[K, V]) error {
	c.keys[c.pending], c.values[c.pending] = pair.Key, pair.Value
	c.pending++
	if c.pending < keys.BatchSize {
		return nil
	}
	return c.flush()
}

// flush folds the pending pairs.
func (c *combiner[K, V, C]) flush() error {
	if c.bypass > 0 {
		return c.passOn()
	}
	values, numbers := c.values[:c.pending], c.numbers[:c.pending]
	c.table.Number(c.keys[:c.pending], numbers)
	c.pending = 0
	results, next := c.results, c.fold.next
	for i, number := range numbers {
		if int(number) < len(results) {
			results[number] = next(results[number], values[i])
		} else {
			results = memory.Append(results, c.fold.first(values[i]))
		}
	}
	known := len(c.results)
	c.results = results
	c.measure(values, known)
	c.folded += int64(len(values))
	if c.folded == c.trial && c.overflow != nil {
		return c.judge()
	}
	return c.settle()
}

// judge stops folding for a while if hardly any key has come twice. Each trial is longer than the last, so that keys
// that repeat only far apart are folded in the end.
func (c *combiner[K, V, C]) judge() error {
	const fewRepeats, bypassPerTrial, growth = 256, 8, 4
	if repeats := c.folded - int64(len(c.results)); repeats > c.folded/fewRepeats {
		return c.settle()
	}
	c.bypass = bypassPerTrial * c.trial
	c.trial *= growth
	return c.drain(c.overflow)
}

// passOn gives the pending pairs to overflow, each as a fold of its own.
func (c *combiner[K, V, C]) passOn() error {
	for i, key := range c.keys[:c.pending] {
		if err := c.overflow(Pair[K, C]{key, c.fold.first(c.values[i])}); err != nil {
			return err
		}
	}
	c.bypass -= int64(c.pending)
	c.pending = 0
	return nil
}

// measure keeps track of the size of the results, of which the first known are not new. It assumes
// that they keep every value, and looks at them all only when that would have doubled them.
func (c *combiner[K, V, C]) measure(values []V, known int) {
	if c.sizer.Flat() {
		var result C
		c.resultSize = int64(cap(c.results)) * int64(unsafe.Sizeof(result))
		return
	}
	for i := range values {
		c.grown += c.valueSizer.Of(&values[i])
	}
	c.valueSizer.Forget()
	c.resultSize += c.sizer.OfAll(c.results[known:])
	if c.grown > max(c.resultSize, chunkSize) {
		c.remeasure()
	}
}

func (c *combiner[K, V, C]) remeasure() {
	c.sizer.Forget()
	c.resultSize = c.sizer.OfAll(c.results)
	c.grown = 0
}

// settle pays for the table and the results.
func (c *combiner[K, V, C]) settle() error {
	size := c.table.Size() + c.resultSize + c.grown
	if c.overflow != nil && (size > c.limit || len(c.results) > maxKeys) {
		return c.drain(c.overflow)
	}
	if len(c.results) > maxKeys {
		return sqlerr.New(sqlerr.LimitExceeded, "a partition has more than %d distinct keys", int64(maxKeys)).WithHint(morePartitionsHint)
	}
	if c.reservation.TryResize(size) {
		return nil
	}
	if c.grown > 0 {
		c.remeasure()
	}
	return reservePartition(c.store, c.reservation, c.table.Size()+c.resultSize)
}

const morePartitionsHint = "Use more partitions, or raise the memory limit."

// reservePartition pays for state that a task cannot move to disk.
func reservePartition(s *store, reservation *memory.Reservation, size int64) error {
	if full, ok := errors.AsType[*sqlerr.Error](s.resize(reservation, size)); ok {
		return full.WithHint(morePartitionsHint)
	}
	return nil
}

// drain emits the results and starts afresh.
func (c *combiner[K, V, C]) drain(emit func(Pair[K, C]) error) error {
	for i, key := range c.table.Keys() {
		if i%checkEvery == 0 && c.task.Err() != nil {
			return c.task.Err()
		}
		if err := emit(Pair[K, C]{key, c.results[i]}); err != nil {
			return err
		}
	}
	c.table = keys.NewTable(c.hasher)
	c.results = nil
	c.resultSize, c.grown, c.folded = 0, 0, 0
	c.sizer.Forget()
	c.reservation.Release()
	return nil
}

// combineByKey folds within each partition, shuffles what is left, and merges that.
func combineByKey[K comparable, V, C any](r *RDD[Pair[K, V]], k keying[K], values fold[V, C], merge fold[C, C]) *RDD[Pair[K, C]] {
	if k.holds(r.node) {
		return combine(r, k.operation, k, values, false).partitionedBy(k.partitioner)
	}
	partial := combine(r, k.operation+" partial", k, values, true)
	return combine(place(partial, k), k.operation, k, merge, false).partitionedBy(k.partitioner)
}
