// Package logic declares the comparisons, boolean operators and conditional functions.
package logic

import "github.com/gosql/gosql/exec/function"

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return nil
}
