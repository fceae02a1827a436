// Package aggregate declares the aggregate functions.
//
// A state is a few pointer-free slices with an element for each group. By convention, the first vector of
// a partial state is NULL for a group that has seen no row, and [skipNulls] drops such rows before a merge.
//
// A product is converted to float64 before it is added, so that no processor fuses the two and rounds otherwise than Spark.
package aggregate

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	defs := slices.Concat(counts(), sums(), extremes(), positions(), bitFolds(), momentFunctions(), regressions(),
		lists(), tallies(), percentiles(), quantileSketches(), histograms(), distinctEstimates(), bitmaps())
	for i := range defs {
		defs[i].Kind = catalyst.AggregateFunction
	}
	return defs
}

// example shows a call over rows of the columns x, or x and y.
func example(call, rows, want string) []function.Example {
	columns := "x"
	if rows[0] == '(' {
		columns = "x, y"
	}
	return []function.Example{{SQL: "SELECT " + call + " FROM VALUES " + rows + " AS t(" + columns + ")", Want: want}}
}

// constantOf returns argument i, which binding has made a literal.
func constantOf(call *expr.Aggregate, i int) columnar.Value {
	return call.Args[i].(*expr.Literal).Value
}

// requireConstant casts argument i to t, and returns its value, which must not be NULL.
func requireConstant(b *function.Binder, i int, t *types.Type) columnar.Value {
	b.Expect(i, t)
	value := b.Constant(i)
	if value.Null {
		b.Fail("DATATYPE_MISMATCH.UNEXPECTED_NULL", "argument %d must not be NULL", i+1)
	}
	return value
}

// takeOrder requires WITHIN GROUP with one key, which it removes from the call and returns.
func takeOrder(b *function.Binder) expr.SortKey {
	switch {
	case len(b.WithinGroup) == 0:
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", "needs WITHIN GROUP (ORDER BY ...)")
	case b.Distinct:
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED", "does not take DISTINCT together with WITHIN GROUP")
	case len(b.WithinGroup) > 1:
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS", "takes one key in WITHIN GROUP, but got %d", len(b.WithinGroup))
	}
	key := b.WithinGroup[0]
	b.WithinGroup = nil
	return key
}
