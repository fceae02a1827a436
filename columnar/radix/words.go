package radix

import (
	"encoding/binary"
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
)

const (
	signBit = 1 << 63
	// textStep is how many bytes of a string one word holds. Its last byte is how many bytes were
	// left, or textStep+1 if there are more, so that a string sorts before its extensions.
	textStep = 7
)

// An Item is a row, and the part of its key that is being sorted on, as an unsigned word.
type Item struct {
	Word uint64
	Row  int32
}

// A Direction is the order of one key.
type Direction struct {
	Descending, NullsFirst bool
}

// flip is what a word is XORed with to sort in this direction.
func (d Direction) flip() uint64 {
	return -uint64(simd.Bit(d.Descending))
}

// Compare orders row i of a and row j of b, which are flat, in this direction.
func (d Direction) Compare(a *columnar.Vector, i int, b *columnar.Vector, j int) int {
	reverse := d.Descending
	if a.IsNull(i) || b.IsNull(j) {
		reverse = !d.NullsFirst
	}
	if reverse {
		return columnar.Compare(b, j, a, i)
	}
	return columnar.Compare(a, i, b, j)
}

// CompareRows orders row i of the keys a and row j of the keys b.
func CompareRows(directions []Direction, a []*columnar.Vector, i int, b []*columnar.Vector, j int) int {
	for k, direction := range directions {
		if order := direction.Compare(a[k], i, b[k], j); order != 0 {
			return order
		}
	}
	return 0
}

// hasWords reports whether values of v can be sorted by words.
func hasWords(v *columnar.Vector) bool {
	layout := v.Layout()
	return layout != columnar.LayoutCalendar && layout <= columnar.LayoutBytes || v.Type.IsFullInterval()
}

// loadWords sets each item to the word at the given depth of its row of v, XORed with flip.
// A wide decimal has three: the value held within 64 bits, as a narrow one would have it, and its two halves.
// So has the length of an interval.
func loadWords(items []Item, v *columnar.Vector, depth int, flip uint64) {
	switch v.Layout() {
	case columnar.LayoutBool:
		values := columnar.Values[bool](v)
		for i := range items {
			items[i].Word = uint64(simd.Bit(values[items[i].Row])) ^ flip
		}
	case columnar.LayoutInt32:
		loadIntegers(items, columnar.Values[int32](v), flip)
	case columnar.LayoutInt64:
		loadIntegers(items, columnar.Values[int64](v), flip)
	case columnar.LayoutInt128:
		values := columnar.Values[decimal.Int128](v)
		for i := range items {
			items[i].Word = wideWord(values[items[i].Row], depth) ^ flip
		}
	case columnar.LayoutCalendar:
		values := columnar.Values[columnar.CalendarInterval](v)
		for i := range items {
			items[i].Word = signBit
			if v.Type.IsFullInterval() {
				items[i].Word = wideWord(values[items[i].Row].Length(), depth) ^ flip
			}
		}
	case columnar.LayoutFloat32:
		loadFloats(items, columnar.Values[float32](v), flip)
	case columnar.LayoutFloat64:
		loadFloats(items, columnar.Values[float64](v), flip)
	case columnar.LayoutBytes:
		spans := columnar.Values[columnar.Span](v)
		heap := v.Heap()
		for i := range items {
			items[i].Word = textWord(heap, spans[items[i].Row], depth*textStep) ^ flip
		}
	default:
		for i := range items {
			items[i].Word = signBit
		}
	}
}

// goesDeeper reports whether rows that share this word, less its flip, may still differ in v.
func goesDeeper(v *columnar.Vector, depth int, word uint64) bool {
	return v.Layout() == columnar.LayoutBytes && byte(word) > textStep || (v.Wide() || v.Type.IsFullInterval()) && depth < 2
}

func loadIntegers[T simd.Integer](items []Item, values []T, flip uint64) {
	flip ^= signBit
	for i := range items {
		items[i].Word = uint64(values[items[i].Row]) ^ flip
	}
}

func loadFloats[T float32 | float64](items []Item, values []T, flip uint64) {
	for i := range items {
		x := float64(values[items[i].Row])
		word := math.Float64bits(x)
		word ^= uint64(int64(word)>>63) | signBit
		if x == 0 {
			word = signBit
		}
		if math.IsNaN(x) {
			word = math.MaxUint64
		}
		items[i].Word = word ^ flip
	}
}

func wideWord(x decimal.Int128, depth int) uint64 {
	narrow, fits := x.Int64()
	switch {
	case depth == 2:
		return x.Lo
	case depth == 1:
		return uint64(x.Hi) ^ signBit
	case fits:
		return uint64(narrow) ^ signBit
	default:
		return ^uint64(x.Hi >> 63)
	}
}

func textWord(heap []byte, span columnar.Span, offset int) uint64 {
	start := span.Start() + offset
	left := span.Len() - offset
	var text [8]byte
	if start+len(text) <= len(heap) {
		text = [8]byte(heap[start:])
	} else {
		copy(text[:], heap[start:])
	}
	kept := ^(uint64(math.MaxUint64) >> (8 * min(left, textStep) & 63))
	return binary.BigEndian.Uint64(text[:])&kept | uint64(min(left, textStep+1))
}

// LeadWords returns an item for each row of v whose word never falls as the rows rise in this direction,
// whichever vector they are in. Rows with equal words may still differ.
func LeadWords(items []Item, v *columnar.Vector, direction Direction) []Item {
	items = inOrder(items, v.Len())
	loadWords(items, v, 0, direction.flip())
	if v.Valid != nil {
		null := uint64(simd.Bit(direction.NullsFirst)) - 1
		for i := range items {
			if !v.Valid.Get(i) {
				items[i].Word = null
			}
		}
	}
	return items
}
