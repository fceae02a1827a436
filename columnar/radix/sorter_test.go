package radix

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/columnartest"
	"github.com/gosql/gosql/internal/simd"
)

func TestOrderIsThatOfAStableComparisonSort(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var sorter Sorter
	for range 400 {
		n := 1 + random.IntN(1<<random.IntN(12))
		var keys []*columnar.Vector
		sorter.Directions = nil
		for range 1 + random.IntN(3) {
			keys = append(keys, columnartest.Vector(random, columnartest.Type(random, 1), n, 1<<random.IntN(14)).Clone())
			sorter.Directions = append(sorter.Directions, Direction{Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0})
		}
		want := simd.Iota(nil, n)
		slices.SortStableFunc(want, func(a, b int32) int { return CompareRows(sorter.Directions, keys, int(a), keys, int(b)) })
		if got := sorter.Order(keys, n); !slices.Equal(got, want) {
			t.Fatalf("first key %s, %v: got %v, want %v", keys[0].Type, sorter.Directions, got, want)
		}
		leads := LeadWords(nil, keys[0], sorter.Directions[0])
		for i := 1; i < n; i++ {
			if leads[want[i]].Word < leads[want[i-1]].Word {
				t.Fatalf("%s, %v: the lead word falls at %v", keys[0].Type, sorter.Directions[0], keys[0].Value(int(want[i])))
			}
		}
	}
}
