// Ml compares gosql's machine learning with Spark's MLlib, in quality and in time.
//
// It writes the tables of ml/testdata/comparison/data.sql as Parquet. Each engine caches a table, warms up
// on a fifth of it, and is then timed fitting a case of cases.json to all of it. The command fails if
// coefficients differ by more than 1e-4, if another metric is more than 2% worse than Spark's, or if
// gosql is less than --min-speedup times as fast.
//
// Usage, in the folder bench:
//
//	SPARK_PYTHON=PATH go run ./cmd/ml --gosql PATH [options] [CASE ...]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
)

const comparison = "../ml/testdata/comparison"

type config struct {
	gosql, work         string
	rows, threads, runs int
	minSpeedup          float64
	record              bool
}

// A fitting is one model to fit.
type fitting struct {
	Name      string `json:"name"`
	Algorithm string `json:"algorithm"`
	// Train and Test name tables, and Label a column of them.
	Train string `json:"train"`
	Test  string `json:"test,omitempty"`
	Label string `json:"label,omitempty"`
	// Metric is coefficients, cost, accuracy or rmse.
	Metric  string                     `json:"metric"`
	Options map[string]json.RawMessage `json:"options,omitempty"`
	// Timed marks the cases that run unless others are named.
	Timed bool `json:"timed,omitempty"`
}

// A result has the metric, or all coefficients followed by the intercepts.
type result struct {
	Quality []float64 `json:"quality"`
	Seconds float64   `json:"seconds,omitempty"`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "ml:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var cfg config
	flag.StringVar(&cfg.gosql, "gosql", "gosql", "`path` of the gosql binary")
	flag.IntVar(&cfg.rows, "rows", 1_000_000, "rows to train on")
	flag.IntVar(&cfg.threads, "threads", 2, "cores of each engine")
	flag.IntVar(&cfg.runs, "runs", 1, "timed fits of each case, of which the quickest counts")
	flag.Float64Var(&cfg.minSpeedup, "min-speedup", 3, "fail if Spark's time over gosql's is below this in any case")
	flag.BoolVar(&cfg.record, "record", false, "only write Spark's results for all cases to spark.json, for the tests of package ml")
	flag.Parse()
	if cfg.rows < 2000 || cfg.threads < 1 || cfg.runs < 1 {
		return errors.New("--rows must be at least 2000, and --threads and --runs at least 1")
	}
	cases, err := chooseCases(flag.Args(), cfg.record)
	if err != nil {
		return err
	}
	if cfg.work, err = os.MkdirTemp("", "gosql-ml-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(cfg.work)) }()
	if err := generate(cfg, cases); err != nil {
		return err
	}
	if cfg.record {
		return record(cfg, cases)
	}
	return compare(cfg, cases)
}

func chooseCases(names []string, all bool) (cases []fitting, err error) {
	text, err := os.ReadFile(filepath.Join(comparison, "cases.json"))
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil || all {
		return cases, err
	}
	cases = slices.DeleteFunc(cases, func(c fitting) bool { return !slices.Contains(names, c.Name) && (len(names) > 0 || !c.Timed) })
	if len(cases) < len(names) {
		return nil, fmt.Errorf("not all of %q are in cases.json", names)
	}
	return cases, nil
}

func record(cfg config, cases []fitting) error {
	cfg.runs = 0
	results, err := runSpark(cfg, cases)
	if err != nil {
		return err
	}
	text, err := json.Marshal(struct {
		Rows    int               `json:"rows"`
		Results map[string]result `json:"results"`
	}{cfg.rows, results})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(comparison, "spark.json"), append(text, '\n'), 0o666)
}

func compare(cfg config, cases []fitting) error {
	spark, err := runSpark(cfg, cases)
	if err != nil {
		return err
	}
	fmt.Printf("%d rows, %d threads\n%-20s %8s %8s %8s  %s\n", cfg.rows, cfg.threads, "case", "gosql s", "Spark s", "speed-up", "quality")
	var failed []string
	for _, c := range cases {
		ours, err := runGosql(cfg, c)
		if err != nil {
			return err
		}
		theirs := spark[c.Name]
		verdict, good := judge(c.Metric, ours.Quality, theirs.Quality)
		speedup := theirs.Seconds / ours.Seconds
		fmt.Printf("%-20s %8.3f %8.3f %7.1fx  %s\n", c.Name, ours.Seconds, theirs.Seconds, speedup, verdict)
		if !good || speedup < cfg.minSpeedup {
			failed = append(failed, c.Name)
		}
	}
	if failed != nil {
		return fmt.Errorf("FAIL: %q", failed)
	}
	fmt.Println("PASS")
	return nil
}

func judge(metric string, ours, theirs []float64) (verdict string, good bool) {
	if len(ours) != len(theirs) || len(ours) == 0 {
		return fmt.Sprintf("%d numbers against Spark's %d", len(ours), len(theirs)), false
	}
	if metric == "coefficients" {
		most := 0.0
		for i := range ours {
			most = max(most, math.Abs(ours[i]-theirs[i]))
		}
		return fmt.Sprintf("coefficients differ by at most %.1e", most), most <= 1e-4
	}
	worse := ours[0]/theirs[0] - 1
	verdict = fmt.Sprintf("%s %.6g against Spark's %.6g (%+.2f%%)", metric, ours[0], theirs[0], 100*worse)
	if metric == "accuracy" {
		worse = -worse
	}
	return verdict, worse <= 0.02
}
