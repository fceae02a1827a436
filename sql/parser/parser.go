// Package parser reads Spark SQL into the tree of package ast.
//
// It is a recursive-descent parser that never backtracks, so its time is linear in its input.
// Keywords are not reserved: a word is a keyword where the tokens after it show that it is one.
// Syntax errors unwind by panic, and every exported function returns them as a [*sqlerr.Error].
// The choices in which SQL dialects differ are gathered in dialect.go, and PostgreSQL's spelling
// is read by the files named after it.
package parser

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The limits that keep the parser, and all that walks its trees, from overflowing the stack.
// Lists, and chains of AND, of OR or of one set operator, count toward neither.
const (
	// MaxDepth is how deep expressions, queries and types may nest.
	MaxDepth = 1000
	// MaxChain is how many operators or joins may be stacked on one operand, as in a + b + c.
	MaxChain = 10000
)

// Statement parses one statement, which may end with semicolons.
func Statement(text string, opts Options) (ast.Statement, error) {
	return parseText(opts.substitute(text), opts, (*parser).statement)
}

// Query parses one query, such as the stored text of a view.
func Query(text string, opts Options) (ast.Query, error) {
	return parseText(text, opts, (*parser).query)
}

// Expr parses one expression, which may have an alias.
func Expr(text string, opts Options) (ast.Expr, error) {
	return parseText(text, opts, (*parser).namedExpr)
}

// Name parses a dotted name, such as db.`my table`.
func Name(text string, opts Options) (ast.Name, error) {
	return parseText(text, opts, (*parser).name)
}

// Type parses a data type, such as "array<int>".
func Type(text string, opts Options) (*types.Type, error) {
	return parseText(text, opts, (*parser).dataType)
}

// Schema parses a list of columns, such as "a INT, b STRING", or a struct type.
func Schema(text string, opts Options) (types.Schema, error) {
	t, err := TypeOrSchema(text, opts)
	if err != nil {
		return nil, err
	}
	if t.Kind != types.KindStruct {
		return nil, sqlerr.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "a schema must be a list of columns or a struct, not %s", t.SQL())
	}
	return t.Fields, nil
}

// TypeOrSchema parses a data type, or a list of columns as a struct, as from_json takes them.
// As in Spark, any field of what is read may be NULL, even one that is declared NOT NULL.
func TypeOrSchema(text string, opts Options) (*types.Type, error) {
	t, err := declaredTypeOrSchema(text, opts)
	if err != nil {
		return nil, err
	}
	return t.Nullable(), nil
}

func declaredTypeOrSchema(text string, opts Options) (*types.Type, error) {
	if t, err := Type(text, opts); err == nil || sqlerr.ClassOf(err) == sqlerr.LimitExceeded {
		return t, err
	}
	t, err := parseText(text, opts, func(p *parser) *types.Type {
		return types.Struct(commaList(p, p.structField)...)
	})
	if err != nil && sqlerr.ClassOf(err) != sqlerr.LimitExceeded {
		// Spark calls any fault in a schema string a syntax error.
		reason := *err.(*sqlerr.Error)
		reason.Class = classSyntax
		return nil, &reason
	}
	return t, err
}

// parseText applies rule to the whole of text.
func parseText[T any](text string, opts Options, rule func(*parser) T) (T, error) {
	lex := lexer{source: &sqlerr.Source{Text: text}}
	tokens := lex.statement(opts)
	for !lex.done() {
		if extra := lex.statement(opts)[0]; extra.kind != tokenEnd {
			var none T
			return none, sqlerr.New(classSyntax, "expected one statement, but another follows the semicolon").At(extra.pos(lex.source))
		}
	}
	return parseTokens(lex.source, tokens, opts, rule)
}

// parseTokens applies rule, which must use up the tokens.
func parseTokens[T any](source *sqlerr.Source, tokens []token, opts Options, rule func(*parser) T) (result T, err error) {
	defer sqlerr.Recover(&err)
	p := &parser{source: source, tokens: tokens, opts: opts, bareAlias: -1}
	if opts.Postgres {
		p.postgres = postgresState{labels: map[ast.Expr]label{}, shown: map[ast.Expr]*ast.Call{}, distinctOn: map[*ast.Select][]ast.Expr{}}
	}
	p.checkTokens()
	p.matchParentheses()
	parsed := rule(p)
	if p.peek(0).kind != tokenEnd {
		panic(p.unexpected(""))
	}
	for block := range p.postgres.distinctOn {
		p.keepFirstRows(block, nil)
	}
	return parsed, nil
}

