// Package custom lets a program supply a table of its own, as Arrow records.
//
// Implement [Table], and give it to the session's ReadTable. The simplest implementation, with one
// split and no use of filters, is correct: the rest only makes it faster.
package custom

import (
	"context"
	"iter"

	"github.com/apache/arrow/go/v17/arrow"
)

// A Table is anything that can be scanned. Its methods are called concurrently. A panic in one
// fails the query with its stack.
type Table interface {
	// Schema returns all columns, whose names must differ. It is called once.
	Schema() *arrow.Schema
	// Splits divides a scan into parts, in row order. It may leave out those that cannot match.
	Splits(ctx context.Context, req Request) ([]Split, error)
	// Read yields the rows of one split, the same each time. A record must have the columns of the
	// request, which are found by name, and may have others. It stays the table's own, and is not used
	// after yield returns.
	Read(ctx context.Context, req Request, split Split) iter.Seq2[arrow.Record, error]
}

// A Sized table tells about how many rows it has, so that joins are ordered well.
type Sized interface {
	EstimateRows() int64
}

// An Enforcer is a [Table] that applies some filters exactly. The engine then drops its own check of
// them, and can pass on a limit.
type Enforcer interface {
	// Enforces reports whether Read yields only rows for which p holds, whenever p is among the filters.
	Enforces(p Predicate) bool
}

// A Split is a part of a scan. Keep it plain data, such as a range of keys.
type Split any

// A Request is the part of a query that is offered to a [Table].
type Request struct {
	// Columns are those that the query uses. There may be none, to count rows.
	Columns []string
	// Filters all hold for each row that the query keeps. They are hints for skipping data: the engine
	// checks them again, but for those that an [Enforcer] has taken on.
	Filters []Predicate
	// Limit is a number of rows that suffices, or 0 for all.
	Limit int64
}

// A Predicate compares a column with constants.
type Predicate struct {
	Column string
	Op     Op
	// Values are not nil, and have the Go types of the values of a Row in package sql. In has any
	// number, the NULL tests none, and the others one.
	Values []any
}

// An Op is the test of a [Predicate]. Only IsNull holds for NULL. Strings are ordered by their
// bytes, and NaN equals itself and is above all numbers.
type Op string

// The tests. Equality is In with one value. More may be added, so skip those that you do not know.
const (
	In             Op = "IN"
	NotEqual       Op = "<>"
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Greater        Op = ">"
	GreaterOrEqual Op = ">="
	StartsWith     Op = "STARTS WITH"
	IsNull         Op = "IS NULL"
	IsNotNull      Op = "IS NOT NULL"
)
