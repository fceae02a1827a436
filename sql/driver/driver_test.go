package driver_test

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"log"
	"reflect"
	"testing"
	"time"

	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/driver"
)

func Example() {
	db, err := stdsql.Open("gosql", "master=local[2]")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	var total int
	if err := db.QueryRow("SELECT sum(id) FROM range(100) WHERE id < ?", 5).Scan(&total); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output: 10
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T) *stdsql.DB {
	return openAt(t, t.TempDir())
}

func TestValuesAndTypes(t *testing.T) {
	instant := time.Date(2024, 2, 29, 1, 2, 3, 0, time.UTC)
	rows := must(open(t).Query("SELECT 1Y, 0.5F, ?, ?, ?, ?, ?, DATE '2024-02-29', array(1, 2), NULL",
		scalar.NewDecimal(1250, 2), "it's", []byte{1}, instant, stdsql.NullInt64{Int64: 7, Valid: true}))
	defer func() { _ = rows.Close() }()
	var names []string
	columns := must(rows.ColumnTypes())
	got, targets := make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names = append(names, column.DatabaseTypeName())
		targets[i] = &got[i]
	}
	if !rows.Next() || rows.Scan(targets...) != nil || rows.Next() || rows.Err() != nil {
		t.Fatal("there is not one row", rows.Err())
	}
	if want := []any{int64(1), 0.5, "12.50", "it's", []byte{1}, instant, int64(7), instant.Truncate(24 * time.Hour), "[1, 2]", nil}; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
	precision, scale, _ := columns[2].DecimalSize()
	if got := fmt.Sprint(names, precision, scale); got != "[TINYINT FLOAT DECIMAL STRING BINARY TIMESTAMP BIGINT DATE ARRAY<INT> VOID] 4 2" {
		t.Errorf("the types are %s", got)
	}
}

func TestStatements(t *testing.T) {
	db := open(t)
	db.SetMaxIdleConns(0)
	must(db.Exec("CREATE TABLE t (n INT, s STRING)"))
	must(db.Exec("CREATE TEMP VIEW v AS SELECT * FROM t"))
	insert := must(db.Prepare("INSERT INTO t VALUES (:n, :s)"))
	must(insert.Exec(stdsql.Named("s", "'; DROP TABLE t; --"), stdsql.Named("n", 3)))
	var price scalar.Decimal
	var text string
	if err := db.QueryRow("SELECT n * 1.10, s FROM v LIMIT ?", 1).Scan(&price, &text); err != nil || price.String() != "3.30" || text != "'; DROP TABLE t; --" {
		t.Errorf("got %v %q, %v", price, text, err)
	}
	if _, err := db.Exec("SELECT 1 / id FROM range(2)"); sql.ErrorClass(err) != "DIVIDE_BY_ZERO" {
		t.Errorf("Exec gave %v", err)
	}
	for _, name := range []string{"data.db", "mastr=local", "master=a&master=b", "memory_limit=1GB"} {
		if _, err := stdsql.Open("gosql", name); sql.ErrorClass(err) != "INVALID_CONF_VALUE" {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestStreaming(t *testing.T) {
	session := must(sql.NewSession())
	defer func() { _ = session.Close() }()
	db := stdsql.OpenDB(driver.NewConnector(session))
	rows := must(db.Query("SELECT id, if(id % 7 = 0, NULL, string(id)), 1 / (300000 - id) FROM range(300001)"))
	next := 0
	for ; rows.Next(); next++ {
		var id int
		var text stdsql.NullInt64
		if err := rows.Scan(&id, &text, new(float64)); err != nil || id != next || text.Valid != (id%7 != 0) || text.Valid && text.Int64 != int64(id) {
			t.Fatalf("row %d is %d %v, %v", next, id, text, err)
		}
	}
	if sql.ErrorClass(rows.Err()) != "DIVIDE_BY_ZERO" || next == 0 {
		t.Errorf("after %d rows: %v", next, rows.Err())
	}
	const endless = "SELECT * FROM range(1000000000000)"
	if err := db.QueryRow(endless).Scan(&next); err != nil || next != 0 {
		t.Errorf("the first row is %d, %v", next, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for rows = must(db.QueryContext(ctx, endless)); rows.Next(); {
		cancel()
	}
	if !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("cancelling gave %v", rows.Err())
	}
}
