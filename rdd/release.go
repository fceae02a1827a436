package rdd

import "context"

// A release tells an executor what it need not keep. Nothing depends on when it arrives: ids are never
// used again, and a unit can be fetched again.
type release struct {
	// outputs has the runs that left map outputs.
	outputs, caches []int64
	units           []int
}

// release has r sent soon, together with others.
func (m *member) release(r release) {
	if !m.alive() {
		return
	}
	m.mu.Lock()
	m.pending.outputs = append(m.pending.outputs, r.outputs...)
	m.pending.caches = append(m.pending.caches, r.caches...)
	m.pending.units = append(m.pending.units, r.units...)
	m.mu.Unlock()
	select {
	case m.due <- struct{}{}:
	default:
	}
}

func (p *pool) releaseEverywhere(r release) {
	for _, m := range p.current() {
		m.release(r)
	}
}

// passReleases returns when the executor is gone.
func (m *member) passReleases(c *Context) {
	for {
		select {
		case <-m.Alive.Done():
			return
		case <-m.due:
		}
		m.mu.Lock()
		r := m.pending
		m.pending = release{}
		m.mu.Unlock()
		_, _ = c.call(m.Alive, m.Peer, r, nil) // it fails only if the executor is going, with all that it holds
	}
}

func (r release) serve(_ context.Context, c *Context, _ *reply) error {
	for _, run := range r.outputs {
		c.worker.dropOutput(run)
	}
	for _, id := range r.caches {
		c.worker.dropCache(id)
	}
	for _, id := range r.units {
		c.worker.dropUnit(id)
	}
	return nil
}
