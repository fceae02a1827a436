package engine

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Cache holds the rows of the tables and views that CACHE TABLE named. The rows of one are
// dropped when this engine changes something that they came from, and computed again on next use.
type Cache struct {
	mu sync.Mutex
	// entries has a key for each cached object. Its value is nil until the object is next used.
	entries map[string]*cacheEntry
	// persisted has the rows that DataFrames keep.
	persisted map[*Persisted]bool
	// changes counts invalidations, so that rows listed before one are not kept after it.
	changes atomic.Int64
}

type cacheEntry struct {
	object *Object
	rows   *retained
	uses   map[string]bool
}

// Add marks an object as cached.
func (c *Cache) Add(o *Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]*cacheEntry{}
	}
	if _, cached := c.entries[o.Key()]; !cached {
		c.entries[o.Key()] = nil
	}
}

// Remove stops caching an object, and reports whether it was cached.
func (c *Cache) Remove(o *Object) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, cached := c.entries[o.Key()]
	c.drop(o.Key())
	delete(c.entries, o.Key())
	return cached
}

// Clear stops caching anything.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.entries {
		c.drop(key)
	}
	c.entries = nil
	for rows := range c.persisted {
		rows.drop()
	}
	c.persisted = nil
}

// Invalidate drops the rows that came from the thing with the given key.
func (c *Cache) Invalidate(changed string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes.Add(1)
	for rows := range c.persisted {
		if rows.databases[changed] {
			rows.forget()
		}
	}
	for key, entry := range c.entries {
		if entry != nil && slices.ContainsFunc(slices.Collect(maps.Keys(entry.uses)), func(used string) bool { return overlaps(used, changed) }) {
			c.drop(key)
		}
	}
}

// overlaps reports whether two keys are one, or may name some of the same files.
func overlaps(used, changed string) bool {
	if wildcard := strings.IndexAny(used, "*?[{"); wildcard >= 0 && strings.HasPrefix(changed, used[:wildcard]) {
		return true
	}
	return strings.HasPrefix(used+"/", changed+"/") || strings.HasPrefix(changed, used+"/")
}

func (c *Cache) drop(key string) {
	if entry := c.entries[key]; entry != nil {
		entry.rows.release()
		c.entries[key] = nil
	}
}

func (c *Cache) get(key string) (entry *cacheEntry, cached bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, cached = c.entries[key]
	return entry, cached
}

// tables returns the rows of the objects that have been used since they were cached.
func (c *Cache) tables() (all []*retained) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		if entry != nil {
			all = append(all, entry.rows)
		}
	}
	return all
}

// offer returns the entry for an object: the given one, unless another statement made one first.
// One that may be stale already is not kept.
func (c *Cache) offer(entry *cacheEntry, changes int64) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	existing, cached := c.entries[entry.object.Key()]
	if existing != nil {
		return existing
	}
	if cached && changes == c.changes.Load() {
		c.entries[entry.object.Key()] = entry
	} else {
		entry.rows.release()
	}
	return entry
}

// cached returns the rows of o if it is cached, and otherwise nil. They are computed when first scanned.
func (s *Statement) cached(o *Object) (*retained, error) {
	entry, cached := s.Session.Cache.get(o.Key())
	if !cached || o.Kind == Files || s.Session.Transaction.Changed() || slices.Contains(s.expanding, "cache "+o.Key()) {
		return nil, nil
	}
	if entry == nil {
		apart := s.under(s.Settings)
		apart.findings = s.separate()
		apart.expanding = append(slices.Clip(s.expanding), "cache "+o.Key())
		query, err := apart.Read(o)
		if err != nil {
			return nil, err
		}
		entry = &cacheEntry{object: o, rows: query.retained("the cache of " + o.String()), uses: apart.Uses}
		entry = s.Session.Cache.offer(entry, s.changes)
	}
	maps.Copy(s.Uses, entry.uses)
	return entry.rows, nil
}

// Fill computes the rows of a cached object now.
func (s *Statement) Fill(o *Object) error {
	rows, err := s.cached(o)
	if rows == nil {
		return err
	}
	table, err := rows.use(s.Context)
	if err == nil {
		table.letGo()
	}
	return err
}
