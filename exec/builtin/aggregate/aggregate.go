// Package aggregate declares the aggregate functions.
package aggregate

import "github.com/gosql/gosql/exec/function"

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return nil
}
