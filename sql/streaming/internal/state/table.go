// Package state holds what a stream remembers between batches.
//
// Every stateful operator keeps a [Table]: rows by key, each of which may expire. Rows are only added,
// marked and removed, so the changes of one batch are a short list, whatever the operator.
package state

import (
	"iter"
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Never is the expiry of a row that no watermark removes.
const Never = math.MaxInt64

// None stands for no row.
const None = -1

// A Shape is the types of a table's columns.
type Shape struct {
	Keys, Values []*types.Type
}

// A Table is rows by key, without pointers. A row's number, and a key's, are good until [Table.Settle].
// The columns of a removed row can be read until then too.
type Table struct {
	Shape
	// index numbers the keys. It is nil if there are none, and then every row has key 0.
	index *hashtable.Table
	// newest has the last row of each key.
	newest []int32
	rows   []row
	values *columnar.Batch
	due    queue
	live   int

	nextSerial int64
	// saved is how many of rows are in the checkpoint. removed and marked have the serials of those that have changed since.
	saved           int
	removed, marked []int64
	// compacted is the bytes of values after the last compaction.
	compacted   int
	reservation *memory.Reservation
}

type row struct {
	// serial identifies the row in a checkpoint. Serials ascend.
	serial, expires int64
	// older is the row before it that has the same key.
	key, older      int32
	removed, marked bool
}

// NewTable returns an empty table, which reserves its memory from a budget.
func NewTable(shape Shape, budget *memory.Budget) *Table {
	t := &Table{Shape: shape, reservation: budget.Reserve("the state of a stream")}
	t.clear()
	return t
}

func (t *Table) clear() {
	t.index = nil
	t.newest = []int32{None}
	if len(t.Keys) > 0 {
		t.index = hashtable.New(t.Keys)
		t.newest = nil
	}
	t.rows = nil
	t.values = columnar.NewBatch(t.Values)
	t.due = nil
	t.live = 0
}

// Close frees the table's memory.
func (t *Table) Close() {
	t.clear()
	t.reservation.Release()
}

// Len returns the number of rows that have not been removed.
func (t *Table) Len() int {
	return t.live
}

// Size returns the bytes of memory that the table holds.
func (t *Table) Size() int64 {
	const rowBytes, entryBytes = 32, 16
	size := t.values.Size() + int64(cap(t.rows)*rowBytes+cap(t.due)*entryBytes+cap(t.newest)*4+(cap(t.removed)+cap(t.marked))*8)
	if t.index != nil {
		size += t.index.Size()
	}
	return size
}

// Reserve counts the table's memory against the budget. Call it after each run of additions.
func (t *Table) Reserve() error {
	if len(t.rows) > math.MaxInt32/2 {
		return sqlerr.New(sqlerr.LimitExceeded, "one operator of a stream holds more than %d rows", math.MaxInt32/2)
	}
	if err := t.reservation.Resize(t.Size()); err != nil {
		return sqlerr.New(sqlerr.ClassOf(err), "the state of the stream, %d rows in %d bytes, does not fit in the memory limit", t.live, t.Size()).
			WithHint("Bound it with a watermark, or raise the limit. The stream then resumes from its checkpoint.")
	}
	return nil
}

// Intern returns the number of the key of each of n rows.
func (t *Table) Intern(keys []*columnar.Vector, n int) []int32 {
	ids := make([]int32, n)
	if t.index == nil || n == 0 {
		return ids
	}
	t.index.Insert(ids, keys)
	for len(t.newest) < t.index.Len() {
		t.newest = append(t.newest, None)
	}
	return ids
}

// Newest returns the last row that has a key, or [None].
func (t *Table) Newest(key int32) int32 {
	return t.skipRemoved(&t.newest[key])
}

// skipRemoved makes a link point at a row that is there, so that no removed row is passed twice.
func (t *Table) skipRemoved(link *int32) int32 {
	for *link != None && t.rows[*link].removed {
		*link = t.rows[*link].older
	}
	return *link
}

// WithKey yields the rows that have a key, newest first. Rows may be removed meanwhile, but not added.
func (t *Table) WithKey(key int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		at := t.Newest(key)
		for at != None && yield(at) {
			at = t.skipRemoved(&t.rows[at].older)
		}
	}
}

