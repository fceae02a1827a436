package rdd

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

const (
	// localityWait is how long a task holds out for an executor that has its data.
	localityWait = 2 * time.Second
	// executorWait is how long a task waits while the application has no executor at all.
	executorWait = 10 * time.Minute
	// maxDeparted is how many executors that are gone are still listed.
	maxDeparted = 100
)

// A pool gives the cores of executors to tasks. As with [slots], a free one goes to the waiting job
// that holds fewest, and a job that has none for long runs one task over the limit.
type pool struct {
	mu       sync.Mutex
	members  []*member
	departed []*member
	waiting  []*seatRequest
	// err says why no executor will join any more.
	err error
}

// A member is one executor. The pool's mutex guards its counts.
type member struct {
	*link.Executor
	running, finished, failed int

	mu      sync.Mutex
	pending release
	due     chan struct{}
}

func (m *member) alive() bool {
	return m.Alive.Err() == nil
}

type seatRequest struct {
	share *share
	// preferred is nil if any executor will do.
	preferred *member
	granted   chan *member
}

func (p *pool) add(executor *link.Executor) *member {
	m := &member{Executor: executor, due: make(chan struct{}, 1)}
	p.change(func() { p.members = append(p.members, m) })
	return m
}

func (p *pool) remove(m *member) {
	p.change(func() {
		p.members = slices.DeleteFunc(slices.Clone(p.members), func(other *member) bool { return other == m })
		p.departed = append(p.departed[max(0, len(p.departed)-maxDeparted+1):], m)
	})
}

func (p *pool) fail(err error) {
	p.change(func() { p.err = err })
}

func (p *pool) current() []*member {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.members
}

// change makes an edit, and then seats the tasks that it allows.
func (p *pool) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	for p.seatOne() {
	}
}

func (p *pool) seatOne() bool {
	freest := p.freest(nil)
	if freest == nil {
		return false
	}
	best, seat := -1, freest
	for i, request := range p.waiting {
		m := request.preferred
		if m == nil || !m.alive() {
			m = freest
		}
		admitted := m.running < m.Cores || request.share.starved && request.share.held == 0
		if admitted && (best < 0 || request.share.held < p.waiting[best].share.held) {
			best, seat = i, m
		}
	}
	if best < 0 {
		return false
	}
	request := p.waiting[best]
	p.waiting = slices.Delete(p.waiting, best, best+1)
	seat.running++
	request.share.held++
	request.granted <- seat
	return true
}

// freest returns the live executor, other than except, with the most idle cores, or nil if there is none.
func (p *pool) freest(except *member) (freest *member) {
	for _, m := range p.members {
		if m != except && m.alive() && (freest == nil || m.Cores-m.running > freest.Cores-freest.running) {
			freest = m
		}
	}
	return freest
}

// acquire waits for a core.
func (p *pool) acquire(ctx context.Context, owner *share, preferred *member) (*member, error) {
	request := &seatRequest{owner, preferred, make(chan *member, 1)}
	p.change(func() { p.waiting = append(p.waiting, request) })
	ticker := time.NewTicker(patience)
	defer ticker.Stop()
	// The clock of locality runs only while some other core is idle.
	var passedOver, deserted time.Duration
	for {
		var err error
		select {
		case m := <-request.granted:
			return m, nil
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-ticker.C:
			p.change(func() {
				owner.starved = owner.starved || owner.held == 0
				freest := p.freest(nil)
				if freest == nil {
					deserted += patience
					err = p.hopeless(deserted)
					return
				}
				deserted = 0
				if freest.running < freest.Cores {
					passedOver += patience
				}
				if passedOver >= localityWait {
					request.preferred = nil
				}
			})
		}
		if err != nil {
			p.withdraw(request)
			return nil, err
		}
	}
}

// hopeless returns an error if there is no use in waiting longer for an executor.
func (p *pool) hopeless(waited time.Duration) error {
	switch {
	case p.err != nil:
		return sqlerr.New("NO_EXECUTORS", "the application has lost its executors: %w", p.err)
	case waited >= executorWait:
		return sqlerr.New("NO_EXECUTORS", "the application has had no executor for %v", executorWait)
	}
	return nil
}

func (p *pool) withdraw(request *seatRequest) {
	p.change(func() {
		if i := slices.Index(p.waiting, request); i >= 0 {
			p.waiting = slices.Delete(p.waiting, i, i+1)
			return
		}
		(<-request.granted).running--
		request.share.held--
	})
}

// spare returns a core that no task waits for, on an executor other than except, or nil.
func (p *pool) spare(owner *share, except *member) *member {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.freest(except)
	if m == nil || m.running >= m.Cores {
		return nil
	}
	m.running++
	owner.held++
	return m
}

func (p *pool) release(owner *share, m *member) {
	p.change(func() {
		m.running--
		owner.held--
	})
}

func (p *pool) count(m *member, succeeded bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if succeeded {
		m.finished++
	} else {
		m.failed++
	}
}

// An ExecutorStatus describes an executor of a cluster.
type ExecutorStatus struct {
	ID, Address string
	Cores       int
	// Memory is its limit in bytes.
	Memory int64
	// Running, Finished and Failed count its tasks.
	Running, Finished, Failed int
	Alive                     bool
}

// Executors lists the executors of c, and then the last hundred that are gone. A local master has none.
func (c *Context) Executors() []ExecutorStatus {
	if c.driver == nil {
		return nil
	}
	p := &c.driver.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []ExecutorStatus
	for _, m := range slices.Concat(p.members, p.departed) {
		all = append(all, ExecutorStatus{m.ID, m.Address, m.Cores, m.Memory, m.running, m.finished, m.failed, m.alive()})
	}
	return all
}
