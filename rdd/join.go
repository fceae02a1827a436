package rdd

import "slices"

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
	k := newKeying(c.name, c.partitioner, c.left.node, c.right.node)
	left, right := place(c.left, k), place(c.right, k)
	both := &RDD[Pair[K, either[L, R]]]{node: newNode(left.node.context, c.name+" inputs", left.node.partitions, left.node, right.node)}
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
	return combine(both, "Cogroup", k, fold[either[L, R], Joined[[]L, []R]]{first, add}, false).partitionedBy(k.partitioner)
}

// Join returns a pair for each left and right value that share a key; see [Cogroup].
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

// A side makes the matches of one side of a join out of its values for a key.
type side[T, M any] interface {
	Matches(values []T) []M
}

type required[T any] struct{}

func (required[T]) Matches(values []T) []T {
	return values
}

// An optional side has one missing match if it has no values.
type optional[T any] struct{}

func (optional[T]) Matches(values []T) []Optional[T] {
	matches := make([]Optional[T], max(len(values), 1))
	for i, value := range values {
		matches[i] = Optional[T]{value, true}
	}
	return matches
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
	groups := j.groups.Build()
	return narrow(groups, j.groups.name, func(t *Task, partition int, emit func(Pair[K, Joined[A, B]]) error) error {
		return groups.each(t, partition, func(group Pair[K, Joined[[]L, []R]]) error {
			rights := j.right.Matches(group.Value.Right)
			for _, a := range j.left.Matches(group.Value.Left) {
				err := emitAll(t, rights, func(b B) error { return emit(NewPair(group.Key, Joined[A, B]{a, b})) })
				if err != nil {
					return err
				}
			}
			return nil
		})
	}).partitionedBy(groups.node.partitioner)
}
