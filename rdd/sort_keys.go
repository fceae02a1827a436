package rdd

import (
	"math"
	"reflect"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

const (
	// radixBytes is the memory that a radix sort takes for each element, besides a copy of its key.
	radixBytes = 36
	// The text of one key and of all keys must be within these for a vector to hold it.
	maxKeyText, maxKeysText = 1 << 28, 1 << 34
)

// orderOfKeys returns the positions of a slice of pairs in the stable order of their keys, which are numbers
// or strings. It returns nil if there is too much to sort this way.
func orderOfKeys(t *Task, pairs reflect.Value, order Order) []int32 {
	if pairs.Len() == 0 || pairs.Len() > math.MaxInt32 {
		return nil
	}
	keyAt := func(i int) reflect.Value { return pairs.Index(i).Field(0) }
	var keys columnar.Vector
	if keyAt(0).Kind() == reflect.String {
		keys.Reset(types.String, pairs.Len())
		size := int64(0)
		for i := range pairs.Len() {
			key := keyAt(i).String()
			size += int64(len(key))
			if len(key) > maxKeyText || size > maxKeysText {
				return nil
			}
			keys.SetText(i, key)
		}
	} else {
		ranks := memory.Make[int64](pairs.Len())
		for i := range ranks {
			ranks[i] = rankOf(keyAt(i))
		}
		columnar.Wrap(&keys, types.BigInt, ranks)
	}
	sorter := radix.Sorter{Directions: []radix.Direction{{Descending: order == Descending}}, Task: t}
	return sorter.Order([]*columnar.Vector{&keys}, pairs.Len())
}

// rankOf returns an integer that is ordered as the number is by [cmp.Compare].
func rankOf(number reflect.Value) int64 {
	switch {
	case number.CanInt():
		return number.Int()
	case number.CanUint():
		return int64(number.Uint()) ^ math.MinInt64
	}
	x := number.Float()
	magnitude := int64(math.Float64bits(math.Abs(x)))
	switch {
	case math.IsNaN(x):
		return math.MinInt64
	case x < 0:
		return -magnitude
	default:
		return magnitude
	}
}
