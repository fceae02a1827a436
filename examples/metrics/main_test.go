package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A removingWriter deletes the log when the first answer arrives, so the second must come from the cache.
type removingWriter struct {
	strings.Builder
	path string
}

func (w *removingWriter) Write(p []byte) (int, error) {
	if err := os.RemoveAll(w.path); err != nil {
		return 0, err
	}
	return w.Builder.Write(p)
}

func TestRunReadsTheLogOnce(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	out := &removingWriter{path: filepath.Join(dir, "metrics.log")}
	if err := run(t.Context(), "local[2]", out.path, out); err != nil {
		t.Fatal(err)
	}
	if want := "mean cpu.user\t30.25\ndb-1\t2\nweb-1\t3\nweb-2\t1\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestBadLineIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.log")
	if err := os.WriteFile(path, []byte("now web-1 cpu.user high\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := run(t.Context(), "local", path, new(strings.Builder)); !strings.Contains(fmt.Sprint(err), "cpu.user high") {
		t.Errorf("got %v", err)
	}
}
