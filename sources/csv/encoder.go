package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A style says how rows are written.
type style struct {
	dialect
	ending   string
	quoteAll bool
	// bareEmpty writes the empty string as nothing, without quotes.
	bareEmpty bool
	// guardsFormulas puts an apostrophe before text that a spreadsheet would run.
	guardsFormulas bool
	// guardsDetection quotes what a reader that detects the dialect could mistake.
	guardsDetection bool
	// appender returns that of values of a type. It may report trouble with fail.
	appender func(t *types.Type, fail func(error)) text.Appender
}

// An Encoder writes rows as CSV. It formats a column at a time, and then weaves the columns into rows.
// It is for one goroutine.
type Encoder struct {
	*style
	schema  types.Schema
	columns []encodedColumn
	blocks  []masks
	err     error
}

type encodedColumn struct {
	appender text.Appender
	// flat has the fields of a flat vector, and entries those of the dictionary dict.
	flat, entries fields
	dict          *columnar.Vector
	scratch       columnar.Vector
	// The fields of the batch are spans of heap.
	heap  []byte
	spans []columnar.Span
}

// fields are values as they are written, with room after the last to copy a whole chunk from.
type fields struct {
	heap  []byte
	spans []columnar.Span
	null  columnar.Span
}

// A chunk is copied in place of a shorter field, which is cheaper than minding its length.
type chunk = [32]byte

// NewPrinter returns the encoder of results for people and pipes: RFC 4180, with values as CAST
// writes them, nothing for NULL and "" for the empty string.
func NewPrinter(schema types.Schema, zone *time.Location) *Encoder {
	return newEncoder(schema, &style{
		dialect: dialect{sep: ",", quote: '"', escape: '"', newline: '\n'},
		ending:  "\n",
		appender: func(t *types.Type, _ func(error)) text.Appender {
			switch {
			case t.IsNested():
				return text.NewAppender(t, text.Cast, zone)
			case t.Kind == types.KindBinary:
				return text.Scalar(t, text.CSV, zone)
			default:
				return text.Scalar(t, text.Cast, zone)
			}
		},
	})
}

func newEncoder(schema types.Schema, s *style) *Encoder {
	e := &Encoder{style: s, schema: schema, columns: make([]encodedColumn, len(schema))}
	for i, field := range schema {
		e.columns[i].appender = s.appender(field.Type, func(err error) { e.err = err })
	}
	return e
}

// Header returns the line that names the columns.
func (e *Encoder) Header() ([]byte, error) {
	var line []byte
	for i, field := range e.schema {
		if i > 0 {
			line = append(line, e.sep...)
		}
		name := []byte(field.Name)
		mistakable := e.guardsDetection && e.quote != 0 && mistakableName(field.Name)
		line = e.appendField(line, name, mistakable || bytes.ContainsAny(name, e.sep[:1]+string([]byte{e.quote, e.newline, '\r', '\n'})), true)
	}
	return append(line, e.ending...), e.err
}

// mistakableName reports whether a bare name could be taken for a value, for several names, or for a shorter one.
func mistakableName(name string) bool {
	return strings.ContainsAny(name, separators+"=\uFEFF") || name != strings.TrimSpace(name) ||
		strings.IndexAny(name, "+-.0123456789") == 0 || slices.Contains([]string{"true", "false", "nan", "inf", "infinity"}, strings.ToLower(name))
}

// Append appends the lines of the rows of a batch to dst.
func (e *Encoder) Append(dst []byte, batch *columnar.Batch) ([]byte, error) {
	if err := e.Prepare(batch.Columns); err != nil {
		return dst, err
	}
	size := batch.Rows * (len(e.columns)*len(e.sep) + len(e.ending))
	for i := range e.columns {
		for _, span := range e.columns[i].spans {
			size += span.Len()
		}
	}
	dst = slices.Grow(dst, size+len(chunk{}))
	if len(e.sep) == 1 && len(e.columns) > 0 {
		return dst[:len(dst)+e.weave(dst[len(dst):cap(dst)], batch.Rows)], nil
	}
	for row := range batch.Rows {
		dst = append(e.AppendRow(dst, row), e.ending...)
	}
	return dst, nil
}

// weave is like calling AppendRow for each row, given room and a separator of one byte.
func (e *Encoder) weave(out []byte, rows int) (at int) {
	sep, columns := e.sep[0], e.columns
	for row := range rows {
		for i := range columns {
			c := &columns[i]
			span := c.spans[row]
			from := c.heap[span.Start():]
			// The compiler moves 16 bytes without a call.
			source, target := (*chunk)(from), (*chunk)(out[at:])
			*(*[16]byte)(target[:]) = [16]byte(source[:])
			*(*[16]byte)(target[16:]) = [16]byte(source[16:])
			if span.Len() > len(chunk{}) {
				copy(out[at:], from[:span.Len()])
			}
			at += span.Len()
			out[at] = sep
			at++
		}
		out[at-1] = e.ending[0]
		if len(e.ending) > 1 {
			at += copy(out[at:], e.ending[1:])
		}
	}
	return at
}

// AppendRow appends one row of the columns that were prepared, with no line ending.
func (e *Encoder) AppendRow(dst []byte, row int) []byte {
	for i := range e.columns {
		if i > 0 {
			dst = append(dst, e.sep...)
		}
		dst = append(dst, e.columns[i].spans[row].Of(e.columns[i].heap)...)
	}
	return dst
}

