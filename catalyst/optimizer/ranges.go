package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
)

// A closedRange is the condition operand BETWEEN low AND high.
type closedRange struct {
	operand   expr.Expr
	low, high columnar.Value
}

func asClosedRange(e expr.Expr) (r closedRange, ok bool) {
	bounds := expr.Conjuncts(e)
	if len(bounds) != 2 {
		return r, false
	}
	operand, lowOp, low, hasLow := expr.AsComparison(bounds[0])
	other, highOp, high, hasHigh := expr.AsComparison(bounds[1])
	ok = hasLow && hasHigh && lowOp == expr.OpGreaterOrEqual && highOp == expr.OpLessOrEqual && isColumn(operand) && expr.Equal(operand, other)
	return closedRange{operand, low, high}, ok && !operand.Type().IsNested()
}

// reaches reports whether no value lies between r and a range that starts no earlier.
func (r closedRange) reaches(next closedRange) bool {
	return next.low.Compare(r.high) <= 0 || r.low.Type.IsIntegral() && next.low.Int-1 == r.high.Int
}

// mergeRanges joins the terms of an OR that touch or overlap, if all are ranges of one column.
func mergeRanges(terms []expr.Expr) []expr.Expr {
	var ranges []closedRange
	for _, term := range terms {
		r, ok := asClosedRange(term)
		if !ok || len(ranges) > 0 && !expr.Equal(r.operand, ranges[0].operand) {
			return terms
		}
		ranges = append(ranges, r)
	}
	slices.SortStableFunc(ranges, func(a, b closedRange) int { return a.low.Compare(b.low) })
	merged := []closedRange{ranges[0]}
	for _, r := range ranges[1:] {
		if last := &merged[len(merged)-1]; !last.reaches(r) {
			merged = append(merged, r)
		} else if r.high.Compare(last.high) > 0 {
			last.high = r.high
		}
	}
	return mapSlice(merged, func(r closedRange) expr.Expr {
		return expr.And(
			expr.Compare(expr.OpGreaterOrEqual, r.operand, expr.Constant(r.low)),
			expr.Compare(expr.OpLessOrEqual, r.operand, expr.Constant(r.high)))
	})
}
