package csv

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// A file is what is known of one file of a table.
type file struct {
	text *textfile.Text
	dialect
	// width is the number of fields in a record, or 0 if the file is empty.
	width int
	// names are those of the fields, less any that are dropped from the end for being empty.
	names  types.Schema
	header bool
	// named is the number of fields up to the last that the header names.
	named int
	// The rows begin from start up to end.
	start, end int64
	rows       float64

	// profiles has, for each field, that of all rows after a survey, or else of the first few.
	profiles []infer.Profile
	// cuts are offsets of records, about a split apart. They are nil before a survey.
	cuts []int64
	// checked tells that all the text is known to be UTF-8.
	checked bool

	notations []infer.Notation
	// fields has, for each column of the table, its position in a record, or -1.
	fields []int
}

func (f *file) commas() infer.Commas {
	switch f.sep {
	case ",":
		return infer.CommasNever
	case ";":
		return infer.CommasUsual
	default:
		return infer.CommasPossible
	}
}

// resolve decides the spelling of each field from its profile, and returns the decisions.
func (f *file) resolve(s *settings) []infer.Column {
	columns := infer.Resolve(f.profiles, &s.notation, f.commas())
	f.notations = slices.Repeat([]infer.Notation{s.notation}, f.width)
	for i, column := range columns {
		f.notations[i].Marks = column.Marks
		f.notations[i].Order = column.Order
		f.notations[i].Dress = column.Dress
		// The first rows cannot vouch for a comma that comes only later.
		if !f.checked && column.Marks == infer.DecimalPoint && !f.profiles[i].HasComma() {
			f.notations[i].Marks = s.notation.Marks
		}
	}
	for len(f.names) > f.named && f.checked && f.profiles[len(f.names)-1].Empty() {
		f.names = f.names[:len(f.names)-1]
	}
	return columns
}

// match finds the field of each column of the table.
func (f *file) match(schema types.Schema, s *settings, declared bool) error {
	if !declared {
		f.fields = sources.MatchFields(schema, f.names)
		return nil
	}
	stored := s.stored(schema)
	fields, err := f.matchDeclared(stored, s)
	if err != nil {
		return err
	}
	f.resolve(s)
	for _, column := range schema {
		if s.isCorrupt(column) {
			f.fields = append(f.fields, -1)
		} else {
			f.fields = append(f.fields, fields[0])
			fields = fields[1:]
		}
	}
	return nil
}

// compareNames matches declared columns to the fields of a header. It returns how many it finds,
// and how many of those are in the same place.
func compareNames(declared, names types.Schema) (fields []int, found, inPlace int) {
	fields = sources.MatchFields(declared, names)
	for i, at := range fields {
		if at >= 0 {
			found++
		}
		if at == i {
			inPlace++
		}
	}
	return fields, found, inPlace
}

// matchDeclared goes by name if the header has all the declared columns or only those, and else by position.
func (f *file) matchDeclared(declared types.Schema, s *settings) ([]int, error) {
	fields, found, inPlace := compareNames(declared, f.names)
	if f.width == 0 {
		return fields, nil
	}
	if f.header && s.byPosition != yes {
		if found == len(declared) || found == f.named {
			return fields, nil
		}
		if found > inPlace || s.byPosition == no {
			return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT", "the header of %s names %s, but the declared columns are %s",
				f.text.Path, listNames(f.names), listNames(declared)).
				WithHint("To take the fields in order whatever their names, set the option enforceSchema to true.")
		}
	}
	// The files of a stored table lack the columns that were added after they were written.
	if s.detects || s.header != no || f.width > len(declared) {
		f.width = max(len(declared), 1)
	}
	f.profiles = f.profiles[:min(len(f.profiles), f.width)]
	for i := range fields {
		fields[i] = i
		if i >= f.width {
			fields[i] = -1
		}
	}
	return fields, nil
}

func listNames(schema types.Schema) string {
	names := make([]string, len(schema))
	for i, field := range schema {
		names[i] = field.Name
	}
	return strings.Join(names, ", ")
}
