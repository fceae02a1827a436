package rdd

import "github.com/gosql/gosql/internal/memory"

// unlist gives back the memory of e, which may be nil. The caller holds the mutex.
func (s *store) unlist(e *cacheEntry) {
	if e == nil || e.reservation == nil {
		return
	}
	e.reservation.Release()
	if e.position != nil {
		s.resident.Remove(e.position)
		s.residentSize -= e.block.size
		e.position = nil
	}
}

// makeRoom reserves size bytes for a partition of c. It evicts only other RDDs' partitions: in an RDD
// that does not fit, each partition would push out the one that is needed next.
func (s *store) makeRoom(c *cache, reservation *memory.Reservation, size int64) bool {
	share := s.budget.Limit() / 2
	for size <= share {
		s.mu.Lock()
		fits := s.residentSize+size <= share
		s.mu.Unlock()
		if fits && reservation.TrySpare(size) {
			return true
		}
		if !s.evict(c) {
			break
		}
	}
	return false
}

// evict takes the least recently used partition that is not spared's out of memory, and reports whether there was one.
func (s *store) evict(spared *cache) bool {
	s.mu.Lock()
	position := s.resident.Front()
	for position != nil && position.Value.(*cacheEntry).cache == spared {
		position = position.Next()
	}
	if position == nil {
		s.mu.Unlock()
		return false
	}
	e := position.Value.(*cacheEntry)
	c := e.cache
	s.unlist(e)
	c.entries[e.partition] = nil
	s.mu.Unlock()

	if c.level == MemoryAndDisk {
		// If the disk fails, the partition is computed again, and the task that does so reports it.
		if chunks, err := c.format.spill(c.account, e.block.chunks); err == nil {
			c.replace(e.partition, &cacheEntry{cache: c, partition: e.partition, version: e.version, block: &block{chunks: chunks}})
		}
	}
	return true
}
