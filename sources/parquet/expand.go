package parquet

import (
	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/bitpack"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// expand decodes a whole page of count values into fixedForm or spanForm.
func (v *values) expand(encoding format.Encoding, count int) error {
	physical := v.leaf.physical
	switch {
	case physical == format.Type_BOOLEAN && (encoding == format.Encoding_PLAIN || encoding == format.Encoding_RLE):
		return v.expandBooleans(encoding, count)
	case encoding == format.Encoding_DELTA_BINARY_PACKED && physical == format.Type_INT32:
		return expandDeltas[int32](v, count)
	case encoding == format.Encoding_DELTA_BINARY_PACKED && physical == format.Type_INT64:
		return expandDeltas[int64](v, count)
	case encoding == format.Encoding_DELTA_LENGTH_BYTE_ARRAY && physical == format.Type_BYTE_ARRAY:
		return v.locateByLengths(count)
	case encoding == format.Encoding_DELTA_BYTE_ARRAY && (physical == format.Type_BYTE_ARRAY || physical == format.Type_FIXED_LEN_BYTE_ARRAY):
		return v.expandPrefixes(count)
	case encoding == format.Encoding_BYTE_STREAM_SPLIT && physical != format.Type_BOOLEAN && physical != format.Type_BYTE_ARRAY:
		return v.joinStreams(count)
	default:
		return sqlerr.New(sqlerr.Unsupported, "its %s values are in the encoding %s, which is not supported", physical, encoding)
	}
}

func (v *values) expandBooleans(encoding format.Encoding, count int) error {
	packed := v.data
	if encoding == format.Encoding_RLE {
		data, _, ok := cutPrefixed(v.data)
		if !ok {
			return errValues
		}
		bitmap, err := allocate[uint64](v.buffers, &v.lengthBuffer, columnar.BitmapWords(count)+1)
		if err != nil {
			return err
		}
		runs := bitpack.NewRuns(data, 1)
		if err := runs.ReadBits(bitmap, count); err != nil {
			return err
		}
		packed = memory.Bytes(bitmap)
	}
	if count > len(packed)*8 {
		return errValues
	}
	words, err := allocate[uint64](v.buffers, &v.expanded, (count+7)/8)
	for i := range words {
		// Give each byte one of the bits, and carry that bit to the top of the byte.
		words[i] = (uint64(packed[i])*0x0101010101010101&0x8040201008040201 + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101
	}
	v.data = memory.Bytes(words)
	return err
}

func expandDeltas[T int32 | int64](v *values, count int) error {
	out, err := allocate[T](v.buffers, &v.expanded, count)
	if err != nil {
		return err
	}
	_, err = bitpack.DecodeDeltas(out, v.data)
	v.data = memory.Bytes(out)
	return err
}

// locateByLengths reads the lengths of byte arrays, which the arrays then follow.
func (v *values) locateByLengths(count int) error {
	spans, err := allocate[columnar.Span](v.buffers, &v.spanBuffer, count)
	if err != nil {
		return err
	}
	lengths := memory.As[int32](memory.Bytes(spans))[count:] // overwritten only once read
	if v.data, err = bitpack.DecodeDeltas(lengths, v.data); err != nil {
		return err
	}
	offset, all := 0, uint32(0)
	for i, length := range lengths {
		spans[i] = columnar.MakeSpan(offset, int(length))
		offset, all = offset+int(length), all|uint32(length)
	}
	if all > columnar.MaxLength || offset > len(v.data) {
		return errValues
	}
	v.form, v.spans = spanForm, spans
	return nil
}

// expandPrefixes reads byte arrays that each start with some bytes of the one before.
func (v *values) expandPrefixes(count int) error {
	shared, err := allocate[int32](v.buffers, &v.lengthBuffer, count)
	if err != nil {
		return err
	}
	if v.data, err = bitpack.DecodeDeltas(shared, v.data); err != nil {
		return err
	}
	if err := v.locateByLengths(count); err != nil {
		return err
	}
	total, length := 0, 0
	for i, suffix := range v.spans {
		if shared[i] < 0 || int(shared[i]) > length {
			return errValues
		}
		length = int(shared[i]) + suffix.Len()
		total += length
		if length > columnar.MaxLength || v.leaf.width != 0 && length != v.leaf.width {
			return errValues
		}
	}
	heap, err := allocate[byte](v.buffers, &v.expanded, total)
	if err != nil {
		return err
	}
	previous, at := 0, 0
	for i, suffix := range v.spans {
		n := copy(heap[at:], heap[previous:previous+int(shared[i])])
		n += copy(heap[at+n:], suffix.Of(v.data))
		v.spans[i] = columnar.MakeSpan(at, n)
		previous, at = at, at+n
	}
	v.data = heap
	return nil
}

// joinStreams reads values that are stored as all their first bytes, then all their second, and so on.
func (v *values) joinStreams(count int) error {
	width := v.leaf.width
	if len(v.data) != count*width {
		return errValues
	}
	out, err := allocate[byte](v.buffers, &v.expanded, len(v.data))
	if err != nil {
		return err
	}
	stream := func(k int) []byte { return v.data[k*count:][:count] }
	if width%4 == 0 {
		words := memory.As[uint32](out)
		stride := width / 4
		for k := range stride {
			a := stream(4 * k)
			b := stream(4*k + 1)
			c := stream(4*k + 2)
			d := stream(4*k + 3)
			for i := range a {
				words[i*stride+k] = uint32(a[i]) | uint32(b[i])<<8 | uint32(c[i])<<16 | uint32(d[i])<<24
			}
		}
	} else {
		for k := range width {
			for i, x := range stream(k) {
				out[i*width+k] = x
			}
		}
	}
	v.data = out
	return nil
}
