package parser

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxParameter is the highest n of a parameter $n.
const maxParameter = 65535

// postgresPrimary reads an operand that PostgreSQL spells in its own way, or returns nil.
func (p *parser) postgresPrimary() ast.Expr {
	start := p.here()
	switch t, next := p.peek(0), p.peek(1); {
	case t.kind == tokenString:
		value := p.stringValue()
		return &ast.Literal{At: p.since(start), Type: types.String, Text: value, Reader: PostgresPrefix + "read as"}
	case t.word == "ARRAY" && next.word == "[":
		p.skip(1)
		return p.labelled(p.arrayLiteral(), "array")
	case t.word == "ARRAY" && next.opensQuery:
		p.skip(1)
		return p.labelled(p.arrayOf(start, p.parenQuery()), "array")
	case t.word == "ROW" && next.word == "(":
		p.skip(1)
		items := parenList(p, p.expr)
		return &ast.Row{At: p.since(start), Items: items, Numbered: true}
	case t.word == "CAST" && next.word == "(":
		p.skip(2)
		value := p.expr()
		p.expect("AS")
		to := p.postgresType()
		p.expect(")")
		return p.postgresCast(start, value, to)
	case t.word == "INTERVAL" && next.kind == tokenString && !p.atIntervalTerm(1), p.atTypedString():
		to := p.postgresType()
		return p.postgresCast(start, p.primary(), to)
	case t.word == "INTERVAL" && p.atIntervalTerm(1):
		return p.postgresCast(start, p.interval(), postgresType{name: "interval", holder: types.FullInterval})
	case next.word == "(" || next.word == ".":
	case oneOf(t.word, "CURRENT_SCHEMA", "CURRENT_CATALOG", "CURRENT_USER", "CURRENT_ROLE", "SESSION_USER", "USER",
		"CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP"):
		p.skip(1)
		return p.lowerCall(&ast.Call{At: p.since(start), Name: strings.ToLower(t.word)})
	}
	return nil
}

func (p *parser) arrayLiteral() ast.Expr {
	p.enter()
	defer p.leave()
	start := p.here()
	p.expect("[")
	var items []ast.Expr
	switch {
	case p.at("["):
		items = commaList(p, p.arrayLiteral)
	case !p.at("]"):
		items = commaList(p, p.expr)
	}
	p.expect("]")
	return p.own(start, "array", items...)
}

// numbered reads $n.
func (p *parser) numbered() *ast.Parameter {
	pos := p.next().pos(p.source)
	index, err := strconv.Atoi(pos.Text()[1:])
	if err != nil || index < 1 || index > maxParameter {
		panic(p.errorSince(pos, "UNBOUND_SQL_PARAMETER", "parameters are numbered from $1 to $%d", maxParameter))
	}
	p.positional = max(p.positional, index)
	return &ast.Parameter{At: ast.At{Pos: pos}, Index: index}
}

// postgresPostfix reads one subscript, cast or collation after e, or returns nil.
func (p *parser) postgresPostfix(start sqlerr.Pos, e ast.Expr) ast.Expr {
	switch {
	case p.accept("::"):
		return p.postgresCast(start, e, p.postgresType())
	case p.accept("["):
		element := p.subscript(start, e)
		p.postgres.labels[element] = p.labelOf(e)
		return element
	case p.peek(1).isName() && p.accept("COLLATE"):
		refusal := p.unsupported("a collation that does not order by code point")
		if !oneOf(strings.ToLower(p.name().Last()), "default", "c", "posix", "ucs_basic", "utf8_binary") {
			panic(refusal)
		}
		return e
	}
	return nil
}

// subscript reads what follows the bracket of e[index] or e[from:to].
func (p *parser) subscript(start sqlerr.Pos, e ast.Expr) ast.Expr {
	outer := p.postgres.bracketed
	p.postgres.bracketed = true
	defer func() { p.postgres.bracketed = outer }()
	var from, to ast.Expr = ast.IntLiteral(p.since(start), 1), ast.IntLiteral(p.since(start), 1<<31-1)
	if !p.at(":") {
		from = p.expr()
	}
	if !p.accept(":") {
		p.expect("]")
		return p.own(start, "array element", e, from)
	}
	if !p.at("]") {
		to = p.expr()
	}
	p.expect("]")
	return p.own(start, "array slice", e, from, to)
}

// atCastZero reports whether a zero and :: come ahead. PostgreSQL negates it after the cast, which may give it a sign.
func (p *parser) atCastZero(ahead int) bool {
	return p.opts.Postgres && p.peek(ahead+1).word == "::" && strings.Trim(p.peek(ahead).pos(p.source).Text(), "0.") == ""
}

// takesLambda reports whether -> makes a lambda here.
func (p *parser) takesLambda() bool {
	return !p.opts.Postgres || p.postgres.lambdas
}
