package sql_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// A lookup is a function that needs a value of the program's.
type lookup struct {
	names map[int64]string
}

func (l lookup) Build() *sql.UDF {
	return sql.NewUDF("name_of", func(id int64) string { return l.names[id] })
}

func TestGoCodeRunsInExecutors(t *testing.T) {
	t.Parallel()
	session := newSession(t, sql.WithMaster("local-cluster[2,1]"))
	for _, udf := range []*sql.UDF{
		sql.NewUDF("process", func(int64) int { return os.Getpid() }),
		sql.BuildUDF(lookup{map[int64]string{0: "zero", 1: "one"}}),
		sql.NewAggregate("squares", sql.Aggregator[int64, int64, int64]{
			Add:    func(sum, x int64) int64 { return sum + x*x },
			Merge:  func(a, b int64) int64 { return a + b },
			Finish: func(sum int64) int64 { return sum },
		}),
		sql.NewUDF("captures", func(int64) string { return t.Name() }),
	} {
		check(t, session.RegisterUDF(udf))
	}
	expect(t, session, "SELECT count_if(process(id) = ?) FROM range(0, 9, 1, 4)", "0", os.Getpid())
	expect(t, session, "SELECT name_of(id % 2) AS n, squares(id) FROM range(0, 5, 1, 3) GROUP BY n ORDER BY n", "one\t10\nzero\t20")
	expectError(t, session, "SELECT captures(id) FROM range(2)", "TASK_NOT_SERIALIZABLE")

	odd := sql.As[int64](sql.FromSlice(session, []int64{1, 2, 3})).Filter(func(x int64) bool { return x%2 == 1 })
	numbers, err := sql.ToRDD[int64](t.Context(), sql.Map(odd, func(x int64) int64 { return 10 * x }).DF().Cache())
	check(t, err)
	doubled := sql.FromRDD(session, rdd.Map(numbers.Repartition(2), func(x int64) int64 { return 2 * x }))
	check(t, doubled.CreateTempView(t.Context(), "doubled"))
	expect(t, session, "SELECT sum(value) FROM doubled", "80")

	plan, err := attempt(t.Context(), session, "EXPLAIN ANALYZE SELECT id % 7 FROM range(0, 1234, 1, 3) GROUP BY 1")
	if err != nil || !strings.Contains(plan, "rows=1234,") || !strings.Contains(plan, "rows=7,") {
		t.Errorf("the plan lacks the executors' counts: %s, %v", plan, err)
	}
}

func TestExecutorsReadWriteAndCacheFiles(t *testing.T) {
	t.Parallel()
	session := newSession(t, sql.WithMaster("local-cluster[2,1]"))
	var mu sync.Mutex
	var steps []string
	defer session.RDDContext().AddListener(func(e rdd.Event) {
		mu.Lock()
		defer mu.Unlock()
		steps = append(steps, e.Steps...)
	})()
	folder := t.TempDir()
	for _, format := range []string{"parquet", "csv", "json", "text"} {
		columns := "id, named_struct('a', id).a / 4 AS x, DATE'2020-01-01' AS d"
		if format == "text" {
			columns = "string(id) AS value"
		}
		table := "CREATE TABLE " + format + "_rows USING " + format + " PARTITIONED BY (k) LOCATION '" + filepath.Join(folder, format)
		expect(t, session, table+"' AS SELECT "+columns+", id % 2 AS k FROM range(0, 100, 1, 3)", "")
		for _, source := range []string{format + "_rows", format + ".`" + filepath.Join(folder, format) + "`"} {
			expect(t, session, "SELECT count(*), count(DISTINCT struct(*)) FROM "+source+" WHERE k = 1", "50\t50")
		}
	}
	expect(t, session, "CACHE TABLE kept AS SELECT * FROM parquet_rows", "")
	check(t, os.RemoveAll(filepath.Join(folder, "parquet")))
	expect(t, session, "SELECT sum(id) FROM kept", "4950")
	if kept := session.RDDContext().Persisted(); len(kept) != 1 || kept[0].InMemory != kept[0].Partitions {
		t.Errorf("the executors keep %+v", kept)
	}
	if at := slices.IndexFunc(steps, func(step string) bool { return strings.HasSuffix(step, "in the driver") }); at >= 0 {
		t.Errorf("a stage has the step %s", steps[at])
	}
}
