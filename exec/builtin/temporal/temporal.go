// Package temporal declares the functions of dates, timestamps and intervals.
package temporal

import "github.com/gosql/gosql/exec/function"

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return nil
}
