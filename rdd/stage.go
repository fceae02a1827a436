package rdd

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// maxAttempts is how often a task that fails is tried.
const maxAttempts = 4

// A stage is the tasks that compute some partitions of an RDD from the shuffles before it.
type stage struct {
	id         int
	node       *node
	partitions []int
	run        func(t *Task) error
	// commit, if set, keeps the output of an attempt that succeeded.
	commit func(t *Task) error
	// writes is set on a map stage.
	writes *shuffle
	// stream is set on a result stage that is consumed while it runs.
	stream  pacer
	counted *ledger

	// remote is set if executors compute the partitions. Then action is the packed [rootAction] of a
	// result stage, if it has one, and acts is set if that must not run twice at the same time.
	remote, acts bool
	action       []byte
	// finished counts the tasks that executors have finished, and elapsed sums their nanoseconds.
	finished, elapsed atomic.Int64
}

// On a cluster, lookahead tasks wait for each core, so that each executor can be given one whose data it has.
// maxLookahead bounds them, since the pool looks at all of them for each core that comes free.
const (
	lookahead    = 8
	maxLookahead = 1024
)

// A pacer keeps a stage in step with its consumer, and takes over the reporting of its tasks' errors.
type pacer interface {
	// admit waits until the partition may start, and reports whether it is still wanted.
	admit(partition int) bool
	finish(partition int, err error)
	// failure returns the first error that a task finished with.
	failure() error
}

// runStage runs the tasks of s in order, on as many goroutines as there are slots.
func (j *job) runStage(s *stage) (err error) {
	c := j.context
	s.id = int(c.stageIDs.Add(1))
	if j.span != nil {
		span := c.begin(s.startEvent(j))
		defer func() { span.end(StageEnd, 0, err) }()
	}
	var claimed atomic.Int64
	goroutines := c.Cores()
	if s.remote {
		goroutines = c.Parallelism() + min(lookahead*c.Parallelism(), maxLookahead)
	}
	inParallel(min(len(s.partitions), goroutines), func(int) {
		returned := false
		defer func() {
			if !returned {
				j.cancel(sqlerr.New("TASK_FAILED", "a task of %s ended its goroutine", s.node.name))
			}
		}()
		j.work(s, &claimed)
		returned = true
	})
	if err := context.Cause(j.ctx); err != nil || s.stream == nil {
		return err
	}
	return s.stream.failure()
}

func (s *stage) startEvent(j *job) Event {
	e := Event{Kind: StageStart, Job: j.id, Stage: s.id, Name: s.node.name, Steps: s.node.steps(), Tasks: len(s.partitions)}
	if s.writes != nil {
		e.Writes = s.writes.reader.id
	}
	for _, input := range s.node.inputs() {
		e.Reads = append(e.Reads, input.reader.id)
	}
	return e
}

// work runs unclaimed tasks of s until none is left.
func (j *job) work(s *stage, claimed *atomic.Int64) {
	for j.ctx.Err() == nil {
		next := int(claimed.Add(1)) - 1
		if next >= len(s.partitions) {
			return
		}
		partition := s.partitions[next]
		if s.stream == nil {
			if err := j.runTask(s, partition); err != nil {
				j.cancel(err)
			}
			continue
		}
		if !s.stream.admit(partition) {
			return
		}
		s.stream.finish(partition, j.runTask(s, partition))
	}
}

// runTask tries one partition until it succeeds or is not worth another try.
func (j *job) runTask(s *stage, partition int) error {
	failures, losses := 0, 0
	for {
		t := &Task{ctx: j.ctx, job: j, partition: partition, attempt: failures + losses}
		err := j.attempt(s, t)
		if err == nil {
			return nil
		}
		if cause := context.Cause(j.ctx); cause != nil {
			return cause
		}
		lost, isLost := errors.AsType[*lostError](err)
		switch {
		case isLost && t.published:
			return errLostWhileStreaming(s.node)
		case isLost:
			losses++
			if losses == maxRecoveries {
				return errKeepsLosing(s.node, lost.cause)
			}
			if err := j.restore(s, lost); err != nil {
				return err
			}
		default:
			failures++
			if failures == maxAttempts || t.published || !retryable(err) {
				return err
			}
		}
	}
}

// restore writes again the input that a task of s missed.
func (j *job) restore(s *stage, lost *lostError) error {
	defer j.restores.Add(1)
	if lost.shuffle != nil {
		if err := j.write(lost.shuffle); err != nil {
			return err
		}
	}
	return j.prepare(s.node)
}

func (s *stage) taskEvent(t *Task, executor string) Event {
	return Event{Kind: TaskStart, Job: t.job.id, Stage: s.id, Name: s.node.name, Partition: t.partition, Attempt: t.attempt, Executor: executor}
}

// attempt runs t in a slot, unless it only waits for an executor.
func (j *job) attempt(s *stage, t *Task) (err error) {
	c := j.context
	t.slotted = !s.remote
	if t.slotted {
		c.slots.acquire(j.ctx, &j.share)
		defer c.slots.release(&j.share)
		if err := t.Err(); err != nil {
			return err
		}
		span := c.begin(s.taskEvent(t, ""))
		defer func() { span.end(TaskEnd, t.shuffleBytes, err) }()
	}
	t.version = s.node.version()
	if err := c.executor.execute(s, t); err != nil {
		return err
	}
	// A cancelled task may have stopped early and said nothing, so its output is not kept.
	if err := t.Err(); err != nil {
		return err
	}
	if t.version != s.node.version() {
		return &lostError{}
	}
	if s.commit != nil {
		if err := s.commit(t); err != nil {
			return err
		}
	}
	return s.counted.post(t)
}

// retryable reports whether another attempt might not meet err. gosql's own errors are about the
// query or the data, and would only come again.
func retryable(err error) bool {
	_, final := errors.AsType[*sqlerr.Error](err)
	return !final && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}
