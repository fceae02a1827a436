package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func likeFunctions() []function.Def {
	return []function.Def{{
		Name: "like", Usage: "str LIKE pattern[ ESCAPE character]",
		Doc: "Tests whether all of str matches pattern, in which _ is any character and % is any run of them. " +
			"The escape character, a backslash by default, makes one of those or itself literal.",
		Examples: function.Shows("'columnar' LIKE 'c_l%ar'", "true"),
		Bind:     bindLike, Compile: compileLike,
	}, {
		Name: "ilike", Usage: "str ILIKE pattern[ ESCAPE character]",
		Doc:      "Like LIKE, but ignores letter case.",
		Examples: function.Shows("'Columnar' ILIKE 'cOL%'", "true"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 3)
			b.Expect(1, types.String)
			b.Args[0], b.Args[1] = b.Apply("lower", b.Args[0]), b.Apply("lower", b.Args[1])
			if b.Foldable(1) {
				b.Constant(1)
			}
			return b.Apply("like", b.Args...), nil
		},
	}}
}

func escapeOf(args []expr.Expr) rune {
	if len(args) < 3 {
		return '\\'
	}
	escape, _ := utf8.DecodeRuneInString(args[2].(*expr.Literal).Value.Text)
	return escape
}

func bindLike(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	for i := range b.Args {
		b.Expect(i, types.String)
	}
	if len(b.Args) == 3 && utf8.RuneCountInString(b.Constant(2).Text) != 1 {
		b.Fail("INVALID_ESCAPE_CHAR", "the escape must be one character")
	}
	call := b.Call(types.Boolean)
	if literal, ok := b.Args[1].(*expr.Literal); ok {
		_, err := parseLike(literal.Value.Text, escapeOf(b.Args))
		call.Infallible = err == nil
	}
	return call, nil
}

func compileLike(site *function.Site) (function.Kernel, error) {
	escape := escapeOf(site.Args)
	parse := function.Remembered(func(text string) (*likePattern, error) { return parseLike(text, escape) })
	var f finder
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		return function.EachRun(out, args[1], func(text string, from, to int) error {
			pattern, err := parse(text)
			if err == nil {
				pattern.mark(batchOf(out, args[0], from, to), &f)
			}
			return err
		})
	}, nil
}

// A likePattern is the segments that a LIKE pattern has between its % signs. The first and the last may be empty.
type likePattern struct {
	segments []segment
	// longest is the longest text that every match has in it.
	longest string
}

// A segment is literal texts with one character of any kind between each and the next.
type segment []string

func parseLike(text string, escape rune) (*likePattern, error) {
	p := &likePattern{segments: []segment{nil}}
	var literal []byte
	endLiteral := func() {
		last := &p.segments[len(p.segments)-1]
		*last = append(*last, string(literal))
		if len(literal) > len(p.longest) {
			p.longest = string(literal)
		}
		literal = literal[:0]
	}
	escaped := false
	for at, c := range text {
		switch {
		case escaped && c != '_' && c != '%' && c != escape:
			return nil, sqlerr.New("INVALID_FORMAT.ESC_IN_THE_MIDDLE", "the LIKE pattern %q may not escape %q", text, c)
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == '_':
			endLiteral()
		case !escaped && c == '%':
			endLiteral()
			p.segments = append(p.segments, nil)
		default:
			_, size := utf8.DecodeRuneInString(text[at:])
			literal = append(literal, text[at:at+size]...)
			escaped = false
		}
	}
	if escaped {
		return nil, sqlerr.New("INVALID_FORMAT.ESC_AT_THE_END", "the LIKE pattern %q ends with its escape character", text)
	}
	endLiteral()
	return p, nil
}

// mark runs the cheapest test that every match passes over the batch, and then the whole pattern over
// the strings that are left, unless that test was all of it.
func (p *likePattern) mark(b batch, f *finder) {
	first, last := p.segments[0], p.segments[len(p.segments)-1]
	prefix, suffix := first[0], last[len(last)-1]
	plain := !slices.ContainsFunc(p.segments, func(s segment) bool { return len(s) > 1 })
	var settled bool
	switch {
	case prefix != "":
		markPrefixed(b, prefix)
		settled = plain && len(p.segments) == 2 && suffix == ""
	case suffix != "":
		markSuffixed(b, suffix)
		settled = plain && len(p.segments) == 2
	default:
		f.mark(b, p.longest)
		settled = plain && len(p.segments) == 3
	}
	if settled {
		return
	}
	for i, flag := range b.flags {
		if flag {
			b.flags[i] = p.matches(b.text(i))
		}
	}
}

// matches takes the first place for each inner segment, which is never worse than a later one.
func (p *likePattern) matches(text string) bool {
	text, ok := p.segments[0].cutPrefix(text)
	if len(p.segments) == 1 || !ok {
		return ok && text == ""
	}
	text, ok = p.segments[len(p.segments)-1].cutSuffix(text)
	for _, inner := range p.segments[1 : len(p.segments)-1] {
		if !ok {
			break
		}
		text, ok = inner.cutThrough(text)
	}
	return ok
}

func (s segment) cutPrefix(text string) (string, bool) {
	text, ok := strings.CutPrefix(text, s[0])
	for _, literal := range s[1:] {
		if !ok || text == "" {
			return "", false
		}
		_, size := utf8.DecodeRuneInString(text)
		text, ok = strings.CutPrefix(text[size:], literal)
	}
	return text, ok
}

func (s segment) cutSuffix(text string) (string, bool) {
	text, ok := strings.CutSuffix(text, s[len(s)-1])
	for _, literal := range slices.Backward(s[:len(s)-1]) {
		if !ok || text == "" {
			return "", false
		}
		_, size := utf8.DecodeLastRuneInString(text)
		text, ok = strings.CutSuffix(text[:len(text)-size], literal)
	}
	return text, ok
}

// cutThrough returns what follows the first match of s.
func (s segment) cutThrough(text string) (string, bool) {
	for {
		at := strings.Index(text, s[0])
		if at < 0 {
			return "", false
		}
		if rest, ok := s.cutPrefix(text[at:]); ok || text == "" {
			return rest, ok
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
}
