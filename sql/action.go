package sql

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/grid"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
)

// Schema checks the DataFrame, and returns the names and types of its columns.
// It may list and sample files. For the result of [Session.SQL] it does no work.
func (df *DataFrame) Schema(ctx context.Context) (types.Schema, error) {
	query, err := df.query(ctx)
	if err != nil {
		return nil, err
	}
	return query.Schema(), nil
}

// Columns is like [DataFrame.Schema] for the names alone.
func (df *DataFrame) Columns(ctx context.Context) ([]string, error) {
	schema, err := df.Schema(ctx)
	var names []string
	for _, field := range schema {
		names = append(names, field.Name)
	}
	return names, err
}

// Count returns the number of rows.
func (df *DataFrame) Count(ctx context.Context) (int64, error) {
	return First[int64](ctx, df.GroupBy().Count())
}

// A Row has a value for each column: nil for NULL, and otherwise of the first Go type that the
// package's table gives for the column's type.
type Row []any

// Collect returns all rows. The function [Collect] returns them as structs, which is faster.
func (df *DataFrame) Collect(ctx context.Context) ([]Row, error) {
	return Collect[Row](ctx, df)
}

// Take returns the first n rows.
func (df *DataFrame) Take(ctx context.Context, n int) ([]Row, error) {
	return df.Limit(n).Collect(ctx)
}

// Show prints the first 20 rows as a table on standard output.
func (df *DataFrame) Show(ctx context.Context) error {
	return df.ShowTo(ctx, os.Stdout, 20)
}

// ShowTo prints the first n rows as a table, and says so if there are more. Values are never cut short.
func (df *DataFrame) ShowTo(ctx context.Context, out io.Writer, n int) error {
	const mostRows = 1<<31 - 2
	if n < 0 {
		return sqlerr.New(invalidArgument, "the number of rows to show is %d", n).At(here().Pos)
	}
	n = min(n, mostRows)
	query, err := df.Limit(n + 1).query(ctx)
	if err != nil || len(query.Schema()) == 0 {
		return err
	}
	schema := query.Schema()
	seen := 0
	table := grid.New(out, schema, n)
	format := grid.NewFormatter(schema, df.TimeZone())
	err = query.Batches(df.describe(ctx), func(batch *columnar.Batch) error {
		var shown columnar.Batch
		shown.Slice(batch, 0, max(0, min(batch.Rows, n-seen)))
		seen += batch.Rows
		return table.Add(format(&shown))
	})
	if err == nil {
		err = table.Close()
	}
	if err == nil && seen > n {
		_, err = fmt.Fprintf(out, "only showing the first %d rows\n", n)
	}
	return err
}

// An ExplainMode says how much [DataFrame.Explain] shows, as the word after EXPLAIN does in SQL.
type ExplainMode uint8

// The modes.
const (
	// ExplainSimple shows the physical plan.
	ExplainSimple = ExplainMode(ast.ExplainSimple)
	// ExplainExtended adds the logical plans and the stages.
	ExplainExtended = ExplainMode(ast.ExplainExtended)
	// ExplainFormatted adds the stages.
	ExplainFormatted = ExplainMode(ast.ExplainFormatted)
	// ExplainCost adds the optimized plan and its estimates.
	ExplainCost = ExplainMode(ast.ExplainCost)
	// ExplainAnalyze runs the query, and shows the rows and time of each operator.
	ExplainAnalyze = ExplainMode(ast.ExplainAnalyze)
)

// Explain returns the plan as text for people to read, in [ExplainSimple] unless one mode is given.
func (df *DataFrame) Explain(ctx context.Context, mode ...ExplainMode) (string, error) {
	at := here()
	if len(mode) > 1 || cmp.Or(mode...) > ExplainAnalyze {
		return "", sqlerr.New(invalidArgument, "Explain takes one of the ExplainMode constants").At(at.Pos)
	}
	plan, err := df.run(ctx, &ast.Explain{At: at, Mode: ast.ExplainMode(cmp.Or(mode...)), Statement: &ast.QueryStatement{At: at, Query: df.deferred(at)}})
	if err != nil {
		return "", err
	}
	return First[string](ctx, plan)
}

// run runs a statement that uses df.
func (df *DataFrame) run(ctx context.Context, node ast.Statement) (*DataFrame, error) {
	statement, err := df.begin(ctx)
	if err != nil {
		return nil, err
	}
	query, err := command.Run(statement, node)
	if err != nil {
		return nil, err
	}
	return df.session.frameOf(statement, query, ""), nil
}

// describe names the jobs of an action: by the SQL of df, or else by the Go call that made it.
func (df *DataFrame) describe(ctx context.Context) context.Context {
	if df.fixed != nil {
		return rdd.WithDescription(ctx, df.text)
	}
	if pos := df.site.at().Pos; pos.Known() {
		return rdd.WithDescription(ctx, "DataFrame at "+pos.Source.Name)
	}
	return ctx
}

var errStopped = fmt.Errorf("the caller wants no more rows: %w", context.Canceled)

// iterate makes an iterator of a function that pushes values. An error is the last thing yielded.
func iterate[T any](push func(send func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		stopped := false
		err := push(func(value T) error {
			stopped = !yield(value, nil)
			if stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(*new(T), err)
		}
	}
}

// Batches yields the rows in order, as they are computed, in flat batches that the caller may keep.
// An error is the last thing yielded. Leaving the loop cancels the query.
// Batches are the engine's own layout, which may change; [DataFrame.Records] is the stable one.
func (df *DataFrame) Batches(ctx context.Context) iter.Seq2[*columnar.Batch, error] {
	return iterate(func(send func(*columnar.Batch) error) error {
		query, err := df.query(ctx)
		if err != nil {
			return err
		}
		return query.Batches(df.describe(ctx), send)
	})
}

// Stream computes the rows of df and encodes them on all cores. Each task calls newEncoder once, and
// passes its batches, which are good only during the call, to the result. consume is given what
// the encoders return, in row order and on the caller's goroutine. Its error cancels the query.
// As with [DataFrame.Batches], the layout may change.
func Stream[R any](ctx context.Context, df *DataFrame, newEncoder func() func(*columnar.Batch) (R, error), consume func(R) error) error {
	query, err := df.query(ctx)
	if err != nil {
		return err
	}
	return engine.Stream(df.describe(ctx), query, newEncoder, consume)
}
