package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sql"
)

const usage = `gosql runs Spark SQL over files.

Usage:
  gosql [options] [FILE...]   a prompt on a terminal; otherwise runs standard input
  gosql [options] -e SQL      runs the statements in SQL
  gosql [options] -f FILE     runs the statements in FILE, or in standard input for -
  gosql serve [options]       a PostgreSQL endpoint; gosql serve --help lists its options

Each FILE, which is CSV, JSON or Parquet, becomes a table named after it.
-e and -f may be repeated, and run in order in one session.

Options:
  --format NAME         table (the default), csv, json, markdown or hive
  --keep-going          report an error and go on; the exit status is still 1
  --master MASTER       local[*] (the default), local[N] or local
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
	session        []sql.Option
	// serve is nil unless the command is gosql serve.
	serve *serveFlags
}

// An input is the text of -e, or the file of -f.
type input struct {
	text, file string
}

func parseFlags(args []string) (*flags, error) {
	f := &flags{format: "table"}
	set := flag.NewFlagSet("gosql", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	option := func(name string, parse func(string) (sql.Option, error)) {
		set.Func(name, "", func(value string) error {
			if value == "" {
				return errors.New("it is empty")
			}
			option, err := parse(value)
			f.session = append(f.session, option)
			return err
		})
	}
	if len(args) > 0 && args[0] == "serve" {
		f.serve, args = &serveFlags{}, args[1:]
		f.serve.declare(set)
	} else {
		f.declareShell(set)
	}
	option("master", func(master string) (sql.Option, error) { return sql.WithMaster(master), nil })
	option("warehouse", func(folder string) (sql.Option, error) { return sql.WithWarehouse(folder), nil })
	option("dialect", func(name string) (sql.Option, error) { return sql.WithConfig("gosql.dialect", name), nil })
	option("memory-limit", func(size string) (sql.Option, error) {
		bytes, err := memory.ParseSize(size)
		if err == nil {
			limitCollector(bytes)
		}
		return sql.WithMemoryLimit(bytes), err
	})
	option("conf", func(pair string) (sql.Option, error) {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("the form is KEY=VALUE")
		}
		return sql.WithConfig(strings.TrimSpace(key), value), nil
	})
	set.Func("ui", "", func(address string) error {
		if f.ui = address; address != "on" && address != "off" && !strings.Contains(address, ":") {
			return errors.New("it must be on, off or an address such as 127.0.0.1:4040")
		}
		return nil
	})
	for {
		if err := set.Parse(args); err != nil || set.NArg() == 0 {
			return f, err
		}
		file := set.Arg(0)
		if f.serve != nil || looksLikeSQL(file) {
			return nil, fmt.Errorf("unexpected argument %q; give SQL with -e, or a file with -f", file)
		}
		f.tables, args = append(f.tables, file), set.Args()[1:]
	}
}

// looksLikeSQL reports whether an argument is a script or a statement, rather than data.
func looksLikeSQL(argument string) bool {
	_, err := os.Stat(argument)
	return strings.HasSuffix(strings.ToLower(argument), ".sql") || err != nil && strings.HasPrefix(strings.ToLower(argument), "select ")
}

// sessionOptions returns those of the flags. Without --ui, the web UI is on if the session is one that lasts.
func (f *flags) sessionOptions(lasting bool) []sql.Option {
	switch {
	case f.ui == "on", f.ui == "" && lasting:
		return append(f.session, sql.WithUI(""))
	case f.ui == "off", f.ui == "":
		return f.session
	}
	return append(f.session, sql.WithUI(f.ui))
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
		if f.inputs = append(f.inputs, input{file: file}); file == "" {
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
