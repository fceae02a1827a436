package rdd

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
	return cogroup("Cogroup", left, right, partitioner)
}

func cogroup[K comparable, L, R any](name string, left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner []Partitioner[K]) *RDD[Pair[K, Joined[[]L, []R]]] {
	k := newKeying(name, partitioner, left.node, right.node)
	left, right = place(left, k), place(right, k)
	both := &RDD[Pair[K, either[L, R]]]{node: newNode(left.node.context, name+" inputs", left.node.partitions, left.node, right.node)}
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
	return join("Join", left, right, partitioner, required[L], required[R])
}

// LeftOuterJoin is like [Join], and also keeps the left values that have no match.
func LeftOuterJoin[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[L, Optional[R]]]] {
	return join("LeftOuterJoin", left, right, partitioner, required[L], optional[R])
}

// RightOuterJoin is like [Join], and also keeps the right values that have no match.
func RightOuterJoin[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[Optional[L], R]]] {
	return join("RightOuterJoin", left, right, partitioner, optional[L], required[R])
}

// FullOuterJoin is like [Join], and also keeps the values of either side that have no match.
func FullOuterJoin[K comparable, L, R any](left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner ...Partitioner[K]) *RDD[Pair[K, Joined[Optional[L], Optional[R]]]] {
	return join("FullOuterJoin", left, right, partitioner, optional[L], optional[R])
}

func required[T any](values []T) []T {
	return values
}

// optional returns values as matches, or one missing match if there are none.
func optional[T any](values []T) []Optional[T] {
	matches := make([]Optional[T], max(len(values), 1))
	for i, value := range values {
		matches[i] = Optional[T]{value, true}
	}
	return matches
}

// join returns, for each key, the product of what leftSide and rightSide make of its values.
func join[K comparable, L, R, A, B any](name string, left *RDD[Pair[K, L]], right *RDD[Pair[K, R]], partitioner []Partitioner[K],
	leftSide func([]L) []A, rightSide func([]R) []B,
) *RDD[Pair[K, Joined[A, B]]] {
	groups := cogroup(name, left, right, partitioner)
	return narrow(groups, name, func(t *Task, partition int, emit func(Pair[K, Joined[A, B]]) error) error {
		return groups.each(t, partition, func(group Pair[K, Joined[[]L, []R]]) error {
			rights := rightSide(group.Value.Right)
			for _, a := range leftSide(group.Value.Left) {
				err := emitAll(t, rights, func(b B) error { return emit(NewPair(group.Key, Joined[A, B]{a, b})) })
				if err != nil {
					return err
				}
			}
			return nil
		})
	}).partitionedBy(groups.node.partitioner)
}
