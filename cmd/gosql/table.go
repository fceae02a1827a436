package main

import (
	"context"
	"io"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/grid"
	"github.com/gosql/gosql/sql"
)

// sampleRows is how many rows decide the widths of a table's columns. Later rows are printed as
// they come, so that a large result needs no memory; a wider cell among them juts out.
const sampleRows = 10_000

func printTable(ctx context.Context, out io.Writer, frame result) error {
	table := grid.New(out, frame.schema, sampleRows)
	newEncoder := func() func(*columnar.Batch) (grid.Rows, error) {
		format := grid.NewFormatter(frame.schema, frame.TimeZone())
		return func(batch *columnar.Batch) (grid.Rows, error) { return format(batch), nil }
	}
	if err := sql.Stream(ctx, frame.DataFrame, newEncoder, table.Add); err != nil {
		return err
	}
	return table.Close()
}
