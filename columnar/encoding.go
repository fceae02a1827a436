package columnar

import (
	"encoding/binary"
	"math"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

// The encoding of rows is their buffers as they lie in memory, each padded to 8 bytes, so that decoding
// copies nothing. It is read only under a checksum. The checkpoints of streams store it, so a change needs
// a new version of their format.

// AppendEncoded appends rows [from, to) of the flat batch b to dst, whose length must be a multiple of 8.
// It is compact if b was built by appending, so that neighbouring rows have neighbouring spans.
func (b *Batch) AppendEncoded(dst []byte, from, to int) []byte {
	dst = appendWord(dst, to-from)
	for _, column := range b.Columns {
		dst = column.appendEncoded(dst, from, to)
	}
	return dst
}

func appendWord(dst []byte, x int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(x))
}

func appendPadded(dst, data []byte) []byte {
	dst = append(appendWord(dst, len(data)), data...)
	return append(dst, make([]byte, -len(data)&7)...)
}

func (v *Vector) appendEncoded(dst []byte, from, to int) []byte {
	var valid Bitmap
	if v.Valid != nil {
		valid = make(Bitmap, BitmapWords(to-from))
		valid.CopyRange(0, v.Valid, from, to-from)
	}
	dst = appendPadded(appendWord(dst, v.width), memory.Bytes(valid))
	slots := len(dst) + 8
	dst = appendPadded(dst, v.slots[from*v.width:to*v.width])
	switch LayoutOf(v.Type) {
	case LayoutBytes:
		from, to = rebase(memory.As[Span](dst[slots:]))
		return appendPadded(dst, v.heap[from:to])
	case LayoutList:
		from, to = rebase(memory.As[Span](dst[slots:]))
		dst = appendWord(dst, to-from)
	default:
	}
	for _, child := range v.Children {
		dst = child.appendEncoded(dst, from, to)
	}
	return dst
}

// rebase returns the range that spans cover, and makes them count from its start.
func rebase(spans []Span) (from, to int) {
	from = math.MaxInt
	for _, span := range spans {
		if span.Len() > 0 {
			from = min(from, span.Start())
			to = max(to, span.End())
		}
	}
	from = min(from, to)
	for i, span := range spans {
		spans[i] = 0
		if span.Len() > 0 {
			spans[i] = MakeSpan(span.Start()-from, span.Len())
		}
	}
	return from, to
}

// Decode makes b show the rows at the start of data, which is aligned to 8 bytes, and returns the rest.
func (b *Batch) Decode(columns []*types.Type, data []byte) []byte {
	d := decoder(data)
	b.Rows = d.word()
	for len(b.Columns) < len(columns) {
		b.Columns = append(b.Columns, new(Vector))
	}
	b.Columns = b.Columns[:len(columns)]
	for i, t := range columns {
		d.vector(b.Columns[i], t, b.Rows)
	}
	return d
}

// A decoder is the bytes that are left.
type decoder []byte

func (d *decoder) word() int {
	x := binary.LittleEndian.Uint64(*d)
	*d = (*d)[8:]
	return int(x)
}

func (d *decoder) padded() []byte {
	n := d.word()
	data := (*d)[:n]
	*d = (*d)[n+-n&7:]
	return data
}

func (d *decoder) vector(v *Vector, t *types.Type, rows int) {
	v.restart(t, d.word())
	valid := memory.As[uint64](d.padded())
	v.shareSlots(d.padded(), rows)
	v.KeepValid(valid)
	switch LayoutOf(t) {
	case LayoutBytes:
		v.ShareHeap(d.padded())
		return
	case LayoutList:
		rows = d.word()
	case LayoutStruct:
	default:
		return
	}
	children := t.Children()
	v.useOwnChildren(len(children))
	for i, child := range children {
		d.vector(v.Children[i], child, rows)
	}
}

// Types returns the type of each column of b.
func (b *Batch) Types() []*types.Type {
	columns := make([]*types.Type, len(b.Columns))
	for i, column := range b.Columns {
		columns[i] = column.Type
	}
	return columns
}
