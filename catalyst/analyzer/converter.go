package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
)

// applyConverter passes each column on whose type the inputs disagree through the converter of q.
func (e *env) applyConverter(q *ast.SetOp, inputs []*relation) []*relation {
	nulls := make([][]expr.Expr, len(inputs[0].attrs))
	for at, input := range inputs {
		requireWidth(q, len(nulls), input, q.Inputs[at].Position())
		for i, t := range input.types() {
			if !slices.ContainsFunc(expr.Types(nulls[i]), t.Equal) {
				nulls[i] = append(nulls[i], expr.Null(t))
			}
		}
	}
	converted := make([]*relation, len(inputs))
	for at, input := range inputs {
		node := input.exact()
		items := expr.PassThrough(node.Output())
		for i, item := range items {
			if len(nulls[i]) > 1 {
				args := append([]expr.Expr{item.Column}, nulls[i]...)
				items[i] = expr.Name(item.Column.Name, e.apply(q.Converter, q.Inputs[at].Position(), args...))
			}
		}
		converted[at] = input.withColumns(project(node, items), expr.Defined(items))
	}
	return converted
}
