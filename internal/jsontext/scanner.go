package jsontext

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/memory"
)

// Syntax says what is accepted beyond RFC 8259.
type Syntax struct {
	SingleQuotes, Comments, UnquotedKeys, LeadingZeros, AnyEscape, ControlChars, NonFinite bool
	// OneLine makes a line feed end the text.
	OneLine bool
}

// A Scanner steps through a text. After a syntax error it stays at the fault and finds nothing more,
// so that a caller need look at Problem only once, at the end.
type Scanner struct {
	Syntax
	Text []byte
	At   int
	// Problem is empty, or says what is wrong at At.
	Problem string

	scratch []byte
}

// Reset moves s to the start of text.
func (s *Scanner) Reset(text []byte) {
	s.Text, s.At, s.Problem = text, 0, ""
}

// Seek moves s to a position, and forgets any problem.
func (s *Scanner) Seek(at int) {
	s.At, s.Problem = at, ""
}

// Fail notes a problem at a position, unless there is one already.
func (s *Scanner) Fail(at int, problem string) Token {
	if s.Problem == "" {
		s.At, s.Problem = at, problem
	}
	return 0
}

// Truncated reports whether the text ended where more was needed.
func (s *Scanner) Truncated() bool {
	return s.Problem != "" && s.At >= len(s.Text)
}

// Explain returns the problem, and what stands in its place.
func (s *Scanner) Explain() string {
	switch {
	case !strings.HasPrefix(s.Problem, "expected"):
		return s.Problem
	case s.At >= len(s.Text):
		return s.Problem + ", but the text ends"
	case s.Text[s.At] == '\n' || s.Text[s.At] == '\r':
		return s.Problem + ", but the line ends"
	}
	found, _ := utf8.DecodeRune(s.Text[s.At:])
	return s.Problem + ", but found " + strconv.QuoteRune(found)
}

// Peek skips white space and returns the next byte, or 0 at the end or after a problem.
func (s *Scanner) Peek() byte {
	for s.Problem == "" && s.At < len(s.Text) {
		switch c := s.Text[s.At]; {
		case c > '/':
			return c
		case c == ' ' || c == '\t' || c == '\r' || c == '\n' && !s.OneLine:
			s.At++
		case c == '/' && s.Comments:
			s.skipComment()
		default:
			return c
		}
	}
	return 0
}

func (s *Scanner) skipComment() {
	rest := s.Text[s.At+1:]
	switch {
	case len(rest) > 0 && rest[0] == '/':
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		s.At += 1 + len(line)
	case len(rest) > 0 && rest[0] == '*':
		for i := 1; i < len(rest); i++ {
			if rest[i] == '\n' && s.OneLine {
				s.Fail(s.At+1+i, "expected the end of the comment")
				return
			}
			if i > 1 && rest[i] == '/' && rest[i-1] == '*' {
				s.At += i + 2
				return
			}
		}
		s.Fail(len(s.Text), "expected the end of the comment")
	default:
		s.Fail(s.At+1, "expected a comment")
	}
}

// Begin moves to the outermost value. A number must not run into other text, as the 2024 of 2024-01-31 does.
func (s *Scanner) Begin() {
	c := s.Peek()
	if c-'0' > 9 && c != '-' {
		return
	}
	start := s.At
	s.number()
	switch {
	case s.Problem != "":
	case s.byteAt(s.At) > ' ':
		s.Fail(s.At, "expected the end of the number")
	default:
		s.At = start
	}
}

// Value reads a scalar, or the opening bracket of an array or an object.
func (s *Scanner) Value() Token {
	switch c := s.Peek(); {
	case c == '"' || c == '\'' && s.SingleQuotes:
		return s.quoted(c)
	case c-'0' <= 9 || c == '-':
		return s.number()
	case c == '{':
		return s.token(Object, s.At+1)
	case c == '[':
		return s.token(Array, s.At+1)
	case c == 't':
		return s.word(True, "true")
	case c == 'f':
		return s.word(False, "false")
	case c == 'n':
		return s.word(Null, "null")
	case s.NonFinite && (c == 'N' || c == 'I' || c == '+'):
		return s.word(NonFinite, nonFinite[:]...)
	}
	return s.Fail(s.At, "expected a value")
}

