package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/cmd/gosql/internal/repl"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/csv"
	"github.com/gosql/gosql/sql"
)

// A result is the rows of a statement, with their columns.
type result struct {
	*sql.DataFrame
	schema types.Schema
}

// A format prints a result that has columns.
type format func(ctx context.Context, out io.Writer, frame result) error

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

// printerNamed returns a format that also takes results without columns.
func printerNamed(name string) (repl.Printer, error) {
	printRows, err := formatNamed(name)
	return func(ctx context.Context, out io.Writer, frame *sql.DataFrame, schema types.Schema) error {
		if len(schema) == 0 {
			return printNothing(ctx, result{frame, schema})
		}
		return printRows(ctx, out, result{frame, schema})
	}, err
}

// printNothing runs a result without columns, which may still fail.
func printNothing(ctx context.Context, frame result) error {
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

func (l *layout) print(ctx context.Context, out io.Writer, frame result) error {
	schema := frame.schema
	return printLines(ctx, out, frame, l.header, func() encoder {
		cells := make([]text.Appender, len(schema))
		for i, field := range schema {
			cells[i] = l.cell(field.Type, frame.TimeZone())
		}
		return func(dst []byte, batch *columnar.Batch) ([]byte, error) { return l.appendRows(dst, batch, cells), nil }
	})
}

// An encoder appends the lines of a batch to dst.
type encoder func(dst []byte, batch *columnar.Batch) ([]byte, error)

// printLines formats the rows inside the tasks, and writes them in order. The header waits for the
// first rows, so that a query that fails at once prints only its error.
func printLines(ctx context.Context, out io.Writer, frame result, header string, newEncoder func() encoder) error {
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	writeHeader := func() (err error) {
		if header != "" {
			_, err = io.WriteString(out, header)
			header = ""
		}
		return err
	}
	newTask := func() func(*columnar.Batch) (*[]byte, error) {
		encode := newEncoder()
		return func(batch *columnar.Batch) (buffer *[]byte, err error) {
			buffer = buffers.Get().(*[]byte)
			*buffer, err = encode((*buffer)[:0], batch)
			return buffer, err
		}
	}
	err := sql.Stream(ctx, frame.DataFrame, newTask, func(buffer *[]byte) error {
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

func printHive(ctx context.Context, out io.Writer, frame result) error {
	l := layout{before: separators(len(frame.schema), "", "\t"), end: "\n", cell: func(t *types.Type, zone *time.Location) text.Appender {
		return text.NewAppender(t, text.Hive, zone)
	}}
	return l.print(ctx, out, frame)
}

func printCSV(ctx context.Context, out io.Writer, frame result) error {
	header, err := csv.NewPrinter(frame.schema, frame.TimeZone()).Header()
	if err != nil {
		return err
	}
	return printLines(ctx, out, frame, string(header), func() encoder { return csv.NewPrinter(frame.schema, frame.TimeZone()).Append })
}

func printMarkdown(ctx context.Context, out io.Writer, frame result) error {
	schema := frame.schema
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
