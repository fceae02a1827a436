package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed data.sql
var dataScript string

// An engine runs a query over the table t in a process of its own, with one thread.
type engine struct {
	command func(query string) *exec.Cmd
	// startUp is the CPU time of a query that does nothing.
	startUp time.Duration
}

func newGosql(program, file string) *engine {
	return &engine{command: func(query string) *exec.Cmd {
		view := fmt.Sprintf("CREATE TEMP VIEW t AS SELECT * FROM parquet.`%s`", strings.ReplaceAll(file, "`", "``"))
		return exec.Command(program, "--master", "local[1]", "--format", "hive", "-e", view, "-e", query)
	}}
}

func newDuckDB(duckrun, file string) *engine {
	return &engine{command: func(query string) *exec.Cmd {
		const script = "CREATE VIEW t AS FROM read_parquet(%s); COPY (%s) TO '/dev/stdout' (FORMAT csv, HEADER false)"
		return duckScript(duckrun, fmt.Sprintf(script, duckString(file), query))
	}}
}

func duckScript(duckrun, script string) *exec.Cmd {
	cmd := exec.Command(duckrun, "1", "/dev/stdin")
	cmd.Stdin = strings.NewReader(script)
	return cmd
}

func duckString(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// calibrate measures the engine's start-up.
func (e *engine) calibrate() (err error) {
	e.startUp, err = e.time("SELECT 1", 3)
	return err
}

// time returns the least CPU time of some runs of the query, without the engine's start-up.
func (e *engine) time(query string, runs int) (time.Duration, error) {
	least := time.Duration(1<<63 - 1)
	for range runs {
		cmd := e.command(query)
		if _, err := output(cmd); err != nil {
			return 0, err
		}
		least = min(least, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	return max(least-e.startUp, time.Millisecond), nil
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), "TZ=UTC")
	out, err := cmd.Output()
	if err != nil {
		message, _, _ := strings.Cut(stderr.String(), "\n")
		return "", fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, message)
	}
	return string(out), nil
}

// generate writes the table's Parquet file, unless it is there.
func generate(duckrun, file string, rows int) error {
	if _, err := os.Stat(file); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	partial := file + ".partial"
	script := strings.NewReplacer("$rows", strconv.Itoa(rows), "$file", duckString(partial)).Replace(dataScript)
	if _, err := output(duckScript(duckrun, script)); err != nil {
		return err
	}
	return os.Rename(partial, file)
}
