package sql_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/gosql/gosql/sql"
)

// chainSteps are what programs do to a DataFrame in a loop.
var chainSteps = map[string]func(df *sql.DataFrame, i int) *sql.DataFrame{
	"column": func(df *sql.DataFrame, i int) *sql.DataFrame {
		return df.WithColumn(fmt.Sprint("c", i), sql.Col("id").Add(i))
	},
	"dependent column": func(df *sql.DataFrame, i int) *sql.DataFrame {
		return df.WithColumn(fmt.Sprint("c", i), sql.Col(fmt.Sprint("c", i-1)).Add(1))
	},
	"join": func(df *sql.DataFrame, i int) *sql.DataFrame {
		return df.Join(df.Session().Range(0, 3, 1).Select("id", sql.Col("id").Add(i).As(fmt.Sprint("c", i))), "id", sql.Left)
	},
	"inner join": func(df *sql.DataFrame, i int) *sql.DataFrame {
		return df.Join(df.Session().Range(0, 3, 1).Select("id", sql.Col("id").Add(i).As(fmt.Sprint("c", i))), "id")
	},
}

func chain(session *sql.Session, step func(*sql.DataFrame, int) *sql.DataFrame, steps int) *sql.DataFrame {
	df := session.Range(0, 3, 1).WithColumn("c0", sql.Col("id"))
	for i := range steps {
		df = step(df, i+1)
	}
	return df
}

// TestChainsCostStepsTimesColumns doubles both, which may take four times the memory and not eight.
func TestChainsCostStepsTimesColumns(t *testing.T) {
	session := newSession(t)
	for name, step := range chainSteps {
		allocated := func(steps int) uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			rows, err := chain(session, step, steps).Collect(t.Context())
			runtime.ReadMemStats(&after)
			if err != nil || len(rows) != 3 {
				t.Fatalf("%s gave %d rows, %v", name, len(rows), err)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if short, long := allocated(100), allocated(200); long > short*9/2 {
			t.Errorf("%s allocates %d bytes for 100 steps, and %d for 200", name, short, long)
		}
	}
}

func BenchmarkChains(b *testing.B) {
	session, err := sql.NewSession()
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	for name, step := range chainSteps {
		for _, steps := range []int{250, 1000} {
			b.Run(fmt.Sprint(name, "/", steps), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := chain(session, step, steps).Collect(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
