// Bench times gosql against DuckDB and Spark and checks its answers.
// Start it through the run script; README.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// config holds the command line and the settings from the environment.
type config struct {
	root  string // this module's directory; only read
	cache string // binaries, data and scratch files

	suite     string
	scale     float64
	layout    string
	queries   string
	only      []string
	gosql     string
	spark     bool
	runs      int
	threads   int
	timeout   time.Duration
	checkOnly bool
	keep      bool
	maxRatio  float64
	maxWorst  float64
	maxRSS    float64
	memoryMB  int
	master    string
	dialect   string
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == launchCommand {
		os.Exit(launch(os.Args[2:]))
	}
	cfg, err := parseConfig(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	passed := false
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		passed, err = runSuite(ctx, cfg)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if !passed {
		os.Exit(1)
	}
}

func parseConfig(args []string) (config, error) {
	cfg := config{root: os.Getenv("GOSQL_BENCH_ROOT"), cache: os.Getenv("GOSQL_BENCH_DIR")}
	if cfg.root == "" || cfg.cache == "" {
		return cfg, errors.New("start the harness through the run script")
	}
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	flags.Usage = func() {
		logf("usage: run tpch|tpcds|clicks|ops|io [options]")
		flags.PrintDefaults()
	}
	flags.Float64Var(&cfg.scale, "scale", 1, "data size; fractions are allowed")
	flags.StringVar(&cfg.layout, "layout", "", "rewrite the Parquet tables first: a `name` from layouts/ or a .sql file")
	flags.StringVar(&cfg.queries, "queries", "", "take the queries from this `directory` instead of the suite's")
	flags.StringVar(&cfg.gosql, "gosql", "", "`path` of the gosql binary; without it only the peers run")
	flags.IntVar(&cfg.runs, "runs", 3, "timed runs per query and engine; the best counts")
	flags.IntVar(&cfg.threads, "threads", runtime.NumCPU(), "threads for every engine")
	flags.DurationVar(&cfg.timeout, "timeout", 10*time.Minute, "limit for one run of gosql or DuckDB")
	flags.BoolVar(&cfg.checkOnly, "check-only", false, "run each query once and only check the answer")
	flags.BoolVar(&cfg.keep, "keep", false, "keep the scripts and answers even if all is well")
	flags.Float64Var(&cfg.maxRatio, "max-ratio", 0, "fail if the geometric mean of gosql/DuckDB times is above this")
	flags.Float64Var(&cfg.maxWorst, "max-worst", 0, "fail if any query's gosql/DuckDB time is above this")
	flags.Float64Var(&cfg.maxRSS, "max-rss-ratio", 0, "fail if the geometric mean of gosql/DuckDB peak RSS is above this")
	flags.IntVar(&cfg.memoryMB, "memory-limit", 0, "limit gosql and DuckDB to this many `MiB`; fail if gosql's RSS passes 1.25x that")
	flags.StringVar(&cfg.master, "master", "", "gosql's master, instead of local[THREADS]")
	flags.StringVar(&cfg.dialect, "dialect", "", "switch gosql to this dialect once the tables are declared")
	only := flags.String("only", "", "comma-separated query `names`, such as q01,q05")
	peers := flags.String("peers", "duckdb", "duckdb or duckdb,spark; DuckDB always runs, as the reference")

	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		cfg.suite, args = args[0], args[1:]
	}
	if err := flags.Parse(args); err != nil {
		return cfg, err
	}
	if cfg.suite == "" || flags.NArg() > 0 {
		flags.Usage()
		return cfg, errors.New("name one suite, before the options")
	}
	if *only != "" {
		cfg.only = strings.Split(*only, ",")
	}
	for peer := range strings.SplitSeq(*peers, ",") {
		if !slices.Contains([]string{"duckdb", "spark"}, peer) {
			return cfg, fmt.Errorf("unknown peer %q", peer)
		}
		cfg.spark = cfg.spark || peer == "spark"
	}
	return cfg, cfg.complete()
}

// complete validates the options and fills in what follows from them.
func (c *config) complete() error {
	if _, err := os.Stat(c.generator()); err != nil {
		return fmt.Errorf("unknown suite %q", c.suite)
	}
	if c.scale <= 0 || c.runs < 1 || c.threads < 1 || c.timeout <= 0 {
		return errors.New("--scale, --runs, --threads and --timeout must be positive")
	}
	if (c.maxRatio > 0 || c.maxWorst > 0 || c.maxRSS > 0) && (c.gosql == "" || c.checkOnly) {
		return errors.New("the --max options need --gosql and cannot go with --check-only")
	}
	if c.checkOnly {
		c.runs = 1
	}
	if c.master == "" {
		c.master = fmt.Sprintf("local[%d]", c.threads)
	}
	if c.queries == "" && c.suite != "tpch" && c.suite != "tpcds" {
		c.queries = filepath.Join(c.root, "suites", c.suite, "queries")
	}
	if c.gosql == "" {
		return nil
	}
	var err error
	c.gosql, err = findProgram(c.gosql)
	return err
}

func (c *config) scaleText() string {
	return strconv.FormatFloat(c.scale, 'f', -1, 64)
}

func (c *config) generator() string {
	return filepath.Join(c.root, "suites", c.suite, "generate.sql")
}

func (c *config) program(name string) string {
	return filepath.Join(c.cache, "bin", name)
}

// findProgram returns an absolute path, because engines run in a scratch directory.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// logf reports progress on standard error, leaving standard output to the table.
func logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}
