package sqlerr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/redact"
)

// A Source is a piece of SQL text, or a Go call site when Text is empty.
type Source struct {
	// Name is a file name, "file.go:12" for a call site, or empty.
	Name string
	Text string
}

// A Pos is the bytes [Start, End) of a source. The zero value is an unknown place.
type Pos struct {
	Source     *Source
	Start, End int
}

// Known reports whether p points anywhere.
func (p Pos) Known() bool {
	return p.Source != nil
}

// To returns the span from the start of p to the end of last.
func (p Pos) To(last Pos) Pos {
	p.End = last.End
	return p
}

// Text returns the source text that p covers.
func (p Pos) Text() string {
	if !p.Known() {
		return ""
	}
	return p.Source.Text[p.Start:p.End]
}

// excerptReach is how many characters of a long line are shown on each side of the place.
const excerptReach = 60

// excerpt names the place, and shows its line with carets under the span.
func (p Pos) excerpt() string {
	text := redact.InPlace(p.Source.Text)
	if text == "" {
		return "  at " + p.Source.Name
	}
	lineStart := strings.LastIndexByte(text[:p.Start], '\n') + 1
	rest, _, _ := strings.Cut(text[p.Start:], "\n")
	before := []rune(text[lineStart:p.Start])
	after := []rune(strings.TrimSuffix(rest, "\r"))
	place := fmt.Sprintf("line %d, column %d", strings.Count(text[:lineStart], "\n")+1, len(before)+1)
	if p.Source.Name != "" {
		place = p.Source.Name + ", " + place
	}
	if len(before) > excerptReach {
		before = append([]rune("..."), before[len(before)-excerptReach:]...)
	}
	carets := max(1, min(utf8.RuneCountInString(p.Text()), len(after), excerptReach))
	if len(after) > excerptReach {
		after = append(after[:excerptReach], []rune("...")...)
	}
	line := strings.ReplaceAll(string(before)+string(after), "\t", " ")
	return fmt.Sprintf("  at %s\n  %s\n  %s%s", place, line, strings.Repeat(" ", len(before)), strings.Repeat("^", carets))
}
