package connector

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// Unbounded stands for a source in a plan. Each micro-batch puts the rows that it has in its place.
type Unbounded struct {
	Input *Input
	// Paths adds a column with the path of each row's file. The source's relations then implement [Pathed].
	Paths bool
}

// Pathed is a relation of files.
type Pathed interface {
	// Choose returns the relation to scan: with one more column, which has the URI of each row's file, or without.
	Choose(paths bool) sources.Relation
}

// Unbounded implements [catalyst.Stream].
func (*Unbounded) Unbounded() {}

// Schema implements [sources.Relation].
func (u *Unbounded) Schema() types.Schema {
	if u.Paths {
		return append(slices.Clip(u.Input.Schema), types.Field{Name: "input_file_name", Type: types.String})
	}
	return u.Input.Schema
}

// Statistics implements [sources.Relation].
func (*Unbounded) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: 1 << 20, Columns: make([]columnar.ColumnStatistics, len(columns))}
}

// Splits implements [sources.Relation]. Only a query that is not run as a stream calls it.
func (u *Unbounded) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	return nil, u.refusal()
}

// NewReader implements [sources.Relation].
func (u *Unbounded) NewReader(*sources.Request, *memory.Budget) (sources.Reader, error) {
	return nil, u.refusal()
}

func (u *Unbounded) refusal() error {
	return sqlerr.New("CALL_ON_STREAMING_DATASET_UNSUPPORTED", "%s is a stream, whose rows never end", u.Input.Name).
		WithHint("Start the query with CREATE STREAMING TABLE, or with streaming.Write in Go.")
}
