// Streaming shows a dashboard of orders as they arrive: for each region, the takings of this batch
// beside those of the last 15 minutes and of all time.
//
//	streaming [-master MASTER] [-state FOLDER] [-every 2s] [-ui] [FOLDER]
//
// It reads the JSON files that appear in FOLDER, with lines such as
// {"at": "2025-03-01T09:30:00Z", "region": "north", "amount": 12.50}. Without one it makes up orders.
// Started again with the same state, it goes on where it ended, and counts no order twice.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

// The last 15 minutes are by event time: that of the newest order, and the 14 before it.
const dashboard = `
SELECT region,
  coalesce(sum(amount) FILTER (WHERE batch = :id), 0) AS this_batch,
  coalesce(sum(amount) FILTER (WHERE minute > newest - INTERVAL 15 MINUTES), 0) AS last_15_minutes,
  sum(amount) AS all_time
FROM (SELECT *, max(minute) OVER () AS newest FROM history)
GROUP BY region ORDER BY region`

type settings struct {
	master, state, folder string
	trigger               streaming.Trigger
	ui                    bool
}

func main() {
	cluster.Init()
	var s settings
	flag.StringVar(&s.master, "master", "local[*]", "where to run")
	flag.StringVar(&s.state, "state", "dashboard", "the folder for the checkpoint and the history")
	flag.BoolVar(&s.ui, "ui", false, "serve the web UI")
	every := flag.Duration("every", 2*time.Second, "the time between batches")
	flag.Parse()
	if flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	s.folder = flag.Arg(0)
	s.trigger = streaming.Every(*every)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, s, os.Stdout); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, out io.Writer) (err error) {
	options := []sql.Option{sql.WithMaster(s.master)}
	if s.ui {
		options = append(options, sql.WithUI(""))
	}
	session, err := sql.NewSession(options...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if s.ui {
		fmt.Fprintln(os.Stderr, "The web UI is at", session.UIURL()+"#/streams")
	}

	history := filepath.Join(s.state, "history")
	update := func(ctx context.Context, batch *sql.DataFrame, id int64) error {
		// Each batch has its own folder, so one that comes again after a crash replaces itself.
		totals := batch.GroupBy(sql.Expr("date_trunc('minute', at)").As("minute"), "region").Agg(sql.Expr("sum(amount)").As("amount"))
		if err := totals.Write().Mode(sql.Overwrite).Parquet(ctx, filepath.Join(history, fmt.Sprint("batch=", id))); err != nil {
			return err
		}
		return show(ctx, session, history, id, out)
	}
	writer := streaming.Write(orders(session, s.folder)).Name("dashboard").Checkpoint(filepath.Join(s.state, "checkpoint")).Trigger(s.trigger)
	query, err := writer.ForEachBatch(ctx, update)
	if err != nil {
		return err
	}
	return query.Wait(ctx)
}

func orders(session *sql.Session, folder string) *sql.DataFrame {
	if folder != "" {
		return streaming.Read(session).Format("json").Schema("at TIMESTAMP, region STRING, amount DECIMAL(12, 2)").Load(folder)
	}
	return streaming.Read(session).Format("rate").Option("rowsPerSecond", 50).Load().SelectExpr(
		"timestamp AS at",
		"elt(1 + pmod(hash(value), 4), 'north', 'south', 'east', 'west') AS region",
		"CAST(pmod(hash(value, 1), 5000) / 100 AS DECIMAL(12, 2)) AS amount")
}

func show(ctx context.Context, session *sql.Session, history string, id int64, out io.Writer) error {
	if err := session.Read().Parquet(history).CreateOrReplaceTempView(ctx, "history"); err != nil {
		return err
	}
	rows, err := session.SQL(ctx, dashboard, sql.Named("id", id))
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "After batch %d\n", id); err != nil {
		return err
	}
	return rows.ShowTo(ctx, out, 100)
}