var nonFinite = [...]string{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"}

// token returns the token from the position to end, and moves there.
func (s *Scanner) token(kind Kind, end int) Token {
	start := s.At
	if end-start > maxValue {
		return s.Fail(start, "a value is past the limit of 256 MB")
	}
	s.At = end
	return makeToken(kind, start, end-start)
}

func (s *Scanner) word(kind Kind, spellings ...string) Token {
	rest := memory.String(s.Text[s.At:])
	for _, word := range spellings {
		if strings.HasPrefix(rest, word) && !isWordByte(s.byteAt(s.At+len(word))) {
			return s.token(kind, s.At+len(word))
		}
		if strings.HasPrefix(word, rest) {
			return s.Fail(len(s.Text), "expected a value")
		}
	}
	return s.Fail(s.At, "expected a value")
}

func isWordByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' <= 9 || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (s *Scanner) byteAt(at int) byte {
	if at < len(s.Text) {
		return s.Text[at]
	}
	return 0
}

// digits returns the end of the digits from a position, of which there must be one.
func (s *Scanner) digits(from int) int {
	at := from
	for s.byteAt(at)-'0' <= 9 {
		at++
	}
	if at == from {
		s.Fail(at, "expected a digit")
	}
	return at
}

func (s *Scanner) number() Token {
	whole, kind := s.At, Integer
	if s.Text[whole] == '-' {
		whole++
		if s.NonFinite && s.byteAt(whole) == 'I' {
			return s.word(NonFinite, nonFinite[:]...)
		}
	}
	at := s.digits(whole)
	if at-whole > 1 && s.Text[whole] == '0' && !s.LeadingZeros {
		return s.Fail(whole, "a number has a leading zero")
	}
	if s.byteAt(at) == '.' {
		at = s.digits(at + 1)
		kind = Fraction
	}
	if s.byteAt(at)|0x20 == 'e' {
		if c := s.byteAt(at + 1); c == '+' || c == '-' {
			at++
		}
		at = s.digits(at + 1)
		kind = Exponent
	}
	if s.Problem != "" {
		return 0
	}
	return s.token(kind, at)
}

func (s *Scanner) quoted(quote byte) Token {
	s.At++
	kind := String
	for at := s.At; ; at++ {
		if quote == '"' {
			at += plainPrefix(s.Text[at:])
		}
		switch c := s.byteAt(at); {
		case c == quote:
			t := s.token(kind, at)
			s.At++
			return t
		case c == '\\':
			length := s.escape(at)
			if length == 0 {
				return 0
			}
			at, kind = at+length-1, Escaped
		case at >= len(s.Text) || c == '\n' && s.OneLine:
			return s.Fail(at, "expected a closing quote")
		case c < ' ' && !s.ControlChars:
			return s.Fail(at, "a string holds a line break or a control character that is not escaped")
		}
	}
}

// escape returns the length of the escape at a position, or 0 if it is malformed.
func (s *Scanner) escape(at int) int {
	switch c := s.byteAt(at + 1); {
	case c == 'u':
		for i := at + 2; i < at+6; i++ {
			if !isHex(s.byteAt(i)) {
				s.Fail(i, `expected four hexadecimal digits after \u`)
				return 0
			}
		}
		return 6
	case unescapes[c] != 0, c == '\'' && s.SingleQuotes, c >= ' ' && s.AnyEscape:
		return 2
	}
	s.Fail(at+1, "expected an escape after the backslash")
	return 0
}