// A parser is a cursor over the tokens of one statement.
type parser struct {
	source *sqlerr.Source
	// tokens ends with a tokenEnd, which the cursor never passes.
	tokens []token
	cursor int
	opts   Options

	depth int
	// chain is the most operators stacked on one operand in the construct being read.
	chain int
	// positional and named count the parameters read so far.
	positional, named int

	// tried lists the words that were looked for at the cursor, for suggestions.
	tried []string
	// bareAlias is the token last taken as an alias without AS: it may be a misspelled keyword.
	bareAlias int

	postgres postgresState
}

func (p *parser) token(index int) *token {
	return &p.tokens[min(index, len(p.tokens)-1)]
}

func (p *parser) peek(ahead int) *token {
	return p.token(p.cursor + ahead)
}

func (p *parser) skip(count int) {
	p.cursor = min(p.cursor+count, len(p.tokens)-1)
	p.tried = p.tried[:0]
}

func (p *parser) next() *token {
	t := p.peek(0)
	p.skip(1)
	return t
}

// at reports whether the next tokens are these keywords or symbols.
func (p *parser) at(words ...string) bool {
	for i, word := range words {
		if p.peek(i).word != word {
			p.tried = append(p.tried, words[0])
			return false
		}
	}
	return true
}

// accept consumes the words if they all come next.
func (p *parser) accept(words ...string) bool {
	if !p.at(words...) {
		return false
	}
	p.skip(len(words))
	return true
}

// acceptAny consumes and returns whichever of the words comes next, or returns "".
func (p *parser) acceptAny(words ...string) string {
	for _, word := range words {
		if p.accept(word) {
			return word
		}
	}
	return ""
}

func (p *parser) expect(words ...string) {
	for _, word := range words {
		p.expectAny(word)
	}
}

func (p *parser) expectAny(words ...string) string {
	word := p.acceptAny(words...)
	if word == "" {
		panic(p.unexpected(alternatives(words)))
	}
	return word
}

// here returns the place of the next token.
func (p *parser) here() sqlerr.Pos {
	return p.peek(0).pos(p.source)
}

// since returns the span from start to the last token consumed.
func (p *parser) since(start sqlerr.Pos) ast.At {
	if p.cursor > 0 {
		start.End = max(start.Start, p.tokens[p.cursor-1].end)
	}
	return ast.At{Pos: start}
}

// enter starts a nested construct, and leave ends it.
func (p *parser) enter() {
	p.depth++
	if p.depth > MaxDepth {
		panic(sqlerr.New(sqlerr.LimitExceeded, "the statement nests more than %d levels deep", MaxDepth).At(p.here()))
	}
}

func (p *parser) leave() {
	p.depth--
}

// beginChain starts a run of operators that nest to the left. Its result goes to endChain.
func (p *parser) beginChain() (outer int) {
	outer, p.chain = p.chain, 0
	return outer
}

func (p *parser) endChain(outer int) {
	p.chain = max(p.chain, outer)
}

// link counts one more operator of a chain.
func (p *parser) link() {
	p.chain++
	if p.chain > MaxChain {
		panic(sqlerr.New(sqlerr.LimitExceeded, "the statement chains more than %d operators or joins", MaxChain).At(p.here()))
	}
}

// commaList reads one or more items.
func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenList reads one or more items in parentheses.
func parenList[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := commaList(p, item)
	p.expect(")")
	return items
}

// optionalParenList reads zero or more items in parentheses.
func optionalParenList[T any](p *parser, item func() T) []T {
	if p.accept("(", ")") {
		return nil
	}
	return parenList(p, item)
}

// oneOrParenList reads a lone item, or one or more in parentheses.
func oneOrParenList[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return parenList(p, item)
	}
	return []T{item()}
}
