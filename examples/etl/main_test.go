package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gosql/gosql/sql"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type customer struct {
	ID            int
	Name, Country string
}

func setUp(t *testing.T) (session *sql.Session, folder, url string) {
	session, err := sql.NewSession()
	check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	folder = t.TempDir()
	url = "jdbc:sqlite:" + filepath.Join(folder, "shop.db")
	check(t, sql.FromSlice(session, []customer{{1, "North Mill", "NO"}, {2, "Sur Cafe", "PE"}}).Write().JDBC(t.Context(), url, "customers"))
	return session, folder, url
}

func TestETL(t *testing.T) {
	session, folder, url := setUp(t)
	orders := filepath.Join(folder, "orders.csv")
	out := filepath.Join(folder, "sales")
	check(t, os.WriteFile(orders, []byte("order_id,customer_id,day,amount\n1,2,2024-01-05,9.90\n2,1,2024-01-06,120\n3,7,2024-01-07,0.05\n"), 0o600))
	check(t, run(t.Context(), orders, url, out))

	rows, err := session.Read().Parquet(out).OrderBy("order_id").Collect(t.Context())
	check(t, err)
	if got := fmt.Sprint(rows); got != "[[1 2024-01-05 9.90 Sur Cafe PE] [2 2024-01-06 120.00 North Mill NO] [3 2024-01-07 0.05 <nil> unknown]]" {
		t.Errorf("the sales are %s", got)
	}
	if parts, _ := filepath.Glob(filepath.Join(out, "country=*", "part-*.parquet")); len(parts) != 3 {
		t.Errorf("the files are %v", parts)
	}
}

func TestCachedDatabaseTable(t *testing.T) {
	session, _, url := setUp(t)
	other, err := sql.NewSession()
	check(t, err)
	defer func() { _ = other.Close() }()
	cached := session.Read().JDBC(url, "customers").Cache()
	// Another program's row does not show until the session itself writes.
	for _, step := range []struct {
		writer *sql.Session
		want   int64
	}{{session, 3}, {other, 3}, {session, 5}} {
		check(t, sql.FromSlice(step.writer, []customer{{3, "East Dock", "JP"}}).Write().Mode(sql.Append).JDBC(t.Context(), url, "customers"))
		if got, err := cached.Count(t.Context()); got != step.want {
			t.Errorf("there are %d rows, not %d: %v", got, step.want, err)
		}
	}
}
