package sql

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/arrowconv"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/inmemory"
	"github.com/gosql/gosql/sql/internal/engine"
)

// ArrowSchema is like [DataFrame.Schema], for the records of [DataFrame.Records].
func (df *DataFrame) ArrowSchema(ctx context.Context) (*arrow.Schema, error) {
	schema, err := df.Schema(ctx)
	if err != nil {
		return nil, err
	}
	return arrowconv.Schema(schema)
}

// Records yields the rows in order as Arrow records. The caller may keep them, and need not release them.
// Each is moved out of the engine's reused buffers once, and not converted where the layouts agree.
// An error is the last thing yielded. Leaving the loop cancels the query.
func (df *DataFrame) Records(ctx context.Context) iter.Seq2[arrow.Record, error] {
	return iterate(func(send func(arrow.Record) error) error {
		query, err := df.query(ctx)
		if err != nil {
			return err
		}
		schema, err := arrowconv.Schema(query.Schema())
		if err != nil {
			return err
		}
		record := func(batch *columnar.Batch) (arrow.Record, error) { return arrowconv.Record(schema, batch.Clone()) }
		return engine.Stream(df.describe(ctx), query, func() func(*columnar.Batch) (arrow.Record, error) { return record }, send)
	})
}

// FromArrow returns a DataFrame of one or more records of the same columns. It shares their memory where
// the layouts agree, and retains them for as long as it needs to, so the caller may release them.
func (s *Session) FromArrow(records ...arrow.Record) *DataFrame {
	const splitRows = 16 * columnar.BatchSize
	if len(records) == 0 || slices.Contains(records, nil) {
		return s.failed(sqlerr.New(invalidArgument, "FromArrow needs a record, which may be empty, and takes no nil"))
	}
	schema, err := arrowconv.FromSchema(records[0].Schema())
	if err != nil {
		return s.failed(err)
	}
	var batches []*columnar.Batch
	for i, record := range records {
		if other, err := arrowconv.FromSchema(record.Schema()); err != nil || !other.Equal(schema) {
			return s.failed(sqlerr.New("ARROW_TYPE_MISMATCH", "record %d has other columns than the first", i+1))
		}
		whole := &columnar.Batch{Rows: int(record.NumRows()), Columns: make([]*columnar.Vector, len(schema))}
		for k, field := range schema {
			if whole.Columns[k], err = arrowconv.Vector(record.Column(k), field.Type); err != nil {
				return s.failed(err)
			}
		}
		for from := 0; from < whole.Rows; from += splitRows {
			batch := new(columnar.Batch)
			batch.Slice(whole, from, min(from+splitRows, whole.Rows))
			batches = append(batches, batch)
		}
	}
	relation := inmemory.New(schema, batches)
	for _, record := range records {
		record.Retain()
		runtime.AddCleanup(relation, arrow.Record.Release, record)
	}
	return s.scan("arrow", relation)
}
