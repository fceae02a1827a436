package driver_test

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/sql"
)

type executor interface {
	Exec(string, ...any) (stdsql.Result, error)
	QueryRow(string, ...any) *stdsql.Row
}

// expect checks the one value of a query, or the class of its error.
func expect(t *testing.T, on executor, query, want string) {
	t.Helper()
	if got := valueOf(on, query); got != want {
		t.Errorf("%s gave %s, not %s", query, got, want)
	}
}

func valueOf(on executor, query string) (value string) {
	if err := on.QueryRow(query).Scan(&value); err != nil {
		return sql.ErrorClass(err)
	}
	return value
}

func execute(on executor, statements ...string) {
	for _, statement := range statements {
		must(on.Exec(statement))
	}
}

func expectClass(t *testing.T, err error, class string) {
	t.Helper()
	if (err == nil) != (class == "") || err != nil && sql.ErrorClass(err) != class {
		t.Errorf("got %v, not the class %q", err, class)
	}
}

func TestTransactions(t *testing.T) {
	db := open(t)
	execute(db, "CREATE TABLE t (n INT)", "CREATE TEMP VIEW v AS SELECT count(*) FROM t")
	for _, commits := range []bool{false, true} {
		tx := must(db.Begin())
		if written := must(must(tx.Exec("INSERT INTO t VALUES (?), (2)", 1)).RowsAffected()); written != 2 {
			t.Errorf("%d rows were affected", written)
		}
		execute(tx, "CREATE TEMP VIEW w AS SELECT 7")
		expect(t, tx, "TABLE v", "2")
		expect(t, db, "TABLE v", "0")
		expect(t, db, "TABLE w", "TABLE_OR_VIEW_NOT_FOUND")
		end := tx.Rollback
		if commits {
			end = tx.Commit
		}
		expectClass(t, end(), "")
	}
	expect(t, db, "TABLE w", "7")

	failed := must(db.Begin())
	execute(failed, "INSERT INTO t VALUES (3)")
	expect(t, failed, "INSERT INTO t SELECT 1 / id FROM range(2)", "DIVIDE_BY_ZERO")
	expectClass(t, failed.Commit(), "FAILED_TRANSACTION")

	overtaken := must(db.Begin())
	execute(overtaken, "INSERT INTO t VALUES (3)", "DROP VIEW w")
	execute(db, "SET spark.sql.ansi.enabled = false")
	expectClass(t, overtaken.Commit(), "CONCURRENT_WRITE")

	reading := must(db.BeginTx(t.Context(), &stdsql.TxOptions{ReadOnly: true}))
	expect(t, reading, "INSERT INTO t VALUES (3)", "READ_ONLY")
	expectClass(t, reading.Rollback(), "")
	_, err := db.BeginTx(t.Context(), &stdsql.TxOptions{Isolation: stdsql.LevelSerializable})
	expectClass(t, err, "UNSUPPORTED_FEATURE")
	expect(t, db, "TABLE v", "2")
}

// TestCommitsAreSeenWhole has a reader beside writers, and another engine that helps to finish their commits.
func TestCommitsAreSeenWhole(t *testing.T) {
	const writers, rounds = 2, 8
	folder := t.TempDir()
	db, other := openAt(t, folder), openAt(t, folder)
	execute(db, "CREATE TABLE a (n INT)", "CREATE TABLE b (n INT)")
	var running sync.WaitGroup
	var finished atomic.Int32
	for range writers {
		running.Go(func() {
			defer finished.Add(1)
			for range rounds {
				tx := must(db.Begin())
				execute(tx, "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)")
				expectClass(t, tx.Commit(), "")
			}
		})
	}
	running.Go(func() {
		for finished.Load() < writers {
			expect(t, other, "SELECT count(*) >= 0 FROM a", "true")
		}
	})
	for finished.Load() < writers {
		expect(t, db, "SELECT (SELECT count(*) FROM a) - (SELECT count(*) FROM b)", "0")
	}
	running.Wait()
	expect(t, other, "SELECT count(*) FROM (TABLE a UNION ALL TABLE b)", fmt.Sprint(2*writers*rounds))
}

