package rdd

import (
	"reflect"
	"slices"
	"sort"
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
	// code holds the program's functions and values that the node's tasks need, and travels the
	// type of the elements that would cross between machines.
	code    []any
	travels reflect.Type
	err     error
}

func newNode(c *Context, name string, partitions int, parents ...*node) *node {
	n := &node{context: c, name: name, partitions: partitions, parents: parents}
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
	return source(c, name, partitions, compute).using(compute)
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

// using records the program's functions and values that r, which is still being built, depends on.
func (r *RDD[T]) using(code ...any) *RDD[T] {
	r.node.code = append(r.node.code, code...)
	return r
}

// partitionedBy records where the keys of r, which is still being built, are.
func (r *RDD[T]) partitionedBy(partitioner any) *RDD[T] {
	r.node.partitioner = partitioner
	return r
}

// Pipe returns the RDD that f makes of each partition of r, within the same task.
func Pipe[T, U any](r *RDD[T], name string, f func(t *Task, in Input[T], emit func(U) error) error) *RDD[U] {
	return narrow(r, name, func(t *Task, partition int, emit func(U) error) error {
		return f(t, r.input(t, partition), emit)
	}).using(f)
}

// narrow returns an RDD with r's number of partitions, each computed from the same one of r.
func narrow[T, U any](r *RDD[T], name string, compute func(t *Task, partition int, emit func(U) error) error) *RDD[U] {
	return &RDD[U]{node: newNode(r.node.context, name, r.node.partitions, r.node), compute: compute}
}

// Union returns the partitions of each RDD in turn. It keeps duplicates.
func Union[T any](rs ...*RDD[T]) *RDD[T] {
	rs = slices.Clone(rs)
	var c *Context
	parents := make([]*node, len(rs))
	starts := make([]int, len(rs)+1)
	for i, r := range rs {
		c, parents[i] = r.node.context, r.node
		starts[i+1] = starts[i] + r.node.partitions
	}
	compute := func(t *Task, partition int, emit func(T) error) error {
		i := sort.SearchInts(starts, partition+1) - 1
		return rs[i].each(t, partition-starts[i], emit)
	}
	return &RDD[T]{node: newNode(c, "Union", starts[len(rs)], parents...), compute: compute}
}

// Coalesce joins neighbouring partitions into at most n, with no shuffle. It keeps the order.
func (r *RDD[T]) Coalesce(n int) *RDD[T] {
	before := r.node.partitions
	after := min(n, before)
	joined := newNode(r.node.context, "Coalesce", max(after, 0), r.node)
	joined.needPartitions(n)
	return &RDD[T]{node: joined, compute: func(t *Task, partition int, emit func(T) error) error {
		for p := partition * before / after; p < (partition+1)*before/after; p++ {
			if err := r.each(t, p, emit); err != nil {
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
	marked := narrow(r, "Nondeterministic", r.each).partitionedBy(r.node.partitioner)
	marked.node.nondeterministic = true
	return marked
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
	if c := r.node.cache.Load(); c != nil {
		return r.eachCached(t, c, partition, emit)
	}
	return r.compute(t, partition, emit)
}

func (r *RDD[T]) input(t *Task, partition int) Input[T] {
	return func(emit func(T) error) error { return r.each(t, partition, emit) }
}
