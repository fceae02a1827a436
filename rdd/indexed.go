package rdd

// PipeIndexed is like [Pipe], and also tells f which partition of r it has.
func PipeIndexed[T, U any](r *RDD[T], name string, f func(t *Task, partition int, in Input[T], emit func(U) error) error) *RDD[U] {
	return narrow(r, name, func(t *Task, partition int, emit func(U) error) error {
		return f(t, partition, r.input(t, partition), emit)
	})
}
