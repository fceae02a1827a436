package rdd

import "context"

// A holding is the driver's record of a cached partition that an executor has.
type holding struct {
	executor *member
	version  int64
	bytes    int64
	onDisk   bool
}

func (h holding) current(version int64) bool {
	return h.executor != nil && h.version == version && h.executor.alive()
}

// A cacheHint tells a task that a partition is persisted.
type cacheHint struct {
	cache, version int64
	level          StorageLevel
	// holder is the address of the executor that has it, or empty.
	holder string
}

// A keptPartition tells the driver that an executor has a cached partition.
type keptPartition struct {
	nodePartition
	cache, version int64
	bytes          int64
	onDisk         bool
}

// hint describes a partition for a task. The holding is zero if no executor has it.
func (c *cache) hint(partition int, version int64) (cacheHint, holding) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	hint := cacheHint{cache: c.id, version: version, level: c.level}
	if h := c.holdings[partition]; h.current(version) {
		hint.holder = h.executor.Address
		return hint, h
	}
	return hint, holding{}
}

// noteHolder records where a partition is. c may be nil, or another cache than the one that the task was told of.
func (c *cache) noteHolder(executor *member, kept keptPartition) {
	if c == nil || c.id != kept.cache {
		executor.release(release{caches: []int64{kept.cache}})
		return
	}
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	c.holdings[kept.partition] = holding{executor, kept.version, kept.bytes, kept.onDisk}
}

func (c *cache) forgetHolder(partition int, address string) {
	if c == nil {
		return
	}
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if h := c.holdings[partition]; h.executor != nil && h.executor.Address == address {
		c.holdings[partition] = holding{}
	}
}

// A heldCache is an executor's share of one version of a cache.
type heldCache struct {
	*cache
	version int64
}

// cacheFor returns the cache that a hint names, in place of any other version of it.
func (w *worker) cacheFor(hint cacheHint, create func() *cache) *cache {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := w.caches[hint.cache]
	if held == nil || held.version != hint.version {
		if held != nil {
			held.drop()
		}
		held = &heldCache{create(), hint.version}
		w.caches[hint.cache] = held
	}
	return held.cache
}

func (w *worker) dropCache(id int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if held := w.caches[id]; held != nil {
		held.drop()
		delete(w.caches, id)
	}
}

// eachAssigned is [RDD.each] in an executor, where the driver says what is persisted.
func (r *RDD[T]) eachAssigned(t *Task, partition int, emit func(T) error) error {
	key := nodePartition{r.node.id, partition}
	w := r.node.context.worker
	hint, persisted := t.assigned.caches[key]
	if !persisted {
		return r.compute(t, partition, emit)
	}
	c := w.cacheFor(hint, func() *cache { return newCache(r.node, hint.level, formatOf[T]()) })
	if hint.holder != "" && hint.holder != w.Address && c.get(partition, 0) == nil {
		var refused error
		err := receiveEach(t.ctx, w.context, w.Dial(hint.holder), cachedPartition{hint.cache, hint.version, partition}, func(item T) error {
			refused = emit(item)
			return refused
		})
		if refused != nil {
			return refused
		}
		return asLoss(err, loss{cached: key.node, partition: partition, holder: hint.holder})
	}
	err := r.eachCached(t, c, partition, emit)
	if e := c.get(partition, 0); e != nil {
		kept := keptPartition{key, hint.cache, hint.version, e.block.Volume(), e.reservation == nil}
		t.assigned.report.kept = append(t.assigned.report.kept, kept)
	}
	return err
}

// A cachedPartition asks an executor for the elements of a partition that it keeps.
type cachedPartition struct {
	cache, version int64
	partition      int
}

func (p cachedPartition) serve(ctx context.Context, c *Context, out *reply) error {
	c.worker.mu.Lock()
	held := c.worker.caches[p.cache]
	c.worker.mu.Unlock()
	if held == nil || held.version != p.version {
		return &lostError{}
	}
	e := held.get(p.partition, 0)
	if e == nil {
		return &lostError{}
	}
	return lostIfUnreadable(held.format.send(&Task{ctx: ctx}, e.block, out))
}

func (f format[T]) send(t *Task, b *block, out *reply) error {
	return sendEach(t.ctx, out, func(emit func(T) error) error { return f.read(t, b, emit) })
}
