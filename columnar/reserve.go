package columnar

import "github.com/gosql/gosql/internal/memory"

// heapSlack is room past the text of a heap for the fixed-size moves that copy short strings.
const heapSlack = 16

// Reserve makes room in v for that many more rows and bytes of text, so that appending them copies nothing.
func (v *Vector) Reserve(rows, text int) {
	v.slots = memory.Extend(v.slots, len(v.slots)+rows*v.width)[:len(v.slots)]
	if text > 0 {
		v.heap = memory.Extend(v.heap, len(v.heap)+text+heapSlack)[:len(v.heap)]
	}
}

// EmptyLike returns a batch of the types of b, with no rows.
func (b *Batch) EmptyLike() *Batch {
	return NewBatch(b.Types())
}

// ReserveLike makes room in b for rows like those of sample, which owns its text.
func (b *Batch) ReserveLike(sample *Batch, rows int) {
	for i, column := range b.Columns {
		text := len(sample.Columns[i].heap) * rows / max(1, sample.Rows)
		column.Reserve(rows, text+text/32)
	}
}

// Used returns the bytes that the rows of b take up, which is less than [Batch.Size] if it has spare room.
func (b *Batch) Used() int {
	return used(b.Columns)
}

func used(columns []*Vector) int {
	total := 0
	for _, column := range columns {
		total += len(column.slots) + len(column.heap) + used(column.Children)
	}
	return total
}
