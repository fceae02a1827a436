package parser

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// postgresSymbols lists PostgreSQL's own long symbols, each before those that it starts with.
var postgresSymbols = [...]string{"!~~*", "!~~", "!~*", "~~*", "->>", "#>>", "~~", "!~", "~*", "#>", "@>", "<@", "&&", "^@"}

// scanPostgres measures the token that text starts with if PostgreSQL spells it in its own way, or returns 0.
func scanPostgres(text string) (tokenKind, int) {
	switch c := text[0]; {
	case c == '\'':
		kind, length := scanQuoted(text, tokenQuotedName) // which knows no backslash
		if kind == tokenQuotedName {
			kind = tokenString
		}
		return kind, length
	case c|0x20 == 'e' && strings.HasPrefix(text[1:], "'"):
		kind, length := scanQuoted(text[1:], tokenString)
		return kind, 1 + length
	case c == '$':
		return scanDollar(text)
	case strings.HasPrefix(text, "/*"):
		return tokenUnclosedComment, len(text)
	}
	for _, symbol := range postgresSymbols {
		if strings.HasPrefix(text, symbol) {
			return tokenSymbol, len(symbol)
		}
	}
	return tokenEnd, 0
}

// scanDollar measures a parameter such as $1, or a string such as $tag$text$tag$.
func scanDollar(text string) (tokenKind, int) {
	if digits := digitsLength(text[1:]); digits > 0 {
		return tokenNumbered, 1 + digits
	}
	end := 1 + wordLength(text[1:])
	if !strings.HasPrefix(text[end:], "$") {
		return tokenSymbol, 1
	}
	tag := text[:end+1]
	body := strings.Index(text[len(tag):], tag)
	if body < 0 {
		return tokenUnclosedQuote, len(text)
	}
	return tokenString, body + 2*len(tag)
}

// postgresString decodes a string token.
func (p *parser) postgresString() string {
	pos := p.next().pos(p.source)
	text := pos.Text()
	switch text[0] {
	case '\'':
		return undouble(text)
	case '$':
		tag := strings.IndexByte(text[1:], '$') + 2
		return text[tag : len(text)-tag]
	case 'r', 'R':
		return p.opts.stringValue(text)
	}
	value, ok := unescapePostgres(text[2 : len(text)-1])
	if !ok || !utf8.ValidString(value) || strings.IndexByte(value, 0) >= 0 {
		panic(p.errorSince(pos, classSyntax, "the escapes of this string do not spell valid UTF-8 text"))
	}
	return value
}

// unescapePostgres decodes the body of a string that is marked with E.
func unescapePostgres(body string) (string, bool) {
	const letters, controls = "bfnrt", "\b\f\n\r\t"
	var value strings.Builder
	for i := 0; i < len(body); i++ {
		if body[i] != '\\' {
			value.WriteByte(body[i])
			if body[i] == '\'' {
				i++
			}
			continue
		}
		rest := body[i+1:]
		if code, length := escapedByte(rest); length > 0 {
			value.WriteByte(code)
			i += length
			continue
		}
		if rest[0]|0x20 == 'u' {
			r, length := escapedRune(rest)
			if !utf8.ValidRune(r) {
				return "", false
			}
			value.WriteRune(r)
			i += length
			continue
		}
		if known := strings.IndexByte(letters, rest[0]); known >= 0 {
			value.WriteByte(controls[known])
		} else {
			value.WriteByte(rest[0])
		}
		i++
	}
	return value.String(), true
}

// escapedByte reads up to three octal digits, or x and up to two hexadecimal ones.
func escapedByte(text string) (code byte, length int) {
	for digits := 3; digits > 0; digits-- {
		if r, ok := codePoint(text, "", digits, 8); ok {
			return byte(r), digits
		}
		if r, ok := codePoint(text, "x", digits, 16); ok && digits < 3 {
			return byte(r), 1 + digits
		}
	}
	return 0, 0
}

// escapedRune reads uXXXX, a surrogate pair of those, or UXXXXXXXX. It returns -1 for anything else.
func escapedRune(text string) (r rune, length int) {
	if r, ok := codePoint(text, "U", 8, 16); ok {
		return r, 9
	}
	r, ok := codePoint(text, "u", 4, 16)
	if !ok {
		return -1, 0
	}
	if low, ok := codePoint(text[5:], `\u`, 4, 16); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
		return utf16.DecodeRune(r, low), 11
	}
	return r, 5
}

// foldName puts the ASCII letters of a name in lower case.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}
