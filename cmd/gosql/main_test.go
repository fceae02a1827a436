package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// TestCommand runs the cases in testdata. The first line of a case is the arguments, parted by
// bars, and the rest is standard input.
func TestCommand(t *testing.T) {
	datadriven.RunTest(t, "testdata/command", func(t *testing.T, d *datadriven.TestData) string {
		line, stdin, _ := strings.Cut(d.Input, "\n")
		args := append([]string{"--warehouse", t.TempDir(), "--conf", "spark.sql.session.timeZone=UTC"}, strings.Split(line, " | ")...)
		var stdout, stderr strings.Builder
		status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
		for line := range strings.Lines(stderr.String()) {
			stdout.WriteString("stderr: " + line)
		}
		return fmt.Sprintf("%sstatus %d", stdout.String(), status)
	})
}
