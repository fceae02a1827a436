// Package numeric declares the arithmetic, mathematical, bitwise and hash functions.
package numeric

import "github.com/gosql/gosql/exec/function"

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return nil
}
