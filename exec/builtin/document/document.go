// Package document declares the functions of JSON, CSV, XML and variant values.
package document

import (
	"slices"

	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(jsonFunctions(), jsonQueryFunctions(), csvFunctions(), xmlFunctions(), xpathFunctions(), variantFunctions(), variantSchemaFunctions())
}
