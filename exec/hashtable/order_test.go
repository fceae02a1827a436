package hashtable

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// With so many keys, some dozens share their tag with another.
func TestKeysThatShareATagKeepTheirOrder(t *testing.T) {
	const batches = 300
	random := rand.New(rand.NewPCG(1, 2))
	columns := []*types.Type{types.BigInt, types.String}
	table := New(columns)
	seen := map[int64]int32{}
	ids := make([]int32, columnar.BatchSize)
	found := make([]int32, columnar.BatchSize)
	for range batches {
		batch := columnar.NewBatch(columns)
		for range columnar.BatchSize {
			key := random.Int64N(1<<21) * 1_000_003
			batch.Columns[0].AppendValue(columnar.IntValue(types.BigInt, key))
			batch.Columns[1].AppendValue(columnar.Value{Type: types.String, Text: strconv.FormatInt(key, 36), Null: key%5 == 0})
		}
		table.Insert(ids, batch.Columns)
		table.NewFinder().Find(found, batch.Columns)
		for row, key := range columnar.Values[int64](batch.Columns[0]) {
			if _, known := seen[key]; !known {
				seen[key] = int32(len(seen))
			}
			if ids[row] != seen[key] || found[row] != seen[key] {
				t.Fatalf("key %d was given the id %d and found under %d, not %d", key, ids[row], found[row], seen[key])
			}
			for c, column := range batch.Columns {
				if columnar.Compare(column, row, table.Keys().Columns[c], int(ids[row])) != 0 {
					t.Fatalf("column %d of key %d is stored wrongly", c, key)
				}
			}
		}
	}
}
