// Functions times every built-in function of gosql, beside DuckDB's where it has the same one.
//
// Each case of cases.txt is a query over one generated Parquet file. Its time is the CPU time (user and
// system) of a process with one thread, less that of the engine's start-up, and so includes the scan.
// The command fails if a function has no case, if a case fails, or if a ratio is above --max-ratio.
//
// Usage:
//
//	functions --gosql PATH [options] [FUNCTION ...]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type config struct {
	gosql, duckrun, data string
	rows, runs           int
	maxRatio             float64
	functions            []string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "functions:", err)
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
	flag.StringVar(&cfg.data, "data", filepath.Join(cache, "functions"), "`directory` of the generated files")
	flag.IntVar(&cfg.rows, "rows", 10_000_000, "rows in the table")
	flag.IntVar(&cfg.runs, "runs", 1, "runs of each query, of which the quickest counts")
	flag.Float64Var(&cfg.maxRatio, "max-ratio", 2, "fail if gosql's time over DuckDB's is above this in any case")
	flag.Parse()
	cfg.functions = flag.Args()
	if cfg.rows < 1 || cfg.runs < 1 {
		return cfg, errors.New("--rows and --runs must be at least 1")
	}
	return cfg, nil
}

func run() error {
	cfg, err := parseFlags()
	if err != nil {
		return err
	}
	cases, err := parseCases(casesText)
	if err != nil {
		return err
	}
	file := filepath.Join(cfg.data, fmt.Sprintf("%d-%08x.parquet", cfg.rows, crc32.ChecksumIEEE([]byte(dataScript))))
	if err := generate(cfg.duckrun, file, cfg.rows); err != nil {
		return err
	}
	gosql := newGosql(cfg.gosql, file)
	duckdb := newDuckDB(cfg.duckrun, file)
	listed, err := output(gosql.command("SHOW FUNCTIONS"))
	if err != nil {
		return err
	}
	if missing := uncovered(cases, append(strings.Fields(listed), cfg.functions...)); len(missing) > 0 {
		return fmt.Errorf("cases.txt has no case for: %s", strings.Join(missing, " "))
	}
	if err := errors.Join(gosql.calibrate(), duckdb.calibrate()); err != nil {
		return err
	}
	return compare(cfg, choose(cases, cfg.functions), gosql, duckdb)
}

// compare prints a line as each case ends, and then the totals.
func compare(cfg config, cases []timedCase, gosql, duckdb *engine) error {
	perRow := func(d time.Duration) float64 { return float64(d) / float64(cfg.rows) }
	var failures []error
	var timed, compared int
	var logRatios float64
	fmt.Printf("%-28s %12s %13s %6s\n", "function", "gosql ns/row", "DuckDB ns/row", "ratio")
	for _, c := range cases {
		ours, err := gosql.time(c.gosql, cfg.runs)
		var theirs time.Duration
		if err == nil && c.duckdb != "" {
			theirs, err = duckdb.time(c.duckdb, cfg.runs)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.label, err))
			continue
		}
		timed++
		if c.duckdb == "" {
			fmt.Printf("%-28s %12.1f %13s %6s\n", c.label, perRow(ours), "-", "-")
			continue
		}
		ratio := float64(ours) / float64(theirs)
		compared++
		logRatios += math.Log(ratio)
		fmt.Printf("%-28s %12.1f %13.1f %6.2f\n", c.label, perRow(ours), perRow(theirs), ratio)
		if ratio > cfg.maxRatio {
			failures = append(failures, fmt.Errorf("%s takes %.2f times DuckDB's time", c.label, ratio))
		}
	}
	fmt.Printf("\n%d cases timed on %d rows, %d compared\n", timed, cfg.rows, compared)
	if compared > 0 {
		fmt.Printf("geometric mean of the ratios: %.2f\n", math.Exp(logRatios/float64(compared)))
	}
	return errors.Join(failures...)
}
