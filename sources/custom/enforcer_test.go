package custom_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/gosql/gosql/sources/custom"
	"github.com/gosql/gosql/sql"
)

// claiming says that it applies "greater than" and does not, which shows whether the engine checks again.
type claiming struct {
	squares
	asked *custom.Request
}

func (claiming) Enforces(p custom.Predicate) bool {
	if p.Op == custom.NotEqual {
		panic("unexpected")
	}
	return p.Op == custom.Greater
}

func (c claiming) Splits(ctx context.Context, req custom.Request) ([]custom.Split, error) {
	*c.asked = req
	return c.squares.Splits(ctx, req)
}

func TestEnforcer(t *testing.T) {
	session, err := sql.NewSession()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	table := claiming{asked: new(custom.Request)}
	for filter, want := range map[string]string{
		"square > 50":                "[0 1 4] {[square] [{square > [50]}] 3}",
		"square > -1 AND square < 2": "[0 1] {[square] [{square > [-1]} {square < [2]}] 0}",
		"square % 2 > 0":             "[1 9 25] {[square] [] 0}",
	} {
		rows, err := sql.Collect[int](t.Context(), session.ReadTable(table).Filter(filter).Limit(3))
		if got := fmt.Sprint(rows, *table.asked); got != want || err != nil {
			t.Errorf("%s gave %s, %v", filter, got, err)
		}
	}
	if _, err := session.ReadTable(table).Filter("square <> 1").Count(t.Context()); sql.ErrorClass(err) != "FAILED_READ_SOURCE" {
		t.Errorf("a panic gave %v", err)
	}
}
