package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// convertAll passes values, in place, through converter, if there is one and they disagree on their type.
func (s *statement) convertAll(converter string, values []expr.Expr, pos sqlerr.Pos) []expr.Expr {
	if converter == "" {
		return values
	}
	var samples []expr.Expr
	for _, value := range values {
		untyped := s.readers[value] != ""
		if slices.ContainsFunc(samples, func(e expr.Expr) bool { return sameType(e, value) && untyped == (s.readers[e] != "") }) {
			continue
		}
		if !untyped {
			value = expr.Null(value.Type())
		}
		samples = append(samples, value)
	}
	if len(samples) > 1 || isRagged(samples[0]) {
		for i, value := range values {
			values[i] = s.apply(converter, pos, append([]expr.Expr{value}, samples...)...)
		}
	}
	return values
}

// sameType reports whether a and b have the same type and domain.
func sameType(a, b expr.Expr) bool {
	return a.Type().Equal(b.Type()) && a.Type().Innermost().Domain == b.Type().Innermost().Domain
}

// applyConverter passes each column on whose type the inputs disagree through the converter of q.
func (e *env) applyConverter(q *ast.SetOp, inputs []*relation) []*relation {
	converted := make([]*relation, len(inputs))
	items := make([][]expr.Named, len(inputs))
	for at, input := range inputs {
		requireWidth(q, len(inputs[0].attrs), input, q.Inputs[at].Position())
		converted[at] = input.separated()
		items[at] = expr.PassThrough(converted[at].node.Output())
	}
	values := make([]expr.Expr, len(inputs))
	for i := range inputs[0].attrs {
		for at, input := range inputs {
			values[at] = items[at][i].Column
			if b := input.block; b != nil && i < len(b.items) && e.readers[b.items[i].value] != "" {
				values[at] = b.items[i].value
			}
		}
		for at, value := range e.convertAll(q.Converter, e.alike(values, q.Pos), q.Pos) {
			if column := items[at][i].Column; value != expr.Expr(column) {
				items[at][i] = expr.Name(column.Name, value)
			}
		}
	}
	for at, input := range converted {
		converted[at] = input.withColumns(project(input.node, items[at]), expr.Defined(items[at]))
	}
	return converted
}

// comparedBy returns x and y as converter, if there is one, has them compared.
func (s *statement) comparedBy(converter string, x, y expr.Expr, pos sqlerr.Pos) (expr.Expr, expr.Expr) {
	if converter == "" || sameType(x, y) && !isRagged(x) {
		return x, y
	}
	return s.apply(converter, pos, x, expr.Null(y.Type())), s.apply(converter, pos, y, expr.Null(x.Type()))
}

// convertCompared passes the operands, in place, and the columns of rel through the converter of in.
func (s *scope) convertCompared(in *ast.InQuery, operands []expr.Expr, rel *relation) *relation {
	node := rel.exact()
	items := expr.PassThrough(node.Output())
	for i, item := range items {
		var column expr.Expr
		if operands[i], column = s.comparedBy(in.Converter, operands[i], item.Column, in.Pos); column != expr.Expr(item.Column) {
			items[i] = expr.Name(item.Column.Name, column)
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
