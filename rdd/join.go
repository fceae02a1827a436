package rdd

import (
	"slices"

	"github.com/gosql/gosql/rdd/internal/keys"
)

// A Joined is what the two sides of a join have for one key.
type Joined[L, R any] struct {
	Left  L
	Right R
}

// An Optional is the side of an outer join that may have no match.
type Optional[T any] struct {
	Value T
	// Valid is false if there was no match. Then Value is zero.
	Valid bool
}

// either is a value from one side of a cogroup.
type either[L, R any] struct {
	Joined[L, R]
	isLeft bool
}

// Cogroup gathers, for each key of either RDD, its values in both. A side that is already partitioned
// as the result will be is not shuffled. The values of one key must fit in memory.
func Cogroup[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[[]L, []R]]] {
	return Build(cogrouped[K, L, R]{"Cogroup", left, right, slices.Clone(partitioner)})
}

type cogrouped[K comparable, L, R any] struct {
	name        string
	left        *RDD[Pair[K, L]]
	right       *RDD[Pair[K, R]]
	partitioner []Partitioner[K]
}

func (c cogrouped[K, L, R]) Build() *RDD[Pair[K, Joined[[]L, []R]]] {
	return c.place().gather()
}

// placedSides are two RDDs whose keys lie in the same partitions.
type placedSides[K comparable, L, R any] struct {
	keying[K]
	left  *RDD[Pair[K, L]]
	right *RDD[Pair[K, R]]
}

func (c cogrouped[K, L, R]) place() placedSides[K, L, R] {
	k := newKeying(c.name, c.partitioner, c.left.node, c.right.node)
	return placedSides[K, L, R]{k, place(c.left, k), place(c.right, k)}
}

func (s placedSides[K, L, R]) gather() *RDD[Pair[K, Joined[[]L, []R]]] {
	left, right := s.left, s.right
	both := &RDD[Pair[K, either[L, R]]]{node: newNode(left.node.context, s.operation+" inputs", left.node.partitions, left.node, right.node)}
	both.compute = func(t *Task, partition int, emit func(Pair[K, either[L, R]]) error) error {
		err := left.each(t, partition, func(pair Pair[K, L]) error {
			return emit(NewPair(pair.Key, either[L, R]{Joined[L, R]{Left: pair.Value}, true}))
		})
		if err != nil {
			return err
		}
		return right.each(t, partition, func(pair Pair[K, R]) error {
			return emit(NewPair(pair.Key, either[L, R]{Joined[L, R]{Right: pair.Value}, false}))
		})
	}
	add := func(groups Joined[[]L, []R], value either[L, R]) Joined[[]L, []R] {
		if value.isLeft {
			groups.Left = append(groups.Left, value.Left)
		} else {
			groups.Right = append(groups.Right, value.Right)
		}
		return groups
	}
	first := func(value either[L, R]) Joined[[]L, []R] { return add(Joined[[]L, []R]{}, value) }
	return combine(both, "Cogroup", s.keying, fold[either[L, R], Joined[[]L, []R]]{first, add}, false).partitionedBy(s.partitioner)
}

// Join returns a pair for each left and right value that share a key; see [Cogroup]. It holds the right
// side in memory, a partition at a time, so that should be the smaller.
func Join[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[L, R]]] {
	return join(cogrouped[K, L, R]{"Join", left, right, slices.Clone(partitioner)}, required[L]{}, required[R]{})
}

// LeftOuterJoin is like [Join], and also keeps the left values that have no match.
func LeftOuterJoin[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[L, Optional[R]]]] {
	return join(cogrouped[K, L, R]{"LeftOuterJoin", left, right, slices.Clone(partitioner)}, required[L]{}, optional[R]{})
}

// RightOuterJoin is like [Join], and also keeps the right values that have no match.
func RightOuterJoin[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[Optional[L], R]]] {
	return join(cogrouped[K, L, R]{"RightOuterJoin", left, right, slices.Clone(partitioner)}, optional[L]{}, required[R]{})
}

