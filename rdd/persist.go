package rdd

import (
	"container/list"
	"runtime"

	"github.com/gosql/gosql/internal/memory"
)

// A StorageLevel says where [RDD.Persist] keeps partitions.
type StorageLevel int

const (
	// MemoryOnly keeps the partitions that fit in memory, and computes the others again.
	MemoryOnly StorageLevel = iota
	// MemoryAndDisk moves to disk the partitions that do not fit in memory.
	MemoryAndDisk
	// DiskOnly keeps partitions on disk.
	DiskOnly
)

// String returns the level's name.
func (l StorageLevel) String() string {
	switch l {
	case MemoryOnly:
		return "memory"
	case MemoryAndDisk:
		return "memory and disk"
	case DiskOnly:
		return "disk"
	default:
		return "unknown"
	}
}

// A cache holds the computed partitions of a persisted RDD.
type cache struct {
	id      int64
	store   *store
	level   StorageLevel
	account *account
	// format is the [format] of the RDD's element type.
	format interface {
		spill(a *account, chunks []chunk) ([]chunk, error)
		send(t *Task, b *block, out *reply) error
	}
	// entries is by partition, and nil once the cache is dropped. The store's mutex guards it.
	entries []*cacheEntry
	// In the driver of a cluster, holdings takes the place of the entries, under the same mutex.
	driver   *driver
	holdings []holding
}

func newCache[T any](n *node, level StorageLevel, f format[T]) *cache {
	c := &cache{id: sharedIDs.Add(1), store: n.context.store, level: level, format: f, entries: make([]*cacheEntry, n.partitions)}
	c.account = openAccount(c.store, n.name, c, (*cache).drop)
	c.driver = n.context.driver
	if c.driver != nil {
		c.holdings = make([]holding, n.partitions)
	}
	return c
}

// A cacheEntry is one partition, wholly in memory or wholly on disk.
type cacheEntry struct {
	cache     *cache
	partition int
	version   int64
	block     *block
	// These are set while the partition is in memory.
	reservation *memory.Reservation
	position    *list.Element
}

// Cache is Persist(MemoryOnly).
func (r *RDD[T]) Cache() *RDD[T] {
	return r.Persist(MemoryOnly)
}

// Persist makes r keep each partition once it has been computed whole, until [RDD.Unpersist], and
// returns r. All caches together take at most half the memory budget; the partitions used least
// recently make way. A partition that is evicted or damaged is computed again from its lineage.
//
// The disk levels need a type that can be encoded. If T is not one, r is left as it is, and the
// actions of the returned RDD say why.
func (r *RDD[T]) Persist(level StorageLevel) *RDD[T] {
	if r.node.err != nil || r.node.context.worker != nil {
		return r
	}
	f := formatOf[T]()
	if level < MemoryOnly || level > DiskOnly {
		return failed(r, "Persist", invalidArgument("unknown storage level %d", level))
	}
	if level != MemoryOnly && f.err != nil {
		return failed(r, "Persist", f.err)
	}
	if old := r.node.cache.Load(); old != nil && old.level == level {
		return r
	}
	c := newCache(r.node, level, f)
	runtime.AddCleanup(r.node, (*cache).drop, c)
	c.store.notePersisted(c, r.node)
	r.node.cache.Swap(c).drop()
	return r
}

// Unpersist frees the partitions that r keeps, and stops it from keeping more.
func (r *RDD[T]) Unpersist() {
	r.node.cache.Swap(nil).drop()
}

// A CacheStatus says how much of an RDD is kept.
type CacheStatus struct {
	// InMemory and OnDisk count partitions.
	InMemory, OnDisk int
	MemoryBytes      int64
}

// CacheStatus returns how much of r is kept now.
func (r *RDD[T]) CacheStatus() CacheStatus {
	return r.node.cache.Load().status(r.node.version())
}

