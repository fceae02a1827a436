package operator

import (
	"math"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/rdd"
)

// Concat returns the rows of t as one batch of the given types, and releases t.
// The caller has reserved t.Bytes for it.
func (q *Query) Concat(t *Table, columns []*types.Type) (*columnar.Batch, error) {
	defer t.Release()
	all := columnar.NewBatch(columns)
	chunks := t.chunks()
	resident := make([]*columnar.Batch, len(chunks))
	for i, chunk := range chunks {
		resident[i] = chunk.Resident()
	}
	if t.Stored() || slices.Contains(resident, nil) {
		return all, t.Each(math.MaxInt, func(b *columnar.Batch) error {
			if all.Rows == 0 {
				all.ReserveLike(b.Clone(), t.Rows)
			}
			all.AppendBatch(b)
			return q.Context.Err()
		})
	}
	if len(resident) == 1 {
		return resident[0], nil
	}
	all.Rows = t.Rows
	// The columns that take one task each come first, and the shares of the others then even out the cores.
	var appended, copied []int
	for c, column := range all.Columns {
		if column.Layout() < columnar.LayoutBytes && !slices.ContainsFunc(resident, func(b *columnar.Batch) bool { return b.Columns[c].Wide() }) {
			copied = append(copied, c)
			makeRoom(column, resident, c, all.Rows)
		} else {
			appended = append(appended, c)
		}
	}
	shares := q.Shares(all.Rows)
	return all, q.Parallel("concat", len(appended)+shares, func(task *rdd.Task, i int) error {
		if i < len(appended) {
			return appendColumn(task, all.Columns[appended[i]], resident, appended[i], all.Rows)
		}
		share := i - len(appended)
		for _, c := range copied {
			copySlots(all.Columns[c], resident, c, share*len(resident)/shares, (share+1)*len(resident)/shares)
		}
		return nil
	})
}

// Shares returns how many tasks should split a light pass over that many rows.
func (q *Query) Shares(rows int) int {
	return max(1, min(q.Partitions, rows/ChunkRows))
}

// makeRoom gives out the rows of column c of all the chunks, with their NULLs but not yet their slots.
func makeRoom(out *columnar.Vector, chunks []*columnar.Batch, c, rows int) {
	out.Grow(rows)
	at := 0
	for _, chunk := range chunks {
		if valid := chunk.Columns[c].Valid; valid != nil {
			out.MutableValid().CopyRange(at, valid, 0, chunk.Rows)
		}
		at += chunk.Rows
	}
}

// copySlots copies the slots of column c of chunks [from, to) to their place in out.
func copySlots(out *columnar.Vector, chunks []*columnar.Batch, c, from, to int) {
	rest := out.Slots()
	for i, chunk := range chunks[:to] {
		slots := chunk.Columns[c].Slots()
		if i >= from {
			copy(rest, slots)
		}
		rest = rest[len(slots):]
	}
}

func appendColumn(task *rdd.Task, out *columnar.Vector, chunks []*columnar.Batch, c, rows int) error {
	text := 0
	for _, chunk := range chunks {
		text += len(chunk.Columns[c].Heap())
	}
	out.Reserve(rows, text)
	for _, chunk := range chunks {
		if err := task.Err(); err != nil {
			return err
		}
		out.AppendVector(chunk.Columns[c])
	}
	return nil
}
