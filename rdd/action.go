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
func runAction[T, R any](ctx context.Context, r *RDD[T], where site, f action[T, R]) ([]R, error) {
	results, err := runResult(ctx, r, indexes(r.node.partitions), f, where)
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
	partitions, err := runAction(ctx, r, inDriver, actionFunc[T, []T](gather[T]))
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
		if batch = append(batch, item); len(batch) < batchSize {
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
	counts, err := runAction(ctx, r, inExecutors, counter[T]{})
	var total int64
	for _, n := range counts {
		total += n
	}
	return total, err
}

type counter[T any] struct{}

func (counter[T]) of(_ *Task, in Input[T]) (int64, error) {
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
	if r.node.err != nil {
		return nil, r.node.err
	}
	if n < 0 {
		return nil, invalidArgument("Take cannot return %d elements", n)
	}
	var taken []T
	all, version := indexes(r.node.partitions), int64(0)
	for read := 0; read < len(all) && len(taken) < n; {
		missing := n - len(taken)
		more := max(read, 1)
		if len(taken) > 0 {
			more = int(min(float64(more), math.Ceil(float64(missing)*float64(read)/float64(len(taken)))))
		}
		round := all[read:min(read+more, len(all))]
		heads, err := runResult(ctx, r, round, head[T](missing), inExecutors)
		if err != nil {
			return nil, blameProgram(err)
		}
		if read > 0 && version != r.node.version() {
			return nil, errLostWhileStreaming(r.node)
		}
		taken = append(taken, slices.Concat(heads...)...)
		read, version = read+len(round), r.node.version()
	}
	return taken[:min(n, len(taken))], nil
}

// A head takes that many elements.
type head[T any] int

func (n head[T]) of(_ *Task, in Input[T]) ([]T, error) {
	var items []T
	err := in(func(item T) error {
		if items = append(items, item); len(items) >= int(n) {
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
	_, err := runAction(ctx, r, onceInExecutors, elementVisitor[T](f))
	return err
}

type elementVisitor[T any] func(T) error

func (f elementVisitor[T]) of(_ *Task, in Input[T]) (struct{}, error) {
	return struct{}{}, in(f)
}

// ForEachPartition is like [RDD.ForEach] for whole partitions. If reading one fails, items ends early
// and the task fails.
func (r *RDD[T]) ForEachPartition(ctx context.Context, f func(t *Task, items iter.Seq[T]) error) error {
	_, err := runAction(ctx, r, onceInExecutors, partitionVisitor[T](f))
	return err
}

type partitionVisitor[T any] func(t *Task, items iter.Seq[T]) error

func (f partitionVisitor[T]) of(t *Task, in Input[T]) (struct{}, error) {
	var failure error
	err := f(t, in.all(&failure))
	return struct{}{}, cmp.Or(failure, err)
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
