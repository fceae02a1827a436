// Package numeric declares the arithmetic, mathematical, bitwise and hash functions.
package numeric

import (
	"slices"

	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(operators(), signFunctions())
}

func example(sql, want string) []function.Example {
	return []function.Example{{SQL: sql, Want: want}}
}
