package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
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

// convertCompared passes the operands, in place, and the columns of rel through the converter of in.
func (s *scope) convertCompared(in *ast.InQuery, operands []expr.Expr, rel *relation) *relation {
	node := rel.exact()
	items := expr.PassThrough(node.Output())
	for i, item := range items {
		if operand, column := operands[i], item.Column; !operand.Type().Equal(column.T) {
			operands[i] = s.apply(in.Converter, in.Pos, operand, expr.Null(column.T))
			items[i] = expr.Name(column.Name, s.apply(in.Converter, in.Pos, column, expr.Null(operand.Type())))
		}
	}
	return rel.withColumns(project(node, items), expr.Defined(items))
}

// withWideIntegers returns rel with its integers as BIGINT.
func (e *env) withWideIntegers(rel *relation, pos sqlerr.Pos) *relation {
	wide := rel.types()
	for i, t := range wide {
		if t.IsIntegral() {
			wide[i] = types.BigInt
		}
	}
	node := e.converted(rel, wide, pos)
	return rel.withColumns(node, node.Output())
}
