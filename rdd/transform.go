package rdd

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"
	"math/rand/v2"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Map returns f of each element.
func Map[T, U any](r *RDD[T], f func(T) U) *RDD[U] {
	return narrow(r, "Map", func(t *Task, partition int, emit func(U) error) error {
		return r.each(t, partition, func(item T) error { return emit(f(item)) })
	}).using(f)
}

// MapWith is like [Map], and also gives f its task and env. This is how values such as a [Broadcast]
// or an [Accumulator] reach a function that must capture nothing; see [RDD.CheckPortable].
// An error from f fails the task.
func MapWith[T, E, U any](r *RDD[T], env E, f func(t *Task, env E, item T) (U, error)) *RDD[U] {
	counted := new(ledger)
	return narrow(r, "MapWith", func(t *Task, partition int, emit func(U) error) error {
		return counted.scope(t, partition, func(scoped *Task) error {
			return r.each(t, partition, func(item T) error {
				mapped, err := f(scoped, env, item)
				if err != nil {
					return err
				}
				return emit(mapped)
			})
		})
	}).using(f, env)
}

// Filter returns the elements for which keep is true.
func (r *RDD[T]) Filter(keep func(T) bool) *RDD[T] {
	return narrow(r, "Filter", func(t *Task, partition int, emit func(T) error) error {
		return r.each(t, partition, func(item T) error {
			if !keep(item) {
				return nil
			}
			return emit(item)
		})
	}).using(keep).partitionedBy(r.node.partitioner)
}

// FlatMap returns all the elements that f makes of each element.
func FlatMap[T, U any](r *RDD[T], f func(T) []U) *RDD[U] {
	return narrow(r, "FlatMap", func(t *Task, partition int, emit func(U) error) error {
		return r.each(t, partition, func(item T) error { return emitAll(t, f(item), emit) })
	}).using(f)
}

// FlatMapSeq is [FlatMap] for a function that returns an iterator, such as [Words].
func FlatMapSeq[T, U any](r *RDD[T], f func(T) iter.Seq[U]) *RDD[U] {
	return narrow(r, "FlatMapSeq", func(t *Task, partition int, emit func(U) error) error {
		var err error
		count := 0
		yield := func(item U) bool {
			if count++; count%checkEvery == 0 && err == nil {
				err = t.Err()
			}
			if err == nil {
				err = emit(item)
			}
			return err == nil
		}
		return r.each(t, partition, func(item T) error {
			f(item)(yield)
			return err
		})
	}).using(f)
}

// MapPartitions returns what f emits for each partition, whose index is t.Partition().
// If reading the partition fails, items ends early, emit refuses all else, and the task fails.
func MapPartitions[T, U any](r *RDD[T], f func(t *Task, items iter.Seq[T], emit func(U) error) error) *RDD[U] {
	return mapPartitions(r, f).using(f)
}

// MapPartitionsWith is like [MapPartitions], and also gives f env; see [MapWith].
func MapPartitionsWith[T, E, U any](r *RDD[T], env E, f func(t *Task, env E, items iter.Seq[T], emit func(U) error) error) *RDD[U] {
	return mapPartitions(r, func(t *Task, items iter.Seq[T], emit func(U) error) error {
		return f(t, env, items, emit)
	}).using(f, env)
}

func mapPartitions[T, U any](r *RDD[T], f func(t *Task, items iter.Seq[T], emit func(U) error) error) *RDD[U] {
	counted := new(ledger)
	return narrow(r, "MapPartitions", func(t *Task, partition int, emit func(U) error) error {
		return counted.scope(t, partition, func(scoped *Task) error {
			var failure error // kept here, so that f cannot lose it
			err := f(scoped, r.input(t, partition).all(&failure), func(item U) error {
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
	})
}

// all returns in as an iterator, which ends early and sets *failure if in fails.
func (in Input[T]) all(failure *error) iter.Seq[T] {
	return func(yield func(T) bool) {
		enough := errors.New("the loop has ended")
		ended := false
		err := in(func(item T) error {
			if ended = ended || *failure != nil || !yield(item); ended {
				return enough
			}
			return nil
		})
		if *failure == nil && !errors.Is(err, enough) {
			*failure = err
		}
	}
}

// Sample keeps each element with probability fraction. The same seed gives the same sample.
func (r *RDD[T]) Sample(fraction float64, seed int64) *RDD[T] {
	if !(fraction >= 0 && fraction <= 1) {
		return failed(r, "Sample", invalidArgument("the fraction of Sample is %v, not from 0 to 1", fraction))
	}
	return r.sample(seed, func(random *rand.Rand) int {
		if random.Float64() < fraction {
			return 1
		}
		return 0
	})
}

// maxRepeats bounds the mean of [RDD.SampleWithReplacement].
const maxRepeats = 1e6

// SampleWithReplacement repeats each element a Poisson-distributed number of times, with the given
// mean. The same seed gives the same sample.
func (r *RDD[T]) SampleWithReplacement(mean float64, seed int64) *RDD[T] {
	if !(mean >= 0 && mean <= maxRepeats) {
		return failed(r, "Sample", invalidArgument("the mean of SampleWithReplacement is %v, not from 0 to %v", mean, maxRepeats))
	}
	return r.sample(seed, func(random *rand.Rand) int {
		arrivals := 0
		for clock := random.ExpFloat64(); clock < mean; clock += random.ExpFloat64() {
			arrivals++
		}
		return arrivals
	})
}

func (r *RDD[T]) sample(seed int64, copies func(*rand.Rand) int) *RDD[T] {
	return narrow(r, "Sample", func(t *Task, partition int, emit func(T) error) error {
		random := seeded(seed, partition)
		return r.each(t, partition, func(item T) error {
			for range copies(random) {
				if err := emit(item); err != nil {
					return err
				}
			}
			return nil
		})
	}).partitionedBy(r.node.partitioner)
}

// seeded returns a generator that depends only on seed and partition.
func seeded(seed int64, partition int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], uint64(seed))
	binary.LittleEndian.PutUint64(key[8:], uint64(partition))
	return rand.New(rand.NewChaCha8(key))
}

// Repartition deals the elements evenly into n partitions, through a shuffle.
func (r *RDD[T]) Repartition(n int) *RDD[T] {
	return exchange(r, "Repartition", n, func(t *Task, in Input[T], send func(int, T) error) error {
		next := t.partition * n / r.node.partitions
		return in(func(item T) error {
			reducer := next
			if next++; next == n {
				next = 0
			}
			return send(reducer, item)
		})
	})
}

// ZipWithIndex pairs each element with its position, counting from 0. It reads r twice, first to
// count its partitions.
func ZipWithIndex[T any](r *RDD[T]) *RDD[Pair[T, int64]] {
	summaries := summarize(r, "ZipWithIndex counts", count[T])
	return withSummaries(r, "ZipWithIndex", summaries, func(t *Task, partition int, emit func(Pair[T, int64]) error) error {
		counts, err := gather(t, summaries.input(t, 0))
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
