package csv

import (
	"bytes"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

const malformedRecord = "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"

// errBadGuess stands for any trouble of a scan that may not have begun at a record.
var errBadGuess = errors.New("the scan may have begun within a record")

// withoutIndex lets tests compare the index with the tokenizer.
var withoutIndex bool

// A scanner steps through the records of a file a window at a time.
type scanner struct {
	mode string
	// skims tells that only the ends of records are wanted, and guesses that the start may not be one.
	skims, guesses bool

	ctx    context.Context
	file   *file
	window textfile.Window
	to     int64
	// used is the length of the records in the window.
	used int
	rows int

	// indexed tells whether the rows are in index, or else in tokens, records and malformed.
	indexed   bool
	index     index
	tokens    tokenizer
	records   []columnar.Span
	malformed []int32
}

// open moves to the records that begin from one offset up to another.
func (s *scanner) open(ctx context.Context, f *file, from, to int64) error {
	s.ctx = ctx
	s.file = f
	s.to = to
	s.used = 0
	s.rows = 0
	return s.window.Open(ctx, f.text, from)
}

// offset returns that of the next record.
func (s *scanner) offset() int64 {
	return s.window.Offset + int64(s.used)
}

// terminated returns the text of a window, with a newline added if it is the end and has none.
func terminated(w *textfile.Window, newline byte) []byte {
	if n := len(w.Data); w.EOF && n > 0 && w.Data[n-1] != newline {
		w.Data = append(w.Data, newline)
	}
	return w.Data
}

// next moves to the next window of records, which may have no rows. It reports false at the end.
func (s *scanner) next() (bool, error) {
	w := &s.window
	for grow := false; s.offset() < s.to; grow = true {
		const longestGuess = 2 << 20
		if grow && s.guesses && len(w.Data) > longestGuess {
			return false, errBadGuess
		}
		if grow || s.used > 0 {
			if err := w.Advance(s.used); err != nil {
				return false, err
			}
		}
		text := terminated(w, s.file.newline)
		s.used, s.rows, s.malformed = 0, 0, s.malformed[:0]
		if len(text) == 0 {
			break
		}
		limit := int(min(s.to-w.Offset, int64(len(text))))
		s.indexed = s.useIndex(text, limit)
		if !s.indexed {
			if err := s.tokenize(text, limit); err != nil {
				return false, err
			}
		}
		if s.used > 0 {
			return true, s.checkEncoding(text[:s.used])
		}
	}
	return false, nil
}

func (s *scanner) checkEncoding(text []byte) error {
	switch {
	case s.skims || s.file.checked || utf8.Valid(text):
		return nil
	case s.guesses:
		return errBadGuess
	default:
		return s.file.text.CheckUTF8(s.ctx, text, s.window.Offset, s.file.newline)
	}
}

// useIndex reports whether the index has found some records, and all of them are regular.
func (s *scanner) useIndex(text []byte, limit int) bool {
	d := &s.file.dialect
	special := func(c byte) bool { return c != 0 && c != d.quote && bytes.IndexByte(text, c) >= 0 }
	if withoutIndex || len(d.sep) > 1 || d.empty != "" || special(d.escape) || special(d.comment) || !s.index.build(text, d) {
		return false
	}
	used := s.index.cut(limit)
	if used > 0 && !s.skims {
		s.rows = s.index.locate(text, d.newline, s.file.width)
		if s.rows == 0 {
			return false
		}
	}
	s.used = used
	return used > 0
}

// tokenize reads the records that begin before limit, and gives each the width of the file.
func (s *scanner) tokenize(text []byte, limit int) error {
	const mostCells = 1 << 20 // padding short records must not take memory without bound
	t, width := &s.tokens, s.file.width
	t.reset(&s.file.dialect)
	s.records = s.records[:0]
	for s.used < limit && len(t.cells) < mostCells {
		start := s.used
		if next := t.skipLine(text, start, width == 1); next > start {
			s.used = next
			continue
		}
		next, f := t.record(text, start, s.window.EOF)
		if next < 0 {
			break
		}
		s.used = next
		if fields := len(t.cells) - s.rows*width; fields != width && f.kind == sound {
			f = flaw{wrongCount, fields}
		}
		switch {
		case s.skims || f.kind != sound && s.mode == dropMalformed:
			t.cells = t.cells[:s.rows*width]
			continue
		case f.kind != sound && s.mode == failFast:
			problem, hint := f.explain(width)
			return s.fail(start, problem, hint)
		case f.kind != sound:
			s.malformed = append(s.malformed, int32(s.rows))
		}
		s.rows++
		s.records = append(s.records, columnar.MakeSpan(start, next-start))
		t.cells = memory.ExtendZeroed(t.cells[:min(len(t.cells), s.rows*width)], s.rows*width)
	}
	return nil
}

// fail returns the error of the record at an offset of the window.
func (s *scanner) fail(at int, problem, hint string) error {
	if s.guesses {
		return errBadGuess
	}
	return s.file.errorAt(s.ctx, malformedRecord, s.window.Offset+int64(at), problem).WithHint(hint)
}

func (f *file) errorAt(ctx context.Context, class sqlerr.Class, offset int64, problem string) *sqlerr.Error {
	return f.text.Errorf(ctx, class, offset, f.newline, "%s", problem)
}

// record returns where in the window a row is, with its newline.
func (s *scanner) record(row int) columnar.Span {
	if !s.indexed {
		return s.records[row]
	}
	before := s.index.ends[row*s.file.width]
	end := s.index.ends[(row+1)*s.file.width]
	return columnar.MakeSpan(int(before+1), int(end-before))
}

// heap returns the text that cells are spans of.
func (s *scanner) heap() []byte {
	if s.indexed {
		return s.window.Data
	}
	return s.tokens.heap
}

// cells fills out with a field of the rows from first on, or of those that rows counts from there.
// It takes quotes out in place, so it is called at most once for a cell whose text is wanted.
func (s *scanner) cells(out []columnar.Span, field, first int, rows []int32) {
	width := s.file.width
	at := first*width + field
	if !s.indexed {
		for i := range out {
			out[i] = s.tokens.cells[at+pick(rows, i)*width]
		}
		return
	}
	heap, d := s.window.Data, &s.file.dialect
	quoted := s.index.spans(out, heap, d.quote, at, width, rows)
	if field == width-1 && s.index.returns {
		for i, cell := range out {
			if cell.Len() > 0 && heap[cell.End()-1] == '\r' {
				out[i] = spanOrNull(cell.Start(), cell.End()-1)
			}
		}
	}
	cleans := d.trimLeading || d.trimTrailing || d.spellsNull()
	if !quoted && !cleans {
		return
	}
	for i, cell := range out {
		switch {
		case cell == infer.Null:
		case quoted && heap[cell.Start()] == d.quote:
			out[i] = columnar.MakeSpan(cell.Start()+1, cell.Len()-2)
			if s.index.doubled {
				out[i] = undouble(heap, out[i], d.quote)
			}
		case cleans:
			out[i] = d.bare(heap, cell.Start(), cell.End())
		}
	}
}

// pick returns rows[i], or i if rows is nil.
func pick(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

// spans fills out with every width-th field from at on, as it is written, and reports whether one is quoted.
func (x *index) spans(out []columnar.Span, text []byte, quote byte, at, width int, rows []int32) bool {
	ends := x.ends[at:]
	if rows != nil {
		for i, row := range rows {
			pair := ends[int(row)*width:][:2]
			out[i] = spanOrNull(int(pair[0])+1, int(pair[1]))
		}
		return x.quotes
	}
	if !x.quotes {
		quote = 0
	}
	return spans(out, ends, width, text, quote)
}

// undouble turns each pair of quotes in a cell into one.
func undouble(heap []byte, cell columnar.Span, quote byte) columnar.Span {
	text := cell.Of(heap)
	kept := bytes.IndexByte(text, quote)
	if kept < 0 {
		return cell
	}
	for i := kept; i < len(text); i++ {
		c := text[i]
		text[kept] = c
		kept++
		if c == quote {
			i++
		}
	}
	return columnar.MakeSpan(cell.Start(), kept)
}
