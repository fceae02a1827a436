// Package builtin gathers the built-in functions, whose families are the packages below it.
package builtin

import (
	"slices"
	"sync"

	"github.com/gosql/gosql/exec/builtin/aggregate"
	"github.com/gosql/gosql/exec/builtin/analytic"
	"github.com/gosql/gosql/exec/builtin/collection"
	"github.com/gosql/gosql/exec/builtin/document"
	"github.com/gosql/gosql/exec/builtin/logic"
	"github.com/gosql/gosql/exec/builtin/numeric"
	"github.com/gosql/gosql/exec/builtin/temporal"
	"github.com/gosql/gosql/exec/builtin/text"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
)

// A Family is a group of related functions.
type Family struct {
	Title     string
	Functions []function.Def
}

// Families returns every built-in function.
func Families() []Family {
	return []Family{
		{"Comparison and logic", logic.Functions()},
		{"Numbers", numeric.Functions()},
		{"Strings", text.Functions()},
		{"Dates and times", temporal.Functions()},
		{"Arrays, maps and structs", collection.Functions()},
		{"JSON, CSV, XML and variant", document.Functions()},
		{"Aggregates", aggregate.Functions()},
		{"Window functions", analytic.Functions()},
	}
}

var registry = sync.OnceValue(func() *function.Registry {
	var lists [][]function.Def
	for _, family := range Families() {
		lists = append(lists, family.Functions)
	}
	return function.NewRegistry(slices.Concat(lists...), eval.NewEvaluator)
})

// Registry returns the registry of the built-in functions.
func Registry() *function.Registry {
	return registry()
}
