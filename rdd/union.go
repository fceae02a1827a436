package rdd

import "slices"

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
