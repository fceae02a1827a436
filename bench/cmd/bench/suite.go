package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// engine names a system under test. It is also part of its scratch files' names.
type engine string

const (
	gosql     engine = "gosql"
	duckdb    engine = "duckdb"
	spark     engine = "spark"
	reference engine = "reference" // DuckDB's untimed first run, whose answer is the right one
)

// outcome sums up one engine's runs of one query.
type outcome struct {
	sample       // the best time and the highest peak RSS
	failed error // the engine did not finish
	wrong  error // it finished with another answer
}

func (o outcome) ok() bool {
	return o.Wall > 0 && o.failed == nil && o.wrong == nil
}

func (o *outcome) add(s sample, err error) {
	if o.failed = err; err != nil {
		return
	}
	if o.Wall == 0 || s.Wall < o.Wall {
		o.Wall = s.Wall
	}
	o.PeakRSS = max(o.PeakRSS, s.PeakRSS)
}

// result holds the outcomes of one query. An engine that did not run has a zero outcome.
type result struct {
	name                 string
	gosql, duckdb, spark outcome
}

// runner executes queries, keeping scripts and answers in a scratch directory.
type runner struct {
	cfg     config
	data    dataset
	scratch string
}

// runSuite runs and reports every query, and says whether all was well.
func runSuite(ctx context.Context, cfg config) (bool, error) {
	queries, err := loadQueries(ctx, cfg)
	if err != nil {
		return false, err
	}
	r := runner{cfg: cfg}
	if r.data, err = prepareData(ctx, cfg); err != nil {
		return false, err
	}
	if r.scratch, err = os.MkdirTemp(cfg.cache, "run-"+cfg.suite+"-"); err != nil {
		return false, err
	}

	results := make([]result, len(queries))
	if cfg.spark {
		// Spark goes first, so that its JVM is gone when the others are timed.
		if err := r.runSpark(ctx, queries, results); err != nil {
			return false, err
		}
	}
	out := report{cfg: cfg, title: filepath.Base(r.data.dir)}
	out.printHeader()
	if !cfg.checkOnly {
		startup := result{name: "startup"}
		r.runProcesses(ctx, query{name: startup.name, spark: "SELECT 1", duckdb: "SELECT 1"}, &startup)
		out.printRow(startup)
	}
	for i, q := range queries {
		results[i].name = q.name
		r.runProcesses(ctx, q, &results[i])
		if err := ctx.Err(); err != nil {
			return false, err
		}
		out.printRow(results[i])
	}

	if wrong, failed := countProblems(results); wrong+failed > 0 || cfg.keep {
		logf("scripts and answers are in %s", r.scratch)
	} else if err := os.RemoveAll(r.scratch); err != nil {
		return false, err
	}
	return out.printSummary(results), nil
}

func (r runner) runSpark(ctx context.Context, queries []query, results []result) error {
	peer, err := startSpark(ctx, r.cfg, r.scratch)
	if err != nil {
		return err
	}
	for i, q := range queries {
		runs := r.cfg.runs
		if i == 0 && !r.cfg.checkOnly {
			runs++ // the very first run only warms the JVM
		}
		o := &results[i].spark
		for run := 0; run < runs && o.failed == nil && ctx.Err() == nil; run++ {
			setup, body := q.sparkStatements(r.data, r.path(q, spark, "out"))
			o.add(peer.run(sparkRequest{Setup: setup, Body: body, Answer: r.path(q, spark, "csv")}))
			o.failed = r.finishRun(ctx, q, spark, o.failed)
		}
		logf("spark %s: %.1f s %s", q.name, o.Wall.Seconds(), problem(spark, *o))
	}
	return peer.close()
}

// runProcesses makes the reference answer, which also warms the page cache, and
// then times gosql and DuckDB in alternating order. Every answer is checked.
func (r runner) runProcesses(ctx context.Context, q query, res *result) {
	if _, res.duckdb.failed = r.runOnce(ctx, q, reference); res.duckdb.failed != nil {
		return
	}
	if res.spark.ok() {
		res.spark.wrong = r.check(q, spark)
	}
	outcomes := map[engine]*outcome{gosql: &res.gosql, duckdb: &res.duckdb}
	var engines []engine
	if r.cfg.gosql != "" {
		engines = append(engines, gosql)
	}
	if !r.cfg.checkOnly {
		engines = append(engines, duckdb)
	}
	for range r.cfg.runs {
		for _, e := range engines {
			o := outcomes[e]
			if o.failed != nil || o.wrong != nil {
				continue
			}
			o.add(r.runOnce(ctx, q, e))
			if o.failed == nil {
				o.wrong = r.check(q, e)
			}
		}
		slices.Reverse(engines)
	}
}

// runOnce runs q in a fresh gosql or DuckDB process.
func (r runner) runOnce(ctx context.Context, q query, e engine) (sample, error) {
	path, out := r.path(q, e, "sql"), r.path(q, e, "out")
	script := q.duckdbScript(r.data, out)
	argv := r.duckdbCommand(path)
	if e == duckdb && r.cfg.memoryMB > 0 {
		script = fmt.Sprintf("SET memory_limit = '%dMiB';\n%s", r.cfg.memoryMB, script)
	}
	if e == gosql {
		script = q.gosqlScript(r.data, out, r.cfg.dialect)
		argv = r.gosqlCommand(path)
	} else if q.readBack != "" {
		// DuckDB does not create the directory for a single output file.
		if err := os.MkdirAll(out, 0o755); err != nil {
			return sample{}, err
		}
	}
	if err := os.WriteFile(path, []byte(script), 0o644); err != nil {
		return sample{}, err
	}
	s, err := measure(ctx, r.cfg, r.scratch, r.path(q, e, "csv"), argv)
	return s, r.finishRun(ctx, q, e, err)
}

// finishRun turns the files that a writing query left into its answer, and
// removes them for the next run. It passes on the run's own error.
func (r runner) finishRun(ctx context.Context, q query, e engine, runErr error) error {
	if q.readBack == "" || runErr != nil {
		return runErr
	}
	path, out := r.path(q, e, "check.sql"), r.path(q, e, "out")
	if err := os.WriteFile(path, []byte(q.readBackScript(out)), 0o644); err != nil {
		return err
	}
	if _, err := measure(ctx, r.cfg, r.scratch, r.path(q, e, "csv"), r.duckdbCommand(path)); err != nil {
		return fmt.Errorf("reading the output back: %w", err)
	}
	return os.RemoveAll(out)
}

func (r runner) check(q query, e engine) error {
	sql := q.spark
	if q.readBack != "" {
		sql = q.readBack
	}
	return checkFiles(sql, r.path(q, reference, "csv"), r.path(q, e, "csv"))
}

func (r runner) gosqlCommand(script string) []string {
	argv := []string{r.cfg.gosql, "--master", r.cfg.master, "--format", "csv", "-f", script}
	if r.cfg.memoryMB > 0 {
		argv = append(argv, "--memory-limit", fmt.Sprintf("%dMB", r.cfg.memoryMB))
	}
	return argv
}

func (r runner) duckdbCommand(script string) []string {
	return []string{r.cfg.program("duckrun"), strconv.Itoa(r.cfg.threads), script}
}

func (r runner) path(q query, e engine, extension string) string {
	return filepath.Join(r.scratch, fmt.Sprintf("%s.%s.%s", q.name, e, extension))
}
