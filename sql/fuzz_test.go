package sql_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// FuzzPlan takes any text through the parser, the analyzer, the optimizer with its checks, and the
// physical planner. Each may refuse it, but none may fail as a bug does.
func FuzzPlan(f *testing.F) {
	session, err := sql.NewSession(sql.WithWarehouse(f.TempDir()), sql.WithConfig("gosql.optimizer.validate", "true"))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = session.Close() })
	for _, name := range []string{"joins", "subqueries", "aggregates", "windows", "many_rows", "excluded_rows"} {
		cases, err := os.ReadFile(filepath.Join("../testdata/sql/queries", name))
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(cases)) {
			if strings.HasPrefix(line, "SELECT") || strings.HasPrefix(line, "WITH") {
				f.Add(line)
			} else if view, ok := strings.CutPrefix(line, "CREATE TEMP"); ok {
				if _, err := session.SQL(f.Context(), "CREATE OR REPLACE TEMP"+view); err != nil {
					f.Fatal(err)
				}
			}
		}
	}
	noFiles, err := fs.NewLimits(nil, nil, false)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, query string) {
		_, err := attempt(fs.WithLimits(t.Context(), noFiles), session, "EXPLAIN EXTENDED "+query)
		if class := sqlerr.ClassOf(err); err != nil && (class == "" || class == sqlerr.Internal) {
			t.Fatal(err)
		}
	})
}
