package sql_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
)

const largeTable = `CREATE TEMP VIEW t AS
SELECT id, id * 1000000007 % 100000000003 AS sparse, if(id % 10 < 7, 0, id) AS skewed, concat(repeat('x', 60), id * 7919 % 900001) AS s
FROM range(900000)`

// largeQueries each hold more than smallLimit if nothing spills.
var largeQueries = map[string]string{
	"aggregate":   "SELECT count(*), sum(hash(s, n)) FROM (SELECT s, sum(id) AS n FROM t GROUP BY s)",
	"distinct":    "SELECT count(DISTINCT s), count(DISTINCT sparse), max(id) FROM t",
	"join":        "SELECT count(*), sum(hash(a.s, b.s)) FROM t a FULL JOIN t b ON a.sparse = b.sparse AND a.s = b.s",
	"skewed join": "SELECT count(*), sum(hash(a.s, b.s)) FROM t a LEFT JOIN t b ON a.id = b.skewed",
	"sort":        "SELECT id, s FROM t ORDER BY s DESC OFFSET 899998",
	"sort ties":   "SELECT id, s FROM t ORDER BY skewed DESC OFFSET 899998",
	"window":      "SELECT sum(hash(s, w)) FROM (SELECT s, lag(s) OVER (PARTITION BY id % 1000 ORDER BY id) AS w FROM t)",
	"except":      "SELECT count(*) FROM (SELECT s FROM t EXCEPT SELECT s FROM t WHERE id % 3 = 0)",
}

const smallLimit = 64 << 20

func largeSession(t *testing.T, options ...sql.Option) *sql.Session {
	session := newSession(t, append(options, sql.WithMaster("local[2]"))...)
	expect(t, session, largeTable, "")
	return session
}

// One session runs them all, so that a reservation that leaked would starve the later ones.
func TestAnswersDoNotDependOnMemory(t *testing.T) {
	folder := t.TempDir()
	roomy := largeSession(t)
	tight := largeSession(t, sql.WithMemoryLimit(smallLimit), sql.WithConfig("spark.local.dir", folder))
	for name, query := range largeQueries {
		t.Run(name, func(t *testing.T) {
			want, err := attempt(t.Context(), roomy, query)
			check(t, err)
			expect(t, tight, query, want)
		})
	}
	if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
		t.Errorf("scratch files are left: %v, %v", left, err)
	}
}

func TestCacheLargerThanMemory(t *testing.T) {
	session := largeSession(t, sql.WithMemoryLimit(smallLimit))
	want, err := attempt(t.Context(), session, largeQueries["aggregate"])
	check(t, err)
	expect(t, session, "CACHE TABLE t", "")
	expect(t, session, largeQueries["aggregate"], want)
	inner := engine.Public.Session(session)
	if cached := inner.Cached(); len(cached) != 1 || cached[0].OnDisk == 0 || cached[0].Rows != 900000 {
		t.Errorf("the cache has %+v", cached)
	}
	expect(t, session, "UNCACHE TABLE t", "")
	if used := inner.Memory.Used(); used != 0 {
		t.Errorf("%d bytes are still reserved", used)
	}
}

func TestScanOutlivesTheCache(t *testing.T) {
	session := largeSession(t)
	expect(t, session, "CACHE TABLE t", "")
	rows := 0
	for batch, err := range session.Table("t").Batches(t.Context()) {
		check(t, err)
		if rows == 0 {
			expect(t, session, "UNCACHE TABLE t", "")
		}
		rows += batch.Rows
	}
	if used := engine.Public.Session(session).Memory.Used(); rows != 900000 || used != 0 {
		t.Errorf("%d rows were read, and %d bytes are still reserved", rows, used)
	}
}

func TestSpillingWithNowhereToWrite(t *testing.T) {
	session := largeSession(t, sql.WithMemoryLimit(smallLimit), sql.WithConfig("spark.local.dir", filepath.Join(t.TempDir(), "absent")))
	for _, query := range largeQueries {
		expectError(t, session, query, "SPILL_FAILED")
	}
	expect(t, session, "SELECT count(*) FROM t", "900000")
}

