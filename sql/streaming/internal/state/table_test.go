package state_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

var shape = state.Shape{Keys: []*types.Type{types.String}, Values: []*types.Type{types.BigInt}}

type row struct {
	key            string
	value, expires int64
	marked         bool
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, table *state.Table) (rows []row) {
	check(t, table.Each(func(some []int32) error {
		keys, values := table.KeysOf(some)[0], table.ValuesOf(some)[0]
		for i, at := range some {
			rows = append(rows, row{key: keys.Value(i).Text, value: values.Value(i).Int, marked: table.Marked(at)})
		}
		return nil
	}))
	return rows
}

// TestAgainstAList changes a table at random, and keeps a copy by its records alone. Now and then it restarts from those.
func TestAgainstAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	budget := memory.NewBudget(1 << 20)
	table, copied := state.NewTable(shape, budget), state.NewTable(shape, budget)
	var model []row
	var records [][]byte
	for now := range int64(300) {
		for i := range random.Int64N(100) {
			r := row{key: fmt.Sprint(now + random.Int64N(40)), value: now*100 + i, expires: now + random.Int64N(9)}
			key := table.Intern([]*columnar.Vector{columnar.StringValue(r.key).Vector()}, 1)[0]
			for at := range table.WithKey(key) {
				listed := slices.IndexFunc(model, func(m row) bool { return m.value == table.Column(0).Value(int(at)).Int })
				switch random.IntN(12) {
				case 0:
					table.Remove(at)
					model = slices.Delete(model, listed, listed+1)
				case 1:
					table.Mark(at)
					model[listed].marked = true
				}
			}
			table.Add(key, r.expires)
			check(t, table.AddValues([]*columnar.Vector{columnar.IntValue(types.BigInt, r.value).Vector()}, []int32{0}))
			model = append(model, r)
		}
		check(t, table.Expire(now, nil))
		model = slices.DeleteFunc(model, func(r row) bool { return r.expires <= now })
		whole := now%50 == 49
		if whole {
			copied.Close()
			copied = state.NewTable(shape, budget)
			records = nil
		}
		check(t, table.Save(whole, func(record []byte) error {
			records = append(records, slices.Clone(record))
			return copied.Load(record)
		}))
		check(t, table.Settle())
		check(t, copied.Settle())
		same := func(a, b row) bool { return a.key == b.key && a.value == b.value && a.marked == b.marked }
		if !slices.EqualFunc(contents(t, table), model, same) || !slices.EqualFunc(contents(t, copied), model, same) {
			t.Fatalf("at %d the table has %d rows, its copy %d, and the list %d", now, table.Len(), copied.Len(), len(model))
		}
		if now%7 == 0 {
			table.Close()
			table = state.NewTable(shape, budget)
			for _, record := range records {
				check(t, table.Load(record))
			}
			check(t, table.Settle())
		}
	}
	table.Close()
	copied.Close()
	if budget.Used() != 0 {
		t.Errorf("%d bytes are still reserved", budget.Used())
	}
}
