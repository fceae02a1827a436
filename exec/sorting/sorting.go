// Package sorting orders rows: whole tables, single partitions, and the first few rows of an order.
package sorting

import (
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
)

// Global returns the rows of input in order, across partitions. It carries out n and the ranged exchange below it.
func Global(*operator.Query, *physical.Sort, *operator.Rows) (*operator.Rows, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "sort")
}

// WithinPartitions orders each partition of input.
func WithinPartitions(*operator.Query, *physical.Sort, *operator.Rows) (*operator.Rows, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "sort")
}

// Top carries out n. It publishes its filter, and then calls input to compile the rows below it.
func Top(_ *operator.Query, _ *physical.TopN, _ func() (*operator.Rows, error)) (*operator.Rows, error) {
	return nil, sqlerr.New(sqlerr.Unsupported, "top-N")
}
