package json

import (
	"bytes"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/textfile"
)

func newEncoding(options *sources.Options, purpose purpose) (*encoding, error) {
	notation, err := readNotation(options, datetime.FormatPattern)
	return &encoding{
		Notation: notation,
		purpose:  purpose,
		// A file keeps them, or a column of NULLs would be gone when it is read back.
		omitsNulls: options.Bool("ignoreNullFields", purpose == forFunction),
		pretty:     options.Bool("pretty", false),
	}, err
}

// Writing implements [sources.FileFormat].
func (format) Writing(schema types.Schema, options *sources.Options) (sources.Writing, error) {
	e, err := newEncoding(options, forFile)
	if err == nil {
		err = checkStorable(schema)
	}
	if err != nil {
		return sources.Writing{}, err
	}
	newline := lineSeparator(options)
	return textfile.Writing(options, ".json", nil, func() textfile.Encoder {
		record := e.object(schema)
		var spaces indenter
		return func(dst []byte, batch *columnar.Batch) ([]byte, error) {
			first := len(dst)
			for i := range batch.Rows {
				start := len(dst)
				dst = record.append(dst, batch.Columns, i)
				if e.pretty {
					dst = spaces.indent(dst, start)
				}
				dst = append(dst, newline[0])
				if len(newline) > 1 {
					dst = append(dst, newline[1])
				}
			}
			return dst, checkUTF8(dst[first:])
		}
	})
}

// checkUTF8 refuses lines that could not be read back.
func checkUTF8(lines []byte) error {
	if utf8.Valid(lines) {
		return nil
	}
	for line := range bytes.Lines(lines) {
		if !utf8.Valid(line) {
			lines = line
			break
		}
	}
	return sqlerr.New("MALFORMED_CHARACTER_CODING", "JSON cannot hold a string that is not UTF-8, in the record %.200q", lines).
		WithHint("Cast it to BINARY to keep its bytes, or use make_valid_utf8.")
}

// NewPrinter returns the appender of flat rows that are not NULL, as to_json writes them.
// It refuses options that it does not know.
func NewPrinter(t *types.Type, options *sources.Options) (text.Appender, error) {
	e, err := newEncoding(options, forFunction)
	if err != nil {
		return nil, err
	}
	value := e.value(t)
	if !e.pretty {
		return value, options.Check()
	}
	var spaces indenter
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		return spaces.indent(value(dst, v, i), len(dst))
	}, options.Check()
}

// An indenter lays JSON out as Spark's option pretty does: a line for each field, and arrays on one line.
type indenter struct {
	scanner jsontext.Scanner
}

// indent rewrites the value that dst has from start.
func (n *indenter) indent(dst []byte, start int) []byte {
	n.scanner.Reset(append(n.scanner.Text[:0], dst[start:]...))
	return n.appendValue(dst[:start], 0)
}

func (n *indenter) appendValue(dst []byte, depth int) []byte {
	s := &n.scanner
	t := s.Value()
	separator := ""
	switch t.Kind() {
	case jsontext.Array:
		dst = append(dst, '[')
		for more := s.Element(true); more; more = s.Element(false) {
			dst = n.appendValue(append(append(dst, separator...), ' '), depth)
			separator = ","
		}
		return append(dst, " ]"...)
	case jsontext.Object:
		dst = append(dst, '{')
		for key, more := s.Member(true); more; key, more = s.Member(false) {
			dst = jsontext.AppendQuoted(appendLineBreak(append(dst, separator...), depth+1), s.Bytes(key))
			dst = n.appendValue(append(dst, " : "...), depth+1)
			separator = ","
		}
		if separator == "" {
			return append(dst, " }"...)
		}
		return append(appendLineBreak(dst, depth), '}')
	}
	return s.AppendCompact(dst, t, nil)
}

func appendLineBreak(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, "  "...)
	}
	return dst
}
