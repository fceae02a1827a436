package csv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// splitSize is a variable so that tests can cut small files.
var splitSize int64 = textfile.SplitSize

// A part is what a survey finds in the records that begin in one stretch of a file.
type part struct {
	file *file
	// to ends the stretch. The records lie from start to end; start is -1 if it could not be guessed.
	to, start, end int64
	cuts           []int64
	profiles       []infer.Profile
	rows           int
	// bare is the number of rows at the end that have only separators, and bareFrom their offset.
	bare     int
	bareFrom int64
	// footer is the offset of a row of totals that is to be left out, or 0.
	footer int64
}

// survey reads all of some files, to find offsets where records begin and, if asked, to profile the fields.
//
// Whether a line break is within quotes depends on all the text before it. So each part guesses where
// its first record is, and the guess stands only if the part before it ends just there.
func (r *relation) survey(ctx context.Context, files []*file, profiles bool) error {
	const mostParts = 1024
	var parts []part
	for _, f := range files {
		if f.width == 0 {
			continue
		}
		size, _ := f.text.Size()
		for _, split := range f.text.Splits(0, f.start, max(splitSize, size/mostParts)) {
			parts = append(parts, part{file: f, start: split.From, to: split.To})
		}
	}
	newSurveyor := func() *surveyor {
		return &surveyor{settings: r.settings, scanner: scanner{mode: r.mode, skims: !profiles}}
	}
	err := textfile.Each(ctx, len(parts), r.threads, func() func(int) error {
		s := newSurveyor()
		return func(i int) error { return s.survey(ctx, &parts[i], i > 0 && parts[i-1].file == parts[i].file) }
	})
	if err != nil {
		return err
	}
	s := newSurveyor()
	for i := 1; i < len(parts); i++ {
		if before, p := &parts[i-1], &parts[i]; p.file == before.file && p.start != before.end {
			*p = part{file: p.file, start: before.end, to: p.to}
			if err := s.survey(ctx, p, false); err != nil {
				return err
			}
		}
	}
	for len(parts) > 0 {
		n := 1 + slices.IndexFunc(parts, func(p part) bool { return p.to == textfile.End })
		parts[0].file.adopt(parts[:n], profiles)
		parts = parts[n:]
	}
	return nil
}

// adopt takes in the findings of all the parts of the file.
func (f *file) adopt(parts []part, profiled bool) {
	f.cuts = nil
	var whole part
	for _, p := range parts {
		f.cuts = append(append(f.cuts, p.start), p.cuts...)
		for i := range p.profiles {
			f.profiles[i].Merge(&p.profiles[i])
		}
		whole.addRows(p.rows, p.bare, p.bareFrom)
		f.end = min(f.end, cmp.Or(p.footer, textfile.End))
	}
	if !profiled {
		return
	}
	f.rows, f.checked = float64(whole.rows), true
	// Spreadsheets leave rows of bare separators below the data. One alone, or any in the part of an
	// engine's output, is a row of NULLs.
	if whole.bare > 1 && !f.isPart() {
		f.end = min(f.end, whole.bareFrom)
	}
}

// isPart reports whether the file is named as engines name their output, which is never a spreadsheet's.
func (f *file) isPart() bool {
	return strings.HasPrefix(path.Base(f.text.Path), "part-")
}

// addRows counts some more rows, of which the last few, from an offset on, are bare.
func (p *part) addRows(rows, bare int, bareFrom int64) {
	if bare < rows || p.bare == 0 {
		p.bare, p.bareFrom = 0, bareFrom
	}
	p.rows, p.bare = p.rows+rows, p.bare+bare
}

// A surveyor surveys parts, one after another.
type surveyor struct {
	*settings
	scanner scanner
	parser  infer.Parser
	cells   []columnar.Span
}

func (s *surveyor) survey(ctx context.Context, p *part, guess bool) (err error) {
	scan := &s.scanner
	defer func() { err = cmp.Or(err, scan.window.Close()) }()
	scan.guesses = guess
	if guess {
		p.start-- // the part may begin with a record
	}
	if err := scan.open(ctx, p.file, p.start, p.to); err != nil {
		return err
	}
	if guess {
		scan.used = guessRecord(scan.window.Data, &p.file.dialect)
		if scan.used == 0 {
			p.start = -1
			return nil
		}
		p.start = scan.offset()
	}
	if err = s.read(p); errors.Is(err, errBadGuess) {
		p.start, err = -1, nil
	}
	return err
}