// Prepare formats some columns, for AppendRow.
func (e *Encoder) Prepare(columns []*columnar.Vector) error {
	for i, v := range columns {
		c := &e.columns[i]
		// A dictionary is formatted once, unless it is large or an entry that no row uses could fail.
		const largestDictionary = 1 << 16
		if v.Dict == nil || v.Dict.Len() > largestDictionary || e.quote == 0 {
			e.format(&c.flat, v.Flat(&c.scratch), c.appender)
			c.heap, c.spans = c.flat.heap, c.flat.spans
			continue
		}
		if c.dict != v.Dict {
			c.dict = v.Dict
			e.format(&c.entries, v.Dict, c.appender)
		}
		c.flat.spans = memory.Reuse(c.flat.spans, v.Len())
		c.heap, c.spans = c.entries.heap, c.flat.spans
		for row, code := range v.Codes() {
			c.spans[row] = c.entries.spans[code]
			if v.IsNull(row) {
				c.spans[row] = c.entries.null
			}
		}
	}
	return e.err
}

// format writes the values of a flat vector one after another, and then again those that need quotes.
func (e *Encoder) format(f *fields, v *columnar.Vector, appender text.Appender) {
	heap := append(f.heap[:0], e.null...)
	f.null = columnar.MakeSpan(0, len(heap))
	f.spans = memory.Reuse(f.spans, v.Len())
	for row := range f.spans {
		f.spans[row] = f.null
		if !v.IsNull(row) {
			start := len(heap)
			heap = appender(heap, v, row)
			f.spans[row] = columnar.MakeSpan(start, len(heap)-start)
		}
	}
	heap = slices.Grow(heap, blockSize)
	e.blocks = classifyPadded(e.blocks, heap, [4]byte{e.sep[0], e.newline, e.quote, '\r'}, ' ')
	isText := v.Type.Kind == types.KindString
	careful := e.quoteAll || e.spellsNull() || e.comment != 0 || e.newline != '\n' ||
		isText && (e.trimLeading || e.trimTrailing || e.guardsFormulas || e.guardsDetection && len(e.columns) == 1)
	if special := e.nextSpecial(0); special < len(heap) || careful || isText {
		for row, span := range f.spans {
			if special >= span.End() && span.Len() > 0 && !careful || v.IsNull(row) {
				continue
			}
			if special < span.Start() {
				special = e.nextSpecial(span.Start())
			}
			start := len(heap)
			needsQuotes := special < span.End()
			heap = e.appendField(heap, span.Of(heap), needsQuotes, isText)
			f.spans[row] = columnar.MakeSpan(start, len(heap)-start)
			if needsQuotes {
				special = e.nextSpecial(span.End())
			}
		}
	}
	f.heap = append(heap, make([]byte, len(chunk{}))...)
}

// nextSpecial returns the first offset, from at on, of a byte that calls for quotes, or one past any.
func (e *Encoder) nextSpecial(at int) int {
	from := ^uint64(0) << (at % blockSize)
	for i := at / blockSize; i < len(e.blocks); i, from = i+1, ^uint64(0) {
		m := &e.blocks[i]
		if e.quote == 0 {
			m.quote = 0
		}
		if special := (m.sep | m.newline | m.quote | m.cr) & from; special != 0 {
			return i*blockSize + bits.TrailingZeros64(special)
		}
	}
	return len(e.blocks) * blockSize
}

// appendField appends a value that is not NULL.
func (e *Encoder) appendField(dst, value []byte, needsQuotes, isText bool) []byte {
	if isText && e.trimLeading {
		value = bytes.TrimLeftFunc(value, func(r rune) bool { return r <= ' ' })
	}
	if isText && e.trimTrailing {
		value = bytes.TrimRightFunc(value, func(r rune) bool { return r <= ' ' })
	}
	if len(value) == 0 && (e.empty != "" || e.bareEmpty && !e.quoteAll) {
		return append(dst, e.empty...)
	}
	if isText && e.guardsFormulas && len(value) > 0 && strings.IndexByte("=+-@\t\r", value[0]) >= 0 {
		value = append([]byte{'\''}, value...)
	}
	needsQuotes = needsQuotes || len(value) == 0 || e.isNull(value) || value[0] == e.comment && e.comment != 0 ||
		e.newline != '\n' && bytes.IndexByte(value, '\n') >= 0
	if e.quote == 0 && needsQuotes {
		e.err = sqlerr.New("INVALID_OPTIONS", "the value %.80q cannot be written without quotes", value).WithHint("Leave the option quote unset.")
	}
	alone := isText && e.guardsDetection && len(e.columns) == 1 && bytes.ContainsAny(value, separators)
	if e.quote == 0 || !needsQuotes && !e.quoteAll && !alone {
		return append(dst, value...)
	}
	dst = append(dst, e.quote)
	if bytes.IndexByte(value, e.quote) < 0 && e.escape == e.quote {
		return append(append(dst, value...), e.quote)
	}
	for _, c := range value {
		if c == e.quote || c == e.escape {
			dst = append(dst, e.escape)
		}
		dst = append(dst, c)
	}
	return append(dst, e.quote)
}
