package parser

import (
	"cmp"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
)

// A label is the name that PostgreSQL gives the column of an expression.
type label struct {
	name string
	// strong is set for the name of a column or a function, which outlasts a cast.
	strong bool
}

func (p *parser) labelled(e ast.Expr, name string) ast.Expr {
	p.postgres.labels[e] = label{name: name, strong: true}
	return e
}

func (p *parser) labelOf(e ast.Expr) label {
	if known, ok := p.postgres.labels[e]; ok {
		return known
	}
	switch e := e.(type) {
	case *ast.Alias:
		return label{e.Name, true}
	case *ast.Column:
		return label{e.Name.Last(), true}
	case *ast.Field:
		return label{e.Name, true}
	case *ast.Exists:
		return label{"exists", true}
	case *ast.Row:
		return label{"row", true}
	case *ast.Interval:
		return label{name: "interval"}
	case *ast.Case:
		if otherwise := p.labelOf(e.Else); otherwise.strong {
			return otherwise
		}
		return label{name: "case"}
	case *ast.Subquery:
		if block := firstSelect(e.Query); block != nil {
			return p.labelOf(block.Items[0])
		}
	}
	return label{}
}

// firstSelect returns the SELECT that names the columns of q, or nil.
func firstSelect(q ast.Query) *ast.Select {
	switch q := q.(type) {
	case *ast.Select:
		if q.Items != nil {
			return q
		}
	case *ast.Sort:
		return firstSelect(q.Input)
	case *ast.Limit:
		return firstSelect(q.Input)
	case *ast.With:
		return firstSelect(q.Body)
	case *ast.SetOp:
		return firstSelect(q.Inputs[0])
	}
	return nil
}

// resultItem gives an item of a select list its name, and the form in which it is shown.
func (p *parser) resultItem(item ast.Expr) ast.Expr {
	name := cmp.Or(p.labelOf(item).name, "?column?")
	value := item
	switch item := item.(type) {
	case *ast.Star, *ast.MultiAlias:
		return item
	case *ast.Alias:
		value = item.Expr
	case *ast.Column:
		if item.Name.Last() == name {
			return item
		}
	case *ast.Call:
		// Spark's generators name their own columns.
		if oneOf(strings.TrimSuffix(item.Name, "_outer"), "explode", "posexplode", "inline", "stack", "json_tuple") {
			return item
		}
	}
	if shown := p.postgres.shown[value]; shown != nil && !p.postgres.compared {
		value = shown
	}
	return &ast.Alias{At: ast.At{Pos: item.Position()}, Expr: value, Name: name}
}
