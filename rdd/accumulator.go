package rdd

import (
	"sync"

	"github.com/gosql/gosql/internal/sqlerr"
)

// An Accumulator gathers what tasks add to it, for the program to read after an action.
//
// What a transformation adds for a partition counts once, when that partition has first been
// computed to its end: retries, lost data and later actions do not count it again. What an action
// such as [RDD.ForEachPartition] adds counts once each time the action runs.
type Accumulator[T any] struct {
	id    int64
	adder adder[T]

	mu    sync.Mutex
	total T
}

// An adder is a value rather than a function, so that a generic one can travel.
type adder[T any] interface {
	add(a, b T) T
}

type adderFunc[T any] func(a, b T) T

func (f adderFunc[T]) add(a, b T) T {
	return f(a, b)
}

type plus[N Number] struct{}

func (plus[N]) add(a, b N) N {
	return a + b
}

// NewAccumulator returns an accumulator that starts at initial. Add must be associative and
// commutative, and must not change its arguments.
func NewAccumulator[T any](initial T, add func(a, b T) T) *Accumulator[T] {
	return &Accumulator[T]{id: sharedIDs.Add(1), adder: adderFunc[T](add), total: initial}
}

// NewCounter returns an accumulator that sums numbers.
func NewCounter[N Number]() *Accumulator[N] {
	return &Accumulator[N]{id: sharedIDs.Add(1), adder: plus[N]{}}
}

// Add adds value on behalf of t.
func (a *Accumulator[T]) Add(t *Task, value T) {
	for _, u := range t.updates {
		if pending, ok := u.(*pendingUpdate[T]); ok && pending.target == a {
			pending.sum = a.adder.add(pending.sum, value)
			return
		}
	}
	t.updates = append(t.updates, &pendingUpdate[T]{a, value})
}

// Value returns what has been counted so far.
func (a *Accumulator[T]) Value() T {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.total
}

// An update is what one attempt has added to one accumulator.
type update interface {
	apply()
}

type pendingUpdate[T any] struct {
	target *Accumulator[T]
	sum    T
}

func (u *pendingUpdate[T]) apply() {
	a := u.target
	a.mu.Lock()
	defer a.mu.Unlock()
	a.total = a.adder.add(a.total, u.sum)
}

// A ledger remembers the partitions whose updates have been counted.
type ledger struct {
	counted sync.Map
}

// post applies the updates of t, which has succeeded, unless its partition has been counted.
func (l *ledger) post(t *Task) (err error) {
	if len(t.updates) == 0 {
		return nil
	}
	defer sqlerr.Recover(&err)
	if _, counted := l.counted.LoadOrStore(t.partition, true); !counted {
		for _, u := range t.updates {
			u.apply()
		}
	}
	return nil
}

// scope runs f with a view of t for one partition of n, and counts its updates.
func (n *node) scope(t *Task, partition int, f func(scoped *Task) error) error {
	scoped := &Task{ctx: t.ctx, job: t.job, partition: partition, attempt: t.attempt, assigned: t.assigned}
	if err := f(scoped); err != nil {
		return err
	}
	if err := t.Err(); err != nil {
		return err
	}
	if t.assigned == nil {
		return n.counted.post(scoped)
	}
	if len(scoped.updates) > 0 {
		t.assigned.report.scopes = append(t.assigned.report.scopes, scopeReport{nodePartition{n.id, partition}, scoped.updates})
	}
	return nil
}

// scoped is like [narrow], for a function of the program's that may add to accumulators.
func scoped[T, U any](r *RDD[T], name string, compute func(scoped *Task, in Input[T], emit func(U) error) error) (result *RDD[U]) {
	result = narrow(r, name, func(t *Task, partition int, emit func(U) error) error {
		return result.node.scope(t, partition, func(scoped *Task) error { return compute(scoped, r.input(t, partition), emit) })
	})
	return result
}
