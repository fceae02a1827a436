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
func (c *Computed) Rows(ctx context.Context) (*operator.Rows, error) {
	return c.Compute(ctx)
}

// Splits implements [sources.Relation]. A scan calls Rows instead.
func (c *Computed) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	return nil, sqlerr.New(sqlerr.Internal, "a computed relation has no splits")
}

// NewReader implements [sources.Relation]. A scan calls Rows instead.
func (c *Computed) NewReader(*sources.Request, *memory.Budget) (sources.Reader, error) {
	return nil, sqlerr.New(sqlerr.Internal, "a computed relation has no reader")
}