// guessRecord returns the likely offset of the first record that begins after the start of text, or 0.
// It looks for a quote that can only open a field, or only close one.
func guessRecord(text []byte, d *dialect) int {
	edge := func(at int) bool {
		c := text[at]
		return c == d.newline || c == '\r' || strings.IndexByte(d.sep, c) >= 0
	}
	inside := false
	for at, odd := 0, false; d.quote != 0; at, odd = at+1, !odd {
		n := bytes.IndexByte(text[at:], d.quote)
		at += n
		if n < 0 || at+1 == len(text) {
			break
		}
		if at > 0 && edge(at-1) != edge(at+1) && text[at-1] != d.quote && text[at+1] != d.quote {
			inside = edge(at+1) != odd
			break
		}
	}
	for at, c := range text {
		if c == d.quote && c != 0 {
			inside = !inside
		} else if c == d.newline && !inside {
			return at + 1
		}
	}
	return 0
}

func (s *surveyor) read(p *part) error {
	scan := &s.scanner
	if !scan.skims {
		p.profiles = make([]infer.Profile, p.file.width)
	}
	for lastCut := p.start; ; {
		more, err := scan.next()
		p.end = scan.offset()
		if err != nil || !more {
			return err
		}
		if scan.window.Offset-lastCut >= 2*splitSize {
			lastCut = scan.window.Offset
			p.cuts = append(p.cuts, lastCut)
		}
		if !scan.skims {
			if err := s.profile(p); err != nil {
				return err
			}
		}
	}
}

// profile adds the rows of the scanner's window to the profiles.
func (s *surveyor) profile(p *part) error {
	scan := &s.scanner
	rows, err := s.rowsAboveFooter(p)
	if err != nil {
		return err
	}
	s.cells = memory.Reuse(s.cells, rows)
	for field := range p.profiles {
		if profile := &p.profiles[field]; !profile.Text() {
			scan.cells(s.cells, field, 0, nil)
			s.parser.Profile(profile, &s.notation, scan.heap(), s.cells)
		}
	}
	return nil
}

// rowsAboveFooter notes what spreadsheets put below the data, and returns the number of rows in the
// window that are above it.
func (s *surveyor) rowsAboveFooter(p *part) (int, error) {
	scan, f := &s.scanner, p.file
	if f.width == 1 {
		p.rows += scan.rows
		return scan.rows, nil
	}
	rows, text := scan.rows, scan.window.Data[:scan.used]
	for rows > 0 && len(bytes.Trim(scan.record(rows-1).Of(text), f.sep+"\r\n")) == 0 {
		rows--
	}
	var bareFrom int64
	if rows < scan.rows {
		bareFrom = scan.window.Offset + int64(scan.record(rows).Start())
	}
	p.addRows(scan.rows, scan.rows-rows, bareFrom)
	if scan.rows == 0 || scan.record(scan.rows-1).End() < len(text) {
		p.addRows(1, 0, 0) // gosql's writer keeps rows of NULLs by putting a blank line after them
	}
	last := scan.window.EOF && scan.used == len(scan.window.Data)
	if !last || rows < 2 || s.totalRow == yes || f.isPart() && s.totalRow == unset ||
		!f.isTotal(scan.record(rows-1).Of(text), scan.record(rows-2).Of(text)) {
		return rows, nil
	}
	start := scan.record(rows - 1).Start()
	if s.totalRow == unset {
		return 0, scan.fail(start, "the last row looks like a row of totals, which a sum would count again",
			"Set the option keepTotalRow to false to leave it out, or to true to read it as data.")
	}
	p.footer = scan.window.Offset + int64(start)
	return rows - 1, nil
}

// isTotal reports whether a record has the label Total and then only numbers, and is unlike the record
// above: it has empty fields, or that one starts with a digit.
func (f *file) isTotal(record, above []byte) bool {
	var t tokenizer
	t.reset(&f.dialect)
	t.record(record, 0, true)
	var labels, empty, numbers int
	for _, cell := range t.cells {
		switch value := strings.ToLower(strings.Trim(string(cell.Of(t.heap)), " :")); {
		case value == "":
			empty++
		case numbers == 0 && (value == "total" || value == "totals" || value == "grand total"):
			labels++
		case strings.Trim(value, "0123456789.,- ") == "":
			numbers++
		default:
			return false
		}
	}
	return labels == 1 && numbers > 0 && (empty > 0 || above[0]-'0' <= 9)
}
