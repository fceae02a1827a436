package keys

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gosql/gosql/internal/memory"
)

const (
	// BatchSize is the most keys that one call of [Table.Number] takes.
	BatchSize = 256
	// Absent is the number of a key that a table lacks.
	Absent = math.MaxUint32

	firstSlots = 64
	// textBlockSize bounds the allocations that a table copies its keys' strings into.
	textBlockSize = 32 << 10
)

// A Table numbers distinct keys from 0, in the order in which it first sees them.
// It uses open addressing with linear probing.
type Table[K comparable] struct {
	hasher Hasher[K]
	// seed defeats keys chosen to collide. It does not affect the numbering.
	seed  uint64
	shift uint
	// slots hold positions in prints, whose first entry matches no key and so stands for "empty".
	slots  []uint32
	prints []fingerprint
	keys   []K

	text      strings.Builder
	textBytes int64
	batch     [BatchSize]fingerprint
}

// NewTable returns an empty table.
func NewTable[K comparable](hasher Hasher[K]) *Table[K] {
	t := &Table[K]{hasher: hasher, seed: rand.Uint64(), prints: []fingerprint{{hi: inexact}}}
	t.rehash(firstSlots)
	return t
}

// Keys returns the keys by number.
func (t *Table[K]) Keys() []K {
	return t.keys
}

// Size returns the bytes that the table holds.
func (t *Table[K]) Size() int64 {
	var key K
	return int64(4*len(t.slots)+16*cap(t.prints)+int(unsafe.Sizeof(key))*cap(t.keys)) + t.textBytes
}

// Number sets out[i] to the number of keys[i], and adds the keys that are new.
func (t *Table[K]) Number(keys []K, out []uint32) {
	t.look(keys, out, true)
}

// Find sets out[i] to the number of keys[i], or to [Absent].
func (t *Table[K]) Find(keys []K, out []uint32) {
	t.look(keys, out, false)
}

func (t *Table[K]) look(keys []K, out []uint32, add bool) {
	batch, out := t.batch[:len(keys)], out[:len(keys)]
	t.hasher.fingerprints(keys, batch)
	// This loop has no branch that depends on memory, so its cache misses overlap.
	slots, seed, shift := t.slots, t.seed, t.shift&63
	for i, f := range batch {
		out[i] = slots[f.hash(seed)>>shift]
	}
	for i, f := range batch {
		position := out[i]
		if t.prints[position] != f || f.hi == inexact {
			position = t.probe(f, &keys[i], add)
		}
		out[i] = position - 1
	}
}

func (t *Table[K]) probe(f fingerprint, key *K, add bool) uint32 {
	mask := uint64(len(t.slots) - 1)
	for slot := f.hash(t.seed) >> t.shift; ; slot = (slot + 1) & mask {
		position := t.slots[slot]
		if position == 0 && add {
			return t.insert(slot, f, key)
		}
		if position == 0 || t.prints[position] == f && (f.hi != inexact || t.hasher.equal(key, &t.keys[position-1])) {
			return position
		}
	}
}

func (t *Table[K]) insert(slot uint64, f fingerprint, key *K) uint32 {
	position := uint32(len(t.prints))
	t.slots[slot] = position
	t.prints = memory.Append(t.prints, f)
	t.keys = memory.Append(t.keys, *key)
	t.ownText(unsafe.Pointer(&t.keys[position-1]))
	if 3*len(t.keys) > len(t.slots) {
		t.rehash(2 * len(t.slots))
	}
	return position
}

// ownText copies a key's strings, which would otherwise keep alive all the text that they were cut from.
func (t *Table[K]) ownText(key unsafe.Pointer) {
	for _, l := range t.hasher.leaves {
		if l.kind != reflect.String {
			continue
		}
		s := l.text(key)
		if t.text.Cap()-t.text.Len() < len(*s) {
			t.text = strings.Builder{}
			t.text.Grow(max(len(*s), int(min(t.textBytes, textBlockSize))))
			t.textBytes += int64(t.text.Cap())
		}
		start := t.text.Len()
		t.text.WriteString(*s)
		*s = t.text.String()[start:]
	}
}

func (t *Table[K]) rehash(size int) {
	t.slots = memory.Make[uint32](size)
	t.shift = uint(64 - bits.TrailingZeros(uint(size)))
	for position := 1; position < len(t.prints); position++ {
		slot := t.prints[position].hash(t.seed) >> t.shift
		for t.slots[slot] != 0 {
			slot = (slot + 1) & uint64(size-1)
		}
		t.slots[slot] = uint32(position)
	}
}
