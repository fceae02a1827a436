package parser

import (
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// identifier reads a name without dots.
func (p *parser) identifier() string {
	start := p.here()
	name := p.namePart()
	if len(name) > 1 {
		panic(p.errorSince(start, "IDENTIFIER_TOO_MANY_NAME_PARTS", "expected a name without dots, not %s", name))
	}
	return name[0]
}

// namePart reads one identifier, or IDENTIFIER(text) with all the parts of that text.
func (p *parser) namePart() ast.Name {
	if p.peek(0).word == "IDENTIFIER" && p.peek(1).word == "(" {
		return p.identifierClause()
	}
	if !p.peek(0).isName() {
		panic(p.unexpected("a name"))
	}
	pos := p.here()
	text := pos.Text()
	if p.next().kind == tokenQuotedName {
		return ast.Name{undouble(text)}
	}
	if p.opts.Postgres {
		return ast.Name{foldName(text)}
	}
	if utf8.RuneCountInString(text) != len(text) {
		panic(needsQuotes(pos))
	}
	return ast.Name{text}
}

func needsQuotes(pos sqlerr.Pos) *sqlerr.Error {
	err := sqlerr.New("INVALID_IDENTIFIER", "a name without quotes holds only ASCII letters, digits and underscores")
	return err.At(pos).WithHint("Write it as `" + pos.Text() + "`.")
}

// refuseHyphen catches a name such as my-table, which began at start, where no minus can follow.
func (p *parser) refuseHyphen(start sqlerr.Pos) {
	if p.peek(0).word != "-" || !p.peek(1).isName() {
		return
	}
	for p.peek(0).word == "-" && p.peek(1).isName() {
		p.skip(2)
	}
	panic(needsQuotes(p.since(start).Pos))
}

// newName reads an identifier outside an expression, such as an alias.
func (p *parser) newName() string {
	start := p.here()
	name := p.identifier()
	p.refuseHyphen(start)
	return name
}

// name reads a dotted name outside an expression.
func (p *parser) name() ast.Name {
	start := p.here()
	name := p.namePart()
	for p.accept(".") {
		name = append(name, p.namePart()...)
	}
	p.refuseHyphen(start)
	return name
}

func (p *parser) column() *ast.Column {
	start := p.here()
	name := p.name()
	return &ast.Column{At: p.since(start), Name: name}
}

func (p *parser) identifierClause() ast.Name {
	start := p.here()
	p.skip(2)
	argument := p.expr()
	p.expect(")")
	text := p.constant(argument)
	name, err := Name(text, Options{DoubleQuotedIdentifiers: p.opts.DoubleQuotedIdentifiers, Postgres: p.opts.Postgres})
	if err != nil {
		panic(p.errorSince(start, sqlerr.ClassOf(err), "IDENTIFIER takes a name, and %q is not one", text))
	}
	return name
}

// constant evaluates a string that the parser itself needs.
func (p *parser) constant(e ast.Expr) string {
	var text strings.Builder
	if appendLiterals(&text, e) {
		return text.String()
	}
	if p.opts.Constant == nil {
		panic(sqlerr.New("NOT_A_CONSTANT_STRING.NOT_CONSTANT", "expected a constant string").At(e.Position()))
	}
	value, err := p.opts.Constant(e)
	if err == nil {
		return value
	}
	if located, ok := sqlerr.Locate(err, e.Position()).(*sqlerr.Error); ok {
		panic(located)
	}
	panic(sqlerr.New("NOT_A_CONSTANT_STRING", "%w", err).At(e.Position()))
}

// appendLiterals writes the value of e, and reports whether e is only strings joined by ||.
func appendLiterals(text *strings.Builder, e ast.Expr) bool {
	if isString(e) {
		text.WriteString(e.(*ast.Literal).Text)
		return true
	}
	call, ok := e.(*ast.Call)
	return ok && call.Syntax == ast.Operator && call.Name == "concat" &&
		appendLiterals(text, call.Args[0]) && appendLiterals(text, call.Args[1])
}
