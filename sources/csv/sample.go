package csv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/infer"
)

// sampleRows is how many records a file's dialect and layout are told from.
const sampleRows = 200

// A sample is the first records of a file, as read in one dialect.
type sample struct {
	dialect
	heap []byte
	// rows leaves out blank lines.
	rows []row
	// width is the commonest number of fields, regular is how many rows have it, and flawed how many are badly quoted.
	width, regular, flawed int
	// used is the number of fields up to the last that some row fills.
	used int
	// top is the row that the table starts with, or -1 if there is none of the right width.
	top int

	parser   *infer.Parser
	notation *infer.Notation
}

// A row is one record of a sample.
type row struct {
	start, end int
	cells      []columnar.Span
	quoted     []bool
	filled     int
	// afterGap tells that the line before it has no values.
	afterGap bool
}

func (s *sample) read(text []byte, at int, final bool) {
	var t tokenizer
	t.reset(&s.dialect)
	counts := map[int]int{}
	for gap := false; at < len(text) && len(s.rows) < sampleRows; {
		if next := t.skipLine(text, at, false); next > at {
			at, gap = next, true
			continue
		}
		first := len(t.cells)
		next, f := t.record(text, at, final)
		if next < 0 {
			break
		}
		r := row{start: at, end: next, cells: t.cells[first:], quoted: slices.Clone(t.quoted), afterGap: gap}
		for i, cell := range r.cells {
			if cell.Len() > 0 {
				r.filled, s.used = r.filled+1, max(s.used, i+1)
			}
		}
		if f.kind != sound {
			s.flawed++
		}
		// A tie goes to the later rows, since titles come first.
		counts[len(r.cells)]++
		if counts[len(r.cells)] >= s.regular {
			s.width, s.regular = len(r.cells), counts[len(r.cells)]
		}
		s.rows = append(s.rows, r)
		at = next
		gap = r.filled == 0
	}
	s.heap = t.heap
}

func (s *sample) cell(row, field int) string {
	return string(s.rows[row].cells[field].Of(s.heap))
}

// profile returns that of a field in some rows.
func (s *sample) profile(rows []row, field int) (profile infer.Profile) {
	var cells []columnar.Span
	for _, r := range rows {
		if field < len(r.cells) {
			cells = append(cells, r.cells[field])
		}
	}
	s.parser.Profile(&profile, s.notation, s.heap, cells)
	return profile
}

// typed reports whether a field has values in some rows, and they are not text.
func (s *sample) typed(rows []row, field int) bool {
	profile := s.profile(rows, field)
	return !profile.Empty() && !profile.Text()
}

// isValue reports whether a cell looks like data rather than a name. In quotes it does only if the
// cell below is like it, and has quotes that it does not need.
func (s *sample) isValue(row, field int) bool {
	numeric := func(row int) bool {
		cell := s.cell(row, field)
		return s.typed(s.rows[row:row+1], field) || cell != "" && strings.Trim(cell, "0123456789") == ""
	}
	if !s.rows[row].quoted[field] {
		return numeric(row)
	}
	below := row + 1
	if below == len(s.rows) || field >= len(s.rows[below].quoted) || !s.rows[below].quoted[field] {
		return false
	}
	return numeric(row) && numeric(below) && !strings.ContainsAny(s.cell(below, field), separators+"\r\n")
}

// evidence counts the cells of a row that look like data, and those that do not fit the type of the rows below.
func (s *sample) evidence(row int) (values, misfits int) {
	for field := range s.rows[row].cells {
		switch below := s.rows[row+1:]; {
		case s.typed(below, field) && !s.typed(s.rows[row:], field):
			misfits++
		case s.isValue(row, field):
			values++
		}
	}
	return values, misfits
}

// isHeader reports whether a row is one of text, or mostly unlike those below, or labels columns with years.
func (s *sample) isHeader(row int) bool {
	values, misfits := s.evidence(row)
	if values == 0 || misfits > values || misfits == values && !s.isValue(row, 0) {
		return s.rows[row].filled > 0
	}
	years, last := 0, 0
	for field := range s.rows[row].cells {
		year, err := strconv.Atoi(s.cell(row, field))
		if err == nil && year >= 1800 && year <= 2200 && (years == 0 || max(year-last, last-year) == 1) {
			years, last = years+1, year
		}
	}
	return years >= 2 && years >= values && !s.isValue(row, 0)
}

// findTop looks for the first row of the table. Narrow or mostly empty rows above it are titles only
// if it is surely a header: it is text, over typed columns or after a gap.
func (s *sample) findTop(titles bool) {
	const mostTitles = 30
	s.top = -1
	if len(s.rows) == 0 {
		return
	}
	if len(s.rows[0].cells) == s.width {
		s.top = 0
	}
	top := slices.IndexFunc(s.rows[:min(len(s.rows), mostTitles)], func(r row) bool {
		return len(r.cells) == s.width && 2*r.filled > min(s.used, s.width)
	})
	if !titles || top <= 0 || s.width == 1 || s.rows[top].filled < min(s.used, s.width)-1 {
		return
	}
	values, misfits := s.evidence(top)
	setApart := s.rows[top].afterGap || strings.HasPrefix(s.cell(top-1, 0), "#")
	if values == 0 && misfits > 0 || setApart && s.isHeader(top) {
		s.top = top
	}
}

// mayBeTitle reports whether a row that starts with text is mostly empty, and the next is all text.
func (s *sample) mayBeTitle(row int) bool {
	if row+1 == len(s.rows) || 2*s.rows[row].filled >= s.used || s.cell(row, 0) == "" || s.rows[row+1].filled < s.used {
		return false
	}
	values, _ := s.evidence(row + 1)
	return values == 0 && len(s.rows[row].cells) >= s.used
}

// typedFields counts the fields that are not text below the top row.
func (s *sample) typedFields() (n int) {
	for field := range s.width {
		if s.typed(s.rows[s.top+1:], field) {
			n++
		}
	}
	return n
}

// spaced reports whether a space follows every separator of the first record that has one.
func (s *sample) spaced() bool {
	at := slices.IndexFunc(s.rows, func(r row) bool { return len(r.cells) > 1 && r.filled == len(r.cells) })
	if at < 0 {
		return false
	}
	for field := 1; field < len(s.rows[at].cells); field++ {
		if s.rows[at].quoted[field] || !strings.HasPrefix(s.cell(at, field), " ") {
			return false
		}
	}
	return at == 0 || len(s.rows[0].cells) == 1
}

// names returns the cells of a row as the names of columns, and the number up to the last that is not empty.
// As in Spark, an empty one is named by its position, and one that repeats ends in its position.
func (s *sample) names(row int) (names types.Schema, named int) {
	seen := map[string]int{}
	for field, quoted := range s.rows[row].quoted {
		name := s.cell(row, field)
		if !quoted {
			name = strings.TrimSpace(name)
		}
		if name == "" {
			name = positionalName(field)
		} else {
			named = field + 1
		}
		seen[strings.ToLower(name)]++
		names = append(names, types.Field{Name: name})
	}
	for field := range names {
		if name := &names[field].Name; seen[strings.ToLower(*name)] > 1 {
			for *name += strconv.Itoa(field); seen[strings.ToLower(*name)] > 0; {
				*name += "_"
			}
			seen[strings.ToLower(*name)] = 1
		}
	}
	return names, named
}

func positionalName(field int) string {
	return "_c" + strconv.Itoa(field)
}
