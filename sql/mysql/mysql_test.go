package mysql_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/sqlerr"
)

func TestFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "halves.parquet")
	session := newSession(t)
	if _, err := run(session, "COPY (SELECT 7 / 2 AS half) TO '"+path+"'; CREATE TEMPORARY VIEW v USING parquet OPTIONS (path '"+path+"')"); err != nil {
		t.Fatal(err)
	}
	for _, table := range []string{"parquet.`" + path + "`", "'" + path + "' f", "v"} {
		rows, err := run(session, "SELECT TRIM('0' FROM '70') AS n, half FROM "+table)
		if want := [][]string{{"n", "half"}, {"7", "3.5000"}}; err != nil || !reflect.DeepEqual(rows, want) {
			t.Errorf("%s: got %v, %v", table, rows, err)
		}
	}
}

func TestParameters(t *testing.T) {
	frame, err := newSession(t).SQL(context.Background(), "SELECT ? AS a, '?' AS b, ? + 1 AS c HAVING ? AND c LIMIT ?", "x' --", "41", 1, 5)
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := collect(frame); err != nil || !reflect.DeepEqual(rows[1:], [][]string{{"x' --", "?", "42"}}) {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestExplain(t *testing.T) {
	rows, err := run(newSession(t), "EXPLAIN SELECT 7 / 2 LIMIT 0, 1")
	if err != nil || !strings.Contains(rows[1][0], "3.5000") {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestIncomplete(t *testing.T) {
	session := newSession(t)
	for text, want := range map[string]bool{
		"":                    false,
		"SELECT 1; # it's":    false,
		"SELECT 1--1;":        false,
		"SELECT 1 -- ;":       true,
		"SELECT '\\';":        true,
		"SELECT 1; /* ;":      true,
		"SELECT 1 /* /* */ ;": false,
	} {
		if got := session.Incomplete(text); got != want {
			t.Errorf("Incomplete(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const many = 20_000
	session := newSession(t)
	for name, test := range map[string]struct {
		query string
		class sqlerr.Class
	}{
		"parentheses": {"SELECT " + strings.Repeat("(", many) + "1" + strings.Repeat(")", many), sqlerr.LimitExceeded},
		"negations":   {"SELECT " + strings.Repeat("NOT ", many) + "1", sqlerr.LimitExceeded},
		"cases":       {"SELECT " + strings.Repeat("CASE WHEN 1 THEN ", many) + "1" + strings.Repeat(" END", many), sqlerr.LimitExceeded},
		"sum":         {"SELECT 1" + strings.Repeat(" + 1", many), sqlerr.LimitExceeded},
		"joins":       {"SELECT 1 FROM t" + strings.Repeat(", t", many), sqlerr.LimitExceeded},
		"list":        {"SELECT 1 IN (0" + strings.Repeat(", '2'", many/2) + ")", ""},
		"terms":       {"SELECT 1" + strings.Repeat(" OR 0", many), ""},
		"union":       {"SELECT 1" + strings.Repeat(" UNION ALL SELECT 'a'", 1000), ""},
		"greatest":    {"SELECT " + strings.Repeat("GREATEST(2, ", 100) + "1" + strings.Repeat(")", 100), ""},
		"nullif":      {"SELECT " + strings.Repeat("NULLIF(", 100) + "1" + strings.Repeat(", 2)", 100), ""},
		"timediff":    {"SELECT " + strings.Repeat("TIMEDIFF(t, CONCAT(", 50) + "t" + strings.Repeat("))", 50) + " FROM (SELECT '1:00' t) s", ""},
		"substring":   {"SELECT " + strings.Repeat("LPAD(", 100) + "1" + strings.Repeat(", 2, 'x')", 100), ""},
	} {
		if _, err := run(session, test.query); (err == nil) != (test.class == "") || err != nil && sqlerr.ClassOf(err) != test.class {
			t.Errorf("%s: got %.200v, want %q", name, err, test.class)
		}
	}
}

// FuzzQuery checks that no query gives an internal error.
func FuzzQuery(f *testing.F) {
	for _, name := range []string{"numbers", "conversions", "logic", "strings", "dates"} {
		cases, err := os.ReadFile(filepath.Join("testdata", "recorded", name))
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(cases)) {
			if query, ok := strings.CutPrefix(line, "SELECT "); ok {
				f.Add(query)
			}
		}
	}
	session := newSession(f)
	f.Fuzz(func(t *testing.T, query string) {
		frame, err := session.SQL(context.Background(), "SELECT "+query)
		if err == nil {
			_, err = collect(frame)
		}
		if err != nil && sqlerr.ClassOf(err) == sqlerr.Internal {
			t.Fatal(err)
		}
	})
}
