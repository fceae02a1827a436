package rdd

import (
	"context"
	"slices"
	"sync"
	"time"
)

// patience is how long a job with no running task waits for a slot. Then it runs one task at a
// time over the limit, so that neither long tasks nor tasks that wait for it can starve it.
const patience = 50 * time.Millisecond

// slots limits how many tasks run at once. A free slot goes to the waiting job that holds fewest.
type slots struct {
	total int

	mu      sync.Mutex
	free    int // negative while starved jobs overdraw
	waiting []*slotRequest
}

// A share is one job's use of the slots. It is guarded by their mutex.
type share struct {
	held    int
	starved bool
	// nested is set if a task waits for the job, and so lends it its own slot.
	nested bool
}

// hasOwnSlot reports whether the job's next task can do without one of the common slots.
func (s *share) hasOwnSlot() bool {
	return s.nested && s.held == 0
}

type slotRequest struct {
	share   *share
	granted chan struct{}
}

func newSlots(total int) *slots {
	return &slots{total: total, free: total}
}

// acquire waits for a slot. It gives one even when ctx is cancelled, so that each call pairs with a release.
func (s *slots) acquire(ctx context.Context, owner *share) {
	s.mu.Lock()
	if s.admits(owner) {
		s.take(owner)
		s.mu.Unlock()
		return
	}
	request := &slotRequest{owner, make(chan struct{})}
	s.waiting = append(s.waiting, request)
	s.mu.Unlock()

	ticker := time.NewTicker(patience)
	defer ticker.Stop()
	for {
		select {
		case <-request.granted:
			return
		case <-ticker.C:
			s.mu.Lock()
			owner.starved = owner.starved || owner.held == 0
			s.dispatch()
			s.mu.Unlock()
		case <-ctx.Done():
			s.mu.Lock()
			if i := slices.Index(s.waiting, request); i >= 0 {
				s.grant(i)
			}
			s.mu.Unlock()
			return
		}
	}
}

func (s *slots) release(owner *share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner.held--
	if !owner.hasOwnSlot() {
		s.free++
	}
	s.dispatch()
}

func (s *slots) admits(owner *share) bool {
	return s.free > 0 || owner.hasOwnSlot() || owner.starved && owner.held == 0
}

func (s *slots) take(owner *share) {
	if !owner.hasOwnSlot() {
		s.free--
	}
	owner.held++
}

func (s *slots) grant(i int) {
	request := s.waiting[i]
	s.waiting = slices.Delete(s.waiting, i, i+1)
	s.take(request.share)
	close(request.granted)
}

func (s *slots) dispatch() {
	for {
		best := -1
		for i, request := range s.waiting {
			if s.admits(request.share) && (best < 0 || request.share.held < s.waiting[best].share.held) {
				best = i
			}
		}
		if best < 0 {
			return
		}
		s.grant(best)
	}
}
