package engine

import (
	"context"
	"maps"
	"strings"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
)

// Persisted is the rows of a query, kept as an RDD's partitions are: computed when first scanned,
// evicted under pressure, and computed again if lost.
type Persisted struct {
	Computed
	cache   *Cache
	rows    atomic.Pointer[operator.Rows]
	dropped atomic.Bool
	// databases has the keys of those that the rows may have come from. A change to files shows in their list.
	databases map[string]bool
}

// Persist returns the relation that keeps the rows of q, until it is released or the cache is cleared.
// uses has at least what q looked up.
func (q *Query) Persist(level rdd.StorageLevel, uses map[string]bool) *Persisted {
	p := &Persisted{cache: &q.engine.Cache, databases: maps.Clone(uses)}
	maps.DeleteFunc(p.databases, func(key string, _ bool) bool { return !strings.HasPrefix(key, "database ") })
	turn := newTurn()
	p.Computed = Computed{Columns: q.Schema(), Estimate: q.estimateRows(), Compute: func(ctx context.Context) (*operator.Rows, error) {
		if err := turn.take(ctx); err != nil {
			return nil, err
		}
		defer turn.end()
		return p.compute(ctx, q, level)
	}}
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	if p.cache.persisted == nil {
		p.cache.persisted = map[*Persisted]bool{}
	}
	p.cache.persisted[p] = true
	return p
}

func (p *Persisted) compute(ctx context.Context, q *Query, level rdd.StorageLevel) (*operator.Rows, error) {
	if rows := p.rows.Load(); rows != nil {
		return rows, nil
	}
	rows, err := q.Lasting(ctx)
	if err != nil {
		return nil, err
	}
	rows = rdd.Map(rows, (*columnar.Batch).Clone)
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	if !p.Dropped() {
		rows = rows.Persist(level)
		p.rows.Store(rows)
	}
	return rows, nil
}

// Release frees the rows. A later scan computes them, and does not keep them.
func (p *Persisted) Release() {
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	p.drop()
	delete(p.cache.persisted, p)
}

func (p *Persisted) drop() {
	p.dropped.Store(true)
	p.forget()
}

func (p *Persisted) forget() {
	if rows := p.rows.Swap(nil); rows != nil {
		rows.Unpersist()
	}
}

// Dropped reports whether the rows were released, or the cache was cleared.
func (p *Persisted) Dropped() bool {
	return p.dropped.Load()
}
