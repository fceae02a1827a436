// Package sources defines how gosql reads and writes tables. Each format is a package below it.
package sources

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

// A Relation is a table that the engine scans. It knows nothing of plans or operators,
// and is safe for concurrent use.
type Relation interface {
	Schema() types.Schema
	// Statistics estimates the table and the given columns, without reading its rows.
	Statistics(columns []int) columnar.Statistics
	// Splits divides a scan into parts, in row order, leaving out those that cannot match.
	Splits(ctx context.Context, req *Request) ([]Split, error)
	// NewReader returns a reader for one task, which reserves its buffers from budget.
	NewReader(req *Request, budget *memory.Budget) (Reader, error)
}

// An Enforcer is a [Relation] that can apply some predicates exactly, so that the engine need not.
type Enforcer interface {
	// Enforcing returns just the rows for which p holds, or false if it cannot.
	Enforcing(p Predicate) (Relation, bool)
}

// A Seeker is a [Relation] that may be able to go straight to the rows and columns that are asked for.
type Seeker interface {
	// Seeks reports whether it can. Then its rows never change, what a reader passes over costs
	// little, its splits and readers are [Numbered], and the cost of a split is its number of rows.
	Seeks() bool
}

// Numbered is a [Split], or a [Reader] at some batch, that knows its place in the relation.
type Numbered interface {
	// FirstRow returns how many rows of the relation come before it.
	FirstRow() int64
}

// Seeks reports whether r is a [Seeker] that can.
func Seeks(r Relation) bool {
	seeker, ok := r.(Seeker)
	return ok && seeker.Seeks()
}

// A Request is the part of a query that is offered to a [Relation].
type Request struct {
	// Columns are the columns to read. There may be none, to count rows.
	Columns []Column
	// Predicates all hold for every row that the query keeps. They are hints for skipping data:
	// the engine checks them again.
	Predicates []Predicate
	// Limit is a number of rows that suffices, or 0 for all. It is set only where nothing filters the scan.
	Limit int64
	// BatchSize is the most rows in one batch.
	BatchSize int
}

// A Column is one column of a [Request].
type Column struct {
	// Index is the position in the relation's schema.
	Index int
	// Type is the schema's type, less the struct fields, at any depth, that the query does not use.
	Type *types.Type
	// NullsOnly tells that the query asks only which values are NULL. The others may be given as any value.
	NullsOnly bool
}

// A Split is a part of a scan, as plain data that any worker can read, again after a failure.
type Split interface {
	// Cost is the work of reading the split, in any unit that is the same for the whole relation.
	Cost() int64
}

// A Reader steps through splits a batch at a time. It decodes a column only when asked, and only
// the rows asked for, so that the engine can filter on some columns before it pays for the others.
type Reader interface {
	// Open moves to the start of a split. Predicates are those known by now: the request's, and any
	// that arose while running, such as a top-N threshold.
	Open(ctx context.Context, split Split, predicates []Predicate) error
	// Next moves to the next batch and returns its number of rows, or 0 at the end of the split.
	Next() (int, error)
	// Column returns column i of the request for the given rows of the batch, which ascend, or for all
	// of them if rows is nil. It is called at most once a column for each batch, and often not at all.
	// The vector is good until Next.
	Column(i int, rows []int32) (*columnar.Vector, error)
	Close() error
}
