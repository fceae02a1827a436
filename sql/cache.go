package sql

import (
	"sync"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A frameCache is the rows that a DataFrame keeps.
type frameCache struct {
	level rdd.StorageLevel

	mu       sync.Mutex
	released bool
	// rows are those of source, and reading reads them.
	source, reading *analyzer.Result
	rows            *engine.Persisted
}

// Cache is [DataFrame.Persist] to memory and, when that is short, to disk.
func (df *DataFrame) Cache() *DataFrame {
	return df.Persist(rdd.MemoryAndDisk)
}

// Persist makes df keep its rows from the next action on, for itself and for all that is made from
// it, and returns df. A partition that is evicted is computed again, and so are all when the files
// that they came from change, or the session writes to their database. The rows stay until [DataFrame.Unpersist] or CLEAR CACHE.
func (df *DataFrame) Persist(level rdd.StorageLevel) *DataFrame {
	if df == nil {
		return df
	}
	if current := df.cache.Load(); current == nil || current.level != level || current.cleared() {
		df.cache.Swap(&frameCache{level: level}).release()
	}
	return df
}

// Unpersist frees the rows that df keeps, and stops keeping them.
func (df *DataFrame) Unpersist() {
	if df != nil {
		df.cache.Swap(nil).release()
	}
}

func (c *frameCache) cleared() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rows != nil && c.rows.Dropped()
}

func (c *frameCache) release() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.released = true
	if c.rows != nil {
		c.rows.Release()
	}
}

// throughCache returns source, the analysis of df, or else what reads its rows from the cache.
func (r *resolver) throughCache(df *DataFrame, source *analyzer.Result) *analyzer.Result {
	c := df.cache.Load()
	if c == nil {
		return source
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released || c.rows != nil && c.rows.Dropped() {
		return source
	}
	if c.source != source {
		rows := r.query(df.state, source, ast.At{}).Persist(c.level, r.statement.Uses)
		if c.rows != nil {
			c.rows.Release()
		}
		c.source = source
		c.rows = rows
		c.reading = source.ReadFrom("cache", rows)
	}
	return c.reading
}
