// Command gosql runs Spark SQL over files. Run it with --help for its options.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/gosql/gosql/cmd/gosql/internal/repl"
	_ "github.com/gosql/gosql/graph" // the table functions on graphs
	"github.com/gosql/gosql/internal/cpu"
	"github.com/gosql/gosql/internal/profile"
	"github.com/gosql/gosql/internal/sqlerr"
	_ "github.com/gosql/gosql/ml" // CREATE MODEL and predict
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
	_ "github.com/gosql/gosql/sql/mysql"    // registers the dialect
	_ "github.com/gosql/gosql/sql/postgres" // the postgres dialect
)

// The exit statuses.
const (
	statusOK = iota
	statusFailed
	statusUsage
)

func main() {
	cluster.Init()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run is the whole command. It returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	flags, err := parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp) && flags.serve != nil:
		_, err = io.WriteString(stdout, serveUsage)
	case errors.Is(err, flag.ErrHelp) && flags.submit != nil:
		_, err = io.WriteString(stdout, submitUsage)
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(stdout, usage)
	case err != nil:
		report(stderr, sqlerr.New("INVALID_USAGE", "%w", err).WithHint("gosql --help lists the options."))
		return statusUsage
	case flags.completion != "":
		_, err = io.WriteString(stdout, flags.completion)
	case flags.version:
		_, err = fmt.Fprintln(stdout, "gosql", version())
	case flags.submit != nil:
		err = submit(ctx, flags, stdin, stdout, stderr)
	default:
		err = runSession(ctx, flags, stdin, stdout, stderr)
	}
	if err == nil {
		return statusOK
	}
	if !errors.Is(err, errReported) {
		report(stderr, err)
	}
	return statusFailed
}

func runSession(ctx context.Context, flags *flags, stdin io.Reader, stdout, stderr io.Writer) (err error) {
	if err := cpu.CheckSetting(); err != nil {
		return sqlerr.New("INVALID_CONF_VALUE", "%w", err)
	}
	stopProfile, err := profile.Start("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()
	interactive := flags.serve == nil && len(flags.inputs) == 0 && isTerminal(stdin)
	session, err := sql.NewSession(flags.sessionOptions(interactive || flags.serve != nil)...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if url := session.UIURL(); url != "" && !interactive {
		_, _ = fmt.Fprintln(stderr, "Web UI:", url) // the work goes on without it
	}
	if flags.serve != nil {
		return serve(ctx, session, flags.serve, stdout)
	}
	tables := make([]string, len(flags.tables))
	for i, file := range flags.tables {
		if tables[i], err = session.AddFile(ctx, file); err != nil {
			return err
		}
	}
	if interactive {
		return repl.Run(ctx, repl.Config{
			Session: session, Version: version(), Tables: tables,
			Format: flags.format, Printer: printerNamed, ReadScript: readScript, Report: report,
		})
	}
	printer, err := printerNamed(flags.format)
	if err != nil {
		return err
	}
	s := &shell{session: session, print: printer, keepGoing: flags.keepGoing, stdout: stdout, stderr: stderr}
	return s.runInputs(ctx, flags.inputs, stdin)
}

// report prints an error, whose first line always has a class.
func report(stderr io.Writer, err error) {
	known, ok := errors.AsType[*sqlerr.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		known = sqlerr.New("OPERATION_CANCELED", "the statement was interrupted")
	case !ok:
		known = sqlerr.New("IO_ERROR", "%w", err)
	}
	_, _ = fmt.Fprintln(stderr, "Error:", known) // there is nowhere left to report to
}

// releaseVersion is set by the linker in the binaries of a release.
var releaseVersion string

func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
