// Metrics reads a log once and answers two questions from its cache: the mean of cpu.user, and how
// many readings each host sent. A line of the log is "TIME HOST METRIC VALUE".
//
//	metrics [-master MASTER] FILE
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
)

type reading struct {
	host, metric string
	value        float64
}

func main() {
	cluster.Init()
	master := flag.String("master", "", "where to run; the default is where gosql submit says, or local[*]")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: metrics [-master MASTER] FILE")
		os.Exit(2)
	}
	if err := run(context.Background(), *master, flag.Arg(0), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, master, path string, out io.Writer) (err error) {
	c, err := rdd.NewContext(rdd.Config{Master: master, AppName: "metrics"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()

	readings := rdd.MapPartitions(rdd.TextFile(c, path), parse).Cache()

	cpu := readings.Filter(func(r reading) bool { return r.metric == "cpu.user" })
	mean, err := rdd.Mean(ctx, rdd.Map(cpu, func(r reading) float64 { return r.value }))
	if err != nil {
		return fmt.Errorf("mean of cpu.user: %w", err)
	}
	if _, err := fmt.Fprintf(out, "mean cpu.user\t%.2f\n", mean); err != nil {
		return err
	}

	byHost, err := rdd.CountByValue(ctx, rdd.Map(readings, func(r reading) string { return r.host }))
	if err != nil {
		return err
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		if _, err := fmt.Fprintf(out, "%s\t%d\n", host, byHost[host]); err != nil {
			return err
		}
	}
	return nil
}

func parse(_ *rdd.Task, lines iter.Seq[string], emit func(reading) error) error {
	for line := range lines {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		if len(fields) != 4 {
			return fmt.Errorf("line %q is not TIME HOST METRIC VALUE", line)
		}
		value, err := strconv.ParseFloat(fields[3], 64)
		if err != nil {
			return fmt.Errorf("line %q: %w", line, err)
		}
		if err := emit(reading{host: fields[1], metric: fields[2], value: value}); err != nil {
			return err
		}
	}
	return nil
}
