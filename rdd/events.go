package rdd

import (
	"slices"
	"time"
)

// An EventKind says what an [Event] reports.
type EventKind uint8

// Every start is followed by its end, also when a job fails or is cancelled.
const (
	JobStart EventKind = iota
	JobEnd
	StageStart
	StageEnd
	TaskStart
	TaskEnd
)

// An Event is a step in the life of a job. Fields that do not apply to its kind are zero.
type Event struct {
	Kind EventKind
	Time time.Time
	// Job and Stage count from 1 in each context. A stage that runs again gets a new number.
	Job, Stage int
	// Name is the job's description, or the name of the stage's last RDD.
	Name string
	// Group is shared by the jobs of one call of [WithDescription], and is otherwise 0.
	Group int64
	// Steps names the RDDs that a stage computes, from its input to its last.
	Steps []string
	// Tasks is the number of partitions that a stage computes.
	Tasks int
	// Writes is the ID of the RDD whose shuffle a stage writes, and Reads of those that it reads.
	Writes int
	Reads  []int
	// Partition and Attempt identify a task within its stage.
	Partition, Attempt int
	// Executor is the ID of the executor that runs a task on a cluster.
	Executor string
	// ShuffleBytes is the size of the blocks that a task wrote.
	ShuffleBytes int64
	// Elapsed and Err are set on the events that end something.
	Elapsed time.Duration
	Err     error
}

// A Listener is told of events on the goroutines that cause them, so it must be quick and safe
// for concurrent use.
type Listener func(Event)

// AddListener tells l of every event until remove is called.
func (c *Context) AddListener(l Listener) (remove func()) {
	c.editListeners(func(all []*Listener) []*Listener { return append(all, &l) })
	return func() {
		c.editListeners(func(all []*Listener) []*Listener {
			return slices.DeleteFunc(all, func(other *Listener) bool { return other == &l })
		})
	}
}

func (c *Context) editListeners(edit func([]*Listener) []*Listener) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []*Listener
	if old := c.listeners.Load(); old != nil {
		all = slices.Clone(*old)
	}
	all = edit(all)
	c.listeners.Store(&all)
}

// A span is a start event that awaits its end. It is nil when nobody listens.
type span struct {
	Event
	listeners []*Listener
}

func (c *Context) begin(e Event) *span {
	listeners := c.listeners.Load()
	if listeners == nil || len(*listeners) == 0 {
		return nil
	}
	e.Time = time.Now()
	s := &span{e, *listeners}
	s.post()
	return s
}

func (s *span) end(kind EventKind, shuffleBytes int64, err error) {
	if s == nil {
		return
	}
	now := time.Now()
	s.Kind, s.Time, s.Elapsed = kind, now, now.Sub(s.Time)
	s.ShuffleBytes, s.Err = shuffleBytes, err
	s.post()
}

func (s *span) post() {
	for _, l := range s.listeners {
		(*l)(s.Event)
	}
}
