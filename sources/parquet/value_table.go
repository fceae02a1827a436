package parquet

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
)

// The limits of a dictionary that is being written.
const (
	maxEntries         = 32 << 10
	maxDictionaryBytes = 2 << 20
	// trialValues is how many values are seen before a dictionary is judged.
	trialValues = 4096
	// cachedSlots is the largest table that stays in the processor's cache beside those of other columns.
	cachedSlots = 64 << 10
)

// A valueTable numbers the distinct values of a chunk, in order of appearance.
type valueTable struct {
	// slots hold the high half of a value's hash, above its code plus one. They are at most a quarter full,
	// until there are cachedSlots. spare is what they grow into.
	slots, spare []uint64
	entries      int
	plain        []byte          // the dictionary page
	spans        []columnar.Span // where its byte arrays are
}

func (t *valueTable) reset() {
	t.slots = memory.ExtendZeroed(t.slots[:0], 256)
	t.entries, t.plain, t.spans = 0, t.plain[:0], t.spans[:0]
}

// promising reports whether a dictionary may yet pay, after so many values.
func (t *valueTable) promising(values int) bool {
	return t.entries <= maxEntries && len(t.plain) <= maxDictionaryBytes && (values < trialValues || t.entries < values-values/32)
}

// insert gives the next code to a value that belongs in the free slot at.
func (t *valueTable) insert(at, hash uint64) int32 {
	t.entries++
	t.slots[at] = hash<<32 | uint64(t.entries)
	if t.entries*4 > len(t.slots) && (len(t.slots) < cachedSlots || t.entries*4 > 3*len(t.slots)) {
		grown := memory.ExtendZeroed(t.spare[:0], 4*len(t.slots))
		mask := uint64(len(grown) - 1)
		for _, slot := range t.slots {
			at := slot >> 32 & mask
			for slot != 0 && grown[at] != 0 {
				at = (at + 1) & mask
			}
			grown[at] |= slot
		}
		t.slots, t.spare = grown, t.slots
	}
	return int32(t.entries - 1)
}

func (t *valueTable) codeOfBytes(value []byte) int32 {
	hash := xxh3.Hash(value) >> 32
	mask := uint64(len(t.slots) - 1)
	at := hash & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if code := int32(t.slots[at]) - 1; t.slots[at]>>32 == hash && bytes.Equal(t.spans[code].Of(t.plain), value) {
			return code
		}
	}
	t.spans = append(t.spans, columnar.MakeSpan(len(t.plain)+4, len(value)))
	t.plain = appendPrefixed(t.plain, value)
	return t.insert(at, hash)
}

// codesOfWords sets the code of each value. It compares bits, and so keeps -0 and every NaN apart.
func codesOfWords[T uint32 | uint64](t *valueTable, codes []int32, values []T) {
	const golden = 0x9e3779b97f4a7c15
	slots, known := t.slots, memory.As[T](t.plain)
	for i, x := range values {
		hash := uint64(x) * golden
		hash = (hash ^ hash>>32) * golden >> 32
		mask := uint64(len(slots) - 1)
		at := hash & mask
		for slots[at] != 0 && known[uint32(slots[at])-1] != x {
			at = (at + 1) & mask
		}
		codes[i] = int32(slots[at]) - 1
		if codes[i] < 0 {
			t.plain = append(t.plain, memory.Bytes(values[i:i+1])...)
			codes[i] = t.insert(at, hash)
			slots, known = t.slots, memory.As[T](t.plain)
		}
	}
}
