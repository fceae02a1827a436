package spill

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A packedColumn holds integers, or the lengths of strings, in as few bytes as their range allows.
// Touching fresh memory costs more than widening them again does.
type packedColumn struct {
	// whole is set, and nothing else is, if the column would gain nothing.
	whole *columnar.Vector

	numbers narrowed
	valid   columnar.Bitmap
	// text has the strings end to end, and textStarts where those of each piece begin.
	text       []byte
	textStarts []int
}

// narrowed is integers as their distances from the least, in width bytes each.
type narrowed struct {
	lo, hi    int64
	width     int
	distances []byte
}

type distance interface{ uint8 | uint16 | uint32 }

// measure returns the form that values, of which there are some, would take. It has no distances yet.
func measure[T simd.Integer](values []T) narrowed {
	lo, hi := simd.MinMax(values)
	n := narrowed{lo: int64(lo), hi: int64(hi)}
	switch span := uint64(n.hi - n.lo); {
	case span == 0:
	case span <= math.MaxUint8:
		n.width = 1
	case span <= math.MaxUint16:
		n.width = 2
	case span <= math.MaxUint32:
		n.width = 4
	default:
		n.width = 8
	}
	return n
}

func narrow[T simd.Integer](n *narrowed, values []T) {
	switch n.width {
	case 1:
		n.distances = distancesOf[uint8](values, T(n.lo))
	case 2:
		n.distances = distancesOf[uint16](values, T(n.lo))
	case 4:
		n.distances = distancesOf[uint32](values, T(n.lo))
	}
}

func distancesOf[D distance, T simd.Integer](values []T, lo T) []byte {
	out := memory.Make[D](len(values))[:len(values)]
	for i, x := range values {
		out[i] = D(x - lo)
	}
	return memory.Bytes(out)
}

// widen fills out with the integers from the given one.
func widen[T simd.Integer](out []T, n *narrowed, from int) {
	switch rest := n.distances[from*n.width:]; n.width {
	case 0:
		simd.Fill(out, T(n.lo))
	case 1:
		addDistances(out, rest, T(n.lo))
	case 2:
		addDistances(out, memory.As[uint16](rest), T(n.lo))
	default:
		addDistances(out, memory.As[uint32](rest), T(n.lo))
	}
}

func addDistances[D distance, T simd.Integer](out []T, distances []D, lo T) {
	for i, d := range distances[:len(out)] {
		out[i] = lo + T(d)
	}
}

// A Packer makes packed chunks. It is for one task at a time, and its zero value is ready.
type Packer struct {
	flat, taken columnar.Vector
	lengths     []int32
}

// pack returns a chunk with a copy of the rows, of which there are some, in the given order.
func (p *Packer) pack(rows *columnar.Batch, order, starts []int32) *Chunk {
	c := &Chunk{Starts: starts, columns: rows.Types()}
	columns := make([]packedColumn, len(rows.Columns))
	for i, v := range rows.Columns {
		column := &columns[i]
		flat := v.Flat(&p.flat)
		if !p.packColumn(column, flat, order, starts) {
			column.whole = columnar.NewVector(v.Type, 0)
			column.whole.AppendRows(flat, order)
			c.Bytes += int64((&columnar.Batch{Columns: []*columnar.Vector{column.whole}}).Used())
			c.size += column.whole.Size()
			continue
		}
		if v.Valid != nil {
			column.valid = append(column.valid, p.taken.Valid[:columnar.BitmapWords(len(order))]...)
		}
		c.Bytes += int64(len(p.taken.Slots()) + len(column.text))
		c.size += int64(len(column.numbers.distances) + len(column.text) + 8*(len(column.valid)+len(column.textStarts)))
	}
	p.flat.Reset(types.Int, 0) // so as not to keep the rows alive
	p.taken.Reset(types.Int, 0)
	c.place.Store(&place{packed: columns})
	return c
}

