// Package relay encodes the sections of one file on several cores, and hands them over in order.
package relay

import "github.com/gosql/gosql/internal/sqlerr"

// A Relay runs each job on a goroutine, with one of a few workers. It is for one caller, who may abandon it at any time.
type Relay[W any] struct {
	newWorker func() (W, error)
	finish    func(W) error
	// lanes is a ring, whose oldest job is at next.
	lanes []lane[W]
	next  int
}

type lane[W any] struct {
	worker W
	made   bool
	// outcome is nil while the lane has no job.
	outcome chan error
}

// New returns a relay of up to so many workers. finish takes what a job has left in its worker, on the caller's goroutine.
func New[W any](workers int, newWorker func() (W, error), finish func(W) error) *Relay[W] {
	return &Relay[W]{newWorker: newWorker, finish: finish, lanes: make([]lane[W], workers)}
}

// Start begins a job, after finishing the oldest if no worker is free.
func (r *Relay[W]) Start(job func(W) error) error {
	l, err := r.vacate()
	if err != nil {
		return err
	}
	if !l.made {
		if l.worker, err = r.newWorker(); err != nil {
			return err
		}
		l.made = true
	}
	outcome := make(chan error, 1)
	l.outcome = outcome
	go func() { outcome <- run(job, l.worker) }()
	return nil
}

func run[W any](job func(W) error, worker W) (err error) {
	defer sqlerr.Recover(&err)
	return job(worker)
}

// Drain finishes every job.
func (r *Relay[W]) Drain() error {
	for range r.lanes {
		if _, err := r.vacate(); err != nil {
			return err
		}
	}
	return nil
}

// vacate finishes the job of the next lane, if it has one, and returns that lane.
func (r *Relay[W]) vacate() (*lane[W], error) {
	l := &r.lanes[r.next]
	r.next = (r.next + 1) % len(r.lanes)
	if l.outcome == nil {
		return l, nil
	}
	err := <-l.outcome
	l.outcome = nil
	if err != nil {
		return l, err
	}
	return l, r.finish(l.worker)
}
