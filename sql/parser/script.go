package parser

import (
	"io"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Script reads the statements of a text one at a time, so that each can run, and change the
// options, before the next is parsed. Positions are within the whole text.
type Script struct {
	lexer lexer
}

// NewScript returns a script over text. Errors mention name, which may be empty.
func NewScript(name, text string) *Script {
	return &Script{lexer{source: &sqlerr.Source{Name: name, Text: text}}}
}

// Next parses the next statement, skipping empty ones, and returns [io.EOF] after the last.
// After any other error, the following call goes on with the following statement.
func (s *Script) Next(opts Options) (ast.Statement, error) {
	tokens := s.nextTokens(opts)
	if tokens == nil {
		return nil, io.EOF
	}
	written := s.span(tokens).Text()
	if text := opts.substitute(written); text != written {
		return parseText(text, opts, (*parser).statement)
	}
	return parseTokens(s.lexer.source, tokens, opts, (*parser).statement)
}

// Next is like [Script.Next] for the statement of source at or after offset. It also returns where
// the following statement starts, so that another dialect may read that one.
func Next(source *sqlerr.Source, offset int, opts Options) (statement ast.Statement, next int, err error) {
	script := Script{lexer{source: source, offset: offset}}
	statement, err = script.Next(opts)
	return statement, script.lexer.offset, err
}

func (s *Script) span(tokens []token) sqlerr.Pos {
	return sqlerr.Pos{Source: s.lexer.source, Start: tokens[0].start, End: tokens[len(tokens)-2].end}
}

func (s *Script) nextTokens(opts Options) []token {
	for !s.lexer.done() {
		if tokens := s.lexer.statement(opts); len(tokens) > 1 {
			return tokens
		}
	}
	return nil
}

// Incomplete reports whether a REPL should wait for more: text stops inside a quote or a
// comment, or its last statement has no semicolon yet.
func Incomplete(text string, opts Options) bool {
	script := NewScript("", text)
	for tokens := script.nextTokens(opts); tokens != nil; tokens = script.nextTokens(opts) {
		if tokens[len(tokens)-1].word != ";" {
			return true
		}
	}
	return false
}
