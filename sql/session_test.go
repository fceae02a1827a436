package sql_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gosql/gosql/sql"
)

func TestParameters(t *testing.T) {
	session := newSession(t)
	instant := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)
	expect(t, session, "SELECT ? + 1, ?, ?, ?, ?", "2\tit's; --\t2024-02-29 12:00:00\t[1,2]\tNULL", 1, "it's; --", instant, []int32{1, 2}, (*string)(nil))
	expect(t, session, "SELECT typeof(:n), :n", "bigint\t4000000000", sql.Named("n", int64(4_000_000_000)))
	expectError(t, session, "SELECT ?", "UNBOUND_SQL_PARAMETER")
	expectError(t, session, "SELECT ?", "INVALID_SQL_ARG", uint64(math.MaxUint64))
	expectError(t, session, "SELECT ?", "INVALID_SQL_ARG", func() {})
	expectError(t, session, "CREATE TEMP VIEW v AS SELECT ? AS a", "UNSUPPORTED_FEATURE", 1)
}

func TestOneTextWithOtherParameters(t *testing.T) {
	session := newSession(t)
	for _, name := range []string{"a", "b"} {
		expect(t, session, "SELECT IDENTIFIER(?) FROM VALUES ('a', 'b') AS t(a, b)", name, name)
	}
	const text = `SELECT ? || '\\'`
	expect(t, session, text, `a\`, "a")
	expect(t, session, text, `b\`, "b")
	_, err := session.SQL(t.Context(), "SET spark.sql.parser.escapedStringLiterals = true")
	check(t, err)
	expect(t, session, text, `c\\`, "c")
}

func TestViewOfAQueryFollowsItsTables(t *testing.T) {
	s := newSession(t)
	ctx := t.Context()
	expect(t, s, "CREATE TABLE t AS SELECT id FROM range(3)", "")
	query := must(s.SQL(ctx, "SELECT id FROM t WHERE id > ?", 0))
	check(t, query.CreateTempView(ctx, "v"))
	check(t, query.Filter(query.Col("id").Gt(1)).CreateTempView(ctx, "w"))
	check(t, must(s.SQL(ctx, "SELECT id + 1 AS id FROM w")).CreateOrReplaceTempView(ctx, "w"))

	expect(t, s, "INSERT INTO t VALUES (10)", "")
	expect(t, s, "SELECT (SELECT sum(id) FROM v), (SELECT sum(id) FROM w)", "13\t14")
	wantRows(t, query.GroupBy().Count(), "count|2")

	unchanged := must(s.SQL(ctx, "SELECT rand() AS r"))
	check(t, unchanged.CreateTempView(ctx, "u"))
	wantRows(t, s.Table("u").Except(unchanged), "r")
}

func TestToJSON(t *testing.T) {
	const query = `SELECT map(1, named_struct('a', NULL)) AS m, 1.50 AS d, NULL AS n,
		timestamp'2024-01-02 03:04:05.123456' AS t, timestamp_ntz'2024-01-02 03:04:05.000001' AS l`
	const want = `{"m":{"1":{"a":null}},"d":1.50,"n":null,"t":"2024-01-02T03:04:05.123456Z","l":"2024-01-02T03:04:05.000001"}`
	if got, err := must(newSession(t).SQL(t.Context(), query)).ToJSON().First(t.Context()); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestChildSession(t *testing.T) {
	parent := newSession(t)
	child := parent.NewSession()
	expect(t, parent, "CREATE TABLE shared AS SELECT 1 AS a", "")
	expect(t, parent, "CREATE TEMP VIEW own AS SELECT 2 AS a", "")
	expect(t, parent, "CREATE GLOBAL TEMP VIEW everyone AS SELECT 3 AS a", "")
	expect(t, child, "SET spark.sql.ansi.enabled = false", "")
	expect(t, child, "SELECT s.a, g.a, 1 / 0 FROM shared s, global_temp.everyone g", "1\t3\tNULL")
	expectError(t, child, "SELECT * FROM own", "TABLE_OR_VIEW_NOT_FOUND")
	check(t, child.Close())
	expectError(t, parent, "SELECT a / 0 FROM own", "DIVIDE_BY_ZERO")
}

func TestWarehouseIsMadeOnlyWhenNeeded(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "warehouse")
	session := newSession(t, sql.WithWarehouse(folder))
	expect(t, session, "SHOW TABLES", "")
	expect(t, session, "DROP TABLE IF EXISTS t", "")
	expect(t, session, "CREATE DATABASE IF NOT EXISTS default", "")
	if _, err := os.Stat(folder); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the warehouse was made: %v", err)
	}
}

func TestLeavingAndCancellingAQuery(t *testing.T) {
	frame, err := newSession(t).SQL(t.Context(), "SELECT * FROM range(1000000000000)")
	check(t, err)
	for _, err := range frame.Batches(t.Context()) {
		check(t, err)
		break
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, err = range frame.Batches(ctx) {
		cancel()
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled query ended with %v", err)
	}
}