func (c *cache) status(version int64) CacheStatus {
	var status CacheStatus
	if c == nil {
		return status
	}
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	for _, e := range c.entries {
		switch {
		case e == nil || e.version != version:
		case e.position == nil:
			status.OnDisk++
		default:
			status.InMemory++
			status.MemoryBytes += e.block.size
		}
	}
	for _, h := range c.holdings {
		switch {
		case !h.current(version):
		case h.onDisk:
			status.OnDisk++
		default:
			status.InMemory++
			status.MemoryBytes += h.bytes
		}
	}
	return status
}

// whollyCached reports whether n can do without its lineage.
func (n *node) whollyCached() bool {
	c := n.cache.Load()
	if c == nil {
		return false
	}
	status := c.status(n.version())
	return status.InMemory+status.OnDisk == n.partitions
}

// eachCached pushes a partition from the cache, or computes it and fills the cache on the way.
func (r *RDD[T]) eachCached(t *Task, c *cache, partition int, emit func(T) error) error {
	e := c.get(partition, r.node.version())
	if e == nil {
		return r.fill(t, c, partition, emit)
	}
	err := c.format.(format[T]).read(t, e.block, emit)
	if e.block.damagedFile(err) != nil {
		c.replace(partition, nil)
		return &lostError{}
	}
	return err
}

func (r *RDD[T]) fill(t *Task, c *cache, partition int, emit func(T) error) error {
	entry := &cacheEntry{cache: c, partition: partition, version: r.node.version(), block: &block{}}
	reservation := c.store.budget.Reserve("the cache of " + r.node.name)
	defer func() {
		if entry.reservation == nil {
			reservation.Release()
		}
	}()
	w := newBlockWriter(c.format.(format[T]), 1)
	inMemory := c.level != DiskOnly
	settle := func() error {
		inMemory = inMemory && c.store.makeRoom(c, reservation, w.size)
		if inMemory {
			return nil
		}
		reservation.Release()
		if c.level == MemoryOnly || c.dropped() {
			w = nil
			return nil
		}
		return w.spill(c.account)
	}
	// interrupted is set if the consumer failed or had enough, which the lineage may have hidden.
	interrupted := false
	err := r.compute(t, partition, func(item T) (err error) {
		if w != nil && w.add(0, item) {
			err = settle()
		}
		if err == nil {
			err = emit(item)
		}
		interrupted = interrupted || err != nil
		return err
	})
	if err != nil || w == nil || interrupted || t.Err() != nil {
		return err
	}
	if err := settle(); err != nil || w == nil {
		return err
	}
	if b := w.finish()[0]; b != nil {
		entry.block = b
	}
	if inMemory {
		entry.reservation = reservation
	}
	c.replace(partition, entry)
	return nil
}

func (c *cache) get(partition int, version int64) *cacheEntry {
	s := c.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.entries == nil {
		return nil
	}
	e := c.entries[partition]
	if e == nil || e.version != version {
		return nil
	}
	if e.position != nil {
		s.resident.MoveToBack(e.position)
	}
	return e
}

// replace puts e, which may be nil, in the place of the partition's entry.
func (c *cache) replace(partition int, e *cacheEntry) {
	s := c.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.entries == nil {
		s.unlist(e)
		return
	}
	s.unlist(c.entries[partition])
	c.entries[partition] = e
	if e != nil && e.reservation != nil {
		e.position = s.resident.PushBack(e)
		s.residentSize += e.block.size
		s.accounts[c.account] = struct{}{}
	}
}

func (c *cache) dropped() bool {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	return c.entries == nil
}

func (c *cache) drop() {
	if c == nil {
		return
	}
	c.store.mu.Lock()
	for _, e := range c.entries {
		c.store.unlist(e)
	}
	c.entries = nil
	delete(c.store.persisted, c)
	c.store.mu.Unlock()
	if c.driver != nil {
		c.driver.pool.releaseEverywhere(release{caches: []int64{c.id}})
	}
	_ = c.account.close() // the data is not wanted, so failing to close its file loses nothing
}
