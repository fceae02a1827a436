package parser

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

func (p *parser) pivotOrUnpivot(start sqlerr.Pos, input ast.Query) ast.Query {
	if p.expectAny("PIVOT", "UNPIVOT") == "PIVOT" {
		return p.pivot(start, input)
	}
	return p.unpivot(start, input)
}

func (p *parser) columnExpr() ast.Expr {
	return p.column()
}

func (p *parser) pivot(start sqlerr.Pos, input ast.Query) ast.Query {
	pivot := &ast.Pivot{Input: input}
	p.expect("(")
	pivot.Aggregates = commaList(p, func() ast.Expr {
		start := p.here()
		aggregate := p.expr()
		if p.at("FOR") {
			return aggregate
		}
		return p.alias(start, aggregate)
	})
	p.expect("FOR")
	pivot.For = oneOrParenList(p, p.columnExpr)
	p.expect("IN")
	pivot.Values = parenList(p, p.namedExpr)
	p.expect(")")
	pivot.At = p.since(start)
	return pivot
}

func (p *parser) unpivot(start sqlerr.Pos, input ast.Query) ast.Query {
	unpivot := &ast.Unpivot{Input: input, IncludeNulls: p.accept("INCLUDE", "NULLS")}
	if !unpivot.IncludeNulls {
		p.accept("EXCLUDE", "NULLS")
	}
	p.expect("(")
	unpivot.ValueColumns = oneOrParenList(p, p.newName)
	p.expect("FOR")
	unpivot.NameColumn = p.newName()
	p.expect("IN")
	unpivot.Groups = parenList(p, func() ast.UnpivotGroup {
		group := ast.UnpivotGroup{Columns: oneOrParenList(p, p.columnExpr)}
		if p.accept("AS") || p.peek(0).isName() {
			group.Alias = p.newName()
		}
		return group
	})
	p.expect(")")
	unpivot.At = p.since(start)
	return p.tableAlias(start, unpivot)
}
