package csv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
)

// endOfString ends a record that is a whole string, line breaks and all. UTF-8 never has this byte.
const endOfString = 0xFF

// A RecordParser reads strings that are one record each, with Spark's defaults and no detection.
// It is for one goroutine.
type RecordParser struct {
	*settings
	tokens tokenizer
	parser infer.Parser
	line   []byte
	cells  []columnar.Span
	bad    []bool
}

// NewRecordParser returns a parser with the given options.
func NewRecordParser(options *sources.Options) (*RecordParser, error) {
	s, err := readValueSettings(options, dialect{sep: ",", escape: '\\'}, permissive)
	if err != nil {
		return nil, err
	}
	if s.mode == dropMalformed {
		return nil, sqlerr.New("PARSE_MODE_UNSUPPORTED", "the mode must be PERMISSIVE or FAILFAST, since a function cannot drop rows")
	}
	options.Choice("header", "", "false")
	options.Bool("multiLine", true)
	s.newline = endOfString
	s.escape = cmp.Or(s.escape, s.quote)
	return &RecordParser{settings: s}, options.Check()
}

// split adds the cells of a record, and reports whether it is well formed.
func (p *RecordParser) split(record string) bool {
	if p.comment != 0 && record != "" && record[0] == p.comment {
		return false
	}
	t, first := &p.tokens, len(p.tokens.cells)
	p.line = append(append(p.line[:0], strings.TrimRight(record, "\r\n")...), endOfString)
	next, f := t.record(p.line, 0, true)
	if f.kind == unclosedQuote { // the end of the string closes it
		p.line = append(p.line[:len(p.line)-1], p.quote, endOfString)
		t.cells = t.cells[:first]
		next, _ = t.record(p.line, 0, true)
	}
	for i, cell := range t.cells[first:] {
		if p.isNull(cell.Of(t.heap)) {
			t.cells[first+i] = infer.Null
		}
	}
	return next == len(p.line)
}

// Parse fills the fields of out, a vector of structs, from the records of the rows where it is not NULL.
func (p *RecordParser) Parse(out, records *columnar.Vector) error {
	t, rows, width := &p.tokens, out.Len(), len(p.stored(out.Type.Fields))
	t.reset(&p.dialect)
	p.bad = memory.ExtendZeroed(p.bad[:0], rows)
	for row := range rows {
		end := (row + 1) * width
		p.bad[row] = !out.IsNull(row) && (!p.split(records.Text(row)) || len(t.cells) != end)
		t.cells = memory.ExtendZeroed(t.cells[:min(len(t.cells), end)], end)
	}
	p.cells = memory.Reuse(p.cells, rows)
	var corrupt *columnar.Vector
	at := 0
	for i, field := range out.Type.Fields {
		if p.isCorrupt(field) {
			corrupt = out.Children[i]
			continue
		}
		for row := range p.cells {
			p.cells[row] = t.cells[row*width+at]
		}
		p.notation.Marks = infer.Plain
		if field.Type.Kind == types.KindDecimal {
			p.notation.Marks = infer.DecimalPoint
		}
		for _, row := range p.parser.Parse(out.Children[i], field.Type, &p.notation, t.heap, p.cells) {
			p.bad[row] = true
		}
		at++
	}
	if row := slices.Index(p.bad, true); row >= 0 && p.mode == failFast {
		return sqlerr.New(malformedRecord, "the record %.200q does not fit %s", records.Text(row), out.Type.SQL()).
			WithHint("With the mode PERMISSIVE, what does not fit is NULL.")
	}
	for row := 0; row < rows && corrupt != nil; row++ {
		if p.bad[row] {
			corrupt.SetBytes(row, records.Bytes(row))
		} else {
			corrupt.SetNull(row)
		}
	}
	return nil
}

// Schema returns for each field of a record the first type that reads it, as Spark does.
// Unlike the inference of a file, that takes 007 for a number.
func (p *RecordParser) Schema(record string) *types.Type {
	p.tokens.reset(&p.dialect)
	p.split(record)
	fields := make([]types.Field, len(p.tokens.cells))
	for i, cell := range p.tokens.cells {
		fields[i] = types.Field{Name: positionalName(i), Type: p.firstType(cell)}
	}
	return types.Struct(fields...)
}

func (p *RecordParser) firstType(cell columnar.Span) *types.Type {
	written := memory.String(cell.Of(p.tokens.heap))
	candidates := []*types.Type{types.Int, types.BigInt}
	if _, precision, scale, err := decimal.ParseExact(written); err == nil && scale == 0 && !strings.ContainsAny(written, "eE ") {
		candidates = append(candidates, types.Decimal(precision, 0))
	}
	candidates = append(candidates, types.Double)
	if _, iso := datetime.ParseISODate(written); p.preferDate && (iso || p.notation.Date != nil) {
		candidates = append(candidates, types.Date)
	}
	var scratch columnar.Vector
	for _, t := range append(candidates, types.Timestamp, types.Boolean) {
		p.parser.Parse(&scratch, t, &p.notation, p.tokens.heap, []columnar.Span{cell})
		if !scratch.IsNull(0) {
			return t
		}
	}
	return types.String
}

// NewRecordEncoder returns an encoder with Spark's defaults: it trims strings, escapes with a backslash
// and writes timestamps to the millisecond.
func NewRecordEncoder(schema types.Schema, options *sources.Options) (*Encoder, error) {
	s, notation, err := readStyle(options, dialect{sep: ",", escape: '\\', newline: '\n', trimLeading: true, trimTrailing: true})
	if err != nil {
		return nil, err
	}
	instant, instantErr := datetime.FormatPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX")
	local, localErr := datetime.FormatPattern("yyyy-MM-dd'T'HH:mm:ss.SSS")
	notation.Timestamp = cmp.Or(notation.Timestamp, instant)
	notation.Local = cmp.Or(notation.Local, local)
	s.appender = notationAppender(&notation, text.CSV)
	options.Choice("header", "", "false")
	return newEncoder(schema, s), cmp.Or(instantErr, localErr, options.Check())
}
