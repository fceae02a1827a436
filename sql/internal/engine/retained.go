package engine

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/ui"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
)

// retained returns a relation that runs q once and keeps its rows. They count against the memory
// budget until release is called, or the relation is unreachable. On a cluster the executors keep them.
//
// Unlike [Persisted] rows, these are scanned by every core even if one task computed them, as it
// does those of a database, and the planner knows their true number.
func (q *Query) retained(owner string) (relation sources.Relation, release func()) {
	if q.engine.Cluster.Distributed() {
		persisted := q.persisted(rdd.MemoryAndDisk)
		return persisted, persisted.drop
	}
	held := &holdings{engine: q.engine, owner: owner}
	lazy := inmemory.Lazy(q.Schema(), q.estimateRows(), func(ctx context.Context) (batches []*columnar.Batch, err error) {
		err = q.Run(ctx, func(ctx context.Context, rows *operator.Rows) error {
			parts, err := rdd.RunJob(ctx, rows, func(_ *rdd.Task, in operator.Input) ([]*columnar.Batch, error) {
				var chunks []*columnar.Batch
				reservation := held.reserve()
				err := operator.Chunked(in, func(chunk *columnar.Batch) error {
					chunks = append(chunks, chunk)
					return reservation.Resize(reservation.Size() + chunk.Size())
				})
				return chunks, err
			})
			batches = slices.Concat(parts...)
			held.list(len(parts), batches)
			return err
		})
		if err != nil {
			held.release()
		}
		return batches, err
	})
	runtime.AddCleanup(lazy, (*holdings).release, held)
	return lazy, func() {
		if lazy.Loaded() {
			held.release()
		}
	}
}

// holdings are the reservations of the tasks that computed some rows.
type holdings struct {
	engine       *Engine
	owner        string
	mu           sync.Mutex
	reservations []*memory.Reservation
}

func (h *holdings) reserve() *memory.Reservation {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reservations = append(h.reservations, h.engine.Memory.Reserve(h.owner))
	return h.reservations[len(h.reservations)-1]
}

func (h *holdings) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, reservation := range h.reservations {
		reservation.Release()
	}
	h.reservations = nil
	h.engine.kept.Delete(h)
}

// list makes the rows known to [Engine.Cached] until they are released.
func (h *holdings) list(partitions int, batches []*columnar.Batch) {
	kept := ui.Cached{Name: h.owner, Level: "memory", Partitions: partitions, InMemory: partitions}
	for _, batch := range batches {
		kept.Rows += int64(batch.Rows)
		kept.Bytes += batch.Size()
	}
	h.engine.kept.Store(h, kept)
}

// Cached lists the results that are kept in memory, by name.
func (e *Engine) Cached() []ui.Cached {
	var all []ui.Cached
	for _, kept := range e.kept.Range {
		all = append(all, kept.(ui.Cached))
	}
	slices.SortFunc(all, func(a, b ui.Cached) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Bytes, b.Bytes)) })
	return all
}
