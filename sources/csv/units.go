package csv

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// belowUnits returns the rows that follow a header, less a row of units if the options say there is one.
// It fails if they do not say, and there seems to be.
func (d *detector) belowUnits(ctx context.Context, f *file, s *sample, first int) ([]row, error) {
	rows := s.rows[first:]
	switch {
	case len(rows) == 0:
	case d.unitsRow == yes:
		f.start, rows = int64(rows[0].end), rows[1:]
	case d.unitsRow == unset && d.declared == nil && d.inferTypes && !f.isPart() && s.mayBeUnits(first):
		return nil, f.errorAt(ctx, "UNABLE_TO_INFER_SCHEMA", int64(rows[0].start), "this row looks like units or a second header, which would make the columns below it text").
			WithHint("Set the option unitsRow to true to leave it out, or to false to read it as data.")
	}
	return rows, nil
}

// mayBeUnits reports whether a row has only labels, above columns that are typed without it: several
// such labels, or one and nothing but notes above the columns of text.
func (s *sample) mayBeUnits(row int) bool {
	const fewestRows, longestLabel = 2, 40
	below := s.rows[row+1:]
	if len(below) < fewestRows || s.width == 1 {
		return false
	}
	var labels, texts int
	for field := range s.rows[row].cells {
		switch cell := strings.TrimSpace(s.cell(row, field)); {
		case cell == "", s.isNull([]byte(cell)):
		case s.isValue(row, field), s.typed(s.rows[row:], field), utf8.RuneCountInString(cell) > longestLabel:
			return false
		case !s.typed(below, field):
			if !strings.ContainsAny(cell[:1], "-([") {
				texts++
			}
		case isLabel(cell) && (cell != "-" || s.rows[row].filled < s.used):
			labels++
		}
	}
	return labels > 1 || labels == 1 && texts == 0
}

// isLabel reports whether a cell is neither a code nor a way to say that a value is missing.
func isLabel(cell string) bool {
	return strings.Trim(cell, "0123456789.,") != "" && !slices.Contains([]string{"na", "n/a", "#n/a", "null", `\n`, "none", "?"}, strings.ToLower(cell))
}
