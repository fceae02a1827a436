package columnar

import "github.com/gosql/gosql/columnar/types"

// BatchSize is the usual number of rows in a batch: the working set of a pipeline then fits the
// processor's cache. Code that is given a batch must take one of any size.
const BatchSize = 2048

// A Batch is some rows of a table. It may have rows and no columns.
type Batch struct {
	Rows    int
	Columns []*Vector
}

// NewBatch returns a batch with no rows, ready to be appended to.
func NewBatch(columns []*types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = NewVector(t, 0)
	}
	return b
}

// Clear drops the rows of b and keeps its memory.
func (b *Batch) Clear() {
	b.Rows = 0
	for _, column := range b.Columns {
		column.Reset(column.Type, 0)
	}
}

// AppendBatch adds a copy of every row of src.
func (b *Batch) AppendBatch(src *Batch) {
	b.Rows += src.Rows
	for i, column := range b.Columns {
		column.AppendVector(src.Columns[i])
	}
}

// AppendRows adds a copy of the given rows of src.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	b.Rows += len(rows)
	for i, column := range b.Columns {
		column.AppendRows(src.Columns[i], rows)
	}
}

// Take makes b show the given rows of src; see [Vector.Take].
func (b *Batch) Take(src *Batch, rows []int32) {
	b.shapeLike(src, len(rows))
	for i, column := range b.Columns {
		column.Take(src.Columns[i], rows)
	}
}

// Slice makes b show rows [from, to) of src; see [Vector.Slice].
func (b *Batch) Slice(src *Batch, from, to int) {
	b.shapeLike(src, to-from)
	for i, column := range b.Columns {
		column.Slice(src.Columns[i], from, to)
	}
}

// Split passes b to emit in slices of at most size rows.
func (b *Batch) Split(size int, emit func(*Batch) error) error {
	var slice Batch
	for from := 0; from < b.Rows; from += size {
		slice.Slice(b, from, min(from+size, b.Rows))
		if err := emit(&slice); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) shapeLike(src *Batch, rows int) {
	b.Rows = rows
	for len(b.Columns) < len(src.Columns) {
		b.Columns = append(b.Columns, new(Vector))
	}
	b.Columns = b.Columns[:len(src.Columns)]
}

// Clone returns a flat copy of b that shares nothing with it.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Rows: b.Rows, Columns: make([]*Vector, len(b.Columns))}
	for i, column := range b.Columns {
		clone.Columns[i] = column.Clone()
	}
	return clone
}

// Size returns the bytes of memory that b owns. A nil batch owns none.
func (b *Batch) Size() int64 {
	if b == nil {
		return 0
	}
	var size int64
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}
