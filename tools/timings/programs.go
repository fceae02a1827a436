package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

func throughCommand(ctx context.Context, t *trial) (answer, error) {
	if t.feature.sql == "" {
		return answer{}, errNoSuchFeature
	}
	args := []string{"--format", "csv", "--warehouse", t.warehouse()}
	for _, statement := range t.expand(t.feature.sql) {
		args = append(args, "-e", statement)
	}
	return t.timeProgram(exec.CommandContext(ctx, t.gosql, args...))
}

func throughDuckDB(ctx context.Context, t *trial) (answer, error) {
	if t.feature.duckdb == "" {
		return answer{}, errNoSuchFeature
	}
	script := t.expand(t.feature.duckdb)
	last := &script[len(script)-1]
	*last = "COPY (" + *last + ") TO '/dev/stdout' (FORMAT csv)"
	return t.timeProgram(duckdbCommand(ctx, t.config, script))
}

func duckdbCommand(ctx context.Context, cfg config, script []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cfg.duckrun, strconv.Itoa(runtime.NumCPU()), "/dev/stdin")
	cmd.Stdin = strings.NewReader(strings.Join(script, ";\n"))
	return cmd
}

// timeProgram times a process that prints its result as CSV to a file.
func (t *trial) timeProgram(cmd *exec.Cmd) (_ answer, err error) {
	printed, err := os.Create(filepath.Join(t.scratch, "printed.csv"))
	if err != nil {
		return answer{}, err
	}
	defer func() { err = errors.Join(err, printed.Close()) }()
	cmd.Stdout = printed
	if _, err := t.timed(func() (answer, error) { return answer{}, runProgram(cmd) }); err != nil {
		return answer{}, err
	}
	if _, err := printed.Seek(0, io.SeekStart); err != nil {
		return answer{}, err
	}
	return answerOfCSV(printed)
}

func runProgram(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(), "TZ=UTC")
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %.300s", filepath.Base(cmd.Path), err, stderr.String())
	}
	return nil
}

func answerOfCSV(text io.Reader) (got answer, err error) {
	records := csv.NewReader(text)
	records.ReuseRecord = true
	if _, err := records.Read(); err != nil {
		return got, fmt.Errorf("reading the header: %w", err)
	}
	for {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			return got, nil
		}
		if err != nil {
			return got, err
		}
		first, err := strconv.ParseInt(record[0], 10, 64)
		if err != nil {
			first = int64(len(record[0]))
		}
		got.add(first)
	}
}
