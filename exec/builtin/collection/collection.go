// Package collection declares the functions of arrays, maps and structs, and the generators.
package collection

import "github.com/gosql/gosql/exec/function"

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return nil
}
