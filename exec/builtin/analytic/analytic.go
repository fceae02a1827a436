// Package analytic declares the functions that only work over a window.
package analytic

import "github.com/gosql/gosql/exec/function"

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return nil
}
