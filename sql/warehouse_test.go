package sql_test

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// TestWarehouseVersion1 opens a warehouse as the first format wrote it. Its table "pending" has a
// commit that a crash left unfinished.
func TestWarehouseVersion1(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("../testdata/warehouse-v1")))
	session := newSession(t, sql.WithWarehouse(folder))
	expect(t, session, "INSERT INTO shop.sales (id, region) VALUES (3, 'west')", "")
	expect(t, session, "SELECT * FROM shop.sales ORDER BY id", "1\t2.50\t[\"a\"]\teast\n2\tNULL\t[]\tNULL\n3\t9.99\tNULL\twest")
	expect(t, session, "SELECT total, noon, shop.twice(2) FROM shop.summary", "12.49\t2024-01-01 11:00:00\t4")
	expect(t, session, "SELECT * FROM pending", "new")
	expect(t, session, "INSERT INTO pending VALUES ('next')", "")
	expect(t, session, "SELECT * FROM pending", "new\nnext")

	writeFile(t, filepath.Join(folder, "_catalog", "0000000100.json"), `{"version": 3}`)
	expectError(t, session, "SHOW TABLES", "UNSUPPORTED_FORMAT_VERSION")
	writeFile(t, filepath.Join(folder, "_catalog", "0000000101.json"), `{"vers`)
	expectError(t, session, "CREATE TABLE t (a INT)", "CORRUPTED_METADATA")
}

// TestWarehouseWithDeclaredTypes opens a catalog of version 1 whose columns say more than how they are stored.
func TestWarehouseWithDeclaredTypes(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("../testdata/warehouse-v1-types")))
	session := newSession(t, sql.WithWarehouse(folder))
	expect(t, session, "SELECT body, place.x FROM documents, places", `{"a": 1}`+"\t2")
	expectError(t, session, "INSERT INTO documents VALUES ('{', NULL)", "CAST_INVALID_INPUT")
	expectError(t, session, "INSERT INTO places VALUES (named_struct('x', NULL))", "NOT_NULL_ASSERT_VIOLATION")
}

// TestWarehouseWithIntervals opens interval columns of the postgres dialect: rests is a day-time interval, and terms has three parts.
func TestWarehouseWithIntervals(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("../testdata/warehouse-v1-intervals")))
	session := newSession(t, sql.WithWarehouse(folder))
	expect(t, session, "SELECT string(length) FROM terms ORDER BY terms.length", "25 hours\n29 days\n1 months -2 hours")
	expect(t, session, "SELECT string(terms.length) FROM terms JOIN rests ON terms.length = rests.length", "25 hours")
	expect(t, session, "SET gosql.dialect = postgres", "")
	expect(t, session, "INSERT INTO rests VALUES ('3 hours')", "")
	expect(t, session, "SELECT length::text FROM rests ORDER BY rests.length", "03:00:00\n22:00:00\n1 day 01:00:00")
	expect(t, session, "SELECT total::text FROM rested", "1 day 26:00:00")
	expectError(t, session, "INSERT INTO rests VALUES ('25 hours')", "CAST_OVERFLOW")
}

