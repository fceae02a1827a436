package rdd

import (
	"cmp"
	"maps"
	"slices"
	"weak"
)

// A Usage is how much memory and disk a context takes, in bytes.
type Usage struct {
	// Reserved is the part of Limit that is held now.
	Reserved, Limit int64
	// Spilled counts all that has been written to scratch files.
	Spilled int64
}

// Usage returns what c takes now.
func (c *Context) Usage() Usage {
	budget := c.store.budget
	return Usage{Reserved: budget.Used(), Limit: budget.Limit(), Spilled: budget.Spilled()}
}

// A Persisted describes an RDD that keeps its partitions.
type Persisted struct {
	ID, Partitions int
	Name           string
	Level          StorageLevel
	CacheStatus
}

// Persisted lists the RDDs of c that keep their partitions, by ID.
func (c *Context) Persisted() []Persisted {
	c.store.mu.Lock()
	caches := maps.Clone(c.store.persisted)
	c.store.mu.Unlock()
	var all []Persisted
	for kept, pointer := range caches {
		if n := pointer.Value(); n != nil {
			all = append(all, Persisted{n.id, n.partitions, n.name, kept.level, kept.status(n.version())})
		}
	}
	slices.SortFunc(all, func(a, b Persisted) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func (s *store) notePersisted(c *cache, n *node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.persisted[c] = weak.Make(n)
}
