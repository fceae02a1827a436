package rdd

import (
	"sync"
	"sync/atomic"
)

// A Recipe is a value from which any process of the program can build an RDD. Its fields travel, and
// so must be portable: plain data, RDDs, broadcasts, accumulators, and functions that capture nothing.
type Recipe[T any] interface {
	// Build makes the RDD out of the fields, with any closures that it likes. It runs in the driver and
	// again in each executor, and must take the same steps each time and run no action.
	Build() *RDD[T]
}

// Build returns the RDD of a recipe. It is how generic code, whose function literals all capture their
// type arguments, and code that needs closures run on a cluster; see [RDD.CheckPortable].
func Build[T any](recipe Recipe[T]) *RDD[T] {
	before := births.Load()
	built := recipe.Build()
	claim(built, before, builder[T]{recipe})
	return built
}

// claim makes a unit of the nodes of built's lineage that were born after the given one.
func claim(built root, before int64, builder interface{ rebuild() root }) {
	u := &unit{builder: builder, root: built}
	built.lastNode().walk(func(n *node) bool {
		if n.birth > before {
			n.unit, u.nodes = u, append(u.nodes, n)
		}
		return n.birth > before
	})
}

// Local is like [New] for elements that only this process can make. Compute may be any closure. On a
// cluster it runs in the driver, for an executor that asks for the partition.
func Local[T any](c *Context, name string, partitions int, compute func(t *Task, partition int, emit func(T) error) error) *RDD[T] {
	r := source(c, name, partitions, compute)
	r.node.unit = &unit{root: r, nodes: []*node{r.node}}
	return r
}

// births orders the making of nodes, which tells those that a recipe made from those that it was given.
var births atomic.Int64

// A unit is the nodes that one recipe built. Executors ask for a lineage a unit at a time, as far back
// as their tasks reach. Every RDD that a program can hold is the root of a unit.
type unit struct {
	// builder is nil if the root is computed only in this process.
	builder interface{ rebuild() root }
	root    root
	// nodes begins with the root's, and is in the same order in every process.
	nodes []*node

	mu sync.Mutex
	// packed is the unit's [blueprint], once a job on a cluster has needed it.
	packed []byte
	// published is set once that holds for its whole lineage too.
	published atomic.Bool
}

// A root is an RDD, whatever the type of its elements.
type root interface {
	lastNode() *node
	// relabel returns the node of another RDD with the same elements.
	relabel(name string) *node
	// send writes a partition to another process.
	send(t *Task, partition int, out *reply) error
}

type builder[T any] struct {
	recipe Recipe[T]
}

func (b builder[T]) rebuild() root {
	return Build(b.recipe)
}

func (r *RDD[T]) lastNode() *node {
	return r.node
}

func (r *RDD[T]) relabel(name string) *node {
	return Build(relabelled[T]{r, name}).node
}

func (r *RDD[T]) send(t *Task, partition int, out *reply) error {
	each := r.each
	if t.assigned == nil {
		each = r.compute // in the driver, whose caches are the executors'
	}
	return sendEach(t.ctx, out, func(emit func(T) error) error { return each(t, partition, emit) })
}

// isLocal reports whether only this process can compute n.
func (n *node) isLocal() bool {
	return n.unit != nil && n.unit.builder == nil
}
