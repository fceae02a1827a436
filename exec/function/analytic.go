package function

import "github.com/gosql/gosql/columnar"

// An Analytic computes a window function for some whole partitions, whose rows are in order.
// As for a [Kernel], out has been reset, the arguments are flat, and out may be made to show them.
type Analytic func(out *columnar.Vector, rows Ordered, args []*columnar.Vector) error

// Ordered describes the rows that an [Analytic] is given.
type Ordered interface {
	// Partitions returns the first row of each partition, and then the number of rows.
	Partitions() []int32
	// Peers is like Partitions for the runs of rows, within partitions, that tie in the order.
	Peers() []int32
	// Frames returns the frame of each row, as rows from[i] up to to[i]. An empty one may have from > to.
	Frames() (from, to []int32, err error)
	// Outside returns how many rows of the one partition lie before and after these rows.
	// Both are 0 unless the function is [Def.Positional].
	Outside() (before, after int64)
}
