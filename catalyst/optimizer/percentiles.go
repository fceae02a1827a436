package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// fractionArg is the position of the fraction among the arguments of a bound percentile.
const fractionArg = 1

// mergePercentiles computes exact percentiles that differ only in their fraction as one array,
// so that the values are kept once.
var mergePercentiles = bottomUp("MergePercentiles", func(o *optimizer, a *plan.Aggregate) plan.Node {
	rest := a.Aggregates
	merged := &plan.Aggregate{Input: a.Input, Keys: a.Keys}
	var elements []expr.Named
	for len(rest) > 0 {
		first := rest[0]
		if !isExactPercentile(first) {
			merged.Aggregates = append(merged.Aggregates, first)
			rest = rest[1:]
			continue
		}
		var alike []expr.Named
		alike, rest = partition(rest, func(item expr.Named) bool {
			return isExactPercentile(item) && expr.Equal(withFractions(item, nil), withFractions(first, nil))
		})
		if len(alike) == 1 {
			merged.Aggregates = append(merged.Aggregates, first)
			continue
		}
		fractions := mapSlice(alike, func(item expr.Named) columnar.Value {
			return item.Expr.Children()[fractionArg].(*expr.Literal).Value
		})
		all := expr.Name("percentiles", withFractions(first, fractions))
		merged.Aggregates = append(merged.Aggregates, all)
		for i, item := range alike {
			elements = append(elements, expr.Named{Column: item.Column, Expr: o.bind("get", all.Column, expr.Int(types.BigInt, int64(i)))})
		}
	}
	if len(elements) == 0 {
		return a
	}
	return restrict(plan.Extend(merged, elements...), a.Output())
})

func isExactPercentile(item expr.Named) bool {
	call := item.Expr.(*expr.Aggregate)
	exact := call.Name == "percentile" || call.Name == "percentile_cont" || call.Name == "percentile_disc"
	return exact && call.T.Kind != types.KindArray && expr.Deterministic(call)
}

// withFractions returns the percentile of item for an array of fractions.
func withFractions(item expr.Named, fractions []columnar.Value) *expr.Aggregate {
	call := *item.Expr.(*expr.Aggregate)
	call.Args = slices.Clone(call.Args)
	call.T = types.Array(call.T)
	call.Args[fractionArg] = expr.Constant(columnar.Value{Type: types.Array(types.Double), Elems: fractions})
	return &call
}
