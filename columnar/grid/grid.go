// Package grid prints rows as a table of aligned text, for people to read.
package grid

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
)

// maxPadding keeps one very long value from widening every row.
const maxPadding = 240

// Rows are the cells of some rows, row after row.
type Rows []cell

// A cell is text that is safe for a terminal. It may have several lines.
type cell struct {
	text  string
	width int
}

func newCell(raw string) cell {
	unsafe := func(r rune) bool { return r != '\n' && unicode.IsControl(r) }
	c := cell{text: strings.ToValidUTF8(raw, "\uFFFD")}
	if strings.ContainsFunc(c.text, unsafe) {
		var escaped strings.Builder
		for _, r := range c.text {
			if unsafe(r) {
				escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
			} else {
				escaped.WriteRune(r)
			}
		}
		c.text = escaped.String()
	}
	for line := range strings.SplitSeq(c.text, "\n") {
		c.width = max(c.width, width(line))
	}
	return c
}

func width(line string) int {
	if !strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII }) {
		return len(line)
	}
	return runewidth.StringWidth(line)
}

// NewFormatter returns a function, for one goroutine, that makes the cells of a batch.
func NewFormatter(schema types.Schema, zone *time.Location) func(*columnar.Batch) Rows {
	appenders := make([]text.Appender, len(schema))
	for i, field := range schema {
		appenders[i] = text.NewAppender(field.Type, text.Show, zone)
	}
	var scratch []byte
	return func(batch *columnar.Batch) Rows {
		rows := make(Rows, 0, batch.Rows*len(schema))
		for row := range batch.Rows {
			for i, appender := range appenders {
				scratch = appender(scratch[:0], batch.Columns[i], row)
				rows = append(rows, newCell(string(scratch)))
			}
		}
		return rows
	}
}

// A Table prints rows under a header, with numbers aligned to the right.
type Table struct {
	out    *bufio.Writer
	schema types.Schema
	sample int
	// held is the header and the first rows, until widths is decided.
	held   Rows
	widths []int
}

// New returns a table of at least one column, whose widths suit its first sample rows.
func New(out io.Writer, schema types.Schema, sample int) *Table {
	t := &Table{out: bufio.NewWriterSize(out, 64<<10), schema: schema, sample: sample}
	for _, field := range schema {
		t.held = append(t.held, newCell(field.Name))
	}
	return t
}

// Add adds rows.
func (t *Table) Add(rows Rows) error {
	if t.widths != nil {
		t.writeRows(rows)
	} else if t.held = append(t.held, rows...); len(t.held) > t.sample*len(t.schema) {
		t.start()
	}
	return t.out.Flush()
}

// Close ends the table.
func (t *Table) Close() error {
	if t.widths == nil {
		t.start()
	}
	t.writeRule()
	return t.out.Flush()
}

func (t *Table) start() {
	n := len(t.schema)
	t.widths = make([]int, n)
	for i, c := range t.held {
		t.widths[i%n] = max(t.widths[i%n], min(c.width, maxPadding))
	}
	t.writeRule()
	t.writeRows(t.held[:n])
	t.writeRule()
	t.writeRows(t.held[n:])
	t.held = nil
}

// write leaves any error for Flush to report.
func (t *Table) write(parts ...string) {
	for _, part := range parts {
		_, _ = t.out.WriteString(part)
	}
}

func (t *Table) writeRule() {
	for _, width := range t.widths {
		t.write("+", strings.Repeat("-", width+2))
	}
	t.write("+\n")
}

func (t *Table) writeRows(rows Rows) {
	for n := len(t.schema); len(rows) > 0; {
		if !t.writeLine(rows[:n]) {
			rows = rows[n:]
		}
	}
}

// writeLine takes the first line off each cell and prints them. It reports whether any has more.
func (t *Table) writeLine(row Rows) (more bool) {
	for i := range row {
		line, rest, found := strings.Cut(row[i].text, "\n")
		row[i].text, more = rest, more || found
		padding := strings.Repeat(" ", max(0, t.widths[i]-width(line)))
		if t.schema[i].Type.IsNumeric() {
			t.write("| ", padding, line, " ")
		} else {
			t.write("| ", line, padding, " ")
		}
	}
	t.write("|\n")
	return more
}
