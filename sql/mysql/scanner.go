package mysql

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

type tokenKind uint8

const (
	tokenSymbol tokenKind = iota
	tokenWord
	// tokenQuoted is a string, or a name in backticks.
	tokenQuoted
	tokenUnclosed
	// tokenDirective is a comment that a MySQL server would act on.
	tokenDirective
)

// A token is cut only finely enough to find the ends of statements, and what TiDB's parser must not see.
type token struct {
	sqlerr.Pos
	kind tokenKind
}

// is reports whether t is one of the keywords or symbols.
func (t token) is(words ...string) bool {
	text := t.Text()
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

// tokens is a run of tokens that is not empty.
type tokens []token

// at returns token i, or an empty token if there is none.
func (list tokens) at(i int) token {
	if i < 0 || i >= len(list) {
		return token{}
	}
	return list[i]
}

func (list tokens) span() sqlerr.Pos {
	return list[0].To(list[len(list)-1].Pos)
}

// withoutComments returns the text of the tokens, at the same offsets, with spaces between them.
func (list tokens) withoutComments() []byte {
	span := list.span()
	text := make([]byte, 0, span.End-span.Start)
	for _, t := range list {
		for len(text) < t.Start-span.Start {
			text = append(text, ' ')
		}
		text = append(text, t.Text()...)
	}
	return text
}

// A scanner cuts text into statements by MySQL's rules for quotes and comments.
type scanner struct {
	source *sqlerr.Source
	offset int
}

// statement returns the tokens of the next statement that has any, and whether a semicolon ended it.
func (s *scanner) statement() (list tokens, ended bool) {
	for s.offset < len(s.source.Text) {
		rest := s.source.Text[s.offset:]
		if length := blankLength(rest); length > 0 {
			s.offset += length
			continue
		}
		kind, length := measure(rest)
		t := token{Pos: sqlerr.Pos{Source: s.source, Start: s.offset, End: s.offset + length}, kind: kind}
		s.offset += length
		if rest[0] != ';' {
			list = append(list, t)
		} else if list != nil {
			return list, true
		}
	}
	return list, false
}

// blankLength measures the space or the plain comment that text starts with.
func blankLength(text string) int {
	const byteOrderMark = "\uFEFF"
	switch {
	case text[0] == ' ' || '\t' <= text[0] && text[0] <= '\r':
		return 1
	case strings.HasPrefix(text, byteOrderMark):
		return len(byteOrderMark)
	case text[0] == '#', strings.HasPrefix(text, "--") && (len(text) == 2 || text[2] <= ' '):
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	case strings.HasPrefix(text, "/*"):
		if body, _, closed := strings.Cut(text[2:], "*/"); closed && !isDirective(body) {
			return len(body) + len("/**/")
		}
	}
	return 0
}

// isDirective reports whether a comment holds SQL, or a hint that is more than advice on the plan.
func isDirective(body string) bool {
	if strings.HasPrefix(body, "+") {
		hints := strings.ToUpper(body)
		return strings.Contains(hints, "SET_VAR") || strings.Contains(hints, "MAX_EXECUTION_TIME")
	}
	return strings.HasPrefix(body, "!") || strings.HasPrefix(body, "T!") || strings.HasPrefix(body, "M!")
}

func measure(text string) (tokenKind, int) {
	switch c := text[0]; {
	case c == '\'' || c == '"' || c == '`':
		return measureQuoted(text)
	case strings.HasPrefix(text, "/*"):
		if body, _, closed := strings.Cut(text[2:], "*/"); closed {
			return tokenDirective, len(body) + len("/**/")
		}
		return tokenUnclosed, len(text)
	case isWordByte(c):
		length := 1
		for length < len(text) && isWordByte(text[length]) {
			length++
		}
		return tokenWord, length
	}
	return tokenSymbol, 1
}

func measureQuoted(text string) (tokenKind, int) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote != '`':
			i++
		case text[i] != quote:
		case i+1 < len(text) && text[i+1] == quote:
			i++
		default:
			return tokenQuoted, i + 1
		}
	}
	return tokenUnclosed, len(text)
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
