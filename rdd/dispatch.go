package rdd

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd/internal/link"
)

const (
	// maxHeld is how much of a task's output the driver holds back until the task has ended. Up to
	// there, losing the executor costs only a retry.
	maxHeld = 128 << 20
	// A task straggles once half its stage has ended, and it has taken stragglerFactor times as long as
	// those did, and at least minStraggle.
	stragglerFactor = 4
	minStraggle     = 2 * time.Second
	stragglerCheck  = 200 * time.Millisecond
)

// A run is an attempt at a task on one executor. An attempt that straggles has two.
type run struct {
	id       int64
	task     *Task
	executor *member
	ctx      context.Context
	cancel   context.CancelFunc
	// group waits for the call, and for the work that the driver does for it.
	group *sync.WaitGroup

	held        [][]byte
	reservation *memory.Reservation
	// passing is set once there is too much to hold. Then the rest comes through rest, which is closed
	// when the run has ended, with its report and its error.
	passing bool
	rest    chan []byte
	report  *report
	err     error
}

// An attempt is the runs of one [Task].
type attempt struct {
	*driver
	stage      *stage
	task       *Task
	assignment assignment
	started    []*run
	group      sync.WaitGroup
	// ready takes each run that has ended or begun to pass.
	ready chan *run
}

// dispatch has an executor carry out t, and passes its output to deliver. It returns the run that counted.
func (d *driver) dispatch(s *stage, t *Task, deliver func(data []byte) error) (winner *run, err error) {
	a := &attempt{driver: d, stage: s, task: t, ready: make(chan *run, 2)}
	var preferred *member
	a.assignment, preferred = assign(s, t)
	executor, err := d.pool.acquire(t.ctx, &t.job.share, preferred)
	if err != nil {
		return nil, err
	}
	defer func() { a.end(winner) }()
	a.start(executor)
	r := a.await()
	for _, other := range a.started {
		if other != r {
			other.cancel()
		}
	}
	if err := r.deliver(deliver); err != nil {
		return nil, err
	}
	t.updates = append(t.updates, r.report.updates...)
	return r, nil
}

func (a *attempt) start(executor *member) {
	r := &run{id: a.runIDs.Add(1), task: a.task, executor: executor, group: &a.group, rest: make(chan []byte)}
	r.ctx, r.cancel = context.WithCancel(a.task.ctx)
	r.reservation = a.context.store.budget.Reserve("the output of a task")
	a.started = append(a.started, r)
	a.mu.Lock()
	a.runs[r.id] = r
	a.mu.Unlock()
	a.group.Go(func() { a.carryOut(r) })
}

// await returns the first run that succeeds or begins to pass, or else the last to fail.
func (a *attempt) await() *run {
	ticker := time.NewTicker(stragglerCheck)
	began := time.Now()
	defer ticker.Stop()
	for ended := 0; ; {
		select {
		case r := <-a.ready:
			ended++
			if r.passing || r.err == nil || ended == len(a.started) {
				return r
			}
		case <-ticker.C:
			if len(a.started) > 1 || !a.stage.straggles(time.Since(began)) {
				continue
			}
			if spare := a.pool.spare(&a.task.job.share, a.started[0].executor); spare != nil {
				a.start(spare)
			}
		}
	}
}

func (s *stage) straggles(elapsed time.Duration) bool {
	finished := s.finished.Load()
	if s.acts || elapsed < minStraggle || 2*int(finished) < len(s.partitions) {
		return false
	}
	return elapsed > stragglerFactor*time.Duration(s.elapsed.Load()/finished)
}

// end stops the runs, and frees what all but the winner have left.
func (a *attempt) end(winner *run) {
	a.mu.Lock()
	for _, r := range a.started {
		r.cancel()
		delete(a.runs, r.id)
	}
	a.mu.Unlock()
	a.group.Wait()
	for _, r := range a.started {
		r.reservation.Release()
		if r != winner && a.stage.writes != nil {
			r.executor.release(release{outputs: []int64{r.id}})
		}
	}
}

