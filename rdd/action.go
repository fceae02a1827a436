package rdd

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/gosql/gosql/internal/sqlerr"
)

// ErrEmpty is the error of an action that needs an element, on an RDD that has none.
var ErrEmpty error = &sqlerr.Error{Class: "EMPTY_RDD", Msg: "the RDD has no elements"}

// errEnough stops a partition whose reader needs no more.
var errEnough = errors.New("no more elements are needed")

// runAction is [RunJob] for tasks that run the program's own functions.
func (r *RDD[T]) runAction(ctx context.Context, where site, f action[T]) ([]any, error) {
	results, err := r.runResult(ctx, indexes(r.node.partitions), f, where)
	return results, blameProgram(err)
}

// blameProgram renames the error of a panic, which by default is reported as a bug in gosql.
func blameProgram(err error) error {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok && e.Class == sqlerr.Internal {
		return sqlerr.New("TASK_FAILED", "panic: %s", e.Msg)
	}
	return err
}

// Collect returns all the elements, in order. They must fit in memory; see [RDD.All] if they may not.
func (r *RDD[T]) Collect(ctx context.Context) ([]T, error) {
	partitions, err := unbox[[]T](r.runAction(ctx, inDriver, head[T](math.MaxInt)))
	return slices.Concat(partitions...), err
}

// All yields the elements in order while they are being computed, in bounded memory. If the job
// fails, its error comes last. Leaving the loop cancels the job.
func (r *RDD[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := Stream(ctx, r, sendBatches[T], func(batch []T) error {
			for _, item := range batch {
				if !yield(item, nil) {
					return errEnough
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			var zero T
			yield(zero, blameProgram(err))
		}
	}
}

func sendBatches[T any](_ *Task, in Input[T], send func([]T) error) error {
	const batchSize = 256
	var batch []T
	err := in(func(item T) error {
		batch = append(batch, item)
		if len(batch) < batchSize {
			return nil
		}
		full := batch
		batch = make([]T, 0, batchSize)
		return send(full)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return send(batch)
}

// Count returns the number of elements.
func (r *RDD[T]) Count(ctx context.Context) (int64, error) {
	counts, err := r.runAction(ctx, inExecutors, counter[T]{})
	var total int64
	for _, n := range counts {
		total += n.(int64)
	}
	return total, err
}

type counter[T any] struct{}

func (counter[T]) Of(t *Task, in Input[T]) (any, error) {
	return count(t, in)
}

func count[T any](_ *Task, in Input[T]) (int64, error) {
	var n int64
	err := in(func(T) error {
		n++
		return nil
	})
	return n, err
}

// Take returns the first n elements, or all if there are fewer. It starts with one partition, goes on
// to as many as the elements found so far suggest, and stops each as soon as it has enough.
func (r *RDD[T]) Take(ctx context.Context, n int) ([]T, error) {
	heads, err := unbox[[]T](takeRounds(r.node, n, func(round []int, missing int) (heads []any, found int, err error) {
		heads, err = r.runResult(ctx, round, head[T](missing), inExecutors)
		for _, items := range heads {
			found += len(items.([]T))
		}
		return heads, found, err
	}))
	taken := slices.Concat(heads...)
	return taken[:max(0, min(n, len(taken)))], err
}

// takeRounds has take read ever more partitions, until it has found the elements that are wanted.
func takeRounds(n *node, wanted int, take func(round []int, missing int) (heads []any, found int, err error)) (heads []any, err error) {
	if n.err != nil {
		return nil, n.err
	}
	if wanted < 0 {
		return nil, invalidArgument("Take cannot return %d elements", wanted)
	}
	all := indexes(n.partitions)
	version := int64(0)
	taken := 0
	for read := 0; read < len(all) && taken < wanted; {
		missing := wanted - taken
		more := max(read, 1)
		if taken > 0 {
			more = int(min(float64(more), math.Ceil(float64(missing)*float64(read)/float64(taken))))
		}
		round := all[read:min(read+more, len(all))]
		next, found, err := take(round, missing)
		if err != nil {
			return nil, blameProgram(err)
		}
		if read > 0 && version != n.version() {
			return nil, errLostWhileStreaming(n)
		}
		heads = append(heads, next...)
		taken += found
		read += len(round)
		version = n.version()
	}
	return heads, nil
}

// A head takes that many elements.
type head[T any] int

func (n head[T]) Of(_ *Task, in Input[T]) (any, error) {
	var items []T
	err := in(func(item T) error {
		items = append(items, item)
		if len(items) >= int(n) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return items, nil
	}
	return items, err
}

// First returns the first element, or [ErrEmpty].
func (r *RDD[T]) First(ctx context.Context) (first T, err error) {
	taken, err := r.Take(ctx, 1)
	if len(taken) == 0 {
		return first, cmp.Or(err, ErrEmpty)
	}
	return taken[0], nil
}

// ForEach calls f with each element, in the tasks and so in parallel. A task that is retried calls
// it again for the same elements.
func (r *RDD[T]) ForEach(ctx context.Context, f func(T) error) error {
	_, err := r.runAction(ctx, onceInExecutors, elementVisitor[T](f))
	return err
}

type elementVisitor[T any] func(T) error

func (f elementVisitor[T]) Of(_ *Task, in Input[T]) (any, error) {
	return nil, in(f)
}

// ForEachPartition is like [RDD.ForEach] for whole partitions. If reading one fails, items ends early
// and the task fails.
func (r *RDD[T]) ForEachPartition(ctx context.Context, f func(t *Task, items iter.Seq[T]) error) error {
	_, err := r.runAction(ctx, onceInExecutors, partitionVisitor[T](f))
	return err
}

type partitionVisitor[T any] func(t *Task, items iter.Seq[T]) error

func (f partitionVisitor[T]) Of(t *Task, in Input[T]) (any, error) {
	var failure error
	err := f(t, sequence(in, &failure))
	return nil, cmp.Or(failure, err)
}

// CountByValue returns how often each element occurs.
func CountByValue[T comparable](ctx context.Context, r *RDD[T]) (map[T]int64, error) {
	counted := Build(tallied[T]{r})
	defer counted.node.parents[0].shuffle.free()
	pairs, err := counted.Collect(ctx)
	if err != nil {
		return nil, err
	}
	counts := make(map[T]int64, len(pairs))
	for _, pair := range pairs {
		counts[pair.Key] = pair.Value
	}
	return counts, nil
}

type tallied[T comparable] struct {
	r *RDD[T]
}

func (t tallied[T]) Build() *RDD[Pair[T, int64]] {
	ones := project(t.r, "CountByValue keys", func(item T) Pair[T, int64] { return Pair[T, int64]{item, 1} })
	sum := fold[int64, int64]{
		first: func(n int64) int64 { return n },
		next:  func(a, b int64) int64 { return a + b },
	}
	return combineByKey(ones, newKeying[T]("CountByValue", nil, ones.node), sum, sum)
}

// CountByKey returns how many pairs each key has.
func CountByKey[K comparable, V any](ctx context.Context, r *RDD[Pair[K, V]]) (map[K]int64, error) {
	return CountByValue(ctx, Keys(r))
}
