package main

import (
	"os"
	"strings"
	"testing"
)

func TestScriptWaitsForItsStreams(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in.json", []byte(`{"n": "one"}`), 0o666); err != nil {
		t.Fatal(err)
	}
	const create = "CREATE STREAMING TABLE IF NOT EXISTS t OPTIONS (trigger '1 hour') AS SELECT * FROM STREAM 'in.json' WITH (schema 'n INT')"
	var stdout, stderr strings.Builder
	status := run(t.Context(), []string{"-e", create}, nil, &stdout, &stderr)
	if status != statusFailed || !strings.Contains(stderr.String(), "MALFORMED_RECORD") {
		t.Errorf("a stream that fails gives status %d and %s", status, &stderr)
	}
	if err := os.WriteFile("in.json", []byte(`{"n": 1}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if status := run(t.Context(), []string{"-e", create + "; STOP STREAM t"}, nil, &stdout, &stderr); status != statusOK {
		t.Errorf("a stream that is stopped gives status %d and %s", status, &stderr)
	}
}