// A dyingDisk fails every change from some point on, as for a process that has died.
type dyingDisk struct {
	fs.Local
	changesLeft atomic.Int64
}

func (d *dyingDisk) change(do func() error) error {
	if d.changesLeft.Add(-1) < 0 {
		return errors.New("crashed")
	}
	return do()
}

func (d *dyingDisk) Create(ctx context.Context, path string) (file io.WriteCloser, err error) {
	err = d.change(func() error {
		file, err = d.Local.Create(ctx, path)
		return err
	})
	return file, err
}

func (d *dyingDisk) CreateIfAbsent(ctx context.Context, path string, data []byte) error {
	return d.change(func() error { return d.Local.CreateIfAbsent(ctx, path, data) })
}

func (d *dyingDisk) Rename(ctx context.Context, from, to string) error {
	return d.change(func() error { return d.Local.Rename(ctx, from, to) })
}

func (d *dyingDisk) Remove(ctx context.Context, path string) error {
	return d.change(func() error { return d.Local.Remove(ctx, path) })
}

func (d *dyingDisk) RemoveAll(ctx context.Context, path string) error {
	return d.change(func() error { return d.Local.RemoveAll(ctx, path) })
}

func openAt(t *testing.T, warehouse string) *stdsql.DB {
	db := must(stdsql.Open("gosql", "spark.sql.session.timeZone=UTC&warehouse="+url.QueryEscape(warehouse)))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

const bothTables = "SELECT concat_ws(' ', (SELECT count(*) FROM a), (SELECT count(*) FROM b))"

func TestCrashAtEveryStepOfACommit(t *testing.T) {
	disk := &dyingDisk{}
	fs.Register("dying", func(location string) (fs.FileSystem, string, error) {
		return disk, strings.TrimPrefix(location, "dying://"), nil
	})
	outcomes := map[string]int{}
	for step, crashed := int64(0), true; crashed; step++ {
		disk.changesLeft.Store(math.MaxInt32)
		folder := filepath.ToSlash(t.TempDir())
		db := openAt(t, "dying://"+folder)
		execute(db, "CREATE TABLE a (n INT)", "CREATE TABLE b (n INT, p INT) PARTITIONED BY (p)")
		tx := must(db.Begin())
		execute(tx, "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1, 1), (2, 2)", "CREATE TABLE c AS SELECT 1 AS n")
		disk.changesLeft.Store(step)
		crashed = tx.Commit() != nil

		// A writer that knows only the folder must leave the rows of a committed transaction alone.
		home := must(filepath.Glob(folder + "/default.db/a-*"))[0]
		execute(openAt(t, t.TempDir()), fmt.Sprintf("CREATE TABLE x (n INT) LOCATION '%s'", filepath.ToSlash(home)), "INSERT INTO x VALUES (0)")

		next := openAt(t, folder)
		got := valueOf(next, bothTables) + " " + valueOf(next, "SELECT count(*) FROM c")
		outcomes[got]++
		if got != "2 2 1" && (got != "1 0 TABLE_OR_VIEW_NOT_FOUND" || !crashed) {
			t.Fatalf("after %d changes the tables have %s", step, got)
		}
		execute(next, "INSERT INTO b VALUES (3, 3)")
		if left := must(filepath.Glob(folder + "/default.db/[ab]-*/_gosql/staging-*")); len(left) > 0 {
			t.Errorf("after %d changes the next writers left %v", step, left)
		}
	}
	if len(outcomes) != 2 || outcomes["2 2 1"] < 5 {
		t.Errorf("the crashes gave only %v", outcomes)
	}
}

// TestWarehouseVersion2 opens a warehouse in which a crash left a transaction's rows in one of its two tables.
func TestWarehouseVersion2(t *testing.T) {
	folder := t.TempDir()
	expectClass(t, os.CopyFS(folder, os.DirFS("../../testdata/warehouse-v2")), "")
	expect(t, openAt(t, folder), bothTables, "1 2")
}
