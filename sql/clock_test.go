package sql_test

import (
	"testing"
	"time"

	"github.com/gosql/gosql/sql"
)

func TestEachActionHasItsOwnTime(t *testing.T) {
	s := newSession(t)
	stamped := s.Range(0, 100, 1).SelectExpr("id", "current_timestamp() AS at", "rand() AS draw")
	type row struct {
		At   time.Time
		Draw float64
	}
	first := func(df *sql.DataFrame) row {
		t.Helper()
		for before := time.Now().UnixMicro(); time.Now().UnixMicro() == before; { // two actions never share a microsecond
			time.Sleep(time.Microsecond)
		}
		r, err := sql.First[row](t.Context(), df)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	if a, b := first(stamped), first(stamped); a.At.Equal(b.At) || a.Draw != b.Draw {
		t.Errorf("a second action must have its own time and the same draws: %v, then %v", a, b)
	}
	wantRows(t, stamped.Filter("at <> current_timestamp()").Select("id"), "id")
	parts := stamped.RandomSplit([]float64{1, 1}, 7)
	if a, b := first(parts[0]), first(parts[1]); !a.At.Equal(b.At) {
		t.Errorf("the parts of a split must share a time: %v and %v", a, b)
	}
	wantRows(t, parts[0].Union(parts[1]).SelectExpr("count(DISTINCT id) AS n"), "n|100")
	wantRows(t, parts[0].Select(stamped.Col("id")).Limit(0), "id")
	cached := stamped.Cache()
	if a, b := first(cached), first(cached); !a.At.Equal(b.At) {
		t.Errorf("cached rows must keep their time: %v, then %v", a, b)
	}
}
