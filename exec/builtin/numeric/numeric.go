// Package numeric declares the arithmetic, mathematical, bitwise and hash functions.
package numeric

import (
	"slices"

	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(operators(), finiteOperators(), signFunctions(), trigonometry(), exponentials(), roundings(), buckets(),
		radixFunctions(), randomFunctions(), bitwiseFunctions(), bitmapFunctions(), hashFunctions())
}
