//go:build unix

package sql_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
)

// TestDiskFillsWhileSpilling lets no file of the process grow past 2 MB, so that a write fails part of the way through.
func TestDiskFillsWhileSpilling(t *testing.T) {
	folder := t.TempDir()
	session := largeSession(t, sql.WithMemoryLimit(smallLimit), sql.WithConfig("spark.local.dir", folder))
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: usual.Max}))
	for _, query := range largeQueries {
		expectError(t, session, query, "SPILL_FAILED")
	}
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	if left, err := os.ReadDir(folder); len(left) > 0 || err != nil || engine.Public.Session(session).Memory.Used() > 0 {
		t.Errorf("the queries left %v and %d reserved bytes: %v", left, engine.Public.Session(session).Memory.Used(), err)
	}
	expect(t, session, "SELECT count(DISTINCT s) FROM t", "900000")
}
