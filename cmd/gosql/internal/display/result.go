package display

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
)

// KeptRows is how many rows a [Result] has from the start.
const KeptRows = 10_000

// A Result is the first and the last rows of a query, and their count.
type Result struct {
	schema types.Schema
	count  int64
	// The tail follows the head, after any rows that were dropped.
	head, tail []row
	appenders  []text.Appender
}

type row struct {
	batch *columnar.Batch
	index int
}

// A piece is the end of a batch of count rows, or all of it.
type piece struct {
	rows  *columnar.Batch
	count int
}

// Collect runs a query to its end. It keeps the first [KeptRows] rows, and as many of the last as tailRows.
func Collect(ctx context.Context, frame *sql.DataFrame, schema types.Schema, tailRows int) (*Result, error) {
	r := &Result{schema: schema}
	for _, field := range schema {
		r.appenders = append(r.appenders, text.NewAppender(field.Type, text.Show, frame.TimeZone()))
	}
	var headFull atomic.Bool
	copyRows := func(batch *columnar.Batch) (piece, error) {
		if !headFull.Load() || batch.Rows <= tailRows {
			return piece{batch.Clone(), batch.Rows}, nil
		}
		end := columnar.NewBatch(batch.Types())
		end.Slice(batch, batch.Rows-tailRows, batch.Rows)
		return piece{end.Clone(), batch.Rows}, nil
	}
	err := sql.Stream(ctx, frame, func() func(*columnar.Batch) (piece, error) { return copyRows }, func(p piece) error {
		r.count += int64(p.count)
		for i := range p.rows.Rows {
			if len(r.head) < KeptRows {
				r.head = append(r.head, row{p.rows, i})
			} else {
				r.tail = append(r.tail, row{p.rows, i})
			}
		}
		r.tail = slices.Delete(r.tail, 0, max(0, len(r.tail)-tailRows))
		headFull.Store(len(r.head) == KeptRows)
		return nil
	})
	return r, err
}

// ends returns at most limit rows, and before which of them some are left out, or -1 if none is.
func (r *Result) ends(limit int) (rows []row, gap int) {
	if r.count <= int64(limit) {
		return r.head, -1
	}
	kept := slices.Concat(r.head, r.tail)
	gap = limit - limit/2
	return slices.Concat(kept[:gap], kept[len(kept)-limit/2:]), gap
}

// cell returns a value's text, and the style that tells NULL from a string.
func (r *Result) cell(at row, column int) (string, Style) {
	v := at.batch.Columns[column]
	if v.IsNull(at.index) {
		return "NULL", Dim
	}
	return string(r.appenders[column](nil, v, at.index)), ""
}
