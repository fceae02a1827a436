package streaming_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

// master is where the tests run. Set GOSQL_TEST_MASTER to local-cluster[2,1] to have executors run them.
var master = cmp.Or(os.Getenv("GOSQL_TEST_MASTER"), "local[2]")

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is a session and a folder, which statements call $TMP.
type site struct {
	*sql.Session
	t      testing.TB
	folder string
}

func newSite(t testing.TB, options ...sql.Option) *site {
	return siteAt(t, t.TempDir(), options...)
}

func siteAt(t testing.TB, folder string, options ...sql.Option) *site {
	usual := []sql.Option{
		sql.WithMaster(master), sql.WithWarehouse(filepath.Join(folder, "warehouse")),
		sql.WithConfig("spark.sql.session.timeZone", "UTC"), sql.WithConfig("gosql.partitions", "2"),
	}
	session, err := sql.NewSession(append(usual, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return &site{Session: session, t: t, folder: filepath.ToSlash(folder)}
}

func (s *site) path(name string) string {
	return s.folder + "/" + name
}

// put makes a file appear whole.
func (s *site) put(name, content string) {
	s.t.Helper()
	check(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	check(s.t, os.WriteFile(s.path(".partial"), []byte(content), 0o666))
	check(s.t, os.Rename(s.path(".partial"), s.path(name)))
}

func (s *site) frame(statement string) (*sql.DataFrame, error) {
	return s.SQL(s.t.Context(), strings.ReplaceAll(statement, "$TMP", s.folder))
}

// attempt runs a statement, and returns its rows as [sortedRows] does.
func (s *site) attempt(statement string) (string, error) {
	frame, err := s.frame(statement)
	if err != nil {
		return "", err
	}
	return sortedRows(s.t.Context(), frame)
}

func (s *site) run(statement string) string {
	s.t.Helper()
	rows, err := s.attempt(statement)
	check(s.t, err)
	return rows
}

func (s *site) expect(statement, want string) {
	s.t.Helper()
	if got := s.run(statement); got != want {
		s.t.Errorf("%s\n got %s\nwant %s", statement, got, want)
	}
}

// refuse expects an error of a class, whose text has all the words.
func (s *site) refuse(statement, class string, words ...string) {
	s.t.Helper()
	_, err := s.attempt(statement)
	if sql.ErrorClass(err) != class || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		s.t.Errorf("%s\n got %v\nwant %s with %q", statement, err, class, words)
	}
}

// sortedRows returns rows in one line, as in "1 a; 2 b". It shows a time in the first hour of 1970 as minutes and seconds.
func sortedRows(ctx context.Context, frame *sql.DataFrame) (string, error) {
	var rows []string
	for batch, err := range frame.Batches(ctx) {
		if err != nil {
			return "", err
		}
		for row := range batch.Rows {
			cells := make([]string, len(batch.Columns))
			for i, column := range batch.Columns {
				cells[i] = text.Format(column.Value(row), text.Hive, frame.TimeZone())
			}
			rows = append(rows, strings.ReplaceAll(strings.Join(cells, " "), "1970-01-01 00:", ""))
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, "; "), nil
}
