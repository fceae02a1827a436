package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/ui"
)

// retained is the rows of a cached table. The first scan computes them all, and they are kept as a
// common table's are: in memory, on disk when that is short, or by the executors of a cluster.
//
// Unlike [Persisted] rows, these are scanned by every core even if one task computed them, as it
// does those of a database, and the planner knows their true number.
type retained struct {
	Computed
	query *Query
	name  string
	turn  turn

	mu       sync.Mutex
	rows     *sharedTable
	released bool
}

// A sharedTable lasts until the cache and every query that scans it have let go.
type sharedTable struct {
	*operator.Table
	holder *operator.Query
	users  atomic.Int64
}

func (t *sharedTable) letGo() {
	if t.users.Add(-1) == 0 {
		t.holder.Close()
	}
}

func (q *Query) retained(name string) *retained {
	return &retained{Computed: Computed{Columns: q.Schema(), Estimate: q.estimateRows()}, query: q, name: name, turn: newTurn()}
}

// Statistics implements [sources.Relation].
func (r *retained) Statistics(columns []int) columnar.Statistics {
	statistics := r.Computed.Statistics(columns)
	if table := r.current(); table != nil {
		defer table.letGo()
		statistics.Rows = float64(table.Rows)
	}
	return statistics
}

// Rows is what a scan calls.
func (r *retained) Rows(q *operator.Query, partitions int) (*operator.Rows, error) {
	table, err := r.use(q.Context)
	if err != nil {
		return nil, err
	}
	q.OnClose(table.letGo)
	return table.holder.ReplayIn(table.Table, "Cache", partitions), nil
}

// current returns the rows if they are kept, and otherwise nil. The caller lets go of them.
func (r *retained) current() *sharedTable {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows != nil {
		r.rows.users.Add(1)
	}
	return r.rows
}

// use is like current, but computes rows that are not kept.
func (r *retained) use(ctx context.Context) (*sharedTable, error) {
	if err := r.turn.take(ctx); err != nil {
		return nil, err
	}
	defer r.turn.end()
	if table := r.current(); table != nil {
		return table, nil
	}
	table, err := r.compute(ctx)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.released {
		table.users.Add(1)
		r.rows = table
	}
	return table, nil
}

func (r *retained) compute(ctx context.Context) (*sharedTable, error) {
	config := r.query.config()
	config.BatchSize = operator.ChunkRows // a scan cuts only the columns that it reads
	table := &sharedTable{Table: &operator.Table{}, holder: operator.NewQuery(ctx, config)}
	table.users.Store(1)
	collect := func(ctx context.Context, rows *operator.Rows) error {
		table.holder.Context = ctx
		collected, err := table.holder.Collect(rows)
		if err == nil {
			table.Append(collected) // which leaves the lineage behind
		}
		return err
	}
	run := r.query.Run
	if config.Cluster.Distributed() {
		run = r.query.runLasting // what a lost executor kept is computed again
	}
	if err := run(ctx, collect); err != nil {
		table.letGo()
		return nil, err
	}
	return table, nil
}

// release frees the rows once no query scans them. A later scan computes them, and does not keep them.
func (r *retained) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows != nil {
		r.rows.letGo()
	}
	r.rows = nil
	r.released = true
}

// Cached lists the cached tables that this process holds, by name. Executors' rows are listed as RDDs.
func (e *Engine) Cached() []ui.Cached {
	var all []ui.Cached
	for _, r := range e.Cache.tables() {
		table := r.current()
		if table == nil {
			continue
		}
		if !table.Stored() {
			inMemory, onDisk, bytes := table.Residence()
			all = append(all, ui.Cached{
				Name: r.name, Level: rdd.MemoryAndDisk.String(), Rows: int64(table.Rows), Bytes: bytes,
				Partitions: inMemory + onDisk, InMemory: inMemory, OnDisk: onDisk,
			})
		}
		table.letGo()
	}
	slices.SortFunc(all, func(a, b ui.Cached) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Bytes, b.Bytes)) })
	return all
}