// TestWriterKeepsToTheBudget writes what would be one row group of 32 MB.
func TestWriterKeepsToTheBudget(t *testing.T) {
	session := newSession(t, sql.WithMemoryLimit(16<<20))
	file := filepath.ToSlash(filepath.Join(t.TempDir(), "wide.parquet"))
	budget := engine.Public.Session(session).Memory
	var most atomic.Int64
	check(t, session.RegisterUDF(sql.NewUDF("watch", func(id int64) int64 {
		most.Store(max(most.Load(), budget.Used()))
		return id
	})))
	expect(t, session, "CREATE TEMP VIEW wide AS SELECT concat(repeat('x', 256), watch(id)) AS s FROM range(0, 120000, 1, 1)", "")
	expect(t, session, "COPY (TABLE wide) TO '"+file+"'", "")
	if most.Load() < 1<<20 || budget.Used() != 0 {
		t.Errorf("at most %d bytes were reserved, and %d still are", most.Load(), budget.Used())
	}
	expect(t, session, "SELECT count(*), sum(length(s)) FROM '"+file+"'", "120000\t31328890")
}

// With little memory one thread encodes a file, and with much several do.
func TestCopyDoesNotDependOnThreads(t *testing.T) {
	const rows = `SELECT if(id < 9997, id, NULL) AS id, if(id < 9997, string(id % 7), NULL) AS s FROM range(0, 10000, 1, 3)`
	folder := t.TempDir()
	for name, options := range map[string]string{"a.csv": "", "a.csv.gz": "", "b.csv": " (encoding 'utf-16')", "a.json": "", "a.parquet": " (rowGroupRows 1500)"} {
		var contents []string
		for _, limit := range []int64{smallLimit, 8 << 30} {
			session := newSession(t, sql.WithMemoryLimit(limit))
			file := filepath.ToSlash(filepath.Join(folder, name))
			expect(t, session, "COPY ("+rows+") TO '"+file+"'"+options, "")
			expect(t, session, "SELECT count(*), sum(id), count(DISTINCT s) FROM '"+file+"'", "10000\t49965006\t7")
			contents = append(contents, string(must(os.ReadFile(file))))
		}
		if contents[0] != contents[1] {
			t.Errorf("%s has %d bytes from one thread, and %d others from two", name, len(contents[0]), len(contents[1]))
		}
	}
	session := newSession(t, sql.WithMemoryLimit(8<<30))
	failing := "COPY (SELECT if(id = 5000, string(X'FF'), 'a') AS s FROM range(10000)) TO '" + filepath.ToSlash(folder) + "/bad.csv'"
	expectError(t, session, failing, "MALFORMED_CHARACTER_CODING")
}

func TestWhatCannotSpillFailsCleanly(t *testing.T) {
	session := largeSession(t, sql.WithMemoryLimit(smallLimit))
	expectError(t, session, "SELECT size(collect_list(s)) FROM t", "UNABLE_TO_ACQUIRE_MEMORY")
	expectError(t, session, "SELECT length(repeat('x', 2000000000))", "LIMIT_EXCEEDED")
	expect(t, session, "SELECT count(DISTINCT s) FROM t", "900000")
}

func TestCancellingLeavesNoGoroutine(t *testing.T) {
	session := largeSession(t, sql.WithMemoryLimit(smallLimit))
	expect(t, session, "CREATE OR REPLACE TEMP VIEW t AS SELECT id, id AS sparse, id AS skewed, string(id) AS s FROM range(1000000000000)", "")
	before := runtime.NumGoroutine()
	for name, query := range largeQueries {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := attempt(ctx, session, query); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s ended with %v", name, err)
		}
		cancel()
	}
	for runtime.NumGoroutine() > before {
		time.Sleep(time.Millisecond) // a goroutine that is left makes the test time out
	}
}

func TestDistinctStopsAtItsLimit(t *testing.T) {
	session := newSession(t)
	expect(t, session, "SELECT count(*), count(DISTINCT k) FROM (SELECT DISTINCT id % 5000 AS k FROM range(1000000000000000) LIMIT 4000 OFFSET 1000)", "4000\t4000")
	expect(t, session, "SELECT count(*), sum(k) FROM (SELECT DISTINCT id DIV 10000 AS k FROM range(50000) LIMIT 6)", "5\t10")
}

func TestStatementTimeout(t *testing.T) {
	session := newSession(t, sql.WithConfig("gosql.statementTimeout", "20ms"))
	expectError(t, session, "SELECT sum(hash(id)) FROM range(1000000000000000)", "STATEMENT_TIMEOUT")
}
