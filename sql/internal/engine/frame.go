package engine

import (
	"context"
	"maps"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
)

// Snapshot returns the state as it is now. Its address changes when the state does.
func (s *Session) Snapshot() *State {
	return s.State.value.Load()
}

// In returns a part of s that is analyzed in an earlier state of its session.
func (s *Statement) In(state *State) *Statement {
	part := *s
	part.State = *state
	part.newAnalyzer(s.Analyzer.Session.Now)
	return &part
}

func (s *Statement) statement() *Statement {
	return s
}

// Defer returns the result that resolve makes within each statement that reads it. The temporary
// views that it uses are those of an earlier state, so the statement does not depend on them.
func Defer(resolve func(*Statement) (*analyzer.Result, error)) analyzer.Deferred {
	return func(c catalyst.Catalog) (*analyzer.Result, error) {
		outer := c.(interface{ statement() *Statement }).statement()
		apart := *outer
		apart.findings = &findings{catalog: outer.catalog, published: outer.published, files: outer.files, Uses: map[string]bool{}}
		result, err := resolve(&apart)
		for key := range apart.Uses {
			if !strings.HasPrefix(key, "view ") {
				outer.Uses[key] = true
			}
		}
		return result, err
	}
}

// Lasting runs the stages that the rows of q depend on, and returns the rows for any number of jobs.
// What they hold is freed when they are unreachable.
func (q *Query) Lasting(ctx context.Context) (rows *operator.Rows, err error) {
	defer sqlerr.Recover(&err)
	_, chosen, err := q.Plans()
	if err != nil {
		return nil, err
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, cancel)
	execution := q.Execution(lasting, chosen)
	inner, err := execution.Rows()
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		execution.Close()
		return nil, err
	}
	owned := &ownedRows{rows: inner.KeepShuffles()}
	runtime.AddCleanup(owned, (*exec.Execution).Close, execution)
	return rdd.Build(owned), nil
}

// ownedRows is reachable for as long as its rows are, or a task is computing them.
type ownedRows struct {
	rows *operator.Rows
}

func (o *ownedRows) Build() *operator.Rows {
	return rdd.Pipe(o.rows, "DataFrame", func(_ *rdd.Task, in operator.Input, emit operator.Emit) error {
		defer runtime.KeepAlive(o)
		return in(emit)
	})
}

// A Computed is a relation whose rows are an RDD of flat batches.
type Computed struct {
	Columns types.Schema
	// Estimate is about the number of rows.
	Estimate float64
	Compute  func(context.Context) (*operator.Rows, error)
}

// Schema implements [sources.Relation].
func (c *Computed) Schema() types.Schema {
	return c.Columns
}

// Statistics implements [sources.Relation].
func (c *Computed) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: c.Estimate, Columns: make([]columnar.ColumnStatistics, len(columns))}
}

// Rows is what a scan calls.
func (c *Computed) Rows(ctx context.Context) (*operator.Rows, error) {
	return c.Compute(ctx)
}

// Splits implements [sources.Relation]. A scan calls Rows instead.
func (c *Computed) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	return nil, sqlerr.New(sqlerr.Internal, "a computed relation has no splits")
}

// NewReader implements [sources.Relation]. A scan calls Rows instead.
func (c *Computed) NewReader(*sources.Request, *memory.Budget) (sources.Reader, error) {
	return nil, sqlerr.New(sqlerr.Internal, "a computed relation has no reader")
}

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
	p := q.persisted(level)
	p.databases = maps.Clone(uses)
	maps.DeleteFunc(p.databases, func(key string, _ bool) bool { return !strings.HasPrefix(key, "database ") })
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	if p.cache.persisted == nil {
		p.cache.persisted = map[*Persisted]bool{}
	}
	p.cache.persisted[p] = true
	return p
}

// persisted is like Persist for an owner that tells by itself when the rows are stale.
func (q *Query) persisted(level rdd.StorageLevel) *Persisted {
	p := &Persisted{cache: &q.engine.Cache}
	turn := make(chan struct{}, 1)
	p.Computed = Computed{Columns: q.Schema(), Estimate: q.estimateRows(), Compute: func(ctx context.Context) (*operator.Rows, error) {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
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
	}}
	return p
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
