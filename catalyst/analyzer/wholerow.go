package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// wholeRow returns the struct of the columns of the table that c names, or nil if it names none.
func (s *scope) wholeRow(c *ast.Column) expr.Expr {
	items, ok := s.starOf(s.input, &ast.Star{At: c.At, Qualifier: c.Name})
	if !ok {
		return nil
	}
	row := &catalyst.Invocation{Name: "struct", Pos: c.Pos}
	for _, it := range items {
		row.Args, row.Labels = append(row.Args, it.value), append(row.Labels, it.name)
	}
	if mayBeMissing(s.input.node, row.Args) {
		// A missing row could not be told from a row of NULLs.
		panic(sqlerr.New(sqlerr.Unsupported, "the whole row of %s is not supported on the optional side of a join", c.Name).
			At(c.Pos).WithHint("Make the value in a subquery, and join that."))
	}
	return s.invoke(row)
}

// mayBeMissing reports whether all of values come from the optional side of one of the joins that n is made of.
func mayBeMissing(n plan.Node, values []expr.Expr) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		return false
	case *plan.Join:
		supplies := func(side plan.Node) bool {
			columns := expr.SetOf(side.Output())
			return !slices.ContainsFunc(values, func(e expr.Expr) bool { return !columns.Covers(e) })
		}
		full := n.Kind == plan.FullOuter
		if (full || n.Kind == plan.LeftOuter) && supplies(n.Right) || (full || n.Kind == plan.RightOuter) && supplies(n.Left) {
			return true
		}
	}
	return slices.ContainsFunc(plan.Inputs(n), func(input plan.Node) bool { return mayBeMissing(input, values) })
}