// FullOuterJoin is like [Join], and also keeps the values of either side that have no match.
func FullOuterJoin[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[Optional[L], Optional[R]]]] {
	return join(cogrouped[K, L, R]{"FullOuterJoin", left, right, slices.Clone(partitioner)}, optional[L]{}, optional[R]{})
}

// A side makes the matches of one side of a join out of its values.
type side[T, M any] interface {
	Match(value T) M
	// MayLack reports whether a value of the other side is kept without a match. That is then the zero M.
	MayLack() bool
}

type required[T any] struct{}

func (required[T]) Match(value T) T {
	return value
}

func (required[T]) MayLack() bool {
	return false
}

type optional[T any] struct{}

func (optional[T]) Match(value T) Optional[T] {
	return Optional[T]{value, true}
}

func (optional[T]) MayLack() bool {
	return true
}

// join returns, for each key, the product of the matches of the two sides.
func join[K comparable, L, R, A, B any](groups cogrouped[K, L, R], left side[L, A], right side[R, B]) *RDD[Pair[K, Joined[A, B]]] {
	return Build(joined[K, L, R, A, B]{groups, left, right})
}

type joined[K comparable, L, R, A, B any] struct {
	groups cogrouped[K, L, R]
	left   side[L, A]
	right  side[R, B]
}

func (j joined[K, L, R, A, B]) Build() *RDD[Pair[K, Joined[A, B]]] {
	sides := j.groups.place()
	groups := sides.gather()
	return narrow(groups, j.groups.name, func(t *Task, partition int, emit func(Pair[K, Joined[A, B]]) error) error {
		m := matcher[K, L, R, A, B]{j.left, j.right, t, emit}
		reservation := t.job.context.store.budget.Reserve("one partition of " + j.groups.name)
		defer reservation.Release()
		index, err := newJoinIndex(t, sides.hasher, reservation, sides.right.input(t, partition))
		switch {
		case err != nil:
			return err
		case index == nil:
			return groups.each(t, partition, m.group) // groups can go to disk
		}
		return m.probe(index, sides.left.input(t, partition))
	}).partitionedBy(sides.partitioner)
}

// A matcher emits the pairs of one partition of a join.
type matcher[K comparable, L, R, A, B any] struct {
	left  side[L, A]
	right side[R, B]
	task  *Task
	emit  func(Pair[K, Joined[A, B]]) error
}

func (m *matcher[K, L, R, A, B]) probe(index *joinIndex[K, R], left Input[Pair[K, L]]) error {
	var matched []bool
	if m.left.MayLack() {
		matched = make([]bool, len(index.table.Keys()))
	}
	var numbers [keys.BatchSize]uint32
	err := inBatches(left, func(batch []K, values []L) error {
		index.table.Find(batch, numbers[:])
		for i, number := range numbers[:len(batch)] {
			if matched != nil && number != keys.Absent {
				matched[number] = true
			}
			if err := m.leftValue(batch[i], values[i], index.of(number)); err != nil {
				return err
			}
		}
		return nil
	})
	var none A
	for number := 0; number < len(matched) && err == nil; number++ {
		if !matched[number] {
			err = m.product(index.table.Keys()[number], none, index.of(uint32(number)))
		}
	}
	return err
}

func (m *matcher[K, L, R, A, B]) group(group Pair[K, Joined[[]L, []R]]) error {
	if len(group.Value.Left) == 0 && m.left.MayLack() {
		var none A
		return m.product(group.Key, none, group.Value.Right)
	}
	return emitAll(m.task, group.Value.Left, func(value L) error { return m.leftValue(group.Key, value, group.Value.Right) })
}

func (m *matcher[K, L, R, A, B]) leftValue(key K, value L, rights []R) error {
	if len(rights) == 0 && m.right.MayLack() {
		return m.emit(NewPair(key, Joined[A, B]{Left: m.left.Match(value)}))
	}
	return m.product(key, m.left.Match(value), rights)
}

func (m *matcher[K, L, R, A, B]) product(key K, a A, rights []R) error {
	return emitAll(m.task, rights, func(value R) error { return m.emit(NewPair(key, Joined[A, B]{a, m.right.Match(value)})) })
}
