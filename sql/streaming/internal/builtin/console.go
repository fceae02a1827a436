package builtin

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/grid"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

const mostShownRows = 1_000_000

// A console prints the first rows of each batch.
type console struct {
	limit int
}

func newConsole(_ context.Context, spec connector.SinkSpec) (connector.Sink, error) {
	if spec.Statement.Session.Client != nil {
		return nil, sqlerr.New(fs.Denied, "clients cannot write to the server's console")
	}
	limit := spec.Options.Int("numRows", 20)
	if limit < 0 || limit > mostShownRows {
		spec.Options.Reject("numRows", fmt.Sprintf("from 0 to %d", mostShownRows))
	}
	if spec.Options.Bool("truncate", false) {
		spec.Options.Reject("truncate", "false, since values are never cut short")
	}
	return console{int(limit)}, spec.RefuseLocation("console")
}

func (c console) Write(ctx context.Context, batch connector.Batch) (int64, error) {
	schema := batch.Rows.Schema()
	shown := columnar.NewBatch(schema.Types())
	rows := int64(0)
	err := batch.Rows.Batches(ctx, func(all *columnar.Batch) error {
		var first columnar.Batch
		first.Slice(all, 0, min(all.Rows, c.limit-shown.Rows))
		shown.AppendBatch(&first)
		rows += int64(all.Rows)
		return nil
	})
	if err != nil {
		return 0, err
	}
	// One write keeps the tables of two streams apart.
	var out bytes.Buffer
	fmt.Fprintf(&out, "Batch %d\n", batch.ID)
	if len(schema) > 0 {
		table := grid.New(&out, schema, c.limit)
		if err := table.Add(grid.NewFormatter(schema, batch.Statement.Settings.Zone)(shown)); err != nil {
			return 0, err
		}
		if err := table.Close(); err != nil {
			return 0, err
		}
	}
	if rows > int64(shown.Rows) {
		fmt.Fprintf(&out, "only showing the first %d of %d rows\n", shown.Rows, rows)
	}
	_, err = out.WriteTo(os.Stdout)
	return rows, err
}

func (console) Close() error {
	return nil
}
