package parser

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// primary reads an operand, without what follows it.
func (p *parser) primary() ast.Expr {
	if p.opts.Postgres {
		if e := p.postgresPrimary(); e != nil {
			return e
		}
	}
	start := p.here()
	switch t := p.peek(0); {
	case t.kind == tokenNumber || t.word == "-":
		return p.number()
	case t.kind == tokenString:
		value := p.stringValue()
		return ast.StringLiteral(p.since(start), value)
	case t.isName():
		return p.wordExpr()
	case t.word == "(":
		return p.parenExpr()
	case t.word == "*":
		return p.star(start, nil)
	case p.atParameter():
		return p.parameter()
	}
	panic(p.unexpected("an expression"))
}

// wordExpr reads an operand that starts with a keyword or a name.
func (p *parser) wordExpr() ast.Expr {
	start := p.here()
	switch word, next := p.peek(0).word, p.peek(1); {
	case next.word == "->" && p.takesLambda():
		return p.lambda()
	case word == "NULL":
		p.skip(1)
		return ast.NullLiteral(p.since(start))
	case word == "TRUE" || word == "FALSE":
		p.skip(1)
		return &ast.Literal{At: p.since(start), Type: types.Boolean, Text: strings.ToLower(word)}
	case word == "CASE" && p.startsOperand(p.cursor+1):
		return p.caseExpr()
	case word == "INTERVAL" && p.atIntervalTerm(1):
		return p.interval()
	case word == "EXISTS" && next.opensQuery:
		p.skip(1)
		query := p.parenQuery()
		return &ast.Exists{At: p.since(start), Query: query}
	case (word == "CAST" || word == "TRY_CAST") && next.word == "(":
		return p.cast()
	case word != "" && next.kind == tokenString:
		return p.typedLiteral()
	}
	name := p.namePart()
	for p.peek(0).word == "." {
		p.skip(1)
		if p.at("*") {
			return p.star(start, name)
		}
		name = append(name, p.namePart()...)
	}
	if p.peek(0).word == "(" && p.opts.Postgres {
		return p.postgresCall(start, name)
	}
	if p.peek(0).word == "(" {
		return p.call(start, name)
	}
	if name[0] != "default" {
		p.postgres.varying++
	}
	return &ast.Column{At: p.since(start), Name: name, AnyLevel: p.opts.Postgres}
}

func (p *parser) star(start sqlerr.Pos, qualifier ast.Name) *ast.Star {
	p.expect("*")
	star := &ast.Star{Qualifier: qualifier}
	if p.at("EXCLUDE", "(") {
		panic(p.unexpected("").WithHint("Write * EXCEPT (...)."))
	}
	if p.at("EXCEPT", "(") && !p.peek(1).opensQuery {
		p.skip(1)
		star.Except = parenList(p, p.column)
	}
	star.At = p.since(start)
	return star
}

// parenExpr reads a subquery, a lambda, a row, or an expression in parentheses.
func (p *parser) parenExpr() ast.Expr {
	start := p.here()
	if p.afterParentheses().word == "->" && p.takesLambda() {
		return p.lambda()
	}
	if p.peek(0).opensQuery {
		query := p.parenQuery()
		return &ast.Subquery{At: p.since(start), Query: query}
	}
	items := parenList(p, p.namedExpr)
	if len(items) > 1 {
		return &ast.Row{At: p.since(start), Items: items, Numbered: p.opts.Postgres && !slices.ContainsFunc(items, isAlias)}
	}
	switch items[0].(type) {
	case *ast.Alias, *ast.MultiAlias:
		panic(sqlerr.New(classSyntax, "an alias cannot stand inside parentheses").At(items[0].Position()))
	}
	return items[0]
}

func isAlias(e ast.Expr) bool {
	_, ok := e.(*ast.Alias)
	return ok
}

func (p *parser) lambda() *ast.Lambda {
	start := p.here()
	params := oneOrParenList(p, p.identifier)
	p.expect("->")
	body := p.expr()
	return &ast.Lambda{At: p.since(start), Params: params, Body: body}
}

func (p *parser) cast() *ast.Cast {
	start := p.here()
	cast := &ast.Cast{Try: p.next().word == "TRY_CAST"}
	p.expect("(")
	cast.Expr = p.expr()
	p.expect("AS")
	cast.Type = p.dataType()
	p.expect(")")
	cast.At = p.since(start)
	return cast
}

func (p *parser) caseExpr() *ast.Case {
	start := p.here()
	p.expect("CASE")
	c := &ast.Case{Comparer: p.opts.own("="), Converter: p.opts.own("as common")}
	if !p.at("WHEN") {
		c.Operand = p.expr()
	}
	if literal, ok := c.Operand.(*ast.Literal); ok && literal.Reader != "" {
		c.Operand = p.own(start, "cast to", literal, nullOf(literal.At, types.String))
	}
	_, isRow := c.Operand.(*ast.Row)
	comparesRows := isRow && p.opts.Postgres
	for len(c.Whens) == 0 || p.at("WHEN") {
		p.expect("WHEN")
		cond := p.expr()
		if comparesRows {
			cond = p.compare(cond.Position(), "=", c.Operand, cond)
		}
		p.expect("THEN")
		c.Whens = append(c.Whens, ast.When{Cond: cond, Then: p.expr()})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	if comparesRows {
		c.Operand = nil
	}
	p.expect("END")
	c.At = p.since(start)
	return c
}
