package optimizer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// mergeProjects folds a projection into the projection or aggregate above it, drops one that
// changes nothing, and flattens nested unions. It declines where something would be computed twice.
var mergeProjects = bottomUp("MergeProjects", func(_ *optimizer, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Union:
		return flattenUnion(n)
	case *plan.Aggregate:
		return absorbProject(n, n.Input)
	case *plan.Project:
		merged := absorbProject(n, n.Input).(*plan.Project)
		if every(merged.Items, passesThrough) && sameColumns(merged.Output(), merged.Input.Output()) {
			return merged.Input
		}
		return merged
	}
	return n
})

func passesThrough(item expr.Named) bool {
	return expr.Equal(item.Expr, item.Column)
}

func absorbProject(n, input plan.Node) plan.Node {
	below, ok := input.(*plan.Project)
	if !ok {
		return n
	}
	// Only the columns that are computed below are counted, since most of a wide projection's are not.
	mentions := map[expr.ID]int{}
	for _, item := range below.Items {
		if !isLeaf(item.Expr) {
			mentions[item.Column.ID] = 0
		}
	}
	for _, e := range plan.Expressions(n) {
		countMentions(e, 1, mentions)
	}
	for _, item := range below.Items {
		if !isLeaf(item.Expr) && (mentions[item.Column.ID] > 1 || !expr.Deterministic(item.Expr) || size(item.Expr) > maxSubstituted) {
			return n
		}
	}
	return withInput(plan.MapExpressions(n, substitutionOf(below.Items).apply), below.Input)
}

// countMentions adds weight for each use in e of a column that mentions has. The body of a lambda runs many times.
func countMentions(e expr.Expr, weight int, mentions map[expr.ID]int) {
	switch e := e.(type) {
	case *expr.Column:
		if count, counted := mentions[e.ID]; counted {
			mentions[e.ID] = count + weight
		}
	case *expr.Lambda:
		weight = 2
	}
	for _, child := range e.Children() {
		countMentions(child, weight, mentions)
	}
}

func flattenUnion(u *plan.Union) plan.Node {
	if !slices.ContainsFunc(u.Inputs, is[*plan.Union]) {
		return u
	}
	flat := &plan.Union{Columns: u.Columns}
	for _, input := range u.Inputs {
		if nested, ok := input.(*plan.Union); ok {
			flat.Inputs = append(flat.Inputs, nested.Inputs...)
		} else {
			flat.Inputs = append(flat.Inputs, input)
		}
	}
	return flat
}
