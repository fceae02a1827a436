package rdd

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A worker is the part of a context that makes its process an executor. It builds the RDDs that its
// tasks need, and holds what they leave.
type worker struct {
	link.Worker
	context *Context
	// units has a *fetched of each unit, and broadcasts one of a weak pointer to each broadcast, by id.
	units, broadcasts sync.Map

	mu sync.Mutex
	// outputs has the output of each map task, by run. It is nil while the task runs.
	outputs map[int64]*heldOutput
	// users counts the tasks and the outputs that rely on the account of each shuffle.
	users  map[*shuffle]int
	caches map[int64]*heldCache
}

func startWorker(config link.Worker) (link.Handler, func() error) {
	c := newContext(Config{Master: "executor", Memory: memory.BudgetWithin(config.Memory), LocalDir: config.LocalDir}, config.Cores)
	c.worker = &worker{
		Worker:  config,
		context: c,
		outputs: map[int64]*heldOutput{},
		users:   map[*shuffle]int{},
		caches:  map[int64]*heldCache{},
	}
	return c.handle, c.Close
}

// A fetched is something of the driver's, which the first task to need it gets while the others wait.
type fetched[T any] struct {
	turn  chan struct{}
	value T
}

// lockFetched returns the entry of table for id, once it is the caller's turn.
func lockFetched[T any](ctx context.Context, table *sync.Map, id any) (entry *fetched[T], unlock func(), err error) {
	stored, ok := table.Load(id)
	if !ok {
		stored, _ = table.LoadOrStore(id, &fetched[T]{turn: make(chan struct{}, 1)})
	}
	entry = stored.(*fetched[T])
	select {
	case entry.turn <- struct{}{}:
		return entry, func() { <-entry.turn }, nil
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

// A builtUnit is a unit with the memory that its recipe takes.
type builtUnit struct {
	*unit
	reservation *memory.Reservation
}

// unit returns the unit whose root has the given id in the driver.
func (w *worker) unit(ctx context.Context, id int) (*unit, error) {
	entry, unlock, err := lockFetched[builtUnit](ctx, &w.units, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if entry.value.unit != nil {
		return entry.value.unit, nil
	}
	reservation := w.context.store.budget.Reserve("the broadcast data of a stage")
	var built *unit
	_, err = w.context.call(ctx, w.Driver, unitRequest(id), func(data []byte) (err error) {
		if err = w.reserve(reservation, int64(len(data))); err == nil {
			built, err = w.build(ctx, data)
		}
		return err
	})
	if current, _ := w.units.Load(id); err != nil || current != any(entry) {
		reservation.Release()
		return built, err
	}
	entry.value = builtUnit{built, reservation}
	return built, nil
}

// reserve makes room for a unit, if need be by dropping the others.
func (w *worker) reserve(reservation *memory.Reservation, size int64) error {
	if reservation.TryResize(size) {
		return nil
	}
	for id, stored := range w.units.Range {
		entry := stored.(*fetched[builtUnit])
		select {
		case entry.turn <- struct{}{}:
			w.dropLocked(id, entry)
		default:
		}
	}
	return w.context.store.resize(reservation, size)
}

func (w *worker) build(ctx context.Context, data []byte) (*unit, error) {
	plan, err := codec.Unpack[blueprint](w.context.party(ctx), data)
	if err != nil {
		return nil, err
	}
	if plan.builder == nil {
		return nil, sqlerr.New(sqlerr.Internal, "an executor was asked to compute a local RDD")
	}
	last := plan.builder.rebuild().lastNode()
	if last.err != nil {
		return nil, last.err
	}
	if last.unit == nil || !slices.EqualFunc(last.unit.nodes, plan.partitions, func(n *node, partitions int) bool { return n.partitions == partitions }) {
		return nil, sqlerr.New("TASK_NOT_SERIALIZABLE", "the recipe of %s built something else in an executor than in the driver", last.name).
			WithHint("Build must depend on nothing but the recipe's fields.")
	}
	for i, n := range last.unit.nodes {
		n.id = plan.ids[i]
	}
	return last.unit, nil
}

func (w *worker) dropUnit(id int) {
	if stored, ok := w.units.Load(id); ok {
		entry := stored.(*fetched[builtUnit])
		entry.turn <- struct{}{}
		w.dropLocked(id, entry)
	}
}

// dropLocked forgets a unit, and ends the caller's turn. Tasks that are using it go on.
func (w *worker) dropLocked(id any, entry *fetched[builtUnit]) {
	w.units.CompareAndDelete(id, entry)
	if entry.value.unit != nil {
		entry.value.reservation.Release()
	}
	entry.value = builtUnit{}
	<-entry.turn
}

// fetchBroadcast returns this process's copy of a broadcast, which lasts as long as some unit refers to it.
func fetchBroadcast[T any](ctx context.Context, w *worker, id int64) (*Broadcast[T], error) {
	entry, unlock, err := lockFetched[weak.Pointer[Broadcast[T]]](ctx, &w.broadcasts, id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if b := entry.value.Value(); b != nil {
		return b, nil
	}
	value, err := receiveOne[T](ctx, w.context, w.Driver, broadcastRequest(id))
	if err != nil {
		return nil, err
	}
	b := &Broadcast[T]{id, value}
	entry.value = weak.Make(b)
	runtime.AddCleanup(b, func(id int64) { w.broadcasts.Delete(id) }, id)
	return b, nil
}
