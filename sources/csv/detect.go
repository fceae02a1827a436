package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// separators are those that are detected, the likeliest first.
const separators = ",\t;|"

// A detector works out, from the start of a file, whatever the options leave open.
type detector struct {
	*settings
	// declared is nil if there is no schema.
	declared types.Schema
	window   textfile.Window
	parser   infer.Parser
}

// open returns a file with its dialect and layout. surveyed tells that it will be read twice.
func (d *detector) open(ctx context.Context, source sources.File, surveyed bool) (f *file, err error) {
	f = &file{end: textfile.End}
	if f.text, err = textfile.Open(ctx, source, d.encoding); err != nil {
		return nil, err
	}
	w := &d.window
	defer func() { err = cmp.Or(err, w.Close()) }()
	for err = w.Open(ctx, f.text, 0); err == nil; err = w.Advance(0) {
		base := d.dialect
		base.newline = cmp.Or(base.newline, detectNewline(w.Data, &base))
		text := terminated(w, base.newline)
		at := d.skipPreamble(text, &base)
		s := d.choose(base, f.text.Path, text, at)
		const enough = 4 << 20
		if len(s.rows) > 1 || w.EOF || len(s.rows) == 1 && len(text) > enough {
			f.dialect, f.start = s.dialect, int64(at)
			if surveyed {
				f.text.Keep()
			}
			return f, d.layOut(ctx, f, s)
		}
	}
	return nil, err
}

// detectNewline returns a carriage return if one alone ends the first line.
func detectNewline(text []byte, d *dialect) byte {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == d.quote && c != 0:
			quoted = !quoted
		case c == d.escape && c != 0 && quoted:
			i++
		case quoted:
		case c == '\n':
			return c
		case c == '\r' && !bytes.HasPrefix(bytes.TrimLeft(text[i:], "\r"), []byte("\n")):
			return c
		}
	}
	return '\n'
}

// skipPreamble returns the offset after the rows that the options skip, and after Excel's line sep=x.
func (d *detector) skipPreamble(text []byte, base *dialect) (at int) {
	for range d.skipRows {
		n := bytes.IndexByte(text[at:], base.newline)
		if n < 0 {
			return len(text)
		}
		at += n + 1
	}
	line, _, _ := bytes.Cut(text[at:], []byte{base.newline})
	if sep, found := bytes.CutPrefix(bytes.TrimSuffix(line, []byte("\r")), []byte("sep=")); found && len(sep) == 1 && d.detects {
		base.sep = cmp.Or(base.sep, string(sep))
		return min(at+len(line)+1, len(text))
	}
	return at
}

// sample reads the start of a file with one separator, and detects the rest of the dialect.
func (d *detector) sample(base dialect, sep string, text []byte, at int) *sample {
	read := func(dialect dialect) *sample {
		s := &sample{dialect: dialect, parser: &d.parser, notation: &d.notation}
		s.null, s.otherNulls = "", nil // a name may be spelled like NULL
		s.read(text, at, d.window.EOF)
		s.null, s.otherNulls = dialect.null, dialect.otherNulls
		return s
	}
	base.sep = sep
	base.escape = cmp.Or(base.escape, base.quote)
	s := read(base)
	if d.detectsTrim && s.spaced() {
		base.trimLeading = true
		s = read(base)
	}
	if s.flawed > 0 && d.detects && d.escape == 0 { // as Spark writes
		base.escape = '\\'
		if escaped := read(base); escaped.flawed == 0 {
			s = escaped
		}
	}
	s.findTop(d.detects && d.header != no && d.skipRows == 0)
	return s
}

// choose returns the sample in the dialect that makes the most regular table.
func (d *detector) choose(base dialect, path string, text []byte, at int) *sample {
	if base.sep != "" || !d.detects {
		return d.sample(base, cmp.Or(base.sep, ","), text, at)
	}
	order := separators
	if strings.Contains(strings.ToLower(path[strings.LastIndexByte(path, '/')+1:]), ".tsv") {
		order = "\t,;|"
	}
	var samples []*sample
	for i, sep := range []byte(order) {
		if i == 0 || sep != base.quote && sep != base.newline && bytes.IndexByte(text, sep) >= 0 {
			samples = append(samples, d.sample(base, string(sep), text, at))
		}
	}
	return slices.MaxFunc(samples, d.compare)
}

// compare orders samples by how well their separators fit. Of equals, the first is chosen.
func (d *detector) compare(a, b *sample) int {
	rank := func(s *sample) int {
		switch {
		case len(s.rows) == 0:
			return 0
		case len(d.declared) > 0 && d.namesDeclared(s, max(s.top, 0)):
			return 4
		case len(d.declared) > 0 && len(s.rows[0].cells) == len(d.declared):
			return 3
		case s.top >= 0 && s.width > 1:
			return 2
		case len(s.rows[0].cells) > 1:
			return 1
		default:
			return 0
		}
	}
	if order := cmp.Compare(rank(a), rank(b)); order != 0 || rank(a) == 0 {
		return order
	}
	if order := cmp.Compare((a.regular-a.flawed)*len(b.rows), (b.regular-b.flawed)*len(a.rows)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.typedFields(), b.typedFields()), cmp.Compare(a.width, b.width))
}

