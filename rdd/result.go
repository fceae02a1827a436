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
	return runResult(ctx, r, partitions, actionFunc[T, R](f), anywhere)
}

// RunJobWith is like [RunJob], and also gives f env; see [MapWith]. On a cluster, f runs in the
// executors, and so must capture nothing.
func RunJobWith[T, E, R any](ctx context.Context, r *RDD[T], env E, f func(t *Task, env E, in Input[T]) (R, error)) ([]R, error) {
	return runResult[T, R](ctx, r, indexes(r.node.partitions), actionWith[T, E, R]{env, f}, inExecutors)
}

// An action makes a result of one partition. It is a value rather than a closure, so that it can travel.
type action[T, R any] interface {
	of(t *Task, in Input[T]) (R, error)
}

type actionFunc[T, R any] func(t *Task, in Input[T]) (R, error)

func (f actionFunc[T, R]) of(t *Task, in Input[T]) (R, error) {
	return f(t, in)
}

type actionWith[T, E, R any] struct {
	env E
	f   func(t *Task, env E, in Input[T]) (R, error)
}

func (a actionWith[T, E, R]) of(t *Task, in Input[T]) (R, error) {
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

// A shipped is an action in an executor.
type shipped[T, R any] struct {
	action action[T, R]
}

func (s shipped[T, R]) run(t *Task, r root, out *reply) error {
	result, err := s.action.of(t, r.(*RDD[T]).input(t, t.partition))
	if err != nil {
		return err
	}
	return sendEach(t.ctx, out, func(emit func(R) error) error { return emit(result) })
}

func runResult[T, R any](ctx context.Context, r *RDD[T], partitions []int, f action[T, R], where site) ([]R, error) {
	if r.node.err != nil {
		return nil, r.node.err
	}
	position := make(map[int]int, len(partitions))
	for i, p := range partitions {
		if _, repeated := position[p]; repeated || p < 0 || p >= r.node.partitions {
			return nil, invalidArgument("partition %d is repeated, or not among the %d of %s", p, r.node.partitions, r.node.name)
		}
		position[p] = i
	}
	result := &stage{partitions: partitions, acts: where == onceInExecutors}
	if r.node.context.driver != nil && where != inDriver {
		if err := result.ship(r.node.context, shipped[T, R]{f}); err != nil && where != anywhere {
			return nil, err
		}
	}
	r, err := r.endStage(result)
	if err != nil {
		return nil, err
	}
	j, err := startJob(ctx, r.node)
	if err != nil {
		return nil, err
	}
	results := make([]R, len(partitions))
	result.run = func(t *Task) (err error) {
		at := position[t.partition]
		if result.action == nil {
			results[at], err = f.of(t, r.resultInput(result, t))
			return err
		}
		return remoteInput[R](result, t)(func(value R) error {
			results[at] = value
			return nil
		})
	}
	if err := j.run(result); err != nil {
		return nil, err
	}
	return results, nil
}

// ship packs the action of a result stage.
func (s *stage) ship(c *Context, action remoteAction) error {
	var packed []byte
	err := publish(c, func(d *departure) (err error) {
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

// endStage makes s the result stage of r, and returns the RDD that its tasks compute.
func (r *RDD[T]) endStage(s *stage) (*RDD[T], error) {
	if r.node.err != nil {
		return nil, r.node.err
	}
	s.remote = r.node.context.driver != nil && (s.action != nil || !r.node.isLocal() || r.node.cache.Load() != nil)
	if s.remote && r.node.isLocal() {
		r = r.KeepShuffles() // an executor's task starts from a recipe
	}
	if s.node = r.node; !s.remote {
		return r, nil
	}
	return r, r.CheckPortable()
}

// resultInput returns the partition that a task of a result stage consumes in this process.
func (r *RDD[T]) resultInput(s *stage, t *Task) Input[T] {
	if s.remote {
		return remoteInput[T](s, t)
	}
	return r.input(t, t.partition)
}

// remoteInput returns what an executor sends for t.
func remoteInput[T any](s *stage, t *Task) Input[T] {
	return func(emit func(T) error) error {
		c := s.node.context
		_, err := c.driver.dispatch(s, t, func(data []byte) error { return codec.UnpackAll(c.party(t.ctx), data, emit) })
		return err
	}
}
