package rdd

import (
	"container/heap"

	"github.com/gosql/gosql/internal/scratch"
)

// taskShare returns the bytes that one task may hold before it turns to disk. It is fixed, not what is
// free now, so that a rerun emits the same elements in the same order.
func taskShare(t *Task) int64 {
	return t.job.context.store.budget.Limit() / int64(4*t.job.context.Cores())
}

// An overflow is numbered sequences of elements that one task keeps on disk for itself.
type overflow[T any] struct {
	*blockWriter[T]
	account *account
	limit   int64
}

func newOverflow[T any](t *Task, f format[T], sequences int) *overflow[T] {
	store := t.job.context.store
	a := &account{store: store, reservation: store.budget.Reserve("overflow"), abandoned: func() bool { return false }, free: func() {}}
	return &overflow[T]{blockWriter: newBlockWriter(f, sequences), account: a, limit: taskShare(t) / 4}
}

func (o *overflow[T]) put(sequence int, item T) error {
	o.add(sequence, item)
	if o.size < o.limit {
		return nil
	}
	return o.spill(o.account)
}

// blocks ends the writing.
func (o *overflow[T]) blocks() ([]*block, error) {
	err := o.spill(o.account)
	return o.finish(), err
}

func (o *overflow[T]) close() {
	_ = o.account.close() // the data is not wanted, so failing to close its file loses nothing
}

// A cursor reads one sorted run, a chunk at a time.
type cursor[T any] struct {
	run    int
	items  []T
	chunks []chunk
}

// A merger is a heap of the runs that have elements left, the least first. Earlier runs win ties.
type merger[T any] struct {
	cursors []*cursor[T]
	compare func(a, b T) int
}

func (m *merger[T]) Len() int      { return len(m.cursors) }
func (m *merger[T]) Swap(i, j int) { m.cursors[i], m.cursors[j] = m.cursors[j], m.cursors[i] }
func (m *merger[T]) Push(x any)    { m.cursors = append(m.cursors, x.(*cursor[T])) }

func (m *merger[T]) Less(i, j int) bool {
	a, b := m.cursors[i], m.cursors[j]
	order := m.compare(a.items[0], b.items[0])
	return order < 0 || order == 0 && a.run < b.run
}

func (m *merger[T]) Pop() any {
	last := m.cursors[len(m.cursors)-1]
	m.cursors = m.cursors[:len(m.cursors)-1]
	return last
}

// mergeRuns emits the elements of sorted runs, which are on disk, in order.
func mergeRuns[T any](t *Task, f format[T], runs []*block, compare func(a, b T) int, emit func(T) error) error {
	m := &merger[T]{compare: compare}
	refill := func(c *cursor[T]) error {
		if len(c.chunks) == 0 {
			return nil
		}
		data, err := scratch.Read(nil, c.chunks[0].extent)
		if err != nil {
			return err
		}
		c.items = f.codec.Decode(data)
		c.chunks = c.chunks[1:]
		heap.Push(m, c)
		return t.Err()
	}
	for i, run := range runs {
		if run == nil {
			continue
		}
		if err := refill(&cursor[T]{run: i, chunks: run.chunks}); err != nil {
			return err
		}
	}
	for m.Len() > 0 {
		least := m.cursors[0]
		if err := emit(least.items[0]); err != nil {
			return err
		}
		if len(least.items) > 1 {
			least.items = least.items[1:]
			heap.Fix(m, 0)
		} else if err := refill(heap.Pop(m).(*cursor[T])); err != nil {
			return err
		}
	}
	return nil
}
