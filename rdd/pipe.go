package rdd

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

// piped is no pipedIndexed with a wrapper around f: that would capture f, and so could not go to a cluster.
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
