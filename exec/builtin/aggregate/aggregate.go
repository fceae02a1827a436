// Package aggregate declares the aggregate functions.
//
// A state is a few pointer-free slices with an element for each group. By convention, the first vector of
// a partial state is NULL for a group that has seen no row, and [skipNulls] drops such rows before a merge.
package aggregate

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	defs := slices.Concat(counts(), sums(), extremes(), positions())
	for i := range defs {
		defs[i].Kind = catalyst.AggregateFunction
	}
	return defs
}

// example shows a call over rows of the columns x, or x and y.
func example(call, rows, want string) []function.Example {
	columns := "x"
	if rows[0] == '(' {
		columns = "x, y"
	}
	return []function.Example{{SQL: "SELECT " + call + " FROM VALUES " + rows + " AS t(" + columns + ")", Want: want}}
}
