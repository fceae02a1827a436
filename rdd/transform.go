package rdd

import (
	"cmp"
	"errors"
	"iter"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Map returns f of each element.
func Map[T, U any](r *RDD[T], f func(T) U) *RDD[U] {
	return Build(mapped[T, U]{r, f})
}

type mapped[T, U any] struct {
	r *RDD[T]
	f func(T) U
}

func (m mapped[T, U]) Build() *RDD[U] {
	return project(m.r, "Map", m.f)
}

// project is [Map] within a recipe.
func project[T, U any](r *RDD[T], name string, f func(T) U) *RDD[U] {
	return narrow(r, name, func(t *Task, partition int, emit func(U) error) error {
		return r.each(t, partition, func(item T) error { return emit(f(item)) })
	})
}

// MapWith is like [Map], and also gives f its task and env. This is how values such as a [Broadcast]
// or an [Accumulator] reach a function that must capture nothing; see [RDD.CheckPortable].
// An error from f fails the task.
func MapWith[T, E, U any](r *RDD[T], env E, f func(t *Task, env E, item T) (U, error)) *RDD[U] {
	return Build(mappedWith[T, E, U]{r, env, f})
}

type mappedWith[T, E, U any] struct {
	r   *RDD[T]
	env E
	f   func(t *Task, env E, item T) (U, error)
}

func (m mappedWith[T, E, U]) Build() *RDD[U] {
	return scoped(m.r, "MapWith", func(t *Task, in Input[T], emit func(U) error) error {
		return in(func(item T) error {
			mapped, err := m.f(t, m.env, item)
			if err != nil {
				return err
			}
			return emit(mapped)
		})
	})
}

// Filter returns the elements for which keep is true.
func (r *RDD[T]) Filter(keep func(T) bool) *RDD[T] {
	return Build(filtered[T]{r, keep})
}

type filtered[T any] struct {
	r    *RDD[T]
	keep func(T) bool
}

func (f filtered[T]) Build() *RDD[T] {
	return narrow(f.r, "Filter", func(t *Task, partition int, emit func(T) error) error {
		return f.r.each(t, partition, func(item T) error {
			if !f.keep(item) {
				return nil
			}
			return emit(item)
		})
	}).partitionedBy(f.r.node.partitioner)
}

// FlatMap returns all the elements that f makes of each element.
func FlatMap[T, U any](r *RDD[T], f func(T) []U) *RDD[U] {
	return Build(flatMapped[T, U]{r, f})
}

type flatMapped[T, U any] struct {
	r *RDD[T]
	f func(T) []U
}

func (m flatMapped[T, U]) Build() *RDD[U] {
	return narrow(m.r, "FlatMap", func(t *Task, partition int, emit func(U) error) error {
		return m.r.each(t, partition, func(item T) error { return emitAll(t, m.f(item), emit) })
	})
}

// FlatMapSeq is [FlatMap] for a function that returns an iterator, such as [Words].
func FlatMapSeq[T, U any](r *RDD[T], f func(T) iter.Seq[U]) *RDD[U] {
	return Build(flatMappedSeq[T, U]{r, f})
}

type flatMappedSeq[T, U any] struct {
	r *RDD[T]
	f func(T) iter.Seq[U]
}

func (m flatMappedSeq[T, U]) Build() *RDD[U] {
	return narrow(m.r, "FlatMapSeq", func(t *Task, partition int, emit func(U) error) error {
		var err error
		count := 0
		yield := func(item U) bool {
			count++
			if count%checkEvery == 0 && err == nil {
				err = t.Err()
			}
			if err == nil {
				err = emit(item)
			}
			return err == nil
		}
		return m.r.each(t, partition, func(item T) error {
			m.f(item)(yield)
			return err
		})
	})
}

// MapPartitions returns what f emits for each partition, whose index is t.Partition().
// If reading the partition fails, items ends early, emit refuses all else, and the task fails.
func MapPartitions[T, U any](r *RDD[T], f func(t *Task, items iter.Seq[T], emit func(U) error) error) *RDD[U] {
	return Build(partitionsMapped[T, U]{r, f})
}

type partitionsMapped[T, U any] struct {
	r *RDD[T]
	f func(t *Task, items iter.Seq[T], emit func(U) error) error
}

func (m partitionsMapped[T, U]) Build() *RDD[U] {
	return scoped(m.r, "MapPartitions", func(t *Task, in Input[T], emit func(U) error) error {
		var failure error // kept here, so that f cannot lose it
		err := m.f(t, sequence(in, &failure), func(item U) error {
			if failure == nil {
				failure = t.Err()
			}
			if failure == nil {
				failure = emit(item)
			}
			return failure
		})
		return cmp.Or(failure, err)
	})
}

// MapPartitionsWith is like [MapPartitions], and also gives f env; see [MapWith].
func MapPartitionsWith[T, E, U any](r *RDD[T], env E, f func(t *Task, env E, items iter.Seq[T], emit func(U) error) error) *RDD[U] {
	return Build(partitionsMappedWith[T, E, U]{r, env, f})
}

type partitionsMappedWith[T, E, U any] struct {
	r   *RDD[T]
	env E
	f   func(t *Task, env E, items iter.Seq[T], emit func(U) error) error
}

func (m partitionsMappedWith[T, E, U]) Build() *RDD[U] {
	return MapPartitions(m.r, func(t *Task, items iter.Seq[T], emit func(U) error) error {
		return m.f(t, m.env, items, emit)
	})
}

// sequence returns in as an iterator, which ends early and sets *failure if in fails.
func sequence[T any](in Input[T], failure *error) iter.Seq[T] {
	return func(yield func(T) bool) {
		enough := errors.New("the loop has ended")
		ended := false
		err := in(func(item T) error {
			ended = ended || *failure != nil || !yield(item)
			if ended {
				return enough
			}
			return nil
		})
		if *failure == nil && !errors.Is(err, enough) {
			*failure = err
		}
	}
}

// Repartition deals the elements evenly into n partitions, through a shuffle.
func (r *RDD[T]) Repartition(n int) *RDD[T] {
	return Build(dealt[T]{r, n})
}

type dealt[T any] struct {
	r          *RDD[T]
	partitions int
}

func (d dealt[T]) Build() *RDD[T] {
	r, n := d.r, d.partitions
	return exchange(r.node, "Repartition", n, func(t *Task, send func(int, T) error) error {
		next := t.partition * n / r.node.partitions
		return r.each(t, t.partition, func(item T) error {
			reducer := next
			next++
			if next == n {
				next = 0
			}
			return send(reducer, item)
		})
	})
}

// ZipWithIndex pairs each element with its position, counting from 0. It reads r twice, first to
// count its partitions.
func ZipWithIndex[T any](r *RDD[T]) *RDD[Pair[T, int64]] {
	return Build(indexed[T]{r})
}

type indexed[T any] struct {
	r *RDD[T]
}

func (z indexed[T]) Build() *RDD[Pair[T, int64]] {
	r := z.r
	summaries := summarize(r, "ZipWithIndex counts", count[T])
	return withSummaries(r, "ZipWithIndex", summaries, func(t *Task, partition int, emit func(Pair[T, int64]) error) error {
		counts, err := Gather(summaries.input(t, 0))
		if err != nil {
			return err
		}
		var first int64
		for _, n := range counts[:partition] {
			first += n
		}
		next, end := first, first+counts[partition]
		changed := func() error {
			return sqlerr.New("NONDETERMINISTIC_INPUT", "partition %d of %s changed its length while ZipWithIndex read it", partition, r.node.name).
				WithHint("Checkpoint it first.")
		}
		err = r.each(t, partition, func(item T) error {
			if next == end {
				return changed()
			}
			next++
			return emit(Pair[T, int64]{item, next - 1})
		})
		if err == nil && next != end {
			return changed()
		}
		return err
	})
}
