// Package analytic declares the functions that only work over a window.
package analytic

import (
	"slices"

	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(rankFunctions(), offsetFunctions())
}

// example shows call over the four rows of a small table with a tie.
func example(call, want string) []function.Example {
	return []function.Example{{SQL: "SELECT " + call + " FROM VALUES (10), (20), (20), (30) AS t(x) ORDER BY x, 1", Want: want}}
}
