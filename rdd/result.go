package rdd

import (
	"context"

	"github.com/gosql/gosql/internal/codec"
)

// RunJob runs f on every partition of r, one task each, and returns the results in partition order.
// A task that fails is tried again, up to four times in all, unless it panicked or its error is one
// of gosql's own. RunJob returns only when all its tasks have ended.
//
// On a cluster, f runs in the executors if it captures nothing. Otherwise it runs in this process,
// and the elements are sent here.
func RunJob[T, R any](ctx context.Context, r *RDD[T], f func(t *Task, in Input[T]) (R, error)) ([]R, error) {
	return RunPartitions(ctx, r, indexes(r.node.partitions), f)
}

// RunPartitions is like [RunJob] for the given partitions only, and returns results in their order.
func RunPartitions[T, R any](ctx context.Context, r *RDD[T], partitions []int, f func(t *Task, in Input[T]) (R, error)) ([]R, error) {
	return unbox[R](r.runResult(ctx, partitions, actionFunc[T, R](f), anywhere))
}

// RunJobWith is like [RunJob], and also gives f env; see [MapWith]. On a cluster, f runs in the
// executors, and so must capture nothing.
func RunJobWith[T, E, R any](ctx context.Context, r *RDD[T], env E, f func(t *Task, env E, in Input[T]) (R, error)) ([]R, error) {
	return unbox[R](r.runResult(ctx, indexes(r.node.partitions), actionWith[T, E, R]{env, f}, inExecutors))
}

// An action makes a result of one partition. It is a value rather than a closure, so that it can travel.
// The result is boxed because Go compiles all methods of RDD[T], and all that they call, for each T of
// a program. What runs once for a task or a job is therefore kept out of generic code.
type action[T any] interface {
	Of(t *Task, in Input[T]) (any, error)
}

func unbox[R any](boxed []any, err error) ([]R, error) {
	if err != nil {
		return nil, err
	}
	results := make([]R, len(boxed))
	for i, result := range boxed {
		results[i], _ = result.(R) // a nil interface is no R
	}
	return results, nil
}

type actionFunc[T, R any] func(t *Task, in Input[T]) (R, error)

func (f actionFunc[T, R]) Of(t *Task, in Input[T]) (any, error) {
	return f(t, in)
}

type actionWith[T, E, R any] struct {
	env E
	f   func(t *Task, env E, in Input[T]) (R, error)
}

func (a actionWith[T, E, R]) Of(t *Task, in Input[T]) (any, error) {
	return a.f(t, a.env, in)
}

// A site says where an action runs on a cluster.
type site int

const (
	inDriver site = iota
	inExecutors
	// onceInExecutors is for an action that acts on the world, and so must not run twice at the same time.
	onceInExecutors
	// anywhere is the executors if the action can travel, and otherwise the driver.
	anywhere
)

// A rootAction is an [action], whatever the type of its elements.
type rootAction interface {
	Of(t *Task, s *stage, r root) (any, error)
}

type typedAction[T any] struct {
	action action[T]
}

func (a typedAction[T]) Of(t *Task, s *stage, r root) (any, error) {
	return a.action.Of(t, r.(*RDD[T]).resultInput(s, t))
}

func (r *RDD[T]) runResult(ctx context.Context, partitions []int, f action[T], where site) ([]any, error) {
	return runResult(ctx, r, partitions, typedAction[T]{f}, where)
}

func runResult(ctx context.Context, r root, partitions []int, f rootAction, where site) ([]any, error) {
	n := r.lastNode()
	if n.err != nil {
		return nil, n.err
	}
	position := make(map[int]int, len(partitions))
	for i, p := range partitions {
		if _, repeated := position[p]; repeated || p < 0 || p >= n.partitions {
			return nil, invalidArgument("partition %d is repeated, or not among the %d of %s", p, n.partitions, n.name)
		}
		position[p] = i
	}
	result := &stage{node: n, partitions: partitions, acts: where == onceInExecutors}
	if n.context.driver != nil && where != inDriver {
		if err := result.ship(f); err != nil && where != anywhere {
			return nil, err
		}
	}
	j, err := result.start(ctx, r)
	if err != nil {
		return nil, err
	}
	results := make([]any, len(partitions))
	result.run = func(t *Task) (err error) {
		at := position[t.partition]
		if result.action == nil {
			results[at], err = f.Of(t, result, r)
			return err
		}
		return result.receive(t, func(ctx context.Context, data []byte) (err error) {
			results[at], err = codec.Unpack[any](ctx, data)
			return err
		})
	}
	if err := j.run(result); err != nil {
		return nil, err
	}
	return results, nil
}

// ship packs the action of a result stage.
func (s *stage) ship(action rootAction) error {
	var packed []byte
	err := publish(s.node.context, func(d *departure) (err error) {
		if packed, err = codec.Pack(d.ctx, nil, action); err != nil {
			return errNotPortable("an action", err)
		}
		return nil
	})
	if err == nil {
		s.action = packed
	}
	return err
}

// start registers the job of s, the result stage of r.
func (s *stage) start(ctx context.Context, r root) (*job, error) {
	n := s.node
	if n.err != nil {
		return nil, n.err
	}
	s.remote = n.context.driver != nil && (s.action != nil || !n.isLocal() || n.cache.Load() != nil)
	if s.remote && n.isLocal() {
		s.node = r.relabel(n.name) // an executor's task starts from a recipe
	}
	if s.remote {
		if err := s.node.checkPortable(); err != nil {
			return nil, err
		}
	}
	return startJob(ctx, s.node)
}

// resultInput returns the partition that a task of a result stage consumes. s is nil in an executor.
func (r *RDD[T]) resultInput(s *stage, t *Task) Input[T] {
	if s == nil || !s.remote {
		return r.input(t, t.partition)
	}
	return func(emit func(T) error) error {
		return s.receive(t, func(ctx context.Context, data []byte) error { return codec.UnpackAll(ctx, data, emit) })
	}
}

// receive has an executor carry out t, and passes what it sends to unpack.
func (s *stage) receive(t *Task, unpack func(ctx context.Context, data []byte) error) error {
	c := s.node.context
	_, err := c.driver.dispatch(s, t, func(data []byte) error { return unpack(c.party(t.ctx), data) })
	return err
}
