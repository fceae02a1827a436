package engine

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A Computed is a relation whose rows are an RDD of flat batches.
type Computed struct {
	Columns types.Schema
	// Estimate is about the number of rows.
	Estimate float64
	Compute  func(context.Context) (*operator.Rows, error)
}

// Schema implements [sources.Relation].
func (c *Computed) Schema() types.Schema {
	return c.Columns
}

// Statistics implements [sources.Relation].
func (c *Computed) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: c.Estimate, Columns: make([]columnar.ColumnStatistics, len(columns))}
}

// Rows is what a scan calls.
func (c *Computed) Rows(q *operator.Query, _ int) (*operator.Rows, error) {
	return c.Compute(q.Context)
}

// Splits implements [sources.Relation]. A scan calls Rows instead.
func (c *Computed) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	return nil, sqlerr.New(sqlerr.Internal, "a computed relation has no splits")
}

// NewReader implements [sources.Relation]. A scan calls Rows instead.
func (c *Computed) NewReader(*sources.Request, *memory.Budget) (sources.Reader, error) {
	return nil, sqlerr.New(sqlerr.Internal, "a computed relation has no reader")
}

// A turn lets one scan at a time compute rows that are to be kept. It is a lock that a caller can stop waiting for.
type turn chan struct{}

func newTurn() turn {
	return make(turn, 1)
}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) end() {
	<-t
}