// Add adds a row and returns its number. Its values follow, with those of others, in [Table.AddValues].
func (t *Table) Add(key int32, expires int64) int32 {
	return t.add(row{serial: t.nextSerial, key: key, expires: expires})
}

func (t *Table) add(r row) int32 {
	at := int32(len(t.rows))
	r.older, t.newest[r.key] = t.newest[r.key], at
	t.rows = append(t.rows, r)
	t.nextSerial = max(t.nextSerial, r.serial+1)
	t.live++
	if r.expires != Never {
		t.due.push(entry{r.expires, at})
	}
	return at
}

// AddValues gives the rows that have been added the picked rows of columns as their values.
func (t *Table) AddValues(columns []*columnar.Vector, picked []int32) error {
	t.values.AppendRows(&columnar.Batch{Columns: columns}, picked)
	return t.Reserve()
}

// Remove removes a row, and reports whether it was still there.
func (t *Table) Remove(at int32) bool {
	r := &t.rows[at]
	if r.removed {
		return false
	}
	r.removed = true
	t.live--
	if int(at) < t.saved {
		t.removed = append(t.removed, r.serial)
	}
	return true
}

// Mark sets a row's one flag, whose meaning is the operator's.
func (t *Table) Mark(at int32) {
	r := &t.rows[at]
	if !r.marked && int(at) < t.saved {
		t.marked = append(t.marked, r.serial)
	}
	r.marked = true
}

// Marked returns a row's flag.
func (t *Table) Marked(at int32) bool {
	return t.rows[at].marked
}

// Column returns the values of one column by the numbers of the rows.
func (t *Table) Column(i int) *columnar.Vector {
	return t.values.Columns[i]
}

// KeysOf returns the keys of some rows. They are good until the table changes.
func (t *Table) KeysOf(rows []int32) []*columnar.Vector {
	if t.index == nil {
		return nil
	}
	ids := make([]int32, len(rows))
	for i, at := range rows {
		ids[i] = t.rows[at].key
	}
	var keys columnar.Batch
	keys.Take(t.index.Keys(), ids)
	return keys.Columns
}

// ValuesOf returns the values of some rows. They are good until the table changes.
func (t *Table) ValuesOf(rows []int32) []*columnar.Vector {
	var values columnar.Batch
	values.Take(t.values, rows)
	return values.Columns
}

// Each passes all rows to use, oldest first and a batch's worth at a time.
func (t *Table) Each(use func(rows []int32) error) error {
	return t.eachFrom(0, use)
}

func (t *Table) eachFrom(first int, use func(rows []int32) error) error {
	var rows []int32
	for at := first; at < len(t.rows); at++ {
		if !t.rows[at].removed {
			rows = append(rows, int32(at))
		}
		if len(rows) == columnar.BatchSize || len(rows) > 0 && at == len(t.rows)-1 {
			if err := use(rows); err != nil {
				return err
			}
			rows = rows[:0]
		}
	}
	return nil
}

// Expire removes the rows that expire at or before a watermark, and passes them to use, if that is not nil,
// in order of expiry and a batch's worth at a time.
func (t *Table) Expire(watermark int64, use func(rows []int32) error) error {
	var rows []int32
	for t.due.reaches(watermark) {
		for rows = rows[:0]; len(rows) < columnar.BatchSize && t.due.reaches(watermark); {
			if at := t.due.pop(); t.Remove(at) {
				rows = append(rows, at)
			}
		}
		if use != nil && len(rows) > 0 {
			if err := use(rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// Settle ends a batch, once its changes have been saved. If most of the memory is that of removed rows it
// copies the others, so each row that is added pays for a constant share of that.
func (t *Table) Settle() error {
	const fewRows, fewBytes = 1 << 10, 1 << 20
	t.removed, t.marked = nil, nil
	wasted := max(len(t.rows), len(t.newest)) > 2*t.live+fewRows || len(t.rows) > t.live && t.values.Used() > 2*t.compacted+fewBytes
	if wasted {
		old := *t
		t.clear()
		err := old.Each(func(rows []int32) error {
			for i, key := range t.Intern(old.KeysOf(rows), len(rows)) {
				kept := old.rows[rows[i]]
				kept.key = key
				t.add(kept)
			}
			return t.AddValues(old.values.Columns, rows)
		})
		if err != nil {
			return err
		}
		t.compacted = t.values.Used()
	}
	t.saved = len(t.rows)
	return t.Reserve()
}
