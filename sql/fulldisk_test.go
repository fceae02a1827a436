//go:build unix

package sql_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
)

// TestDiskFillsWhileSpilling lets no file grow past 2 MB, so that a write fails part of the way through.
// It does so in a process of its own, because go test keeps a longer log of this one.
func TestDiskFillsWhileSpilling(t *testing.T) {
	const inChild = "GOSQL_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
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
