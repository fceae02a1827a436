package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
)

// A format prints a result that has columns.
type format func(ctx context.Context, out io.Writer, frame *sql.DataFrame) error

func formatNamed(name string) (format, error) {
	switch strings.ToLower(name) {
	case "table":
		return printTable, nil
	case "csv":
		return printCSV, nil
	case "json":
		return printJSON, nil
	case "markdown":
		return printMarkdown, nil
	case "hive":
		return printHive, nil
	}
	return nil, errors.New("it must be table, csv, json, markdown or hive")
}

// printNothing runs a result without columns, which may still fail.
func printNothing(ctx context.Context, frame *sql.DataFrame) error {
	for _, err := range frame.Batches(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}

// A layout prints each row as a line, with no regard to the others.
type layout struct {
	header string
	// before has the text before each cell, and end is that after the last.
	before []string
	end    string
	cell   func(t *types.Type, zone *time.Location) text.Appender
}

// separators returns the text before each of n cells.
func separators(n int, first, others string) []string {
	before := []string{first}
	for len(before) < n {
		before = append(before, others)
	}
	return before
}

// line returns the column names as a line of the layout.
func (l *layout) line(schema types.Schema) string {
	var line []byte
	name := l.cell(types.String, time.UTC)
	for i, field := range schema {
		line = name(append(line, l.before[i]...), columnar.StringValue(field.Name).Vector(), 0)
	}
	return string(line) + l.end
}

// print formats the rows inside the tasks, and writes them in order. The header waits for the
// first rows, so that a query that fails at once prints only its error.
func (l *layout) print(ctx context.Context, out io.Writer, frame *sql.DataFrame) error {
	schema, header := frame.Schema(), l.header
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	writeHeader := func() (err error) {
		if header != "" {
			_, err = io.WriteString(out, header)
			header = ""
		}
		return err
	}
	newEncoder := func() func(*columnar.Batch) (*[]byte, error) {
		cells := make([]text.Appender, len(schema))
		for i, field := range schema {
			cells[i] = l.cell(field.Type, frame.TimeZone())
		}
		return func(batch *columnar.Batch) (*[]byte, error) {
			buffer := buffers.Get().(*[]byte)
			*buffer = l.appendRows((*buffer)[:0], batch, cells)
			return buffer, nil
		}
	}
	err := sql.Stream(ctx, frame, newEncoder, func(buffer *[]byte) error {
		defer buffers.Put(buffer)
		if err := writeHeader(); err != nil {
			return err
		}
		_, err := out.Write(*buffer)
		return err
	})
	if err != nil {
		return err
	}
	return writeHeader()
}

func (l *layout) appendRows(dst []byte, batch *columnar.Batch, cells []text.Appender) []byte {
	for row := range batch.Rows {
		for i, cell := range cells {
			dst = cell(append(dst, l.before[i]...), batch.Columns[i], row)
		}
		dst = append(dst, l.end...)
	}
	return dst
}

func printHive(ctx context.Context, out io.Writer, frame *sql.DataFrame) error {
	l := layout{before: separators(len(frame.Schema()), "", "\t"), end: "\n", cell: func(t *types.Type, zone *time.Location) text.Appender {
		return text.NewAppender(t, text.Hive, zone)
	}}
	return l.print(ctx, out, frame)
}

func printCSV(ctx context.Context, out io.Writer, frame *sql.DataFrame) error {
	l := layout{before: separators(len(frame.Schema()), "", ","), end: "\n", cell: csvCell}
	l.header = l.line(frame.Schema())
	return l.print(ctx, out, frame)
}

// csvCell quotes as RFC 4180 does, and the empty string too, to tell it from NULL.
func csvCell(t *types.Type, zone *time.Location) text.Appender {
	style := text.Cast
	if t.Kind == types.KindBinary {
		style = text.CSV
	}
	plain := text.NewAppender(t, style, zone)
	if t.IsNumeric() || t.IsDatetime() || t.Kind == types.KindBoolean {
		return plain
	}
	var field []byte
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		if v.IsNull(i) {
			return dst
		}
		start := len(dst)
		if dst = plain(dst, v, i); !needsQuotes(dst[start:]) {
			return dst
		}
		field = append(field[:0], dst[start:]...)
		dst = append(dst[:start], '"')
		for part := range bytes.SplitAfterSeq(field, []byte{'"'}) {
			if dst = append(dst, part...); bytes.HasSuffix(part, []byte{'"'}) {
				dst = append(dst, '"')
			}
		}
		return append(dst, '"')
	}
}

func needsQuotes(field []byte) bool {
	const special = 1<<',' | 1<<'"' | 1<<'\n' | 1<<'\r'
	var seen uint64
	for _, c := range field {
		seen |= 1 << c
	}
	return seen&special != 0 || len(field) == 0
}

func printMarkdown(ctx context.Context, out io.Writer, frame *sql.DataFrame) error {
	schema := frame.Schema()
	l := layout{before: separators(len(schema), "| ", " | "), end: " |\n", cell: markdownCell}
	l.header = l.line(schema)
	for _, field := range schema {
		if field.Type.IsNumeric() {
			l.header += "| ---: "
		} else {
			l.header += "| --- "
		}
	}
	l.header += "|\n"
	return l.print(ctx, out, frame)
}

// markdownCell escapes whatever would be markup, so that a value stays text.
func markdownCell(t *types.Type, zone *time.Location) text.Appender {
	plain := text.NewAppender(t, text.Show, zone)
	var cell []byte
	return func(dst []byte, v *columnar.Vector, i int) []byte {
		cell = plain(cell[:0], v, i)
		for at, c := range cell {
			switch {
			case c == '\n' || c == '\r' && !bytes.HasPrefix(cell[at:], []byte("\r\n")):
				dst = append(dst, "<br>"...)
			case c == '\r':
			case strings.IndexByte("\\`*[]<>|&~$", c) >= 0 || c == '_' && !withinWord(cell, at):
				dst = append(dst, '\\', c)
			default:
				dst = append(dst, c)
			}
		}
		return dst
	}
}

// withinWord reports whether letters or digits stand on both sides of a byte: an underscore there is not emphasis.
func withinWord(cell []byte, at int) bool {
	alphanumeric := func(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }
	return at > 0 && at < len(cell)-1 && alphanumeric(cell[at-1]) && alphanumeric(cell[at+1])
}
