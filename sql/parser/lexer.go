package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

type tokenKind uint8

const (
	// tokenEnd is a semicolon, or the end of the text.
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuotedName
	tokenString
	tokenNumber
	// tokenNumbered is a parameter such as $1.
	tokenNumbered
	tokenSymbol
	tokenUnclosedQuote
	tokenUnclosedComment
)

type token struct {
	// word is a tokenWord in upper case, or a symbol. It is empty for anything else.
	word       string
	start, end int
	// closer is, for an opening parenthesis, the index of the token that closes it.
	closer int
	kind   tokenKind
	// opensQuery marks an opening parenthesis that holds a query and nothing else.
	opensQuery bool
}

func (t *token) pos(source *sqlerr.Source) sqlerr.Pos {
	return sqlerr.Pos{Source: source, Start: t.start, End: t.end}
}

func (t *token) isName() bool {
	return t.kind == tokenWord || t.kind == tokenQuotedName
}

// A lexer cuts text into statements and tokens. It never fails: what it cannot read
// becomes a token that the parser refuses, so that the statements after it are still found.
type lexer struct {
	source *sqlerr.Source
	offset int
	inHint bool
}

func (l *lexer) done() bool {
	return l.offset == len(l.source.Text)
}

// statement returns the tokens up to and including the next tokenEnd.
func (l *lexer) statement(opts Options) []token {
	l.inHint = false
	tokens := make([]token, 0, 16)
	for {
		t := l.token(opts)
		tokens = memory.Append(tokens, t)
		if t.kind != tokenEnd {
			continue
		}
		if t.word == ";" && !opts.Postgres && startsBlock(tokens) {
			return l.restOfBlock(tokens, opts)
		}
		return tokens
	}
}

// startsBlock tells the BEGIN of a scripting block from that of a transaction.
func startsBlock(tokens []token) bool {
	return tokens[0].word == "BEGIN" && !oneOf(tokens[1].word, ";", "TRANSACTION", "WORK", "ISOLATION", "READ")
}

// restOfBlock reads on to the end of BEGIN ... END, so that no statement inside it runs alone.
func (l *lexer) restOfBlock(tokens []token, opts Options) []token {
	open, previous := 0, ""
	for i := 0; ; i++ {
		if i == len(tokens) {
			tokens = append(tokens, l.token(opts))
		}
		switch t := &tokens[i]; {
		case t.kind == tokenEnd && (open <= 0 || t.word == ""):
			return tokens
		case t.word == "END":
			open--
		case t.word == "BEGIN", t.word == "CASE" && previous != "END":
			open++
		case previous == "END" && oneOf(t.word, "IF", "WHILE", "LOOP", "REPEAT", "FOR"):
			open++
		}
		previous = tokens[i].word
	}
}

func (l *lexer) token(opts Options) token {
	text := l.source.Text
	l.offset += blankLength(text[l.offset:], opts.Postgres)
	start := l.offset
	kind, length := l.scan(text[start:], opts)
	l.offset += length
	t := token{kind: kind, start: start, end: l.offset}
	switch kind {
	case tokenWord:
		t.word = strings.ToUpper(text[start:l.offset])
	case tokenSymbol, tokenEnd:
		t.word = text[start:l.offset]
	}
	return t
}

// longSymbols lists the symbols of several characters, each before those that it starts with.
var longSymbols = [...]string{"<=>", ">>>", "<=", ">=", "<>", "!=", "!<", "!>", "==", "<<", ">>", "||", "|>", "->", "=>", "::"}

