package csv

import (
	"bytes"
	"fmt"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources/infer"
)

// A flaw is what makes a record malformed.
type flaw struct {
	kind flawKind
	// field counts from 1. For a wrong count it is the number of fields that the record has.
	field int
}

type flawKind uint8

const (
	sound flawKind = iota
	unclosedQuote
	textAfterQuote
	wrongCount
)

// explain returns what is wrong with a record of a table of the given width, and what to try.
func (f flaw) explain(width int) (problem, hint string) {
	switch f.kind {
	case unclosedQuote:
		return fmt.Sprintf("the quote that opens column %d never closes", f.field),
			"The file may be cut short. If quotes are only text, set the option quote to ''."
	case textAfterQuote:
		return fmt.Sprintf("column %d has text after its closing quote, or a quote that is not doubled", f.field),
			`If a backslash escapes quotes, set the option escape to '\\'. If they are only text, set quote to ''.`
	default:
		state := "extra"
		if f.field < width {
			state = "missing"
		}
		return fmt.Sprintf("the record has %d field(s) where %d are expected, so column %d is %s", f.field, width, min(f.field, width)+1, state),
			"Quote values that hold the separator, or set the option sep, skipRows (for a title) or mode (PERMISSIVE or DROPMALFORMED)."
	}
}

// A tokenizer reads records one at a time, and copies their fields out of their quotes.
type tokenizer struct {
	*dialect
	heap  []byte
	cells []columnar.Span
	// quoted tells of each cell of the last record whether it was in quotes.
	quoted []bool
}

func (t *tokenizer) reset(d *dialect) {
	t.dialect, t.cells = d, t.cells[:0]
	t.heap = append(t.heap[:0], 0) // so that no cell starts at 0, as a NULL does
}

// skipLine returns the offset after the line at an offset if that is a comment or, unless blank lines
// are records, has only spaces. Otherwise it returns the same offset.
func (t *tokenizer) skipLine(data []byte, at int, blankIsRecord bool) int {
	if t.comment != 0 && data[at] == t.comment {
		return at + bytes.IndexByte(data[at:], t.newline) + 1
	}
	for i := at; i < len(data) && !blankIsRecord; i++ {
		if data[i] == t.newline {
			return i + 1
		}
		if !t.isSpace(data[i]) && data[i] != '\r' {
			break
		}
	}
	return at
}

func (d *dialect) isSpace(c byte) bool {
	return (c == ' ' || c == '\t') && c != d.sep[0] && c != d.newline
}

// record adds the fields of the record at an offset to the cells, and returns the offset after it.
// If data ends first it adds nothing and returns -1. Final data ends with a newline, and nothing follows it.
func (t *tokenizer) record(data []byte, at int, final bool) (next int, f flaw) {
	first := len(t.cells)
	t.quoted = t.quoted[:0]
	for at < len(data) {
		var kind flawKind
		if at, kind = t.field(data, at, final); at < 0 {
			break
		}
		if kind != sound && f.kind == sound {
			f = flaw{kind, len(t.cells) - first}
		}
		if data[at] == t.newline {
			return at + 1, f
		}
		at += len(t.sep)
	}
	t.cells = t.cells[:first]
	return -1, flaw{}
}

// field adds one cell, and returns the offset of the separator or newline after it, or -1.
// A field whose quoting is flawed is taken as it is written.
func (t *tokenizer) field(data []byte, at int, final bool) (end int, kind flawKind) {
	for t.trimLeading && at < len(data) && t.isSpace(data[at]) {
		at++
	}
	start, rest := len(t.heap), at
	if at < len(data) && data[at] == t.quote && t.quote != 0 {
		rest = t.unquote(data, at+1)
		if rest < 0 && !final {
			return -1, sound
		}
		kind = textAfterQuote
		if rest < 0 {
			rest, kind = at, unclosedQuote
		}
	}
	end = t.endOfField(data, rest)
	if end < 0 {
		return -1, sound
	}
	stop := end
	if data[end] == '\n' && stop > rest && data[stop-1] == '\r' {
		stop--
	}
	if kind == textAfterQuote && len(bytes.TrimLeft(data[rest:stop], " \t")) == 0 {
		if len(t.heap) == start {
			t.heap = append(t.heap, t.empty...)
		}
		t.cells = append(t.cells, columnar.MakeSpan(start, len(t.heap)-start))
		t.quoted = append(t.quoted, true)
		return end, sound
	}
	t.heap = append(t.heap[:start], data[at:stop]...)
	t.cells = append(t.cells, t.bare(t.heap, start, len(t.heap)))
	t.quoted = append(t.quoted, false)
	return end, kind
}

func (t *tokenizer) endOfField(data []byte, at int) int {
	sep, newline := t.sep[0], t.newline
	for i, c := range data[at:] {
		if c == newline || c == sep && (len(t.sep) == 1 || bytes.HasPrefix(data[at+i:], memory.StringBytes(t.sep))) {
			return at + i
		}
	}
	return -1
}

// unquote copies quoted text to the heap, and returns the offset after the closing quote, or -1.
func (t *tokenizer) unquote(data []byte, at int) int {
	for i := at; i < len(data)-1; i++ {
		switch c, next := data[i], data[i+1]; {
		case c != t.quote && c != t.escape:
		case next == t.quote || c == t.escape && next == c:
			t.heap = append(t.heap, data[at:i]...)
			i++
			at = i
		case c == t.quote:
			t.heap = append(t.heap, data[at:i]...)
			return i + 1
		}
	}
	return -1
}

// bare returns the cell of a field that has no quotes.
func (d *dialect) bare(heap []byte, start, end int) columnar.Span {
	for d.trimLeading && start < end && d.isSpace(heap[start]) {
		start++
	}
	for d.trimTrailing && start < end && d.isSpace(heap[end-1]) {
		end--
	}
	if start == end || d.isNull(heap[start:end]) {
		return infer.Null
	}
	return columnar.MakeSpan(start, end-start)
}
