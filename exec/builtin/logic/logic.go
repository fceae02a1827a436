// Package logic declares the comparisons, boolean operators and conditional functions, the casts
// that are named after their types, and the functions that describe the session.
package logic

import (
	"slices"

	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(comparisons(), memberships(), booleans(), conditionals(), nanFunctions(),
		extremes(), conversions(), assertions(), sessionFunctions())
}
