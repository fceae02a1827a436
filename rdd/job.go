package rdd

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// maxRecoveries is how often the same work is redone for lost input before its job fails.
const maxRecoveries = 16

// A job is one action. It runs the map stages whose output is missing, then its result stage.
type job struct {
	context *Context
	id      int
	ctx     context.Context
	// cancel stops every task. The first cause is the job's error.
	cancel context.CancelCauseFunc
	share  share
	// restores counts the times that lost input has been made again.
	restores atomic.Int64
	span     *span
}

// jobKey marks the contexts of tasks, so that a job can tell that a task waits for it.
type jobKey struct{}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// startJob registers a job, which the caller must run.
func startJob(ctx context.Context, n *node) (*job, error) {
	if n.err != nil {
		return nil, n.err
	}
	c := n.context
	if c.worker != nil {
		return nil, sqlerr.New(sqlerr.Unsupported, "a task on a cluster cannot run a job of its own")
	}
	j := &job{context: c, id: int(c.jobIDs.Add(1))}
	j.share.nested = ctx.Value(jobKey{}) != nil
	j.ctx, j.cancel = context.WithCancelCause(context.WithValue(ctx, jobKey{}, true))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		j.cancel(nil)
		return nil, errClosed()
	}
	c.jobs[j] = struct{}{}
	c.running.Add(1)
	return j, nil
}

// run carries out the job. It starts the result stage over if a nondeterministic input was rerun under it.
func (j *job) run(result *stage) (err error) {
	c := j.context
	defer func() {
		j.cancel(err)
		c.mu.Lock()
		delete(c.jobs, j)
		c.mu.Unlock()
		c.running.Done()
		j.span.end(JobEnd, 0, err)
	}()
	name, group := Description(j.ctx)
	if group == 0 {
		name = result.node.name
	}
	result.counted = new(ledger)
	j.span = c.begin(Event{Kind: JobStart, Job: j.id, Name: name, Group: group})
	for range maxRecoveries {
		if err := j.prepare(result.node); err != nil {
			return err
		}
		version := result.node.version()
		if err := j.runStage(result); err != nil {
			return err
		}
		if result.stream != nil || version == result.node.version() {
			return nil
		}
	}
	return errKeepsLosing(result.node, "")
}

// fail stops the job, and returns the first reason that it was stopped for.
func (j *job) fail(err error) error {
	j.cancel(err)
	return context.Cause(j.ctx)
}

// prepare writes the missing output of the shuffles that n's stage reads, side by side.
func (j *job) prepare(n *node) error {
	for range maxRecoveries {
		missing := slices.DeleteFunc(n.inputs(), (*shuffle).complete)
		if len(missing) == 0 {
			return context.Cause(j.ctx)
		}
		inParallel(len(missing), func(i int) {
			if err := j.write(missing[i]); err != nil {
				j.cancel(err)
			}
		})
		if err := context.Cause(j.ctx); err != nil {
			return err
		}
	}
	return j.fail(errKeepsLosing(n, ""))
}

// write runs the map tasks whose output s lacks. Of the jobs that need it, one runs them and the others wait.
func (j *job) write(s *shuffle) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-j.ctx.Done():
		return context.Cause(j.ctx)
	}
	if s.complete() {
		return nil
	}
	if err := j.prepare(s.parent); err != nil {
		return err
	}
	outputs := make([]*mapOutput, s.parent.partitions)
	driver := j.context.driver
	maps := &stage{node: s.parent, partitions: s.plan(), writes: s, counted: &s.counted, remote: driver != nil}
	maps.run = func(t *Task) (err error) {
		if maps.remote {
			outputs[t.partition], err = driver.writeRemotely(maps, t)
		} else {
			outputs[t.partition], err = s.write(t)
		}
		return err
	}
	maps.commit = func(t *Task) error {
		if j.span != nil {
			t.shuffleBytes = outputs[t.partition].volume()
		}
		return s.put(t.partition, outputs[t.partition])
	}
	return j.runStage(maps)
}

// errKeepsLosing takes the reason for the last loss, or an empty one.
func errKeepsLosing(n *node, reason string) error {
	if reason != "" {
		reason = "; the last time, " + reason
	}
	return sqlerr.New("SHUFFLE_OUTPUT_LOST", "the input of %s was lost %d times%s", n.name, maxRecoveries, reason)
}

// inParallel calls f(0) to f(n-1) at the same time, the first on this goroutine, and waits for all.
func inParallel(n int, f func(i int)) {
	var group sync.WaitGroup
	defer group.Wait()
	for i := 1; i < n; i++ {
		group.Go(func() { f(i) })
	}
	if n > 0 {
		f(0)
	}
}
