package rdd

// ZipPartitions is like [Pipe] for two RDDs with equally many partitions: f is given the same
// partition of each, with no shuffle.
func ZipPartitions[A, B, U any](a *RDD[A], b *RDD[B], name string, f func(t *Task, a Input[A], b Input[B], emit func(U) error) error) *RDD[U] {
	n := newNode(a.node.context, name, a.node.partitions, a.node, b.node)
	if a.node.partitions != b.node.partitions {
		n.fail(invalidArgument("%s cannot pair %d partitions with %d", name, a.node.partitions, b.node.partitions))
	}
	zipped := &RDD[U]{node: n, compute: func(t *Task, partition int, emit func(U) error) error {
		return f(t, a.input(t, partition), b.input(t, partition), emit)
	}}
	return zipped.using(f)
}
