package spill

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/columnartest"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

// spanning returns n integers that include lo and hi.
func spanning(t *types.Type, n int, lo, hi int64) *columnar.Vector {
	v := columnar.NewVector(t, 0)
	for i := range n {
		v.AppendValue(columnar.IntValue(t, []int64{lo, hi, lo/2 + hi/2}[i%3]))
	}
	return v
}

func TestPackedRowsComeBackInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var packer Packer
	var reader Reader
	for round := range 200 {
		n := 3 + random.IntN(200)
		span := int64(1)<<(8*(round%5)) - int64(round/5%2) // each side of each width's limit
		rows := &columnar.Batch{Rows: n, Columns: []*columnar.Vector{
			columnartest.Vector(random, columnartest.Type(random, 2), n, 50),
			columnartest.Vector(random, types.String, n, 50),
			spanning(types.BigInt, n, -7, span-7),
			spanning(types.BigInt, n, math.MinInt64, math.MaxInt64),
			spanning(types.Int, n, max(math.MaxInt32-span, math.MinInt32), math.MaxInt32),
		}}
		var order []int32
		for _, row := range random.Perm(n) {
			order = append(order, int32(row))
		}
		starts := []int32{0, int32(n / 3), int32(n / 3), int32(n / 2), int32(n)}
		pile := NewPile(Options{Memory: memory.NewBudget(1 << 24), Dir: t.TempDir(), Force: round%3 == 0})
		chunk, err := pile.AddPacked(&packer, rows, order, starts)
		if err != nil {
			t.Fatal(err)
		}
		from := random.IntN(4)
		next := int(starts[from])
		err = reader.Pieces(chunk, from, 4, 17, func(b *columnar.Batch) error {
			for i := range b.Rows {
				for c, column := range b.Columns {
					if got, want := column.Value(i), rows.Columns[c].Value(int(order[next])); !got.Identical(want) {
						t.Fatalf("round %d, column %d, row %d: got %v, want %v", round, c, next, got, want)
					}
				}
				next++
			}
			return nil
		})
		if err != nil || next != n {
			t.Fatalf("round %d: read up to row %d of %d: %v", round, next, n, err)
		}
		pile.Release()
	}
}
