package rdd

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
