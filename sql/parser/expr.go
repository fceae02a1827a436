package parser

import (
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// operator returns the call of a built-in whose text began at start and ends at the cursor.
func (p *parser) operator(start sqlerr.Pos, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{At: p.since(start), Name: name, Syntax: ast.Operator, Args: args}
}

func (p *parser) negateIf(negated bool, start sqlerr.Pos, e ast.Expr) ast.Expr {
	if negated {
		return p.operator(start, "not", e)
	}
	return e
}

// namedExpr reads an expression and its alias, if it has one.
func (p *parser) namedExpr() ast.Expr {
	start := p.here()
	return p.alias(start, p.expr())
}

// alias reads the alias of e, which began at start, if one follows.
func (p *parser) alias(start sqlerr.Pos, e ast.Expr) ast.Expr {
	explicit := p.accept("AS")
	switch {
	case p.peek(0).word == "(" && p.peek(1).isName() && !p.peek(0).opensQuery:
		names := parenList(p, p.newName)
		return &ast.MultiAlias{At: p.since(start), Expr: e, Names: names}
	case explicit:
	case p.atColumnAlias():
		p.bareAlias = p.cursor
	default:
		return e
	}
	name := p.newName()
	return &ast.Alias{At: p.since(start), Expr: e, Name: name}
}

func (p *parser) expr() ast.Expr {
	p.enter()
	defer p.leave()
	return p.junction("OR", "or", (*parser).conjunction)
}

func (p *parser) conjunction() ast.Expr {
	return p.junction("AND", "and", (*parser).negation)
}

// junction reads operands joined by word into one flat call.
func (p *parser) junction(word, name string, operand func(*parser) ast.Expr) ast.Expr {
	start := p.here()
	first := operand(p)
	if !p.at(word) {
		return first
	}
	operands := []ast.Expr{first}
	for p.accept(word) {
		operands = append(operands, operand(p))
	}
	return p.operator(start, name, operands...)
}

func (p *parser) negation() ast.Expr {
	start := p.here()
	if word := p.peek(0).word; word != "!" && (word != "NOT" || !p.startsOperand(p.cursor+1)) {
		if p.opts.Postgres {
			return p.postgresBinary(pgTest)
		}
		return p.predicate(start, p.value())
	}
	p.enter()
	defer p.leave()
	p.skip(1)
	return p.operator(start, "not", p.negation())
}

// acceptNot consumes NOT, and refuses the ! that old versions of Spark took for it.
func (p *parser) acceptNot() bool {
	if p.peek(0).word == "!" {
		panic(sqlerr.New("SYNTAX_DISCONTINUED.BANG_EQUALS_NOT", "! cannot stand for NOT here").At(p.here()).WithHint("Write NOT."))
	}
	return p.accept("NOT")
}

// predicate reads the one test, such as IN or IS NULL, that can follow a value.
func (p *parser) predicate(start sqlerr.Pos, value ast.Expr) ast.Expr {
	if p.atFinalWord() {
		return value
	}
	if p.accept("IS") {
		return p.isTest(start, value)
	}
	negated := oneOf(p.peek(1).word, "BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP") && p.acceptNot()
	switch word := p.acceptAny("BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP"); word {
	case "BETWEEN":
		low := p.value()
		p.expect("AND")
		value = p.operator(start, "between", value, low, p.value())
	case "IN":
		value = p.in(start, value)
	case "LIKE", "ILIKE":
		if oneOf(p.peek(0).word, "ANY", "SOME", "ALL") && p.peek(1).word == "(" {
			like := &ast.LikeAny{Expr: value, All: p.next().word == "ALL", Not: negated, IgnoreCase: word == "ILIKE"}
			like.Patterns = parenList(p, p.expr)
			like.At = p.since(start)
			return like
		}
		value = p.like(start, strings.ToLower(word), value)
	case "RLIKE", "REGEXP":
		value = p.operator(start, "rlike", value, p.value())
	}
	return p.negateIf(negated, start, value)
}

func (p *parser) isTest(start sqlerr.Pos, value ast.Expr) ast.Expr {
	negated := p.acceptNot()
	wordPos := p.here()
	switch word := p.expectAny("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"); word {
	case "DISTINCT":
		p.expect("FROM")
		if p.opts.Postgres {
			return p.negateIf(!negated, start, p.compare(start, "<=>", value, p.value()))
		}
		return p.negateIf(!negated, start, p.operator(start, "<=>", value, p.value()))
	case "TRUE", "FALSE":
		truth := &ast.Literal{At: p.since(wordPos), Type: types.Boolean, Text: strings.ToLower(word)}
		return p.negateIf(negated, start, p.operator(start, "<=>", value, truth))
	}
	if negated {
		return p.operator(start, "isnotnull", value)
	}
	return p.operator(start, "isnull", value)
}

func (p *parser) in(start sqlerr.Pos, value ast.Expr) ast.Expr {
	// As in Spark, IN ((SELECT ...)) is a list of one scalar subquery.
	doubled := p.peek(1).opensQuery && p.peek(1).closer+1 == p.peek(0).closer
	if p.peek(0).opensQuery && !doubled {
		query := p.parenQuery()
		return &ast.InQuery{At: p.since(start), Expr: value, Query: query}
	}
	list := parenList(p, p.expr)
	return &ast.In{At: p.since(start), Expr: value, List: list}
}

func (p *parser) like(start sqlerr.Pos, name string, value ast.Expr) ast.Expr {
	pattern := p.value()
	if p.opts.Postgres {
		pattern = p.unpadded(pattern)
	}
	if p.peek(1).kind != tokenString || !p.accept("ESCAPE") {
		return p.operator(start, name, value, pattern)
	}
	escapeStart := p.here()
	escape := p.stringValue()
	if utf8.RuneCountInString(escape) != 1 {
		panic(p.errorSince(escapeStart, "INVALID_ESC", "ESCAPE takes exactly one character, not %q", escape))
	}
	return p.operator(start, name, value, pattern, ast.StringLiteral(p.since(escapeStart), escape))
}

// value reads an expression without AND, OR, NOT or a predicate at its top.
func (p *parser) value() ast.Expr {
	if p.opts.Postgres {
		return p.postgresBinary(pgOther)
	}
	return p.binary(comparing)
}

// binary reads operands joined by operators that bind at least as tightly as loosest.
func (p *parser) binary(loosest precedence) ast.Expr {
	defer p.endChain(p.beginChain())
	start := p.here()
	left := p.unary()
	for {
		op := p.opts.infix(p.peek(0).word)
		if op.precedence < loosest || p.atFinalWord() {
			return left
		}
		p.skip(1)
		right := p.binary(op.precedence + 1)
		p.link()
		left = p.negateIf(op.negated, start, p.operator(start, op.name, left, right))
	}
}

func (p *parser) unary() ast.Expr {
	start := p.here()
	var name string
	switch word := p.peek(0).word; {
	case word == "-" && (p.peek(1).kind != tokenNumber || p.atCastZero(1)):
		name = "negative"
	case word == "+":
		name = "positive"
	case word == "~":
		name = "~"
	default:
		return p.postfix(start, p.primary())
	}
	p.enter()
	defer p.leave()
	p.skip(1)
	return p.operator(start, name, p.unary())
}

// postfix reads the subscripts, fields, casts and paths that follow e.
func (p *parser) postfix(start sqlerr.Pos, e ast.Expr) ast.Expr {
	for {
		if p.opts.Postgres {
			if longer := p.postgresPostfix(start, e); longer != nil {
				e = longer
				p.link()
				continue
			}
		}
		switch word := p.peek(0).word; {
		case word == "[":
			p.skip(1)
			index := p.expr()
			p.expect("]")
			e = &ast.Subscript{At: p.since(start), Expr: e, Index: index}
		case word == ".":
			p.skip(1)
			name := p.identifier()
			e = &ast.Field{At: p.since(start), Expr: e, Name: name}
		case word == "::":
			p.skip(1)
			t := p.dataType()
			e = &ast.Cast{At: p.since(start), Expr: e, Type: t}
		case word == ":" && !p.postgres.bracketed:
			e = p.operator(start, "variant_get", e, p.variantPath())
		case word == "COLLATE" && p.peek(1).isName() && p.peek(1).word != "FROM":
			p.skip(1)
			nameStart := p.here()
			name := p.identifier()
			e = &ast.Call{At: p.since(start), Name: "collate", Args: []ast.Expr{e, ast.StringLiteral(p.since(nameStart), name)}}
		default:
			return e
		}
		p.link()
	}
}

// variantPath reads :a.b[0]['c'] into the path that variant_get takes. As in Spark, a dot
// divides a name even within backquotes.
func (p *parser) variantPath() ast.Expr {
	start := p.here()
	p.expect(":")
	var path strings.Builder
	path.WriteString("$")
	if !p.at("[") {
		path.WriteString("." + p.identifier())
	}
	for {
		switch {
		case p.accept("."):
			path.WriteString("." + p.identifier())
		case !p.accept("["):
			return ast.StringLiteral(p.since(start), path.String())
		case p.peek(0).kind == tokenString:
			path.WriteString(p.pathKey(p.stringValue()))
			p.expect("]")
		default:
			path.WriteString("[" + p.here().Text() + "]")
			p.integer()
			p.expect("]")
		}
	}
}

// pathKey spells one key of a path, which has no escapes.
func (p *parser) pathKey(key string) string {
	switch {
	case key != "" && wordLength(key) == len(key):
		return "." + key
	case !strings.Contains(key, "'"):
		return "['" + key + "']"
	case !strings.Contains(key, `"`):
		return `["` + key + `"]`
	}
	panic(p.unsupported("a variant key with both kinds of quote"))
}
