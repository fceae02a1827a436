package rdd

import (
	"context"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	// laneCapacity is how many items a task may send ahead of the consumer.
	laneCapacity = 32
	// lanesPerSlot bounds the partitions that are started and not yet consumed.
	lanesPerSlot = 4
)

// Stream runs produce on the partitions of r in parallel, and passes what they send to consume, on
// the caller's goroutine and in partition order. An item belongs to the consumer once it is sent.
//
// Tasks run a bounded distance ahead, and give up their slots while they wait. A task's error is
// returned when the consumer reaches it, and a task that has sent something is not retried. An error
// from consume cancels the rest and is returned. Stream returns only when all its tasks have ended.
//
// On a cluster, produce runs in this process too, on the elements that executors send.
func Stream[T, R any](ctx context.Context, r *RDD[T], produce func(t *Task, in Input[T], send func(R) error) error, consume func(R) error) error {
	run := func(s *stage, t *Task, send func(any) error) error {
		return produce(t, r.resultInput(s, t), func(item R) error { return send(item) })
	}
	return runStream(ctx, r, run, func(item any) error {
		typed, _ := item.(R) // a nil interface is no R
		return consume(typed)
	})
}

func runStream(ctx context.Context, r root, produce func(s *stage, t *Task, send func(any) error) error, consume func(any) error) (err error) {
	result := &stage{node: r.lastNode(), partitions: indexes(r.lastNode().partitions)}
	j, err := result.start(ctx, r)
	if err != nil {
		return err
	}
	s := newStream(j, result.node, lanesPerSlot*j.context.Parallelism())
	result.stream, result.commit = s, s.publish
	result.run = func(t *Task) error {
		return produce(result, t, func(item any) error { return s.send(t, item) })
	}
	var jobErr error
	go func() {
		defer close(s.ended)
		jobErr = j.run(result)
	}()
	drained := false
	defer func() {
		if !drained { // also when consume panics
			j.cancel(err)
		}
		<-s.ended
		if err == nil && !drained {
			err = jobErr
		}
	}()
	drained, err = s.drain(ctx, consume)
	if drained && result.node.partitions == 0 {
		<-s.ended
		return jobErr
	}
	return err
}

// A stream carries items from a stage's tasks to one consumer.
type stream struct {
	job  *job
	node *node
	// lanes is a ring: a partition takes over the lane of one that has been consumed.
	lanes []lane
	// opened[p] is closed when partition p has a lane. It is nil for the first partitions.
	opened []chan struct{}
	// version is one more than the version of the input that everything sent was made from.
	version atomic.Int64
	failed  atomic.Pointer[error]
	ended   chan struct{}
}

// A lane holds the items of one partition, then its end.
type lane chan message

type message struct {
	item any
	last bool
	err  error
}

func newStream(j *job, n *node, window int) *stream {
	s := &stream{job: j, node: n, ended: make(chan struct{})}
	s.lanes = make([]lane, min(window, n.partitions))
	for i := range s.lanes {
		s.lanes[i] = make(lane, laneCapacity)
	}
	s.opened = make([]chan struct{}, n.partitions)
	for p := len(s.lanes); p < n.partitions; p++ {
		s.opened[p] = make(chan struct{})
	}
	return s
}

func (s *stream) lane(partition int) lane {
	return s.lanes[partition%len(s.lanes)]
}

func (s *stream) admit(partition int) bool {
	if s.opened[partition] == nil {
		return true
	}
	select {
	case <-s.opened[partition]:
		return true
	case <-s.job.ctx.Done():
		return false
	}
}

// publish checks that what t hands over agrees with what other tasks have handed over.
func (s *stream) publish(t *Task) error {
	if t.version != s.node.version() {
		return &lostError{}
	}
	t.published = true
	if !s.version.CompareAndSwap(0, t.version+1) && s.version.Load() != t.version+1 {
		return errLostWhileStreaming(s.node)
	}
	return nil
}

func (s *stream) send(t *Task, item any) error {
	if err := t.Err(); err != nil {
		return err
	}
	if err := s.publish(t); err != nil {
		return err
	}
	select {
	case s.lane(t.partition) <- message{item: item}:
		return nil
	default:
	}
	if slots := s.job.context.slots; t.slotted {
		slots.release(&s.job.share)
		defer slots.acquire(t.ctx, &s.job.share)
	}
	s.put(t.partition, message{item: item})
	return t.Err()
}

func (s *stream) finish(partition int, err error) {
	if err != nil {
		s.failed.CompareAndSwap(nil, &err)
	}
	s.put(partition, message{last: true, err: err})
}

func (s *stream) failure() error {
	if err := s.failed.Load(); err != nil {
		return *err
	}
	return nil
}

// put waits for room in the partition's lane. Once the job is cancelled it may drop m, but then
// every later message of that lane is dropped or carries an error.
func (s *stream) put(partition int, m message) {
	select {
	case s.lane(partition) <- m:
	case <-s.job.ctx.Done():
	}
}

// drain consumes every partition, and reports whether it got to the end. If the job ends early it
// returns false and no error.
func (s *stream) drain(ctx context.Context, consume func(any) error) (bool, error) {
	for partition := 0; partition < s.node.partitions; {
		if err := context.Cause(ctx); err != nil {
			return false, err
		}
		m, ok := s.receive(partition)
		switch {
		case !ok || m.err != nil:
			return false, m.err
		case m.last:
			if next := partition + len(s.lanes); next < s.node.partitions {
				close(s.opened[next])
			}
			partition++
		default:
			if err := consume(m.item); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

func (s *stream) receive(partition int) (message, bool) {
	select {
	case m := <-s.lane(partition):
		return m, true
	case <-s.ended:
	}
	select {
	case m := <-s.lane(partition):
		return m, true
	default:
		return message{}, false
	}
}

func errLostWhileStreaming(n *node) error {
	return sqlerr.New("SHUFFLE_OUTPUT_LOST", "the input of %s was lost after part of the result was delivered", n.name).
		WithHint("Run it again.")
}
