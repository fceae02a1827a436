package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/grid"
)

const (
	// leastWidth is how narrow a column of text gets before columns are left out.
	leastWidth = 14
	// margin is the rule and the spaces beside each column.
	margin = 3
	// wrappedLines bounds a wrapped value that is one of several.
	wrappedLines = 8
	// headings counts the lines above the rows: the names, and the types.
	headings = 2
)

type cell struct {
	text  string
	style Style
}

// A column has its headings, and then a cell for each row that is shown.
type column struct {
	cells []cell
	// least is the width below which its values would not make sense.
	width, least int
	right        bool
}

// Table returns at most limit rows, from both ends, as a table that fits the screen, and a line
// about its size. The values of a single column are wrapped; others are cut, but never numbers.
func (r *Result) Table(s Screen, limit int) (table, summary string) {
	rows, gap := r.ends(limit)
	columns := make([]*column, len(r.schema))
	for i := range columns {
		columns[i] = r.column(i, rows)
	}
	columns, hidden := fit(columns, s.Width)

	var out strings.Builder
	rule := func(left, between, right string) {
		var parts []string
		for _, c := range columns {
			parts = append(parts, strings.Repeat("─", c.width+2))
		}
		out.WriteString(s.Paint(Dim, left+strings.Join(parts, between)+right) + "\n")
	}
	bar := s.Paint(Dim, "│")
	line := func(of func(*column) cell) {
		for _, c := range columns {
			shown := of(c)
			out.WriteString(bar + " " + s.Paint(shown.style, pad(oneLine(shown.text), c.width, c.right)) + " ")
		}
		out.WriteString(bar + "\n")
	}
	rule("╭", "┬", "╮")
	for i := range headings + len(rows) {
		if i == headings {
			rule("├", "┼", "┤")
		}
		if len(r.schema) > 1 || i < headings || columns[0].right {
			line(func(c *column) cell { return c.cells[i] })
		} else {
			whole := columns[0].cells[i]
			for _, part := range bounded(wrap(whole.text, columns[0].width), len(rows) > 1) {
				line(func(*column) cell { return cell{part, whole.style} })
			}
		}
		if i+1 == headings+gap && gap > 0 {
			line(func(*column) cell { return cell{"⋮", Dim} })
		}
	}
	rule("╰", "┴", "╯")
	summary = r.summary(len(rows))
	if hidden > 0 {
		summary += fmt.Sprintf(` · %d columns (%d shown; \x shows all)`, len(r.schema), len(r.schema)-hidden)
	}
	return out.String(), summary
}

func bounded(lines []string, cut bool) []string {
	if cut && len(lines) > wrappedLines {
		return append(lines[:wrappedLines-1], "…")
	}
	return lines
}

func (r *Result) summary(shown int) string {
	if int64(shown) < r.count {
		return fmt.Sprintf("%s (%d shown)", plural(r.count, "row"), shown)
	}
	return plural(r.count, "row")
}

func (r *Result) column(i int, rows []row) *column {
	field := r.schema[i]
	c := &column{cells: []cell{{field.Name, Bold}, {field.Type.String(), Dim}}, least: leastWidth, right: field.Type.IsNumeric()}
	for _, at := range rows {
		text, style := r.cell(at, i)
		c.cells = append(c.cells, cell{text, style})
		if c.right || field.Type.IsDatetime() {
			c.least = max(c.least, len(text))
		}
	}
	for at, shown := range c.cells {
		if len(r.schema) > 1 || at < headings {
			c.width = max(c.width, grid.Width(oneLine(shown.text)))
			continue
		}
		for line := range strings.SplitSeq(grid.Escape(shown.text), "\n") {
			c.width = max(c.width, grid.Width(line))
		}
	}
	c.least = min(c.least, c.width)
	return c
}

// fit narrows the widest columns to suit the screen. If that is not enough, a column of dots stands
// for those in the middle, and fit also returns their number.
func fit(columns []*column, screen int) (fitted []*column, hidden int) {
	needed := func(limit int) int {
		total := 1
		for _, c := range columns {
			total += max(c.least, min(c.width, limit)) + margin
		}
		return total
	}
	if len(columns) > 1 && needed(0) > screen {
		room := screen - 1 - (1 + margin) - (columns[0].least + margin)
		left, right := 1, len(columns)
		for left < right {
			next := left
			if left > len(columns)-right {
				next = right - 1
			}
			room -= columns[next].least + margin
			if room < 0 {
				break
			}
			if next == left {
				left++
			} else {
				right--
			}
		}
		dots := &column{cells: slices.Repeat([]cell{{"…", Dim}}, len(columns[0].cells)), width: 1}
		columns = slices.Concat(columns[:left], []*column{dots}, columns[right:])
		hidden = right - left
	}
	limit := screen
	for limit > 1 && needed(limit) > screen {
		limit--
	}
	for _, c := range columns {
		c.width = max(c.least, min(c.width, limit))
	}
	return columns, hidden
}

// Records is like [Result.Table] with a line for each column of each row. It cuts no value.
func (r *Result) Records(s Screen, limit int) (records, summary string) {
	rows, gap := r.ends(limit)
	names := 0
	for _, field := range r.schema {
		names = max(names, min(grid.Width(oneLine(field.Name)), s.Width/3))
	}
	var out strings.Builder
	for i, at := range rows {
		number := int64(i + 1)
		if gap >= 0 && i >= gap {
			number += r.count - int64(len(rows))
		}
		title := fmt.Sprintf("── row %d ", number)
		out.WriteString(s.Paint(Dim, title+strings.Repeat("─", max(0, min(s.Width, 60)-grid.Width(title)))) + "\n")
		for column, field := range r.schema {
			text, style := r.cell(at, column)
			name := oneLine(field.Name)
			for _, line := range wrap(text, s.Width-names-margin) {
				out.WriteString(s.Paint(Bold, pad(name, names, false)) + s.Paint(Dim, " │ ") + s.Paint(style, line) + "\n")
				name = ""
			}
		}
	}
	return out.String(), r.summary(len(rows))
}