func (a *attempt) carryOut(r *run) {
	t := a.task
	s := a.stage
	began := time.Now()
	span := a.context.begin(s.taskEvent(t, r.executor.ID))
	vacate := sync.OnceFunc(func() { a.pool.release(&t.job.share, r.executor) })
	assigned := a.assignment
	assigned.id = r.id
	r.report, r.err = a.context.call(r.ctx, r.executor.Peer, &assigned, func(data []byte) error {
		if size := r.reservation.Size() + int64(len(data)); !r.passing && size <= maxHeld && r.reservation.TrySpare(size) {
			r.held = append(r.held, data)
			return nil
		}
		if !r.passing {
			r.passing = true
			vacate() // its pace is now the consumer's, who may be waiting for a task that has no core
			a.ready <- r
		}
		select {
		case r.rest <- data:
			return nil
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
	})
	r.err = a.settle(r)
	vacate()
	var volume int64
	if r.err == nil {
		volume = r.report.volume
		s.elapsed.Add(int64(time.Since(began)))
		s.finished.Add(1)
	}
	if r.err == nil || r.ctx.Err() == nil {
		a.pool.count(r.executor, r.err == nil)
	}
	span.end(TaskEnd, volume, r.err)
	close(r.rest)
	if !r.passing {
		a.ready <- r
	}
}

// deliver passes on the output of r. One that failed while it was all held has none.
func (r *run) deliver(to func(data []byte) error) error {
	if !r.passing && r.err != nil {
		return r.err
	}
	for i, data := range r.held {
		r.held[i] = nil
		if err := to(data); err != nil {
			return err
		}
	}
	for data := range r.rest {
		if err := to(data); err != nil {
			return err
		}
	}
	return r.err
}

// settle takes note of what a run has reported and of what it found missing, and returns its error.
func (a *attempt) settle(r *run) error {
	if r.report != nil {
		if err := a.note(r.executor, r.report); err != nil {
			return err
		}
	}
	if lost, ok := errors.AsType[*lostError](r.err); ok {
		return a.accept(lost.remote, r)
	}
	if errors.Is(r.err, link.ErrUnreachable) {
		r.executor.Evict()
		a.forget(r.executor)
		return &lostError{cause: fmt.Sprintf("executor %s was lost", r.executor.ID)}
	}
	return r.err
}

func (d *driver) note(executor *member, r *report) error {
	for _, kept := range r.kept {
		if n, err := d.node(kept.node); err == nil {
			n.cache.Load().noteHolder(executor, kept)
		}
	}
	for _, scope := range r.scopes {
		n, err := d.node(scope.node)
		if err == nil {
			err = n.counted.post(&Task{partition: scope.partition, updates: scope.updates})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A loss is input that a task could not get.
type loss struct {
	// shuffle, or cached with partition, is the id of the node whose data it was. Both may be 0.
	shuffle, cached, partition int
	// holder is the address of the executor that should have had it, or empty.
	holder      string
	unreachable bool
}

// accept gives up the data that r missed, and returns the error that has it made again.
func (d *driver) accept(l *loss, r *run) error {
	lost := &lostError{}
	for _, m := range d.pool.current() {
		if l.unreachable && m.Address == l.holder {
			lost.cause = fmt.Sprintf("executor %s could not reach executor %s at %s", r.executor.ID, m.ID, m.Address)
			m.Evict()
			d.forget(m)
		}
	}
	if n, err := d.node(l.cached); err == nil {
		n.cache.Load().forgetHolder(l.partition, l.holder)
	}
	if n, err := d.node(l.shuffle); err == nil {
		// Outputs that were written since r began are not the ones that it missed.
		n.shuffle.dropRemote(func(o *remoteOutput) bool { return o.holder.Address == l.holder && o.run < r.id })
		lost.shuffle = n.shuffle
	}
	return lost
}
