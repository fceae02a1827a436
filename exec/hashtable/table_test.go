package hashtable

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/columnartest"
	"github.com/gosql/gosql/columnar/types"
)

func TestEqualKeysAndOnlyThoseShareAnID(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 400 {
		kinds := make([]*types.Type, 1+random.IntN(3))
		for i := range kinds {
			kinds[i] = columnartest.Type(random, 1)
		}
		table := New(kinds)
		finder := table.NewFinder()
		for range 6 {
			n := 1 + random.IntN(200)
			spread := 1 << random.IntN(10)
			keys := make([]*columnar.Vector, len(kinds))
			for i, kind := range kinds {
				keys[i] = columnartest.Vector(random, kind, n, spread)
			}
			before := make([]int32, n)
			known := int32(table.Len())
			ids := make([]int32, n)
			finder.Find(before, keys)
			table.Insert(ids, keys)
			finder = table.NewFinder()
			for row, id := range ids {
				if id < known && before[row] != id || id >= known && before[row] != Absent {
					t.Fatalf("%v: Find gave %d where Insert gave %d of %d known", kinds, before[row], id, known)
				}
				if got, want := rowOf(table.Keys().Columns, int(id)), rowOf(keys, row); compare(got, want) != 0 {
					t.Fatalf("%v: key %v is stored as %v", kinds, want, got)
				}
			}
		}
		stored := make([][]columnar.Value, table.Len())
		for id := range stored {
			stored[id] = rowOf(table.Keys().Columns, id)
		}
		slices.SortFunc(stored, compare)
		if distinct := slices.CompactFunc(stored, func(a, b []columnar.Value) bool { return compare(a, b) == 0 }); len(distinct) != table.Len() {
			t.Fatalf("%v: %d ids for %d keys", kinds, table.Len(), len(distinct))
		}
	}
}

// Among this many keys, some share their 32-bit tag.
func TestKeysWithTheSameTagStayApart(t *testing.T) {
	const count = 400_000
	random := rand.New(rand.NewPCG(3, 3))
	keys := columnar.NewVector(types.BigInt, count)
	for i := range count {
		columnar.Values[int64](keys)[i] = random.Int64()
	}
	table := New([]*types.Type{types.BigInt})
	ids := make([]int32, count)
	found := make([]int32, count)
	table.Insert(ids, []*columnar.Vector{keys})
	table.NewFinder().Find(found, []*columnar.Vector{keys})
	if table.Len() != count || !slices.Equal(ids, found) {
		t.Fatalf("%d ids for %d keys; found again alike: %v", table.Len(), count, slices.Equal(ids, found))
	}
}

func rowOf(columns []*columnar.Vector, row int) []columnar.Value {
	values := make([]columnar.Value, len(columns))
	for i, column := range columns {
		values[i] = column.Value(row)
	}
	return values
}

func compare(a, b []columnar.Value) int {
	return slices.CompareFunc(a, b, columnar.Value.Compare)
}