// namesDeclared reports whether a row has all the declared names, or only those, or most in their places.
func (d *detector) namesDeclared(s *sample, row int) bool {
	names, named := s.names(row)
	_, found, inPlace := compareNames(d.declared, names[:named])
	return found > 0 && (found == len(d.declared) || found == named && named == len(names) || 2*inPlace > len(d.declared))
}

// layOut finds the header, the names and the first row.
func (d *detector) layOut(ctx context.Context, f *file, s *sample) (err error) {
	if len(s.rows) == 0 {
		if len(d.declared) == 1 && d.header != yes { // blank lines are its NULLs
			f.width = 1
		}
		return nil
	}
	top := max(s.top, 0)
	switch {
	case d.header != unset:
		f.header = d.header == yes
	case d.unitsRow == yes:
		f.header = true
	case d.declared != nil:
		f.header = d.namesDeclared(s, top)
	default:
		f.header = s.isHeader(top)
	}
	if !f.header {
		top = 0
	}
	if err := d.checkTop(ctx, f, s, top); err != nil {
		return err
	}
	rows := s.rows[top:]
	f.width, f.named = len(rows[0].cells), len(rows[0].cells)
	if f.header {
		f.names, f.named = s.names(top)
		f.start = int64(rows[0].end)
		if rows, err = d.belowUnits(ctx, f, s, top+1); err != nil {
			return err
		}
		// Only the header, or only the rows, may end in a separator.
		if s.width >= f.named && s.used <= f.width && s.regular >= len(rows) && len(rows) > 0 && d.detects {
			f.width = s.width
		}
	}
	for f.names = f.names[:min(len(f.names), f.width)]; len(f.names) < f.width; {
		f.names = append(f.names, types.Field{Name: positionalName(len(f.names))})
	}
	f.profiles = make([]infer.Profile, f.width)
	if len(rows) == 0 {
		return nil
	}
	size, _ := f.text.Size()
	f.rows = float64(len(rows))
	if !d.window.EOF || len(s.rows) == sampleRows {
		f.rows *= float64(size) / float64(rows[len(rows)-1].end-rows[0].start)
	}
	if d.declared != nil && d.detects {
		for field := range f.profiles {
			f.profiles[field] = s.profile(withoutNulls(s, rows, field), field)
		}
	}
	return nil
}

func withoutNulls(s *sample, rows []row, field int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return field < len(r.cells) && s.isNull(r.cells[field].Of(s.heap))
	})
}

// checkTop refuses a file whose first row cannot be trusted to tell its columns.
func (d *detector) checkTop(ctx context.Context, f *file, s *sample, top int) error {
	r, text := s.rows[top], d.window.Data
	fail := func(class sqlerr.Class, format string, args ...any) *sqlerr.Error {
		return f.errorAt(ctx, class, int64(r.start), fmt.Sprintf(format, args...))
	}
	var t tokenizer
	t.reset(&s.dialect)
	if _, flaw := t.record(text, r.start, d.window.EOF); flaw.kind != sound && f.header {
		problem, hint := flaw.explain(0)
		return fail(malformedRecord, "%s", problem).WithHint(hint)
	}
	switch {
	case len(r.cells) > d.maxColumns:
		return fail(sqlerr.LimitExceeded, "there are more than %d columns", d.maxColumns).WithHint("Raise the option maxColumns.")
	case f.header && s.sep[0] != 0 && bytes.IndexByte(text[r.start:r.end], 0) >= 0:
		return fail("MALFORMED_CHARACTER_CODING", "the header holds a NUL byte").
			WithHint("If the file is text, name its encoding, as in the option encoding 'UTF-16LE'.")
	case f.header && d.header == unset && d.declared == nil && s.mayBeTitle(top):
		return fail("UNABLE_TO_INFER_SCHEMA", "this mostly empty row may be the header, or a title above it").
			WithHint("Set the option skipRows to skip a title, or header to true if this is the header.")
	case len(r.cells) == 1 && d.declared == nil && d.sep == "":
		if sep := d.separatorBelow(s); sep != 0 {
			return fail("UNABLE_TO_INFER_SCHEMA", "this may be the name of the only column, or a title above a table whose separator is %q", sep).
				WithHint("Set the option skipRows to 1 to skip a title, or sep to ',' to read one column.")
		}
	}
	return f.text.CheckUTF8(ctx, text[r.start:r.end], int64(r.start), f.newline)
}

// separatorBelow returns a separator that every row but the first has equally often, outside quotes, or 0.
func (d *detector) separatorBelow(s *sample) byte {
	const fewestRows, fewestFields = 3, 3
	for _, sep := range []byte(separators) {
		if len(s.rows) < fewestRows || string(sep) == s.sep {
			continue
		}
		other := d.sample(s.dialect, string(sep), d.window.Data, s.rows[1].start)
		if other.width >= fewestFields && other.regular == len(other.rows) && other.isHeader(0) {
			return sep
		}
	}
	return 0
}
