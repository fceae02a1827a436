package state

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

// A record is a word that tells its kind, and then a batch in the encoding of package columnar or, for the
// last two kinds, serials.
const (
	addedRecord uint64 = iota
	markedRecord
	removedRecord
)

// recordTypes are the columns of added rows: the serial, the expiry, the flag, the keys and the values.
func (t *Table) recordTypes() []*types.Type {
	return slices.Concat([]*types.Type{types.BigInt, types.BigInt, types.Boolean}, t.Keys, t.Values)
}

// Weights estimates the bytes that [Table.Save] writes for all rows, and for the changes.
func (t *Table) Weights() (whole, changes int64) {
	const rowBytes = 17
	perRow := rowBytes + float64(t.values.Used())/float64(max(len(t.rows), 1))
	if t.index != nil {
		perRow += float64(t.index.Keys().Used()) / float64(max(t.index.Len(), 1))
	}
	return int64(perRow * float64(t.live)), int64(perRow*float64(len(t.rows)-t.saved)) + int64(8*(len(t.removed)+len(t.marked)))
}

// Save passes to write the records of all rows, or of the changes since [Table.Settle]. The length of each is a multiple of 8.
func (t *Table) Save(whole bool, write func(record []byte) error) error {
	first := 0
	if !whole {
		first = t.saved
		if err := cmp.Or(saveSerials(markedRecord, t.marked, write), saveSerials(removedRecord, t.removed, write)); err != nil {
			return err
		}
	}
	added := columnar.NewBatch(t.recordTypes())
	var record []byte
	return t.eachFrom(first, func(rows []int32) error {
		added.Clear()
		added.Rows = len(rows)
		for _, at := range rows {
			columnar.Append(added.Columns[0], t.rows[at].serial)
			columnar.Append(added.Columns[1], t.rows[at].expires)
			columnar.Append(added.Columns[2], t.rows[at].marked)
		}
		for i, column := range slices.Concat(t.KeysOf(rows), t.ValuesOf(rows)) {
			added.Columns[3+i].AppendVector(column)
		}
		record = added.AppendEncoded(binary.LittleEndian.AppendUint64(record[:0], addedRecord), 0, len(rows))
		return write(record)
	})
}

func saveSerials(kind uint64, serials []int64, write func([]byte) error) error {
	for some := range slices.Chunk(serials, 1<<16) {
		if err := write(append(binary.LittleEndian.AppendUint64(nil, kind), memory.Bytes(some)...)); err != nil {
			return err
		}
	}
	return nil
}

// ErrRecord is the error of a record that does not follow from those before it.
var ErrRecord = errors.New("it changes a row that the state does not have")

// Load applies a record, which is aligned to 8 bytes.
func (t *Table) Load(record []byte) error {
	kind := binary.LittleEndian.Uint64(record)
	data := record[8:]
	if kind == addedRecord {
		return t.loadAdded(data)
	}
	for _, serial := range memory.As[int64](data) {
		at, found := slices.BinarySearchFunc(t.rows, serial, func(r row, serial int64) int { return cmp.Compare(r.serial, serial) })
		switch {
		case !found:
			return ErrRecord
		case kind == markedRecord:
			t.Mark(int32(at))
		default:
			t.Remove(int32(at))
		}
	}
	return nil
}

func (t *Table) loadAdded(data []byte) error {
	var added columnar.Batch
	added.Decode(t.recordTypes(), data)
	serials := columnar.Values[int64](added.Columns[0])
	expiries := columnar.Values[int64](added.Columns[1])
	marks := columnar.Values[bool](added.Columns[2])
	columns := added.Columns[3:]
	if serials[0] < t.nextSerial {
		return ErrRecord
	}
	for i, key := range t.Intern(columns[:len(t.Keys)], added.Rows) {
		t.add(row{serial: serials[i], expires: expiries[i], key: key, marked: marks[i]})
	}
	t.values.AppendBatch(&columnar.Batch{Rows: added.Rows, Columns: columns[len(t.Keys):]})
	return t.Reserve()
}
