package aggregation

import (
	"slices"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// groups is a table of keys, and the state of some aggregates for each.
// Its partial rows are the keys, and then the state of each accumulator.
type groups struct {
	q *operator.Query
	// table is nil if there are no keys, and so just one group.
	table        *hashtable.Table
	keys         []*types.Type
	calls        []*expr.Aggregate
	accumulators []function.Accumulator
	stateTypes   [][]*types.Type
	reservation  *memory.Reservation
	// spares passes tables from one task to the next, which then need not grow one.
	spares *sync.Pool

	ids      []int32
	keySlice columnar.Batch
	scratch  []*columnar.Vector
	out      columnar.Batch
}

func newGroups(q *operator.Query, keys []*types.Type, calls []*expr.Aggregate, spares *sync.Pool) (*groups, error) {
	g := &groups{q: q, keys: keys, calls: calls, reservation: q.Memory.Reserve("an aggregate"), spares: spares}
	err := g.renew()
	if table, ok := spares.Get().(*hashtable.Table); ok {
		g.table = table
		table.Reset(table.Len())
	}
	return g, err
}

// handOn leaves the table to a later task, unless that might find it too large. g must not be used again.
func (g *groups) handOn() {
	if g.table != nil && 2*g.size() < g.q.TaskMemory() {
		g.spares.Put(g.table)
	}
}

// renew starts over with no group and no memory.
func (g *groups) renew() error {
	g.reservation.Release()
	if len(g.keys) > 0 {
		g.table = hashtable.New(g.keys)
	}
	g.accumulators, g.stateTypes = nil, nil
	for _, call := range g.calls {
		accumulator, err := g.q.Functions.Lookup(call.Name).Accumulate(call)
		if err != nil {
			return err
		}
		g.accumulators = append(g.accumulators, accumulator)
		g.stateTypes = append(g.stateTypes, accumulator.StateTypes())
	}
	g.resize(g.count())
	return nil
}

func (g *groups) count() int {
	if g.table == nil {
		return 1
	}
	return g.table.Len()
}

func (g *groups) resize(count int) {
	for _, accumulator := range g.accumulators {
		accumulator.Resize(count)
	}
}

// reset forgets every group, and expects about that many.
func (g *groups) reset(expected int) {
	if g.table != nil {
		g.table.Reset(expected)
	}
	g.resize(0)
	g.resize(g.count())
}

func (g *groups) size() int64 {
	if g.table == nil {
		return g.stateSize()
	}
	return g.table.Size() + g.stateSize()
}

func (g *groups) stateSize() int64 {
	var size int64
	for _, accumulator := range g.accumulators {
		size += accumulator.Size()
	}
	return size
}

// assign returns the group of each of n rows, and adds those that are new.
func (g *groups) assign(keys []*columnar.Vector, n int) function.Groups {
	if g.table == nil {
		g.ids = memory.ExtendZeroed(g.ids, n)
		return function.Groups{IDs: g.ids, Count: 1}
	}
	g.ids = memory.Reuse(g.ids, n)
	before := g.table.Len()
	g.table.Insert(g.ids, keys)
	if g.table.Len() > before {
		g.resize(g.table.Len())
	}
	return function.Groups{IDs: g.ids, Count: g.table.Len()}
}

// merge adds partial state to the first accumulators, as many as there is state for.
func (g *groups) merge(assigned function.Groups, state []*columnar.Vector) error {
	for i := 0; len(state) > 0; i++ {
		width := len(g.stateTypes[i])
		if err := g.accumulators[i].Merge(assigned, state[:width]); err != nil {
			return g.locate(err, i)
		}
		state = state[width:]
	}
	return nil
}

// each passes every group to emit, size at a time, in the rows that form makes of the keys and the first group of a batch.
func (g *groups) each(size int, form func(keys *columnar.Batch, from int) error, emit operator.Emit) error {
	for from := 0; from < g.count(); from += size {
		g.keySlice.Rows = 1
		if g.table != nil {
			g.keySlice.Slice(g.table.Keys(), from, min(from+size, g.count()))
		}
		if err := form(&g.keySlice, from); err != nil {
			return err
		}
		if err := emit(&g.out); err != nil {
			return err
		}
	}
	return nil
}

// formState makes out the partial rows of the groups with the given keys.
func (g *groups) formState(keys *columnar.Batch, from int) error {
	g.start(keys)
	for i, accumulator := range g.accumulators {
		if err := accumulator.State(from, g.addColumns(g.stateTypes[i]...)); err != nil {
			return g.locate(err, i)
		}
	}
	return nil
}

// formResults makes out the keys and the final values of the groups with the given keys.
func (g *groups) formResults(keys *columnar.Batch, from int) error {
	g.start(keys)
	for i, accumulator := range g.accumulators {
		if err := accumulator.Result(from, g.addColumns(g.calls[i].T)[0]); err != nil {
			return g.locate(err, i)
		}
	}
	return nil
}

func (g *groups) start(keys *columnar.Batch) {
	g.out.Rows, g.out.Columns = keys.Rows, append(g.out.Columns[:0], keys.Columns...)
}

func (g *groups) addColumns(columns ...*types.Type) []*columnar.Vector {
	first := len(g.out.Columns)
	for _, t := range columns {
		at := len(g.out.Columns) - len(g.keys)
		if at == len(g.scratch) {
			g.scratch = append(g.scratch, new(columnar.Vector))
		}
		g.scratch[at].Reset(t, g.out.Rows)
		g.out.Columns = append(g.out.Columns, g.scratch[at])
	}
	return slices.Clip(g.out.Columns[first:])
}

// locate points an error of accumulator i at its call.
func (g *groups) locate(err error, i int) error {
	return sqlerr.Locate(err, g.calls[i].Pos)
}
