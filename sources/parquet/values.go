package parquet

import (
	"encoding/binary"
	"errors"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/bitpack"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

var errValues = errors.New("the values of a page are damaged")

// A form is the way that the values of a loaded page lie in memory.
type form uint8

const (
	// fixedForm is values of one width, back to back.
	fixedForm form = iota
	// prefixedForm is byte arrays that each follow their length.
	prefixedForm
	// spanForm is byte arrays that have all been located.
	spanForm
	// codeForm is runs of positions in the dictionary.
	codeForm
)

// values decodes the values of a page that are not NULL, in order, passing over those not asked for.
type values struct {
	buffers *arena
	leaf    *node
	conversion
	dictionary dictionary

	form  form
	data  []byte
	spans []columnar.Span // of spanForm
	runs  bitpack.Runs    // of codeForm
	// position is the next value of the two forms that can only be read in order, and offset its place in data.
	position, offset int

	expanded, spanBuffer, lengthBuffer buffer
	batchSpans                         []columnar.Span
	codes, pickedCodes                 []int32
	all, some                          columnar.Vector
}

func (v *values) init(buffers *arena, leaf *node, target *types.Type) {
	v.buffers, v.leaf = buffers, leaf
	v.conversion = newConversion(leaf, target)
	v.dictionary.conversion = newConversion(leaf, target)
}

// setPage moves to a page of count values. The rarer encodings are expanded whole.
func (v *values) setPage(encoding format.Encoding, data []byte, count int) error {
	v.form = fixedForm
	v.data = data
	v.position = 0
	v.offset = 0
	switch {
	case count == 0:
		return nil
	case encoding == format.Encoding_PLAIN_DICTIONARY || encoding == format.Encoding_RLE_DICTIONARY:
		if v.dictionary.vector == nil || len(data) == 0 || data[0] > 32 {
			return errValues
		}
		v.form = codeForm
		v.runs = bitpack.NewRuns(data[1:], int(data[0]))
		return nil
	case encoding != format.Encoding_PLAIN || v.leaf.physical == format.Type_BOOLEAN:
		return v.expand(encoding, count)
	case v.leaf.width == 0:
		v.form = prefixedForm
	}
	if count*max(v.leaf.width, 4*simd.Bit(v.form == prefixedForm)) > len(data) {
		return errValues
	}
	return nil
}

// decode returns the n values from position from, or if pick is not nil those at its positions among them.
func (v *values) decode(from, n int, pick []int32) (*columnar.Vector, error) {
	if v.form == codeForm {
		return v.decodeCodes(from, n, pick)
	}
	if err := v.show(&v.all, &v.batchSpans, from, n); err != nil {
		return nil, err
	}
	if pick == nil {
		return v.apply(&v.all)
	}
	v.some.Take(&v.all, pick)
	return v.apply(&v.some)
}

// show points out at n stored values, without copying them.
func (v *values) show(out *columnar.Vector, scratch *[]columnar.Span, from, n int) error {
	width := v.leaf.width
	if storedType(v.leaf.physical) != types.Binary {
		switch data := v.data[from*width : (from+n)*width]; width {
		case 1:
			columnar.Wrap(out, v.stored, memory.As[bool](data))
		case 4:
			columnar.Wrap(out, v.stored, memory.As[int32](data))
		default:
			columnar.Wrap(out, v.stored, memory.As[int64](data))
		}
		return nil
	}
	spans := memory.Reuse(*scratch, n)
	*scratch = spans
	switch v.form {
	case spanForm:
		spans = v.spans[from : from+n]
	case prefixedForm:
		v.offset = locatePrefixed(spans, v.data, skipPrefixed(v.data, v.offset, from-v.position))
		v.position = from + n
		if v.offset > len(v.data) {
			return errValues
		}
	default:
		for i := range spans {
			spans[i] = columnar.MakeSpan((from+i)*width, width)
		}
	}
	columnar.Wrap(out, v.stored, spans)
	out.ShareHeap(v.data)
	return nil
}

// skipPrefixed returns the offset after n byte arrays from offset, or one past the data if they are not there.
func skipPrefixed(data []byte, offset, n int) int {
	for ; n > 0; n-- {
		if offset+4 > len(data) {
			return len(data) + 1
		}
		offset += 4 + int(binary.LittleEndian.Uint32(data[offset:offset+4]))
	}
	return offset
}

// locatePrefixed is like skipPrefixed, and notes where each byte array is.
func locatePrefixed(spans []columnar.Span, data []byte, offset int) int {
	var lengths uint32
	for i := range spans {
		start := offset + 4
		if start > len(data) {
			return len(data) + 1
		}
		length := binary.LittleEndian.Uint32(data[offset:start])
		spans[i] = columnar.MakeSpan(start, int(length))
		offset = start + int(length)
		lengths |= length
	}
	if lengths > columnar.MaxLength {
		return len(data) + 1
	}
	return offset
}
