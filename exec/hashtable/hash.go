package hashtable

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// Odd constants with no pattern in their bits. They are fixed, so that a key hashes the same in every process.
const (
	seed       = 0xA0761D6478BD642F
	multiplier = 0x9E3779B97F4A7C15
	nullWord   = 0x8EBC6AF09C88C6E3
)

// mix folds one more word into the hash h.
func mix(h, word uint64) uint64 {
	hi, lo := bits.Mul64(h^word, multiplier)
	return (hi ^ lo) * multiplier
}

// A Hasher hashes rows of keys. Keys that are equal in SQL's grouping hash alike, whatever their
// encoding. The zero Hasher is ready; it is for one task.
type Hasher struct {
	hashes, words []uint64
	nulls         []int32
	flat          columnar.Vector
	dictionaries  []dictionaryWords
}

// dictionaryWords has the word of each entry of a key's dictionary, once enough rows have used it.
type dictionaryWords struct {
	dict  *columnar.Vector
	seen  int
	words []uint64
}

// Hash returns the hash of each of the n rows of keys. It is good until the next call.
func (h *Hasher) Hash(keys []*columnar.Vector, n int) []uint64 {
	h.hashes = memory.Reuse(h.hashes, n)
	for len(h.dictionaries) < len(keys) {
		h.dictionaries = append(h.dictionaries, dictionaryWords{})
	}
	if len(keys) == 0 {
		clear(h.hashes)
	}
	hashes := h.hashes
	for c, key := range keys {
		words := h.wordsOf(key, &h.dictionaries[c])[:len(hashes)]
		if c == 0 {
			for i, word := range words {
				hashes[i] = mix(seed, word)
			}
			continue
		}
		for i, word := range words {
			hashes[i] = mix(hashes[i], word)
		}
	}
	return hashes
}

// wordsOf reduces each row of key to one word.
func (h *Hasher) wordsOf(key *columnar.Vector, cache *dictionaryWords) []uint64 {
	if key.Dict == nil && key.Valid == nil && key.Layout() == columnar.LayoutInt64 {
		return memory.As[uint64](key.Slots())
	}
	h.words = memory.Reuse(h.words, key.Len())
	if key.Dict != nil && cache.serves(key) {
		simd.Gather(h.words, cache.words, key.Codes())
	} else {
		fillWords(h.words, key.Flat(&h.flat))
	}
	if key.Valid != nil {
		h.nulls = key.Valid.Rows(h.nulls[:0], key.Len(), false)
		for _, row := range h.nulls {
			h.words[row] = nullWord
		}
	}
	return h.words
}

func (d *dictionaryWords) serves(key *columnar.Vector) bool {
	if d.dict != key.Dict {
		d.dict, d.seen, d.words = key.Dict, 0, d.words[:0]
	}
	d.seen += key.Len()
	if len(d.words) == 0 && d.dict.Len() <= 4*d.seen {
		d.words = memory.Reuse(d.words, d.dict.Len())
		fillWords(d.words, d.dict)
	}
	return len(d.words) > 0
}

// fillWords reduces each slot of the flat vector v to one word.
func fillWords(words []uint64, v *columnar.Vector) {
	switch v.Layout() {
	case columnar.LayoutInt32:
		for i, x := range columnar.Values[int32](v) {
			words[i] = uint64(x)
		}
	case columnar.LayoutInt64:
		copy(memory.Bytes(words), v.Slots())
	case columnar.LayoutFloat64:
		for i, x := range columnar.Values[float64](v) {
			words[i] = floatWord(x)
		}
	case columnar.LayoutBytes:
		fillTextWords(words, columnar.Values[columnar.Span](v), v.Heap())
	case columnar.LayoutStruct:
		fillStructWords(words, v)
	default:
		for i := range words {
			words[i] = rowWord(v, i)
		}
	}
}

// fillStructWords is rowWord a field at a time. The caller deals with the rows that are NULL.
func fillStructWords(words []uint64, v *columnar.Vector) {
	for i := range words {
		words[i] = seed
	}
	for _, field := range v.Children {
		if field.Valid == nil && field.Layout() == columnar.LayoutInt64 {
			for i, x := range columnar.Values[int64](field)[:len(words)] {
				words[i] = mix(words[i], uint64(x))
			}
			continue
		}
		for i := range words {
			words[i] = mix(words[i], rowWord(field, i))
		}
	}
}

// rowWord is the general case of fillWords, for one row.
func rowWord(v *columnar.Vector, i int) uint64 {
	if v.IsNull(i) {
		return nullWord
	}
	switch v.Layout() {
	case columnar.LayoutBool:
		return uint64(simd.Bit(columnar.Values[bool](v)[i]))
	case columnar.LayoutInt32:
		return uint64(columnar.Values[int32](v)[i])
	case columnar.LayoutInt64:
		return uint64(columnar.Values[int64](v)[i])
	case columnar.LayoutFloat32:
		return floatWord(float64(columnar.Values[float32](v)[i]))
	case columnar.LayoutFloat64:
		return floatWord(columnar.Values[float64](v)[i])
	case columnar.LayoutBytes:
		var one [1]uint64
		fillTextWords(one[:], columnar.Values[columnar.Span](v)[i:i+1], v.Heap())
		return one[0]
	case columnar.LayoutInt128, columnar.LayoutCalendar:
		x := columnar.Values[decimal.Int128](v)[i]
		if v.Type.IsFullInterval() {
			x = columnar.Values[columnar.CalendarInterval](v)[i].Length()
		}
		if narrow, fits := x.Int64(); fits {
			return uint64(narrow)
		}
		return mix(mix(seed, x.Lo), uint64(x.Hi))
	}
	members := columnar.MakeSpan(i, 1)
	if v.Type.Kind != types.KindStruct {
		members = v.Span(i)
	}
	word := uint64(seed)
	for row := members.Start(); row < members.End(); row++ {
		for _, child := range v.Children {
			word = mix(word, rowWord(child, row))
		}
	}
	return word
}

func floatWord(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return 1
	default:
		return math.Float64bits(x)
	}
}

// shortText is the longest string that is read as two words.
const shortText = 16

// shortMasks has, for each length, the bytes of two words that a string covers.
var shortMasks = func() (masks [shortText + 1][2]uint64) {
	for length := range masks {
		masks[length] = [2]uint64{1<<(8*length) - 1, 1<<(8*max(length-8, 0)) - 1}
	}
	return masks
}()

func load(text []byte) uint64 {
	return binary.LittleEndian.Uint64(text)
}

// fillTextWords reduces each string to one word.
func fillTextWords(words []uint64, spans []columnar.Span, heap []byte) {
	var padded [shortText]byte
	for i, span := range spans {
		start := span.Start()
		length := span.Len()
		text := &padded
		switch {
		case length > shortText:
			words[i] = xxh3.Hash(span.Of(heap))
			continue
		case start+shortText <= len(heap):
			text = (*[shortText]byte)(heap[start:])
		default:
			copy(padded[:], heap[start:])
		}
		masks := &shortMasks[length]
		hi, lo := bits.Mul64(load(text[:8])&masks[0]^seed, load(text[8:])&masks[1]^nullWord)
		words[i] = hi ^ lo + uint64(length)
	}
}
