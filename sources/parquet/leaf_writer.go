package parquet

import (
	"encoding/binary"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A leafWriter gathers one column chunk. It keeps values as codes for as long as a dictionary
// promises to pay, and as plain bytes from then on, so that a chunk has only one encoding.
type leafWriter struct {
	place
	physical format.Type
	width    int // the bytes of a plain value, or 0 if it follows its length

	entries, values int
	// definitions is empty while a column that is not nested has no NULL.
	definitions, repetitions []int32

	encoded bool
	table   valueTable
	codes   []int32
	plain   []byte

	// The code, plus one, of the entries of the last dictionary that came in.
	source      *columnar.Vector
	sourceCodes []int32

	rows       []int32
	some, flat columnar.Vector
	stored     []byte
}

func newLeafWriter(e *format.SchemaElement, at place) *leafWriter {
	l := &leafWriter{place: at, physical: *e.Type, width: plainWidth(e)}
	l.reset()
	return l
}

func (l *leafWriter) reset() {
	l.entries, l.values, l.source = 0, 0, nil
	l.definitions = l.definitions[:0]
	l.repetitions = l.repetitions[:0]
	l.codes = l.codes[:0]
	l.plain = l.plain[:0]
	l.encoded = l.width == 0 || l.width == 4 || l.width == 8
	l.table.reset()
}

// size returns the bytes gathered so far.
func (l *leafWriter) size() int {
	return len(l.plain) + len(l.table.plain) + 4*(len(l.codes)+len(l.definitions)+len(l.repetitions))
}

// addFlat adds every row of a column that is not nested.
func (l *leafWriter) addFlat(v *columnar.Vector) {
	first := l.entries
	l.entries += v.Len()
	hasNulls := v.NullCount() > 0
	if known := len(l.definitions); hasNulls || known > 0 {
		l.definitions = memory.Extend(l.definitions, l.entries)
		simd.Fill(l.definitions[known:], 1)
	}
	if !hasNulls {
		l.addValues(v)
		return
	}
	definitions := l.definitions[first:]
	for i := range definitions {
		definitions[i] = int32(v.Valid[i>>6] >> (i & 63) & 1)
	}
	l.rows = v.Valid.Rows(l.rows[:0], v.Len(), true)
	l.addRows(v, l.rows)
}

// addRows adds the values of the given rows, which are not NULL.
func (l *leafWriter) addRows(v *columnar.Vector, rows []int32) {
	if len(rows) > 0 {
		l.some.Take(v, rows)
		l.addValues(&l.some)
	}
}

func (l *leafWriter) addValues(v *columnar.Vector) {
	l.values += v.Len()
	if l.width == 0 && l.encoded && v.Dict != nil && (v.Dict == l.source || v.Dict.Len() <= maxEntries) {
		l.addCodes(v)
	} else if v = v.Flat(&l.flat); l.width == 0 {
		l.addByteArrays(v)
	} else {
		l.addFixed(l.storedBytes(v))
	}
	if l.encoded && !l.table.promising(l.values) {
		l.dropDictionary()
	}
}

// addCodes looks each entry of an incoming dictionary up only once.
func (l *leafWriter) addCodes(v *columnar.Vector) {
	if v.Dict != l.source {
		l.source, l.sourceCodes = v.Dict, l.sourceCodes[:0]
	}
	l.sourceCodes = memory.ExtendZeroed(l.sourceCodes, v.Dict.Len())
	codes := l.moreCodes(v.Len())
	for i, code := range v.Codes() {
		if l.sourceCodes[code] == 0 {
			l.sourceCodes[code] = l.table.codeOfBytes(v.Dict.Bytes(int(code))) + 1
		}
		codes[i] = l.sourceCodes[code] - 1
	}
}

func (l *leafWriter) moreCodes(n int) []int32 {
	l.codes = memory.Extend(l.codes, len(l.codes)+n)
	return l.codes[len(l.codes)-n:]
}

func (l *leafWriter) addByteArrays(v *columnar.Vector) {
	spans := columnar.Values[columnar.Span](v)
	heap := v.Heap()
	if l.encoded {
		codes := l.moreCodes(len(spans))
		for i, span := range spans {
			codes[i] = l.table.codeOfBytes(span.Of(heap))
		}
		return
	}
	size := 4 * len(spans)
	for _, span := range spans {
		size += span.Len()
	}
	plain := memory.Extend(l.plain, len(l.plain)+size)[:len(l.plain)]
	for _, span := range spans {
		plain = appendPrefixed(plain, span.Of(heap))
	}
	l.plain = plain
}

func appendPrefixed(dst, value []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
}

// storedBytes returns the plain form of fixed-width values. Only decimals differ from their slots.
func (l *leafWriter) storedBytes(v *columnar.Vector) []byte {
	if len(v.Slots()) == v.Len()*l.width && l.width < 16 {
		return v.Slots()
	}
	l.stored = l.stored[:0]
	for i := range v.Len() {
		switch x := v.Decimal(i); l.width {
		case 4:
			l.stored = binary.LittleEndian.AppendUint32(l.stored, uint32(x.Lo))
		case 8:
			l.stored = binary.LittleEndian.AppendUint64(l.stored, x.Lo)
		default:
			l.stored = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(l.stored, uint64(x.Hi)), x.Lo)
		}
	}
	return l.stored
}

func (l *leafWriter) addFixed(stored []byte) {
	switch {
	case !l.encoded:
		l.plain = memory.Extend(l.plain, len(l.plain)+len(stored))
		copy(l.plain[len(l.plain)-len(stored):], stored)
	case l.width == 4:
		codesOfWords(&l.table, l.moreCodes(len(stored)/4), memory.As[uint32](stored))
	default:
		codesOfWords(&l.table, l.moreCodes(len(stored)/8), memory.As[uint64](stored))
	}
}

// dropDictionary turns the codes so far into plain values.
func (l *leafWriter) dropDictionary() {
	switch l.width {
	case 0:
		for _, code := range l.codes {
			l.plain = appendPrefixed(l.plain, l.table.spans[code].Of(l.table.plain))
		}
	case 4:
		l.plain = memory.Reuse(l.plain, 4*len(l.codes))
		simd.Gather(memory.As[int32](l.plain), memory.As[int32](l.table.plain), l.codes)
	default:
		l.plain = memory.Reuse(l.plain, 8*len(l.codes))
		simd.Gather(memory.As[int64](l.plain), memory.As[int64](l.table.plain), l.codes)
	}
	l.encoded, l.codes = false, l.codes[:0]
	l.table.reset()
}
