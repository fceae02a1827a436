// Package hashtable numbers distinct keys, a batch at a time, for grouping and for joins.
//
// NULL equals NULL, NaN equals NaN and -0 equals 0. Keys are kept as columns, and a slot holds only
// a tag and a number, so a table has no pointers. A batch is probed by tag alone, and the keys of
// the candidates are then compared a column at a time.
package hashtable

import (
	"math"
	"math/bits"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Absent is the id of a key that is not in a table.
const Absent = -1

const (
	// A slot is the high half of a key's hash, and its id plus one. The tag's top bits are its home.
	tagMask  = math.MaxUint32 << 32
	minSlots = 1 << 8
	// maxKeys keeps ids within an int32, at half load.
	maxKeys = 1 << 30
	// cachedSlots is the size above which slots are fetched ahead of probing.
	cachedSlots = 1 << 16
)

// A Table gives each distinct key a number, from 0, in order of arrival.
// Any number of [Finder]s may read it at once, while nothing is inserted.
type Table struct {
	slots []uint64
	shift uint
	keys  *columnar.Batch
	// inserter is the scratch space of Insert.
	inserter Finder `travel:"no"`
}

// New returns an empty table for keys of the given types.
func New(keys []*types.Type) *Table {
	t := &Table{keys: columnar.NewBatch(keys)}
	t.inserter = Finder{table: t, inserts: true}
	t.Reset(0)
	return t
}

// Reset empties t, and sizes it for about that many keys.
func (t *Table) Reset(keys int) {
	t.setSlots(memory.ExtendZeroed(t.slots[:0], slotsFor(keys)))
	t.keys.Clear()
	t.inserter.shortcut.forget()
}

func slotsFor(keys int) int {
	if keys > maxKeys {
		panic(sqlerr.New(sqlerr.LimitExceeded, "one hash table is past the limit of %d keys", maxKeys))
	}
	return max(minSlots, 1<<bits.Len(uint(2*keys)))
}

func (t *Table) setSlots(slots []uint64) {
	t.slots = slots
	t.shift = uint(bits.LeadingZeros64(uint64(len(slots) - 1)))
}

// Len returns the number of keys.
func (t *Table) Len() int {
	return t.keys.Rows
}

// Keys returns the keys, in the order of their ids.
func (t *Table) Keys() *columnar.Batch {
	return t.keys
}

// Size returns the bytes of memory that t holds.
func (t *Table) Size() int64 {
	return int64(cap(t.slots)*8+cap(t.inserter.shortcut.ids)*4) + t.keys.Size()
}

// Insert sets ids to the id of each row of keys, and adds the keys that are new.
func (t *Table) Insert(ids []int32, keys []*columnar.Vector) {
	t.inserter.Find(ids, keys)
}

// makeRoom keeps t under half full with that many more keys. Slots are in the order of their tags,
// so moving them reads and writes memory in sequence, and touches no key.
func (t *Table) makeRoom(more int) {
	if 2*(t.Len()+more) <= len(t.slots) {
		return
	}
	old := t.slots
	t.setSlots(memory.Make[uint64](slotsFor(t.Len() + more)))
	slots, mask := t.slots, uint64(len(t.slots)-1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> (t.shift & 63)
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = slot
	}
}

// store appends the given rows of keys to the table's.
func (t *Table) store(keys []*columnar.Vector, rows []int32) {
	first := t.keys.Rows
	t.keys.AppendRows(&columnar.Batch{Columns: keys}, rows)
	for _, column := range t.keys.Columns {
		switch column.Layout() {
		case columnar.LayoutFloat32:
			dropSignOfZero(columnar.Values[float32](column)[first:])
		case columnar.LayoutFloat64:
			dropSignOfZero(columnar.Values[float64](column)[first:])
		default:
		}
	}
}

func dropSignOfZero[T float32 | float64](values []T) {
	for i, x := range values {
		if x == 0 {
			values[i] = 0
		}
	}
}
