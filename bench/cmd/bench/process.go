package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// sample is the cost of one run.
type sample struct {
	Wall    time.Duration
	PeakRSS int64 // bytes
}

// launchCommand is the internal first argument that selects launch.
const launchCommand = "-launch"

// measure runs argv in dir as a fresh process whose standard output goes to a file.
//
// Linux starts a child's peak RSS at its parent's, and this process grows as it
// checks answers. So a new, small copy of it starts and measures the engine.
func measure(ctx context.Context, cfg config, dir, stdout string, argv []string) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, cfg.timeout)
	defer cancel()
	var report, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, cfg.program("bench"), append([]string{launchCommand, stdout}, argv...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &report, &stderr
	cmd.Env = append(os.Environ(), "TZ=UTC")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); err != nil {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return sample{}, fmt.Errorf("timed out after %s", cfg.timeout)
		}
		if message := strings.TrimSpace(stderr.String()); message != "" {
			err = errors.New(message)
		}
		return sample{}, err
	}
	var s sample
	err := json.Unmarshal(report.Bytes(), &s)
	return s, err
}

// launch is the other side of measure. Its arguments are the output file and
// the command; it prints a sample as JSON and returns an exit status.
func launch(args []string) int {
	s, err := timeProcess(args[0], args[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(s)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func timeProcess(stdout string, argv []string) (sample, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	file, err := os.Create(stdout)
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = file.Close() }() // only the child writes to it
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, err
	}
	s := sample{Wall: time.Since(start), PeakRSS: cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		s.PeakRSS *= 1024
	}
	return s, nil
}
