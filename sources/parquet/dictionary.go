package parquet

import (
	"errors"
	"math"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/bitpack"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A dictionary holds the distinct values of a column chunk, converted to the table's type.
type dictionary struct {
	// vector is new for each chunk, and nil until the chunk's dictionary is read.
	vector *columnar.Vector
	// table repeats a vector of few and small integers; otherwise it is empty.
	table bitpack.Table

	conversion conversion
	page       buffer
	spans      []columnar.Span
	stored     columnar.Vector
}

// setDictionary takes a page of count plain values as the dictionary.
func (v *values) setDictionary(data []byte, count int) error {
	d := &v.dictionary
	if err := v.setPage(format.Encoding_PLAIN, data, count); err != nil {
		return err
	}
	if err := v.show(&d.stored, &d.spans, 0, count); err != nil {
		return err
	}
	entries, err := d.conversion.apply(&d.stored)
	if err != nil {
		return err
	}
	d.vector, d.table.Len = new(columnar.Vector), 0
	if v.leaf.physical == format.Type_BOOLEAN { // these were unpacked into a buffer that pages share
		d.vector = entries.Clone()
		return nil
	}
	d.vector.Alias(entries)
	if layout := entries.Layout(); layout != columnar.LayoutInt32 && layout != columnar.LayoutInt64 {
		return nil
	}
	lo, hi := d.vector.Bounds()
	d.vector.SetBounds(lo, hi)
	if count > bitpack.TableSize || lo < math.MinInt32 || hi > math.MaxInt32 {
		return nil
	}
	d.table.Len = count
	if entries.Layout() == columnar.LayoutInt32 {
		copy(d.table.Entries[:], columnar.Values[int32](entries))
		return nil
	}
	for i, x := range columnar.Values[int64](entries) {
		d.table.Entries[i] = int32(x)
	}
	return nil
}

// decodeCodes is [values.decode] for a page of codes. Strings stay encoded; the rest are looked up.
func (v *values) decodeCodes(from, n int, pick []int32) (*columnar.Vector, error) {
	d, out := &v.dictionary, &v.some
	count := n
	if pick != nil {
		count = len(pick)
	}
	var codes []int32
	encoded := d.vector.Layout() == columnar.LayoutBytes
	if encoded {
		out.ResetDictionary(d.vector, count)
		codes = out.Codes()
	} else {
		v.pickedCodes = memory.Reuse(v.pickedCodes, count)
		codes = v.pickedCodes
	}
	if err := v.readCodes(codes, from, n, pick); err != nil {
		return nil, err
	}
	switch {
	case encoded:
	case d.table.Len > 0:
		out.Reset(v.target, count)
		if out.Layout() == columnar.LayoutInt32 {
			bitpack.Lookup(columnar.Values[int32](out), &d.table, codes)
		} else {
			bitpack.Lookup(columnar.Values[int64](out), &d.table, codes)
		}
		out.SetBounds(d.vector.Bounds())
	default:
		out.Take(d.vector, codes)
	}
	out.Const = d.vector.Len() == 1
	return out, nil
}

func (v *values) readCodes(codes []int32, from, n int, pick []int32) error {
	if err := v.runs.Skip(from - v.position); err != nil {
		return err
	}
	v.position = from + n
	all := codes
	if pick != nil {
		v.codes = memory.Reuse(v.codes, n)
		all = v.codes
	}
	greatest, err := v.runs.Read(all)
	if err != nil {
		return err
	}
	if int(greatest) >= v.dictionary.vector.Len() {
		return errors.New("a page refers to a value that its dictionary does not have")
	}
	if pick != nil {
		simd.Gather(codes, all, pick)
	}
	return nil
}
