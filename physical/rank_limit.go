package physical

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
)

// maxRankLimit is the greatest rank for which dropping rows ahead of a window is worth its memory.
const maxRankLimit = 256

// limitRanks tells a window that cond, just above it, keeps only the first few rows of each partition.
// That is of use only if all its items depend on nothing but the rows ahead of each row.
func limitRanks(w *Window, cond expr.Expr) {
	ranks := func(item expr.Named, names ...string) bool {
		return slices.Contains(names, item.Expr.(*expr.Window).Func.Name)
	}
	if w.Input.Distribution != Hash || len(w.Items[0].Expr.(*expr.Window).Order) == 0 ||
		slices.ContainsFunc(w.Items, func(item expr.Named) bool { return !ranks(item, "row_number", "rank", "dense_rank") }) {
		return
	}
	for _, term := range expr.Conjuncts(cond) {
		operand, op, bound, ok := expr.AsComparison(term)
		counted := slices.ContainsFunc(w.Items, func(item expr.Named) bool {
			return expr.Equal(item.Column, operand) && ranks(item, "row_number", "rank")
		})
		if ok && counted && bound.Int <= maxRankLimit && (op == expr.OpEqual || op == expr.OpLess || op == expr.OpLessOrEqual) {
			w.RankLimit = int(max(bound.Int, 1))
		}
		if w.RankLimit > 0 || expr.CanFail(term) || !expr.Deterministic(term) {
			return
		}
	}
}
