package aggregate

import (
	"math/bits"
	"slices"

	"github.com/gosql/gosql/internal/simd"
)

// selectRanks reorders keys so that each of ranks, which are sorted, holds the key that sorting would put there.
func selectRanks(keys []int64, ranks []int) {
	selectWithin(keys, 0, ranks, 2*bits.Len(uint(len(keys))))
}

// selectWithin is [selectRanks] for keys that start at rank first. After depth poor splits, it sorts.
func selectWithin(keys []int64, first int, ranks []int, depth int) {
	const fewKeys = 12
	if len(ranks) == 0 {
		return
	}
	if len(keys) <= fewKeys || depth == 0 {
		slices.Sort(keys)
		return
	}
	pivot := choosePivot(keys, ranks[len(ranks)/2]-first)
	below := partitionBelow(keys, pivot)
	if below == 0 { // the pivot is the least key, so its copies are in place once they come first
		if pivot+1 < pivot {
			return
		}
		below = partitionBelow(keys, pivot+1)
		done, _ := slices.BinarySearch(ranks, first+below)
		ranks = ranks[done:]
	}
	split, _ := slices.BinarySearch(ranks, first+below)
	selectWithin(keys[:below], first, ranks[:split], depth-1)
	selectWithin(keys[below:], first+below, ranks[split:], depth-1)
}

// choosePivot returns a key near the given rank, a little towards the middle, so that the rank is left in the smaller part.
func choosePivot(keys []int64, rank int) int64 {
	const samples, margin = 255, 12
	n := len(keys)
	if n < 32*samples {
		a, b, c := keys[n/4], keys[n/2], keys[n-n/4]
		return max(min(a, b), min(max(a, b), c))
	}
	var sample [samples]int64
	for i := range sample {
		sample[i] = keys[i*(n/samples)]
	}
	at := rank*samples/n - margin
	if rank < n/2 {
		at += 2 * margin
	}
	selectRanks(sample[:], []int{at})
	return sample[at]
}

// partitionBelow moves the keys below pivot to the front, without a branch, and returns their number.
func partitionBelow(keys []int64, pivot int64) int {
	below := 0
	for i, key := range keys {
		keys[i] = keys[below]
		keys[below] = key
		below += simd.Bit(key < pivot)
	}
	return below
}
