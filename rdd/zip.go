package rdd

// ZipPartitions is like [Pipe] for two RDDs with equally many partitions: f is given the same
// partition of each, with no shuffle.
func ZipPartitions[A, B, U any](a *RDD[A], b *RDD[B], name string, f func(t *Task, a Input[A], b Input[B], emit func(U) error) error) *RDD[U] {
	return Build(zipped[A, B, U]{a, b, name, f})
}

type zipped[A, B, U any] struct {
	a    *RDD[A]
	b    *RDD[B]
	name string
	f    func(t *Task, a Input[A], b Input[B], emit func(U) error) error
}

func (z zipped[A, B, U]) Build() *RDD[U] {
	a, b := z.a.node, z.b.node
	n := newNode(a.context, z.name, a.partitions, a, b)
	if a.partitions != b.partitions {
		n.fail(invalidArgument("%s cannot pair %d partitions with %d", z.name, a.partitions, b.partitions))
	}
	return &RDD[U]{node: n, compute: func(t *Task, partition int, emit func(U) error) error {
		return z.f(t, z.a.input(t, partition), z.b.input(t, partition), emit)
	}}
}
