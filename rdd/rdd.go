package rdd

import (
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// maxPartitions bounds the partitions of one RDD.
const maxPartitions = 1 << 20

// An RDD is a lazy, immutable collection of T in partitions. It is safe for concurrent use.
// A mistake in building one, such as a negative number of partitions, is reported by its actions.
type RDD[T any] struct {
	node    *node
	compute func(t *Task, partition int, emit func(T) error) error
}

// An Input pushes one partition's elements to emit, in order. It stops at emit's first error and returns it.
type Input[T any] func(emit func(T) error) error

// A node is what the scheduler knows of an RDD, whatever the type of its elements.
type node struct {
	context    *Context
	id         int
	name       string
	partitions int
	parents    []*node
	// sources, if set, visits the partitions of the parents that a partition is computed from.
	// Otherwise it is the same partition of each.
	sources func(partition int, visit func(parent *node, partition int))
	birth   int64
	unit    *unit
	// counted has the partitions whose accumulator updates have been counted.
	counted ledger
	// shuffle is set if the node reads its parent through one. Otherwise its parents are in its stage.
	shuffle *shuffle
	// nondeterministic is set if the node, or one before it in its stage, may differ between runs.
	nondeterministic bool
	// keepsShuffles stops FreeShuffles from going further up the lineage.
	keepsShuffles bool
	// volatile lists the shuffles in the lineage that hold other elements each time they are written.
	volatile []*shuffle
	cache    atomic.Pointer[cache]
	// partitioner is the [Partitioner] that the keys of a pair RDD obey, if any.
	partitioner any
	// travels is the type of the elements that would cross between machines.
	travels reflect.Type
	err     error
}

func newNode(c *Context, name string, partitions int, parents ...*node) *node {
	n := &node{context: c, name: name, partitions: partitions, parents: parents, birth: births.Add(1)}
	for _, parent := range parents {
		n.fail(parent.err)
		if parent.context != c {
			n.fail(invalidArgument("%s combines RDDs of different contexts", name))
		}
		n.nondeterministic = n.nondeterministic || parent.nondeterministic
		for _, s := range parent.volatile {
			if !slices.Contains(n.volatile, s) {
				n.volatile = append(n.volatile, s)
			}
		}
	}
	if partitions < 0 || partitions > maxPartitions {
		n.fail(invalidArgument("%s cannot have %d partitions: the limit is %d", name, partitions, maxPartitions))
	}
	if c == nil {
		n.fail(invalidArgument("%s has no context", name))
	} else {
		n.id = int(c.rddIDs.Add(1))
	}
	return n
}

// fail records the first mistake in building n.
func (n *node) fail(err error) {
	if n.err == nil && err != nil {
		n.err = err
		n.partitions = 0
	}
}

// needPartitions fails n unless the count that was asked for is positive.
func (n *node) needPartitions(count int) {
	if count < 1 {
		n.fail(invalidArgument("%s needs at least one partition, not %d", n.name, count))
	}
}

// version changes whenever a rerun changes the elements that n reads from shuffles.
func (n *node) version() int64 {
	var sum int64
	for _, s := range n.volatile {
		sum += s.generation.Load()
	}
	return sum
}

// walk visits n and its ancestors once each, and goes on past those for which visit is true.
func (n *node) walk(visit func(*node) bool) {
	seen := map[*node]bool{n: true}
	for stack := []*node{n}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !visit(top) {
			continue
		}
		for _, parent := range slices.Backward(top.parents) {
			if !seen[parent] {
				seen[parent] = true
				stack = append(stack, parent)
			}
		}
	}
}

func (n *node) eachSource(partition int, visit func(parent *node, partition int)) {
	if n.sources != nil {
		n.sources(partition, visit)
		return
	}
	for _, parent := range n.parents {
		visit(parent, min(partition, parent.partitions-1))
	}
}

// inputs returns the shuffles that a stage ending in n reads.
func (n *node) inputs() []*shuffle {
	var inputs []*shuffle
	n.walk(func(ancestor *node) bool {
		if ancestor.whollyCached() {
			return false
		}
		if ancestor.shuffle != nil {
			inputs = append(inputs, ancestor.shuffle)
		}
		return ancestor.shuffle == nil
	})
	return inputs
}

func invalidArgument(format string, args ...any) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE", format, args...)
}

// New returns an RDD whose partitions compute pushes to emit. It must push the same elements in the
// same order each time; see [RDD.Nondeterministic] if it cannot.
func New[T any](c *Context, name string, partitions int, compute func(t *Task, partition int, emit func(T) error) error) *RDD[T] {
	return Build(computed[T]{c, name, partitions, compute})
}

type computed[T any] struct {
	context    *Context
	name       string
	partitions int
	compute    func(t *Task, partition int, emit func(T) error) error
}

func (c computed[T]) Build() *RDD[T] {
	return source(c.context, c.name, c.partitions, c.compute)
}

func source[T any](c *Context, name string, partitions int, compute func(t *Task, partition int, emit func(T) error) error) *RDD[T] {
	return &RDD[T]{node: newNode(c, name, partitions), compute: compute}
}

// failed returns a child of r whose actions return err.
func failed[T any](r *RDD[T], name string, err error) *RDD[T] {
	child := narrow(r, name, r.each)
	child.node.fail(err)
	return child
}

// partitionedBy records where the keys of r, which is still being built, are.
func (r *RDD[T]) partitionedBy(partitioner any) *RDD[T] {
	r.node.partitioner = partitioner
	return r
}

// narrow returns an RDD with r's number of partitions, each computed from the same one of r.
func narrow[T, U any](r *RDD[T], name string, compute func(t *Task, partition int, emit func(U) error) error) *RDD[U] {
	return &RDD[U]{node: newNode(r.node.context, name, r.node.partitions, r.node), compute: compute}
}

// NumPartitions returns the number of partitions.
func (r *RDD[T]) NumPartitions() int {
	return r.node.partitions
}

// Context returns the context that r belongs to.
func (r *RDD[T]) Context() *Context {
	return r.node.context
}

// ID returns the number that identifies r in its lineage and in events.
func (r *RDD[T]) ID() int {
	return r.node.id
}

// each pushes one partition to emit.
func (r *RDD[T]) each(t *Task, partition int, emit func(T) error) error {
	if err := t.Err(); err != nil {
		return err
	}
	if t.assigned != nil {
		return r.eachAssigned(t, partition, emit)
	}
	if c := r.node.cache.Load(); c != nil {
		return r.eachCached(t, c, partition, emit)
	}
	return r.compute(t, partition, emit)
}

func (r *RDD[T]) input(t *Task, partition int) Input[T] {
	return func(emit func(T) error) error { return r.each(t, partition, emit) }
}
