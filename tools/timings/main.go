// Timings runs each feature of gosql through each of its interfaces, on four shapes of data, beside DuckDB.
//
// It prints a Markdown table of wall times for each shape, and fails if two interfaces disagree on an answer.
// bench/README.md has the method.
//
// Usage:
//
//	timings --gosql PATH [options] [FEATURE ...]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/profile"
)

type config struct {
	gosql, duckrun, data string
	shapes, interfaces   string
	runs                 int
	timeout              time.Duration
}

// An answer stands for a result: its number of rows, and the sum of its first column. Text counts as its length.
type answer struct {
	rows, sum int64
}

func (a *answer) add(first int64) {
	a.rows++
	a.sum += first
}

// errNoSuchFeature is the result of an interface that does not offer a feature.
var errNoSuchFeature = errors.New("no such feature")

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "timings:", err)
		os.Exit(1)
	}
}

func parseFlags() (config, error) {
	var cfg config
	cache, err := os.UserCacheDir()
	if err != nil {
		return cfg, err
	}
	cache = cmp.Or(os.Getenv("GOSQL_BENCH_DIR"), filepath.Join(cache, "gosql-bench"))
	flag.StringVar(&cfg.gosql, "gosql", "gosql", "`path` of the gosql binary")
	flag.StringVar(&cfg.duckrun, "duckrun", filepath.Join(cache, "bin", "duckrun"), "`path` of the duckrun binary")
	flag.StringVar(&cfg.data, "data", filepath.Join(cache, "timings"), "`directory` of the generated files")
	flag.StringVar(&cfg.shapes, "shapes", "", "only these `shapes`, with commas between")
	flag.StringVar(&cfg.interfaces, "interfaces", "", "only these `interfaces`, with commas between")
	flag.IntVar(&cfg.runs, "runs", 2, "runs of each case, of which the quickest counts")
	flag.DurationVar(&cfg.timeout, "timeout", 2*time.Minute, "the longest that one run may take")
	flag.Parse()
	if cfg.runs < 1 {
		return cfg, errors.New("--runs must be at least 1")
	}
	return cfg, nil
}

func run() (err error) {
	cfg, err := parseFlags()
	if err != nil {
		return err
	}
	stopProfile, err := profile.Start(".timings")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()
	chosenInterfaces := choose(interfaces, func(i userInterface) string { return i.name }, cfg.interfaces)
	chosenFeatures := choose(features, func(f feature) string { return f.name }, strings.Join(flag.Args(), ","))
	var failures []error
	for _, s := range choose(shapes, func(s shape) string { return s.name }, cfg.shapes) {
		if err := s.generate(cfg); err != nil {
			return err
		}
		fmt.Printf("\n| %s, in ms |", s.title)
		for _, i := range chosenInterfaces {
			fmt.Printf(" %s |", i.name)
		}
		fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(chosenInterfaces)))
		for _, f := range chosenFeatures {
			failures = append(failures, printRow(cfg, s, f, chosenInterfaces))
		}
	}
	return errors.Join(failures...)
}

// choose returns the items that the comma-separated list names, or all if it is empty.
func choose[T any](items []T, name func(T) string, list string) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return list != "" && !slices.Contains(strings.Split(list, ","), name(item))
	})
}

// printRow times a feature through each interface, and compares their answers.
func printRow(cfg config, s shape, f feature, through []userInterface) error {
	var failures []error
	var agreed *answer
	fmt.Printf("| %s |", f.name)
	defer fmt.Println()
	for _, i := range through {
		got, elapsed, err := bestOf(cfg, s, f, i)
		if err == nil && agreed != nil && got != *agreed {
			err = fmt.Errorf("got %+v, where the others got %+v", got, *agreed)
		}
		switch {
		case errors.Is(err, errNoSuchFeature):
			fmt.Print(" |")
		case err != nil:
			fmt.Print(" failed |")
			failures = append(failures, fmt.Errorf("%s of %s through %s: %w", f.name, s.name, i.name, err))
		default:
			agreed = &got
			fmt.Printf(" %s |", milliseconds(elapsed))
		}
	}
	return errors.Join(failures...)
}

func milliseconds(d time.Duration) string {
	decimals := 0
	if d < 10*time.Millisecond {
		decimals = 1
	}
	return fmt.Sprintf("%.*f", decimals, d.Seconds()*1000)
}

func bestOf(cfg config, s shape, f feature, i userInterface) (got answer, best time.Duration, err error) {
	for n := range cfg.runs {
		t := trial{config: cfg, shape: s, feature: f}
		if got, err = t.run(i); err != nil {
			return got, 0, err
		}
		if n == 0 || t.elapsed < best {
			best = t.elapsed
		}
	}
	return got, best, nil
}

// A trial is one run of a feature on a shape. It starts from nothing: a new process or session, and an empty folder.
type trial struct {
	config
	shape   shape
	feature feature
	scratch string
	elapsed time.Duration
}

func (t *trial) run(through userInterface) (got answer, err error) {
	if t.scratch, err = os.MkdirTemp(t.data, "run-"); err != nil {
		return got, err
	}
	debug.FreeOSMemory()
	ctx, cancel := context.WithTimeout(context.Background(), t.timeout)
	defer cancel()
	got, err = through.run(ctx, t)
	return got, errors.Join(err, os.RemoveAll(t.scratch))
}

// timed runs the part of a trial that counts.
func (t *trial) timed(work func() (answer, error)) (answer, error) {
	start := time.Now()
	got, err := work()
	t.elapsed = time.Since(start)
	return got, err
}

// input returns the folder that has the shape's rows in the format.
func (t *trial) input(format string) string {
	return filepath.Join(t.data, t.shape.name, format)
}

func (t *trial) output() string {
	return filepath.Join(t.scratch, "out")
}

func (t *trial) warehouse() string {
	return filepath.Join(t.scratch, "warehouse")
}

// expand returns the statements of a script, with the trial's folders in place of the variables.
func (t *trial) expand(script string) []string {
	folders := strings.NewReplacer(
		"$parcels", "'"+t.input("parquet")+"/*.parquet'",
		"$parquet", t.input("parquet"),
		"$csv", t.input("csv"),
		"$json", t.input("json"),
		"$out", t.output(),
	)
	return strings.Split(folders.Replace(script), ";")
}
