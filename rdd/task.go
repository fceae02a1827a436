package rdd

import (
	"context"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A Task is one attempt at one partition of a stage. It belongs to the goroutine that runs it.
type Task struct {
	ctx       context.Context
	job       *job
	partition int
	attempt   int

	// assigned is set in an executor.
	assigned *assigned

	slotted      bool  // it holds one of this process's slots
	version      int64 // of the stage's input when the attempt began
	published    bool  // output has left the task, so it cannot run again
	shuffleBytes int64
	updates      []update
}

// Context returns a context that is cancelled when the task's work is no longer wanted.
// A job started with it runs in the task's own slot.
func (t *Task) Context() context.Context {
	return t.ctx
}

// Partition returns the index of the partition of the stage's last RDD that the task computes.
// Below a Union or a Coalesce it differs from the index of the partition being read.
func (t *Task) Partition() int {
	return t.partition
}

// Attempt returns how often the partition has been tried before in this stage.
func (t *Task) Attempt() int {
	return t.attempt
}

// Err returns an error once the task should stop. It is cheap enough to call for each batch.
func (t *Task) Err() error {
	return t.ctx.Err()
}

// An executor starts the work of a task in this process. The scheduler decides all else: what runs, when, and how often.
type executor interface {
	execute(s *stage, t *Task) error
}

// localExecutor runs a task on the calling goroutine.
type localExecutor struct{}

func (localExecutor) execute(s *stage, t *Task) (err error) {
	defer sqlerr.Recover(&err)
	return s.run(t)
}
