package join

import (
	"math/bits"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/sources"
)

const (
	// A dense set may have denseBitsPerKey bits for each key, or smallDenseBits whatever their number.
	denseBitsPerKey = 512
	smallDenseBits  = 1 << 26
	maxDenseBits    = 1 << 31
	// maxListedKeys is the most keys that are offered to a source one by one.
	maxListedKeys = 64
	// bloomBitsPerKey lets about one absent key in a hundred through.
	bloomBitsPerKey = 16
)

// A denseSet has a bit for each of span integers from lo, and one more that is clear.
type denseSet struct {
	lo    int64
	span  uint64
	words []uint64
	// ascending tells that the values came in order.
	ascending bool
}

// newDenseSet returns the set of the values of key that are not NULL, or nil unless they are integers in a narrow range.
func newDenseSet(key *columnar.Vector) *denseSet {
	switch {
	case key.Layout() == columnar.LayoutInt32:
		return denseSetOf(nonNull[int32](key))
	case key.Layout() == columnar.LayoutInt64 && key.Type.Precision <= decimal.MaxNarrowDigits:
		return denseSetOf(nonNull[int64](key))
	default:
		return nil
	}
}

func nonNull[T simd.Integer](key *columnar.Vector) []T {
	values := columnar.Values[T](key)
	if key.Valid == nil {
		return values
	}
	rows := key.Valid.Rows(nil, key.Len(), true)
	kept := memory.Make[T](len(rows))
	simd.Gather(kept, values, rows)
	return kept
}

// isDense reports whether keys whose greatest is width above their least are worth a bitmap.
func isDense(width uint64, keys int) bool {
	return width < min(max(smallDenseBits, denseBitsPerKey*uint64(keys)), maxDenseBits)
}

func denseSetOf[T simd.Integer](values []T) *denseSet {
	if len(values) == 0 {
		return nil
	}
	lo, hi, ascending := values[0], values[len(values)-1], slices.IsSorted(values)
	if !ascending {
		lo, hi = simd.MinMax(values)
	}
	width := uint64(int64(hi) - int64(lo))
	if !isDense(width, len(values)) {
		return nil
	}
	words := memory.Make[uint64](columnar.BitmapWords(int(width) + 2))
	for _, x := range values {
		bit := uint64(int64(x) - int64(lo))
		words[bit>>6] |= 1 << (bit & 63)
	}
	return &denseSet{lo: int64(lo), span: width + 1, words: words, ascending: ascending}
}

// A keyFilter is the values of one build key: exactly if they are dense, and otherwise as a Bloom filter.
type keyFilter struct {
	dense      *denseSet
	bloom      []uint64
	predicates []sources.Predicate
}

func newKeyFilter(key *columnar.Vector, dense *denseSet) *keyFilter {
	f := &keyFilter{dense: dense, predicates: predicatesOf(key, dense)}
	if dense != nil {
		return f
	}
	f.bloom = memory.Make[uint64](1 << bits.Len(uint(key.Len()*bloomBitsPerKey/64)))
	var hasher hashtable.Hasher
	var slice columnar.Vector
	for from := 0; from < key.Len(); from += columnar.BatchSize {
		slice.Slice(key, from, min(from+columnar.BatchSize, key.Len()))
		for _, hash := range hasher.Hash([]*columnar.Vector{&slice}, slice.Len()) {
			word, mask := f.bloomBits(hash)
			*word |= mask
		}
	}
	return f
}

// bloomBits returns the three bits that stand for a hash. They are in one word, to cost one cache miss.
func (f *keyFilter) bloomBits(hash uint64) (word *uint64, mask uint64) {
	return &f.bloom[hash>>32&uint64(len(f.bloom)-1)], 1<<(hash>>14&63) | 1<<(hash>>20&63) | 1<<(hash>>26&63)
}

func predicatesOf(key *columnar.Vector, dense *denseSet) []sources.Predicate {
	if key.Len() <= maxListedKeys {
		listed := sources.Predicate{Op: sources.In}
		for i := range key.Len() {
			if !key.IsNull(i) {
				listed.Values = append(listed.Values, key.Value(i))
			}
		}
		return []sources.Predicate{listed}
	}
	var lo, hi int64
	switch {
	case dense != nil:
		lo, hi = dense.lo, dense.lo+int64(dense.span-1)
	case key.Layout() == columnar.LayoutInt32, key.Layout() == columnar.LayoutInt64 && key.Type.Kind != types.KindDecimal:
		lo, hi = key.Bounds()
	default:
		return nil
	}
	return []sources.Predicate{
		{Op: sources.GreaterOrEqual, Values: []columnar.Value{columnar.IntValue(key.Type, lo)}},
		{Op: sources.LessOrEqual, Values: []columnar.Value{columnar.IntValue(key.Type, hi)}},
	}
}

// Predicates implements [operator.RuntimeFilter].
func (f *keyFilter) Predicates(column int) []sources.Predicate {
	predicates := make([]sources.Predicate, len(f.predicates))
	for i, predicate := range f.predicates {
		predicate.Column = column
		predicates[i] = predicate
	}
	return predicates
}

// NewTest implements [operator.RuntimeFilter].
func (f *keyFilter) NewTest() func([]bool, *columnar.Vector) {
	var hasher hashtable.Hasher
	var flat columnar.Vector
	return func(flags []bool, keys *columnar.Vector) {
		switch {
		case f.dense == nil:
			for i, hash := range hasher.Hash([]*columnar.Vector{keys}, len(flags)) {
				word, mask := f.bloomBits(hash)
				flags[i] = *word&mask == mask
			}
		case columnar.LayoutOf(keys.Type) == columnar.LayoutInt32:
			simd.InBitmap(flags, columnar.Values[int32](keys.Flat(&flat)), f.dense.words, f.dense.lo, f.dense.span)
		default:
			simd.InBitmap(flags, columnar.Values[int64](keys.Flat(&flat)), f.dense.words, f.dense.lo, f.dense.span)
		}
		if keys.Valid != nil {
			simd.KeepIfSet(flags, keys.Valid)
		}
	}
}

func (f *keyFilter) size() int64 {
	return int64(8 * len(f.bloom))
}
