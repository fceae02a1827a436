package parser

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// StatementAs parses the statement at span as if it were text, which is as long. It lets another
// front end blank out its own comments and queries, while positions stay those of the source.
func StatementAs(span sqlerr.Pos, text string, opts Options) (ast.Statement, error) {
	lex := lexer{source: &sqlerr.Source{Text: text}}
	tokens := lex.statement(opts)
	for i := range tokens {
		tokens[i].start += span.Start
		tokens[i].end += span.Start
	}
	if !lex.done() {
		return nil, sqlerr.New(classSyntax, "expected one statement, but another follows the semicolon").At(span)
	}
	return parseTokens(span.Source, tokens, opts, (*parser).statement)
}