// Member reads the key of the next member of an object and its colon, or else the closing brace.
func (s *Scanner) Member(first bool) (key Token, more bool) {
	if !s.more(first, '}', "expected ',' or '}'") {
		return 0, false
	}
	switch c := s.Peek(); {
	case c == '"' || c == '\'' && s.SingleQuotes:
		key = s.quoted(c)
	case s.UnquotedKeys && isWordByte(c):
		end := s.At
		for isWordByte(s.byteAt(end)) || strings.IndexByte("@#*+-", s.byteAt(end)) >= 0 {
			end++
		}
		key = s.token(String, end)
	default:
		s.Fail(s.At, "expected a key in quotes")
	}
	if s.Peek() != ':' {
		return s.Fail(s.At, "expected ':'"), false
	}
	s.At++
	return key, true
}

// Element reads up to the next element of an array, or else the closing bracket.
func (s *Scanner) Element(first bool) (more bool) {
	return s.more(first, ']', "expected ',' or ']'")
}

func (s *Scanner) more(first bool, closing byte, expected string) bool {
	switch c := s.Peek(); {
	case c == closing:
		s.At++
		return false
	case first:
	case c == ',':
		s.At++
	default:
		s.Fail(s.At, expected)
	}
	return s.Problem == ""
}

// Skip reads the rest of the value whose token was just read.
func (s *Scanner) Skip(t Token) {
	if t.Kind() >= Object {
		s.skip(t, 1)
	}
}

func (s *Scanner) skip(t Token, depth int) {
	switch {
	case t.Kind() < Object || !s.Nest(depth):
	case t.Kind() == Object:
		for _, more := s.Member(true); more; _, more = s.Member(false) {
			s.skip(s.Value(), depth+1)
		}
	default:
		for more := s.Element(true); more; more = s.Element(false) {
			s.skip(s.Value(), depth+1)
		}
	}
}

// Nest reports whether an array or an object may open at a depth, counted from 1, and fails if not.
func (s *Scanner) Nest(depth int) bool {
	if depth > MaxDepth {
		s.Fail(s.At-1, "arrays and objects nest past the limit of 1000 levels")
	}
	return s.Problem == ""
}

// Enter moves s to just inside the array or object t.
func (s *Scanner) Enter(t Token) {
	s.Seek(t.Start() + 1)
}

// Bytes returns the text of a scalar, with any escapes decoded. It is good until the next call.
func (s *Scanner) Bytes(t Token) []byte {
	if t.Kind() != Escaped {
		return t.Of(s.Text)
	}
	s.scratch = AppendUnescaped(s.scratch[:0], t.Of(s.Text))
	return s.scratch
}

// A Respeller appends the text of a number in another form.
type Respeller func(dst []byte, kind Kind, number []byte) []byte

// AppendCompact reads the rest of the value whose token was just read, and appends it with no white
// space. A nil respell keeps numbers as they were written.
func (s *Scanner) AppendCompact(dst []byte, t Token, respell Respeller) []byte {
	return s.appendCompact(dst, t, respell, 1)
}

func (s *Scanner) appendCompact(dst []byte, t Token, respell Respeller, depth int) []byte {
	switch kind := t.Kind(); {
	case kind.IsString():
		return AppendQuoted(dst, s.Bytes(t))
	case kind.IsNumber() && respell != nil:
		return respell(dst, kind, t.Of(s.Text))
	case kind < Object:
		return append(dst, t.Of(s.Text)...)
	case !s.Nest(depth):
		return dst
	case kind == Object:
		dst = append(dst, '{')
		for key, more := s.Member(true); more; key, more = s.Member(false) {
			dst = append(AppendQuoted(AppendComma(dst), s.Bytes(key)), ':')
			dst = s.appendCompact(dst, s.Value(), respell, depth+1)
		}
		return append(dst, '}')
	}
	dst = append(dst, '[')
	for more := s.Element(true); more; more = s.Element(false) {
		dst = s.appendCompact(AppendComma(dst), s.Value(), respell, depth+1)
	}
	return append(dst, ']')
}

// IsNonFinite reports whether text is one of the spellings of NaN or of an infinity.
func IsNonFinite(text []byte) bool {
	return slices.Contains(nonFinite[:], memory.String(text))
}
