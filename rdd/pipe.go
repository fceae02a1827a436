package rdd

import "slices"

// Gather returns all the elements of one partition.
func Gather[T any](in Input[T]) ([]T, error) {
	var items []T
	err := in(func(item T) error {
		items = append(items, item)
		return nil
	})
	return items, err
}

// Pipe returns the RDD that f makes of each partition of r, within the same task.
func Pipe[T, U any](r *RDD[T], name string, f func(t *Task, in Input[T], emit func(U) error) error) *RDD[U] {
	return Build(piped[T, U]{r, name, f})
}

type piped[T, U any] struct {
	r    *RDD[T]
	name string
	f    func(t *Task, in Input[T], emit func(U) error) error
}

func (p piped[T, U]) Build() *RDD[U] {
	return narrow(p.r, p.name, func(t *Task, partition int, emit func(U) error) error {
		return p.f(t, p.r.input(t, partition), emit)
	})
}

// PipeIndexed is like [Pipe], and also tells f which partition of r it has.
func PipeIndexed[T, U any](r *RDD[T], name string, f func(t *Task, partition int, in Input[T], emit func(U) error) error) *RDD[U] {
	return Build(pipedIndexed[T, U]{r, name, f})
}

type pipedIndexed[T, U any] struct {
	r    *RDD[T]
	name string
	f    func(t *Task, partition int, in Input[T], emit func(U) error) error
}

func (p pipedIndexed[T, U]) Build() *RDD[U] {
	return narrow(p.r, p.name, func(t *Task, partition int, emit func(U) error) error {
		return p.f(t, partition, p.r.input(t, partition), emit)
	})
}

// Union returns the partitions of each RDD in turn. It keeps duplicates.
func Union[T any](rs ...*RDD[T]) *RDD[T] {
	return Build(united[T](slices.Clone(rs)))
}

type united[T any] []*RDD[T]

func (rs united[T]) Build() *RDD[T] {
	var c *Context
	parents := make([]*node, len(rs))
	starts := make([]int, len(rs)+1)
	for i, r := range rs {
		c, parents[i] = r.node.context, r.node
		starts[i+1] = starts[i] + r.node.partitions
	}
	locate := func(partition int) (*RDD[T], int) {
		after, _ := slices.BinarySearch(starts, partition+1)
		return rs[after-1], partition - starts[after-1]
	}
	n := newNode(c, "Union", starts[len(rs)], parents...)
	n.sources = func(partition int, visit func(*node, int)) {
		r, within := locate(partition)
		visit(r.node, within)
	}
	return &RDD[T]{node: n, compute: func(t *Task, partition int, emit func(T) error) error {
		r, within := locate(partition)
		return r.each(t, within, emit)
	}}
}

// Coalesce joins neighbouring partitions into at most n, with no shuffle. It keeps the order.
func (r *RDD[T]) Coalesce(n int) *RDD[T] {
	return Build(coalesced[T]{r, n})
}

type coalesced[T any] struct {
	r    *RDD[T]
	most int
}

func (c coalesced[T]) Build() *RDD[T] {
	before := c.r.node.partitions
	after := min(c.most, before)
	first := func(partition int) int { return partition * before / after }
	joined := newNode(c.r.node.context, "Coalesce", max(after, 0), c.r.node)
	joined.needPartitions(c.most)
	joined.sources = func(partition int, visit func(*node, int)) {
		for p := first(partition); p < first(partition+1); p++ {
			visit(c.r.node, p)
		}
	}
	return &RDD[T]{node: joined, compute: func(t *Task, partition int, emit func(T) error) error {
		for p := first(partition); p < first(partition+1); p++ {
			if err := c.r.each(t, p, emit); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Nondeterministic returns r marked as an RDD whose partitions may differ each time they are
// computed, as a database's rows do. If part of a shuffle of it is lost, the whole shuffle is
// written again, with all that depends on it, so that no result mixes two runs.
func (r *RDD[T]) Nondeterministic() *RDD[T] {
	marked := Build(relabelled[T]{r, "Nondeterministic"})
	marked.node.nondeterministic = true
	return marked
}

// Deterministic reports whether nothing in r's lineage is marked by [RDD.Nondeterministic].
func (r *RDD[T]) Deterministic() bool {
	return !r.node.nondeterministic && len(r.node.volatile) == 0
}

// KeepShuffles returns the elements of r as an RDD that shields r's lineage from
// [RDD.FreeShuffles] of any RDD that is made from it.
func (r *RDD[T]) KeepShuffles() *RDD[T] {
	kept := Build(relabelled[T]{r, "KeepShuffles"})
	kept.node.keepsShuffles = true
	return kept
}

// relabelled makes a node of its own for the elements of r, for the scheduler to treat differently.
type relabelled[T any] struct {
	r    *RDD[T]
	name string
}

func (l relabelled[T]) Build() *RDD[T] {
	return narrow(l.r, l.name, l.r.each).partitionedBy(l.r.node.partitioner)
}