// scan measures the token that text starts with.
func (l *lexer) scan(text string, opts Options) (tokenKind, int) {
	if text == "" {
		return tokenEnd, 0
	}
	if length := numberLength(text); length > 0 {
		return tokenNumber, length
	}
	if opts.Postgres {
		if kind, length := scanPostgres(text); length > 0 {
			return kind, length
		}
	}
	switch c := text[0]; {
	case c == ';':
		return tokenEnd, 1
	case c == '\'' || c == '"' || c == '`':
		return scanQuoted(text, opts.quotedKind(c))
	case (c == 'r' || c == 'R') && len(text) > 1 && (text[1] == '\'' || text[1] == '"'):
		if end := strings.IndexByte(text[2:], text[1]); end >= 0 {
			return tokenString, end + 3
		}
		return tokenUnclosedQuote, len(text)
	case strings.HasPrefix(text, "/*+"):
		l.inHint = true
		return tokenSymbol, 3
	case strings.HasPrefix(text, "/*"):
		return tokenUnclosedComment, len(text)
	case l.inHint && strings.HasPrefix(text, "*/"):
		l.inHint = false
		return tokenSymbol, 2
	}
	if length := wordLength(text); length > 0 {
		return tokenWord, length
	}
	if strings.IndexByte("<>!=|-:", text[0]) >= 0 {
		for _, symbol := range longSymbols {
			if strings.HasPrefix(text, symbol) {
				return tokenSymbol, len(symbol)
			}
		}
	}
	_, length := utf8.DecodeRuneInString(text)
	return tokenSymbol, length
}

func scanQuoted(text string, kind tokenKind) (tokenKind, int) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && kind == tokenString:
			i++
		case text[i] != quote:
		case i+1 < len(text) && text[i+1] == quote:
			i++
		default:
			return kind, i + 1
		}
	}
	return tokenUnclosedQuote, len(text)
}

// blankLength measures the white space and closed comments that text starts with.
// Plain comments hold no hints, and are not continued by a backslash.
func blankLength(text string, plain bool) int {
	const byteOrderMark = '\uFEFF'
	at := 0
	for at < len(text) {
		rest := text[at:]
		r, length := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r) || r == byteOrderMark:
		case strings.HasPrefix(rest, "--"):
			length = lineCommentLength(rest, plain)
		case strings.HasPrefix(rest, "/*") && (plain || !strings.HasPrefix(rest, "/*+")):
			length = blockCommentLength(rest, plain)
			if length == 0 {
				return at
			}
		default:
			return at
		}
		at += length
	}
	return at
}

// lineCommentLength measures a -- comment. As in Spark, a final backslash continues it.
func lineCommentLength(text string, plain bool) int {
	for i := 2; i < len(text); i++ {
		if text[i] == '\r' || text[i] == '\n' && (plain || text[i-1] != '\\') {
			return i
		}
	}
	return len(text)
}

// blockCommentLength measures a comment and those nested in it, or returns 0 if it is not closed.
func blockCommentLength(text string, plain bool) int {
	open := 0
	for i := 0; i+1 < len(text); i++ {
		switch {
		case text[i:i+2] == "/*" && (plain || !strings.HasPrefix(text[i:], "/*+")):
			open++
			i++
		case text[i:i+2] == "*/":
			open--
			i++
			if open == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func wordLength(text string) int {
	for i, r := range text {
		if r != '_' && !unicode.IsLetter(r) && (r < '0' || r > '9') {
			return i
		}
	}
	return len(text)
}

func digitsLength(text string) int {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return i
}

// numberLength measures a number with its suffix, or returns 0. Digits that run into
// other letters are a name, such as 1st.
func numberLength(text string) int {
	whole := digitsLength(text)
	end := whole
	if strings.HasPrefix(text[end:], ".") {
		end += 1 + digitsLength(text[end+1:])
	}
	if whole == 0 && end <= 1 {
		return 0
	}
	end += exponentLength(text[end:])
	suffix := strings.ToUpper(text[end : end+wordLength(text[end:])])
	if oneOf(suffix, "", "D", "F", "BD") || end == whole && oneOf(suffix, "Y", "S", "L") {
		return end + len(suffix)
	}
	return 0
}

func exponentLength(text string) int {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return 0
	}
	start := 1
	if text[1] == '+' || text[1] == '-' {
		start = 2
	}
	if digits := digitsLength(text[start:]); digits > 0 {
		return start + digits
	}
	return 0
}
