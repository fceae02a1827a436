package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gosql/gosql/cmd/gosql/internal/collector"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sql"
)

const usage = `gosql runs Spark SQL over files.

Usage:
  gosql [options] [FILE...]   a prompt on a terminal; otherwise runs standard input
  gosql [options] -e SQL      runs the statements in SQL
  gosql [options] -f FILE     runs the statements in FILE, or in standard input for -
  gosql serve [options]       a PostgreSQL endpoint; gosql serve --help lists its options
  gosql submit [options]      runs a program or SQL on a cluster; it too has --help

Each FILE, which is CSV, JSON or Parquet, becomes a table named after it.
-e and -f may be repeated, and run in order in one session.

Options:
  --format NAME         table (the default), csv, json, markdown or hive
  --keep-going          report an error and go on; the exit status is still 1
  --master MASTER       local[*] (the default), local[N], spark://HOST:7077, yarn or k8s://URL
  --num-executors N, --executor-cores N, --executor-memory SIZE, --total-executor-cores N
                        on a cluster; the default is 2 executors, of 1 core and 1g each
  --conf KEY=VALUE      a setting; SET -v lists them
  --dialect NAME        spark (the default), postgres or mysql
  --memory-limit SIZE   such as 512MB or 4GB; the default is 3/4 of the machine's
  --warehouse DIR       where tables are kept; the default is ./gosql-warehouse
  --ui ADDRESS|on|off   the web UI; on, for the prompt, at 127.0.0.1:4040 or the next free port
  --completion SHELL    prints the completion script for bash, zsh or fish
  --version, --help

Environment:
  GOSQL_HISTORY=FILE      the prompt's history; the default is ~/.gosql_history, and empty is none
  NO_COLOR=1              turns colours off
  GOSQL_SIMD=avx2|off     caps the vector instructions that are used
  GOSQL_CPUPROFILE=FILE   writes a CPU profile

Examples:
  gosql sales.csv events.parquet
  gosql sales.csv -e "SUMMARIZE sales"
  gosql --format csv -f report.sql > report.csv
  gosql -e "SELECT region, sum(amount) FROM 'sales.csv' GROUP BY region"
`

type flags struct {
	inputs []input
	// tables are the files that become tables.
	tables []string
	format string
	// ui is the value of --ui, and completion the script that --completion asks for.
	ui, completion string
	keepGoing      bool
	version        bool
	// settings are those of --conf, and of the options that stand for one.
	settings [][2]string
	// memoryLimit is the value of --memory-limit, and memoryBytes what it means.
	memoryLimit string
	memoryBytes int64
	// serve is nil unless the command is gosql serve, and submit unless it is gosql submit.
	serve  *serveFlags
	submit *submitFlags
}

const masterKey, warehouseKey = "spark.master", "spark.sql.warehouse.dir"

// commonSettings are the options of every command that stand for a setting.
var commonSettings = [][2]string{
	{"master", masterKey},
	{"warehouse", warehouseKey},
	{"dialect", "gosql.dialect"},
	{"num-executors", "spark.executor.instances"},
	{"executor-cores", "spark.executor.cores"},
	{"executor-memory", "spark.executor.memory"},
	{"total-executor-cores", "spark.cores.max"},
}

// An input is the text of -e, or the file of -f.
type input struct {
	text, file string
}

func parseFlags(args []string) (*flags, error) {
	f := &flags{format: "table"}
	set := flag.NewFlagSet("gosql", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	switch {
	case len(args) > 0 && args[0] == "serve":
		f.serve, args = &serveFlags{}, args[1:]
		f.serve.declare(set)
	case len(args) > 0 && args[0] == "submit":
		f.submit, args = &submitFlags{}, args[1:]
		f.submit.declare(set)
		f.declareSettings(set, submitSettings)
		f.declareShell(set)
	default:
		f.declareShell(set)
	}
	f.declareSettings(set, commonSettings)
	set.Func("memory-limit", "", func(size string) (err error) {
		f.memoryLimit = size
		if f.memoryBytes, err = memory.ParseSize(size); err == nil {
			collector.Limit(f.memoryBytes)
		}
		return err
	})
	set.Func("conf", "", func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return errors.New("the form is KEY=VALUE")
		}
		f.settings = append(f.settings, [2]string{strings.TrimSpace(key), value})
		return nil
	})
	set.Func("ui", "", func(address string) error {
		f.ui = address
		if address != "on" && address != "off" && !strings.Contains(address, ":") {
			return errors.New("it must be on, off or an address such as 127.0.0.1:4040")
		}
		return nil
	})
	if f.submit != nil {
		if err := set.Parse(args); err != nil {
			return f, err
		}
		return f, f.finishSubmit(set)
	}
	for {
		if err := set.Parse(args); err != nil || set.NArg() == 0 {
			return f, err
		}
		file := set.Arg(0)
		if f.serve != nil || looksLikeSQL(file) {
			return nil, fmt.Errorf("unexpected argument %q; give SQL with -e, or a file with -f", file)
		}
		f.tables = append(f.tables, file)
		args = set.Args()[1:]
	}
}

// declareSettings declares options, each a name and the key of the setting that it stands for.
func (f *flags) declareSettings(set *flag.FlagSet, options [][2]string) {
	for _, option := range options {
		set.Func(option[0], "", func(value string) error {
			f.settings = append(f.settings, [2]string{option[1], value})
			if value == "" {
				return errors.New("it is empty")
			}
			return nil
		})
	}
}

// looksLikeSQL reports whether an argument is a script or a statement, rather than data.
func looksLikeSQL(argument string) bool {
	_, err := os.Stat(argument)
	return strings.HasSuffix(strings.ToLower(argument), ".sql") || err != nil && strings.HasPrefix(strings.ToLower(argument), "select ")
}

// sessionOptions returns those of the flags. Without --ui, the web UI is on if the session is one that lasts.
func (f *flags) sessionOptions(lasting bool) []sql.Option {
	options := []sql.Option{sql.WithMemoryLimit(f.memoryBytes)}
	for _, setting := range f.settings {
		options = append(options, sql.WithConfig(setting[0], setting[1]))
	}
	switch {
	case f.ui == "on", f.ui == "" && lasting:
		return append(options, sql.WithUI(""))
	case f.ui == "off", f.ui == "":
		return options
	}
	return append(options, sql.WithUI(f.ui))
}

// declareShell declares the options for running statements.
func (f *flags) declareShell(set *flag.FlagSet) {
	set.BoolVar(&f.keepGoing, "keep-going", false, "")
	set.BoolVar(&f.version, "version", false, "")
	set.Func("e", "", func(text string) error {
		f.inputs = append(f.inputs, input{text: text})
		return nil
	})
	set.Func("f", "", func(file string) error {
		f.inputs = append(f.inputs, input{file: file})
		if file == "" {
			return errors.New("it is empty")
		}
		return nil
	})
	set.Func("format", "", func(name string) error {
		f.format = strings.ToLower(name)
		_, err := formatNamed(name)
		return err
	})
	set.Func("completion", "", func(shell string) (err error) {
		f.completion, err = completionScript(shell)
		return err
	})
}
