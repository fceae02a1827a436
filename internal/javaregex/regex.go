// Package javaregex runs regular expressions that are written in Java's syntax, with Java's meaning.
//
// A pattern that Go's regexp can express is tried first by a small backtracker, which is several times
// faster on everyday patterns, and passes to Go's regexp when that has taken too many steps; so time stays linear.
// Look-around, back-references and possessive repeats run on regexp2, under a time limit.
package javaregex

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// MatchTimeout is how long regexp2 may search one text.
const MatchTimeout = 5 * time.Second

// A Regexp is a compiled pattern. It holds the last match, so it is for one goroutine.
type Regexp struct {
	// Groups is the number of capturing groups.
	Groups int
	// Required is text that every match has in it, or empty. If Literal is set, it is the whole pattern.
	Required string
	Literal  bool

	source      string
	names       map[string]int
	lineAnchors bool
	wordAnchors bool
	// plain is the pattern for Go. quick is nil if Go cannot express it.
	plain string
	quick *backtracker
	// The other engines are compiled when they are first needed.
	linear, linearInside *regexp.Regexp
	full                 *regexp2.Regexp

	text    string
	useFull bool
	// from is where the next search starts, or -1 after the last.
	from int
	// bounds has the start and the end of each group, or -1.
	bounds []int
	// runes is the text for regexp2, and offsets has the byte at which each starts.
	runes   []rune
	offsets []int
}

// Compile compiles a pattern.
func Compile(pattern string) (*Regexp, error) {
	t := translate(pattern, false)
	re := &Regexp{Groups: t.groups, source: pattern, names: t.names, plain: string(t.out)}
	re.lineAnchors, re.wordAnchors = t.lineAnchors, t.wordAnchors
	if t.err != nil {
		return nil, re.invalid(t.err)
	}
	re.bounds = make([]int, 2*t.groups+2)
	tree, err := syntax.Parse(re.plain, syntax.Perl)
	if err != nil {
		return re, re.compileFull()
	}
	re.Required = required(tree)
	re.Literal = tree.Op == syntax.OpLiteral && re.Required != ""
	re.quick = newBacktracker(tree.Simplify(), re.bounds)
	return re, nil
}

func (re *Regexp) invalid(cause error) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "the regular expression %q is not valid: %v", re.source, cause)
}

func (re *Regexp) compileFull() (err error) {
	exact := translate(re.source, true)
	if exact.err != nil {
		return re.invalid(exact.err)
	}
	if re.full, err = regexp2.Compile(string(exact.out)); err != nil {
		return re.invalid(err)
	}
	re.full.MatchTimeout = MatchTimeout
	return nil
}

// required returns the longest literal that is in every match of tree.
func required(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		return literalOf(tree)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			if literal := required(sub); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// literalOf returns the bytes that a literal matches, or "" if there is a choice.
func literalOf(tree *syntax.Regexp) string {
	if text := string(tree.Rune); tree.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(text, utf8.RuneError) {
		return text
	}
	return ""
}

// GroupNamed returns the number of a named group, or 0.
func (re *Regexp) GroupNamed(name string) int {
	return re.names[name]
}

// Group returns the bytes that a group covers in the last match. Group 0 is the whole match, and one
// that took no part is empty.
func (re *Regexp) Group(n int) (from, to int) {
	return max(re.bounds[2*n], 0), max(re.bounds[2*n+1], 0)
}

// Reset starts a search of text.
func (re *Regexp) Reset(text string) {
	re.text, re.from, re.offsets = text, 0, re.offsets[:0]
	re.useFull = re.quick == nil || re.lineAnchors && hasLineEnd(text) || re.wordAnchors && !simd.IsASCII(memory.StringBytes(text))
}

func hasLineEnd(text string) bool {
	if simd.IsASCII(memory.StringBytes(text)) {
		return strings.IndexByte(text, '\n') >= 0 || strings.IndexByte(text, '\r') >= 0
	}
	return strings.ContainsAny(text, lineEnds)
}

// Next finds the next match, as Java's Matcher.find does.
func (re *Regexp) Next() (found bool, err error) {
	switch {
	case re.from < 0 || re.from > len(re.text):
		return false, nil
	case re.useFull:
		found, err = re.findFull()
	default:
		var settled bool
		if found, settled = re.quick.find(re.text, re.from); !settled {
			found, err = re.findLinear()
		}
	}
	if !found {
		re.from = -1
		return false, err
	}
	re.from = re.bounds[1]
	if re.bounds[0] == re.from {
		_, size := utf8.DecodeRuneInString(re.text[re.from:])
		re.from += max(size, 1)
	}
	return true, nil
}

// findLinear searches with Go's regexp. That cannot start inside a text, so it is shown the character before
// the start, which the anchors need, and skips it.
func (re *Regexp) findLinear() (found bool, err error) {
	if re.linear == nil {
		if re.linearInside, err = regexp.Compile(`(?s:.)(` + re.plain + `)`); err != nil {
			return false, re.invalid(err)
		}
		if re.linear, err = regexp.Compile(`(` + re.plain + `)`); err != nil {
			return false, re.invalid(err)
		}
	}
	engine, start := re.linear, re.from
	if start > 0 {
		_, size := utf8.DecodeLastRuneInString(re.text[:start])
		engine, start = re.linearInside, start-size
	}
	bounds := engine.FindStringSubmatchIndex(re.text[start:])
	if bounds == nil {
		return false, nil
	}
	simd.Fill(re.bounds, -1)
	for i, at := range bounds[2:] {
		if at >= 0 {
			re.bounds[i] = start + at
		}
	}
	return true, nil
}

func (re *Regexp) findFull() (bool, error) {
	if re.full == nil {
		if err := re.compileFull(); err != nil {
			return false, err
		}
	}
	if len(re.offsets) == 0 {
		re.runes = re.runes[:0]
		for at, c := range re.text {
			re.runes, re.offsets = append(re.runes, c), append(re.offsets, at)
		}
		re.offsets = append(re.offsets, len(re.text))
	}
	start, _ := slices.BinarySearch(re.offsets, re.from)
	match, err := re.full.FindRunesMatchStartingAt(re.runes, start)
	if err != nil {
		return false, sqlerr.New(sqlerr.LimitExceeded, "the regular expression %q backtracks past the limit of %v for one value", re.source, MatchTimeout)
	}
	if match == nil {
		return false, nil
	}
	simd.Fill(re.bounds, -1)
	for n, group := range match.Groups() {
		if len(group.Captures) > 0 {
			re.bounds[2*n], re.bounds[2*n+1] = re.offsets[group.RuneIndex], re.offsets[group.RuneIndex+group.RuneLength]
		}
	}
	return true, nil
}