// packColumn reports whether v is worth packing. If so, it leaves the rows in taken.
func (p *Packer) packColumn(column *packedColumn, v *columnar.Vector, order, starts []int32) bool {
	switch v.Layout() {
	case columnar.LayoutInt32:
		return packIntegers[int32](column, v, &p.taken, order)
	case columnar.LayoutInt64:
		return packIntegers[int64](column, v, &p.taken, order)
	case columnar.LayoutBytes:
		p.taken.Take(v, order)
		p.packText(column, starts)
		return true
	default:
		return false
	}
}

func packIntegers[T simd.Integer](column *packedColumn, v, taken *columnar.Vector, order []int32) bool {
	form := measure(columnar.Values[T](v))
	if form.width*v.Len() >= len(v.Slots()) {
		return false
	}
	taken.Take(v, order)
	column.numbers = form
	narrow(&column.numbers, columnar.Values[T](taken))
	return true
}

func (p *Packer) packText(column *packedColumn, starts []int32) {
	const short = 16 // up to this length, one fixed-size move beats a call to copy
	spans := columnar.Values[columnar.Span](&p.taken)
	heap := p.taken.Heap()
	p.lengths = memory.Reuse(p.lengths, len(spans))
	lengths, total := p.lengths, 0
	column.textStarts = make([]int, len(starts)-1)
	for piece := range column.textStarts {
		column.textStarts[piece] = total
		for i := starts[piece]; i < starts[piece+1]; i++ {
			lengths[i] = int32(spans[i].Len())
			total += spans[i].Len()
		}
	}
	column.numbers = measure(lengths)
	narrow(&column.numbers, lengths)

	column.text = memory.Make[byte](total + short)
	text := column.text
	for _, span := range spans {
		if span.Len() <= short && span.Start()+short <= len(heap) {
			*(*[short]byte)(text) = [short]byte(heap[span.Start():])
		} else {
			copy(text, span.Of(heap))
		}
		text = text[span.Len():]
	}
}

// An unpacker turns packed rows back into batches.
type unpacker struct {
	out columnar.Batch
	// textAt has, for each column, where the text of the next row starts.
	textAt  []int
	lengths []int32
}

// pieces is [Reader.Pieces] for a chunk with the given columns.
func (u *unpacker) pieces(c *Chunk, columns []packedColumn, from, to, size int, emit func(*columnar.Batch) error) error {
	for len(u.out.Columns) < len(columns) {
		u.out.Columns = append(u.out.Columns, new(columnar.Vector))
		u.textAt = append(u.textAt, 0)
	}
	u.out.Columns = u.out.Columns[:len(columns)]
	for i := range columns {
		if starts := columns[i].textStarts; starts != nil {
			u.textAt[i] = starts[from]
		}
	}
	for row, end := int(c.Starts[from]), int(c.Starts[to]); row < end; {
		n := min(size, end-row)
		for i := range columns {
			u.unpack(i, &columns[i], c.columns[i], row, n)
		}
		u.out.Rows = n
		if err := emit(&u.out); err != nil {
			return err
		}
		row += n
	}
	return nil
}

// unpack makes column i of out the n rows of column from the given one.
func (u *unpacker) unpack(i int, column *packedColumn, t *types.Type, from, n int) {
	out := u.out.Columns[i]
	if column.whole != nil {
		out.Slice(column.whole, from, from+n)
		return
	}
	out.Reset(t, n)
	switch out.Layout() {
	case columnar.LayoutInt32:
		widen(columnar.Values[int32](out), &column.numbers, from)
		out.SetBounds(column.numbers.lo, column.numbers.hi)
	case columnar.LayoutInt64:
		widen(columnar.Values[int64](out), &column.numbers, from)
		out.SetBounds(column.numbers.lo, column.numbers.hi)
	default:
		u.lengths = memory.Reuse(u.lengths, n)
		widen(u.lengths, &column.numbers, from)
		spans := columnar.Values[columnar.Span](out)[:n]
		at := u.textAt[i]
		for row, length := range u.lengths[:n] {
			spans[row] = columnar.MakeSpan(at, int(length))
			at += int(length)
		}
		u.textAt[i] = at
		out.ShareHeap(column.text)
	}
	if column.valid != nil {
		out.MutableValid().CopyRange(0, column.valid, from, n)
	}
}
