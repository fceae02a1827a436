package parser

import "github.com/gosql/gosql/internal/sqlerr"

// A TokenKind is a kind of [Token].
type TokenKind uint8

// The kinds of token.
const (
	EndToken      TokenKind = iota // a semicolon, or the end of the text
	NameToken                      // a word, or a name in quotes
	StringToken                    // a string literal
	NumberToken                    // digits
	SymbolToken                    // anything else that is whole
	UnclosedToken                  // a quote or a comment that does not end
)

// A Token is one piece of text, for a front end with statements of its own.
type Token struct {
	Kind TokenKind
	// Word is a word in upper case, or a symbol. It is empty for anything else.
	Word string
	// Value is a string's value, or a name, in lower case unless it is quoted, and otherwise the token's text.
	Value string
	Pos   sqlerr.Pos
}

// TokenAt returns the first token at or after offset. For a string with bad escapes it panics with a [*sqlerr.Error].
func TokenAt(source *sqlerr.Source, offset int, opts Options) Token {
	l := lexer{source: source, offset: offset}
	t := l.token(opts)
	read := Token{Kind: SymbolToken, Word: t.word, Value: source.Text[t.start:t.end], Pos: t.pos(source)}
	switch t.kind {
	case tokenEnd:
		read.Kind = EndToken
	case tokenWord:
		read.Kind = NameToken
		read.Value = foldName(read.Value)
	case tokenQuotedName:
		read.Kind = NameToken
		read.Value = undouble(read.Value)
	case tokenString:
		read.Kind = StringToken
		if opts.Postgres {
			p := parser{source: source, opts: opts, tokens: []token{t, {start: t.end, end: t.end}}}
			read.Value = p.postgresString()
		} else {
			read.Value = opts.stringValue(read.Value)
		}
	case tokenNumber:
		read.Kind = NumberToken
	case tokenUnclosedQuote, tokenUnclosedComment:
		read.Kind = UnclosedToken
	}
	return read
}
