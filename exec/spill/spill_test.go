package spill

import (
	"errors"
	"slices"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/scratch"
)

const testRows = 1000

// filled returns a pile with one chunk of the numbers below testRows, whose second piece is empty.
func filled(t *testing.T, budget *memory.Budget) (*Pile, *Chunk) {
	rows := columnar.NewBatch([]*types.Type{types.BigInt})
	for ; rows.Rows < testRows; rows.Rows++ {
		columnar.Append(rows.Columns[0], int64(rows.Rows))
	}
	pile := NewPile(Options{Memory: budget, Dir: t.TempDir()})
	t.Cleanup(pile.Release)
	chunk, err := pile.Add(rows, []int32{0, 10, 10, 13, testRows})
	if err != nil {
		t.Fatal(err)
	}
	return pile, chunk
}

func middle(chunk *Chunk) (values []int64, err error) {
	err = new(Reader).Pieces(chunk, 1, 3, 2, func(b *columnar.Batch) error {
		values = append(values, columnar.Values[int64](b.Columns[0])...)
		return nil
	})
	return values, err
}

func TestAnotherOwnerMovesChunksToDisk(t *testing.T) {
	budget := memory.NewBudget(1 << 20)
	pile, chunk := filled(t, budget)
	if chunk.Resident() == nil {
		t.Fatal("the chunk went to disk while there was room")
	}
	other := budget.Reserve("other")
	if err := other.Resize(budget.Limit()); err != nil || chunk.Resident() != nil {
		t.Fatalf("taking the whole budget gave %v, and left %v in memory", err, chunk.Resident())
	}
	if got, err := middle(chunk); !slices.Equal(got, []int64{10, 11, 12}) || err != nil {
		t.Errorf("read %v, %v", got, err)
	}
	other.Release()
	pile.Release()
	if _, err := middle(chunk); !errors.Is(err, errReleased) || budget.Used() != 0 {
		t.Errorf("after release, reading gives %v and %d bytes are reserved", err, budget.Used())
	}
}

func TestDamageOnDiskIsAnError(t *testing.T) {
	pile, chunk := filled(t, memory.NewBudget(1))
	if err := pile.file.Overwrite([]byte{0xFF}, int64(chunk.place.Load().extents[0].Length+40)); err != nil {
		t.Fatal(err)
	}
	got, err := middle(chunk)
	if _, unreadable := errors.AsType[*scratch.UnreadableError](err); !unreadable {
		t.Errorf("read %v, %v", got, err)
	}
}
