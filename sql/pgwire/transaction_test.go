package pgwire_test

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestWritesAreStagedUntilCommit(t *testing.T) {
	f := start(t)
	c, other := f.connect(), f.connect()
	c.run(`CREATE TABLE old AS SELECT 1 AS a; CREATE TABLE doomed AS SELECT 1 AS a; CACHE TABLE old => 25001
		CREATE TABLE old AS SELECT 1 AS a; CREATE TABLE doomed AS SELECT 1 AS a => SELECT 1
		CACHE TABLE old => OK
		BEGIN; CREATE TABLE fresh (a int, p text) PARTITIONED BY (p); INSERT INTO fresh VALUES (5, 'x') => INSERT 0 1
		INSERT INTO old SELECT a FROM fresh; DROP TABLE doomed; SELECT * FROM old, fresh ORDER BY 1 => 1|5|x;5|5|x`)
	other.run(`SELECT * FROM fresh => 42P01
		SELECT * FROM old, doomed => 1|1
		INSERT INTO old VALUES (2) => INSERT 0 1`)
	c.run(`SELECT sum(a) FROM old => 8
		COMMIT => COMMIT`)
	other.run(`SELECT sum(old.a), max(p) FROM old, fresh => 8|x
		SELECT * FROM doomed => 42P01`)
	if len(f.folders()) != 2 {
		t.Errorf("left %v", f.folders())
	}
}

func TestRollbackDiscards(t *testing.T) {
	f := start(t)
	f.connect().run(`CREATE TABLE t AS SELECT 1 AS a => SELECT 1
		BEGIN; TRUNCATE t; INSERT INTO t VALUES (2); SELECT * FROM t => 2
		DROP TABLE t; CREATE TABLE t AS SELECT 'x' AS b; ROLLBACK; SELECT * FROM t => 1
		INSERT INTO t VALUES (3); SELECT 1 / 0 => 22012
		BEGIN; INSERT INTO t VALUES (4); INSERT OVERWRITE t VALUES (5) => 25001
		SELECT 1 => 25P02
		COMMIT => ROLLBACK
		BEGIN READ ONLY; INSERT INTO t VALUES (6) => 25006
		ROLLBACK; SELECT * FROM t => 1
		BEGIN; INSERT INTO t VALUES (7); SAVEPOINT s; INSERT INTO t VALUES (8); CREATE TABLE u AS SELECT 1 AS a; SELECT absent => 42703
		ROLLBACK TO s; INSERT INTO t VALUES (9); RELEASE s; COMMIT; SELECT * FROM t => 1;7;9
		SELECT * FROM u => 42P01
		BEGIN; ALTER TABLE t RENAME TO u; INSERT INTO u VALUES (10); COMMIT; SELECT sum(a) FROM u => 27`)
	if len(f.folders()) != 1 {
		t.Errorf("left %v", f.folders())
	}
}

func TestOvertakenTransactionFails(t *testing.T) {
	f := start(t)
	c, other := f.connect(), f.connect()
	for _, race := range [][2]string{
		{"CREATE TABLE t AS SELECT 0 AS a => SELECT 1", "CREATE TABLE t AS SELECT 1 AS a => SELECT 1"},
		{"INSERT INTO t VALUES (0) => INSERT 0 1", "CREATE OR REPLACE TABLE t AS SELECT 2 AS a => SELECT 1"},
		{"TRUNCATE t => TRUNCATE TABLE", "INSERT INTO t VALUES (3) => INSERT 0 1"},
	} {
		c.run("BEGIN; " + race[0])
		other.run(race[1])
		c.run("COMMIT => 40001")
	}
	c.run("SELECT * FROM t => 2;3")
	if len(f.folders()) != 1 {
		t.Errorf("left %v", f.folders())
	}
}

func TestBatchIsOneTransactionAndOneFile(t *testing.T) {
	f := start(t)
	c := f.connect()
	c.run("CREATE TABLE t (a int, b text) => CREATE TABLE")
	for least, want := range []string{"22012", "<nil>"} {
		batch := &pgx.Batch{}
		for n := 100; n >= least; n-- {
			batch.Queue("INSERT INTO t VALUES (100 / $1, $2)", n, "x")
		}
		if err := c.SendBatch(t.Context(), batch).Close(); state(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	c.run("SELECT count(*) FROM t => 100")
	if parts, _ := filepath.Glob(f.folders()[0] + "/part-*"); len(parts) != 1 {
		t.Errorf("wrote %d files", len(parts))
	}
}

func TestReadersSeeAllOfACommitOrNone(t *testing.T) {
	f := start(t)
	writer, reader := f.connect(), f.connect()
	writer.run("CREATE TABLE a (n int); CREATE TABLE b (n int) => CREATE TABLE")
	var both sync.WaitGroup
	both.Go(func() {
		for range 15 {
			writer.run("INSERT INTO a VALUES (1); INSERT INTO b VALUES (1) => INSERT 0 1")
		}
	})
	for range 100 {
		reader.run("SELECT (SELECT count(*) FROM a) - (SELECT count(*) FROM b) => 0")
	}
	both.Wait()
}
