package parser

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	classSyntax sqlerr.Class = "PARSE_SYNTAX_ERROR"
	// classInvalid is for text that fits the grammar but makes no sense.
	classInvalid sqlerr.Class = "INVALID_SQL_SYNTAX"
)

// clauseKeywords are the words that a mistaken alias most likely stands for.
var clauseKeywords = [...]string{
	"FROM", "WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT",
	"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "WINDOW", "QUALIFY",
}

// checkTokens refuses a quote or a comment that runs to the end of the text.
func (p *parser) checkTokens() {
	last := p.token(max(0, len(p.tokens)-2))
	place := sqlerr.Pos{Source: p.source, Start: last.start, End: last.start + 1}
	switch last.kind {
	case tokenUnclosedQuote:
		panic(sqlerr.New(classSyntax, "this quote is never closed").At(place))
	case tokenUnclosedComment:
		panic(sqlerr.New("UNCLOSED_BRACKETED_COMMENT", "this comment is never closed").At(place).WithHint("End it with */."))
	}
}

// unexpected returns the error for the next token. If it is not empty, wanted says what would fit.
func (p *parser) unexpected(wanted string) *sqlerr.Error {
	const shownLength = 40
	if wanted != "" {
		wanted = ": expected " + wanted
	}
	err := sqlerr.New(classSyntax, "syntax error at or near '%.*s'%s", shownLength, p.here().Text(), wanted)
	if p.peek(0).kind == tokenEnd {
		err = sqlerr.New(classSyntax, "syntax error at the end of the statement%s", wanted)
	}
	return err.At(p.here()).WithHint(p.suggestion())
}

// suggestion guesses what the user meant by the next token, or by the alias before it.
func (p *parser) suggestion() string {
	next := p.peek(0)
	if next.kind == tokenWord && slices.Contains(p.tried, next.word) {
		return p.secondWordSuggestion()
	}
	if p.bareAlias >= 0 && p.bareAlias == p.cursor-1 {
		alias := p.token(p.bareAlias).word
		if oneOf(alias, "GROUP", "ORDER") {
			return "Did you mean " + alias + " BY?"
		}
		if alias == "FETCH" || alias == "TOP" {
			return "Use LIMIT n at the end of the query."
		}
		if hint := sqlerr.DidYouMean(alias, clauseKeywords[:]); hint != "" && !slices.Contains(clauseKeywords[:], alias) {
			return hint
		}
	}
	if next.kind != tokenWord {
		return ""
	}
	return sqlerr.DidYouMean(next.word, p.tried)
}

// secondWordSuggestion is for a keyword that would fit, if the right word came after it.
func (p *parser) secondWordSuggestion() string {
	word := p.peek(0).word
	if oneOf(word, "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "PARTITION") {
		return "Did you mean " + word + " BY?"
	}
	return "Check what follows " + word + "."
}

// alternatives lists words as "A, B or C".
func alternatives(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if wordLength(word) == 0 {
			quoted[i] = "'" + word + "'"
		}
	}
	last := len(words) - 1
	if last == 0 {
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}

// errorSince returns an error that points at the text from start to the cursor.
func (p *parser) errorSince(start sqlerr.Pos, class sqlerr.Class, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(class, format, args...).At(p.since(start).Pos)
}

// unsupported returns the error for valid Spark syntax, at the cursor, that gosql does not run.
func (p *parser) unsupported(feature string) *sqlerr.Error {
	return sqlerr.New(sqlerr.Unsupported, "%s is not supported", feature).At(p.here())
}

// refuse fails if any of the phrases comes next.
func (p *parser) refuse(phrases ...string) {
	for _, phrase := range phrases {
		if first := p.peek(0).word; first != "" && strings.HasPrefix(phrase, first) && p.at(strings.Fields(phrase)...) {
			panic(p.unsupported(phrase))
		}
	}
}