// TestConcurrentWriters has sessions that share only a folder append to a table, rewrite it and make others.
func TestConcurrentWriters(t *testing.T) {
	const writers, rounds = 4, 6
	warehouse := sql.WithWarehouse(t.TempDir())
	expect(t, newSession(t, warehouse), "CREATE TABLE t (n INT, p INT) PARTITIONED BY (p)", "")
	var running sync.WaitGroup
	for writer := range writers {
		session := newSession(t, warehouse)
		running.Go(func() {
			for round := range rounds {
				expect(t, session, "INSERT INTO t VALUES (?, ?)", "", writer*rounds+round, round%2)
				expect(t, session, fmt.Sprintf("CREATE TABLE t_%d_%d (a INT)", writer, round), "")
				_, err := attempt(t.Context(), session, "INSERT OVERWRITE t SELECT * FROM t")
				if class := sqlerr.ClassOf(err); err != nil && class != "CONCURRENT_WRITE" && class != "FAILED_READ_FILE" {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	session := newSession(t, warehouse)
	expect(t, session, "SELECT count(*), count(DISTINCT n) FROM t", fmt.Sprintf("%d\t%[1]d", writers*rounds))
	for i := range writers * rounds {
		expect(t, session, fmt.Sprintf("SELECT * FROM t_%d_%d", i/rounds, i%rounds), "")
	}
}

// Some of these partitions are written as their rows come, and the others are gathered first.
func TestLargePartitionedWriteKeepsEveryRowInOrder(t *testing.T) {
	session := newSession(t, sql.WithMemoryLimit(4<<30))
	expect(t, session, "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, 'n' || id AS name, id % 40 AS p FROM range(0, 200000, 1, 1)", "")
	expect(t, session, "SELECT count(*), count(DISTINCT id), count_if(name = 'n' || id AND p = id % 40) FROM t", "200000\t200000\t200000")
	expect(t, session, "SELECT count(*) FROM (SELECT collect_list(id) AS ids FROM t GROUP BY p) WHERE ids = sort_array(ids)", "40")

	_, err := attempt(t.Context(), session, "INSERT INTO t SELECT id, assert_true(id < 150000), id % 4 FROM range(0, 200000, 1, 1)")
	if sqlerr.ClassOf(err) != "USER_RAISED_EXCEPTION" {
		t.Errorf("the insert gave %v", err)
	}
	expect(t, session, "SELECT count(*) FROM t", "200000")
}

const victimWarehouse = "GOSQL_TEST_VICTIM_WAREHOUSE"

// TestKilledWriter kills a process that keeps rewriting a table. GOSQL_KILL_ROUNDS says how often.
func TestKilledWriter(t *testing.T) {
	const advance = "INSERT OVERWRITE t SELECT id, generation + 1, (id + generation) % 7 FROM t"
	if folder := os.Getenv(victimWarehouse); folder != "" {
		session := newSession(t, sql.WithWarehouse(folder))
		for !t.Failed() {
			fmt.Println("writing")
			expect(t, session, advance, "")
		}
		return
	}
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("GOSQL_KILL_ROUNDS"), "4"))
	check(t, err)
	folder := t.TempDir()
	session := newSession(t, sql.WithWarehouse(folder), sql.WithConfig("gosql.partitions", "2"))
	expect(t, session, "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, 0 AS generation, id % 7 AS p FROM range(1000)", "")
	random := rand.New(rand.NewPCG(1, 2))
	for range rounds {
		killWriter(t, folder, random.Float64())
		expect(t, session, "SELECT count(*), count(DISTINCT id), count(DISTINCT generation) FROM t", "1000\t1000\t1")
	}
	expect(t, session, advance, "")
	leftovers, err := filepath.Glob(filepath.Join(folder, "*", "*", "_gosql", "staging-*"))
	if len(leftovers) > 0 || err != nil {
		t.Errorf("the next writer left %v, %v", leftovers, err)
	}
}

// killWriter starts a writer, times its first write, and kills it that fraction of the way through its second.
func killWriter(t *testing.T, folder string, fraction float64) {
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledWriter$")
	victim.Env = append(os.Environ(), victimWarehouse+"="+folder, "TMPDIR="+t.TempDir(), "TMP="+t.TempDir()) // it cannot clean up
	pipe, err := victim.StdoutPipe()
	check(t, err)
	check(t, victim.Start())
	lines := bufio.NewScanner(pipe)
	nextWrite := func() time.Time {
		if !lines.Scan() || lines.Text() != "writing" {
			t.Fatalf("the writer stopped by itself: %s", lines.Text())
		}
		return time.Now()
	}
	start := nextWrite()
	time.Sleep(time.Duration(fraction * float64(nextWrite().Sub(start))))
	check(t, victim.Process.Kill())
	if victim.Wait() == nil {
		t.Fatal("the writer outlived its kill")
	}
}
