package optimizer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// removeSorts drops a sort whose order is lost before anything depends on it, and constant sort keys.
var removeSorts = bottomUp("RemoveSorts", func(_ *optimizer, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		keys := where(n.Keys, func(key expr.SortKey) bool { return !expr.IsLiteral(key.Expr) })
		if len(keys) == 0 {
			return n.Input
		}
		if n.WithinPartitions {
			return n
		}
		return &plan.Sort{Input: unsorted(n.Input), Keys: keys}
	case *plan.Join:
		return plan.MapInputs(n, unsorted)
	case *plan.Aggregate:
		if every(n.Aggregates, ignoresOrder) {
			return plan.MapInputs(n, unsorted)
		}
	}
	return n
})

func unsorted(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		return n.Input
	case *plan.Project, *plan.Filter:
		if !volatile(n) {
			return plan.MapInputs(n, unsorted)
		}
	}
	return n
}

// ignoresOrder reports whether an aggregate is known not to depend on the order of its rows.
// A sum of floating-point numbers does, by its rounding.
func ignoresOrder(item expr.Named) bool {
	call := item.Expr.(*expr.Aggregate)
	switch call.Name {
	case "count", "min", "max":
		return expr.Deterministic(call)
	case "sum":
		return expr.Deterministic(call) && !call.Args[0].Type().IsFloating()
	}
	return false
}
