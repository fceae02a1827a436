package pgwire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// binarySignature starts the binary format of COPY.
const binarySignature = "PGCOPY\n\xff\r\n\x00"

// A copyFormat is the options of a COPY.
type copyFormat struct {
	csv, binary              bool
	delimiter, quote, escape byte
	null                     string
	header, matchHeader      bool
	// These name columns, or are {"*"} for all.
	forceQuote, forceNotNull, forceNull []string
}

func (f *copyFormat) values() pgtypes.Format {
	if f.binary {
		return pgtypes.Binary
	}
	return pgtypes.Text
}

// codes returns the format of each column, as CopyInResponse and CopyOutResponse list them.
func (f *copyFormat) codes(columns int) []uint16 {
	return slices.Repeat([]uint16{uint16(f.values())}, columns)
}

// chosen returns, for each column, whether an option names it.
func chosen(schema types.Schema, names []string) ([]bool, error) {
	all := slices.Equal(names, []string{"*"})
	marks := slices.Repeat([]bool{all}, len(schema))
	for i := 0; i < len(names) && !all; i++ {
		at, err := columnAt(schema, names[i])
		if err != nil {
			return nil, err
		}
		marks[at] = true
	}
	return marks, nil
}

func columnAt(schema types.Schema, name string) (int, error) {
	at := slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == name })
	if at < 0 {
		at = slices.IndexFunc(schema, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if at < 0 {
		return 0, sqlerr.New("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "there is no column %s to copy", name)
	}
	return at, nil
}

// copyStatement reads the rest of COPY, or returns nil unless the rows are to or from the client.
func (r *reader) copyStatement() *statement {
	var table ast.Name
	var columns []string
	open, closing := r.token.Pos, 0
	if r.at("(") {
		closing = open.End + len(strings.Join(r.list(), ","))
	} else if table = r.dottedName(); r.at("(") {
		columns = r.names()
	}
	in := r.at("FROM")
	if !r.accept("FROM", "TO") || !r.accept("STDIN", "STDOUT") {
		if in {
			panic(sqlerr.New(sqlerr.Unsupported, "COPY reads only from STDIN").At(r.token.Pos).
				WithHint(`Use psql's \copy for a file of the client's, and INSERT INTO t SELECT * FROM 'file' for one of the server's.`))
		}
		return nil
	}
	format := r.copyOptions(in)
	if in && table != nil {
		return &statement{run: func(c *conn, _ []columnar.Value) (*result, error) { return c.copyIn(table, columns, format) }}
	}
	if in {
		panic(sqlerr.New(syntaxError, "COPY FROM takes a table").At(open))
	}
	var query ast.Statement
	if table == nil {
		query, _ = r.dialectAt(&sqlerr.Source{Text: r.source.Text[:closing]}, open.End)
	} else {
		query, _ = r.dialectAt(&sqlerr.Source{Text: "SELECT " + cmp.Or(quoted(columns, ", "), "*") + " FROM " + quoted(table, ".")}, 0)
	}
	return &statement{inner: r.requireQuery(query), run: func(c *conn, parameters []columnar.Value) (*result, error) {
		rows, err := c.runNode(query, parameters)
		if err != nil {
			return nil, err
		}
		return c.copyOut(rows.query, format)
	}}
}

// quoted joins names in the quotes that every dialect takes.
func quoted(names []string, separator string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = "`" + strings.ReplaceAll(name, "`", "``") + "`"
	}
	return strings.Join(parts, separator)
}

// names reads *, or names that may be in parentheses.
func (r *reader) names() []string {
	if r.accept("*") {
		return []string{"*"}
	}
	enclosed := r.accept("(")
	names := []string{r.name()}
	for r.accept(",") {
		names = append(names, r.name())
	}
	if enclosed {
		r.expect(")")
	}
	return names
}

// copyOptions reads the options in parentheses, or in the older form without.
func (r *reader) copyOptions(in bool) *copyFormat {
	f, given := &copyFormat{}, map[string]string{}
	start := r.token.Pos
	r.accept("WITH")
	enclosed := r.accept("(")
	for !r.atEnd() && !r.at(")") {
		r.copyOption(f, given, enclosed)
		if enclosed && !r.at(")") {
			r.expect(",")
		}
	}
	if enclosed {
		r.expect(")")
	}
	if problem := f.settle(given, in); problem != "" {
		panic(sqlerr.New("INVALID_OPTIONS", "%s", problem).At(start))
	}
	return f
}

func (r *reader) copyOption(f *copyFormat, given map[string]string, enclosed bool) {
	option := r.expect("FORMAT", "CSV", "BINARY", "HEADER", "DELIMITER", "NULL", "QUOTE", "ESCAPE", "ENCODING", "FREEZE",
		"FORCE", "FORCE_QUOTE", "FORCE_NOT_NULL", "FORCE_NULL")
	for option == "FORCE" || option == "FORCE_NOT" {
		option += "_" + r.expect("QUOTE", "NOT", "NULL")
	}
	value := "true"
	switch option {
	case "CSV", "BINARY":
		option, value = "FORMAT", option
	case "FORCE_QUOTE":
		f.forceQuote = r.names()
	case "FORCE_NOT_NULL":
		f.forceNotNull = r.names()
	case "FORCE_NULL":
		f.forceNull = r.names()
	case "HEADER", "FREEZE":
		if enclosed && !r.at(",", ")") {
			value = r.advance().Value
		}
	default:
		r.accept("AS")
		if r.token.Kind != parser.StringToken && r.token.Kind != parser.NameToken {
			r.fail("a string")
		}
		value = r.advance().Value
	}
	if _, twice := given[option]; twice {
		panic(sqlerr.New(syntaxError, "the option %s is given twice", option).At(r.token.Pos))
	}
	given[option] = value
}

// settle fills in f from options by their upper-case names, and returns what is wrong with them.
func (f *copyFormat) settle(given map[string]string, in bool) (problem string) {
	name := strings.ToLower(cmp.Or(given["FORMAT"], "text"))
	f.csv, f.binary = name == "csv", name == "binary"
	allowed := "FORMAT ENCODING FREEZE HEADER DELIMITER NULL"
	switch {
	case f.binary:
		allowed = "FORMAT ENCODING FREEZE"
	case f.csv && in:
		allowed += " QUOTE ESCAPE FORCE_NOT_NULL FORCE_NULL"
	case f.csv:
		allowed += " QUOTE ESCAPE FORCE_QUOTE"
	case name != "text":
		return "the format of COPY is text, csv or binary, not " + name
	}
	for option, value := range given {
		if !slices.Contains(strings.Fields(allowed), option) {
			return "this COPY cannot take the option " + option
		}
		if (option == "DELIMITER" || option == "QUOTE" || option == "ESCAPE") && (len(value) != 1 || strings.ContainsAny(value, "\r\n")) {
			return option + " must be one byte, and no line break"
		}
	}
	if encoding := strings.ToUpper(cmp.Or(given["ENCODING"], "UTF8")); encoding != "UTF8" && encoding != "UTF-8" {
		return "the only encoding is UTF8"
	}
	f.delimiter, f.null = '\t', `\N`
	if f.csv {
		f.delimiter, f.null = ',', ""
	}
	if null, ok := given["NULL"]; ok {
		f.null = null
	}
	f.delimiter = cmp.Or(given["DELIMITER"], string(f.delimiter))[0]
	f.quote, f.escape = cmp.Or(given["QUOTE"], `"`)[0], cmp.Or(given["ESCAPE"], given["QUOTE"], `"`)[0]
	header, valid := pgtypes.ParseBool([]byte(cmp.Or(given["HEADER"], "false")))
	f.matchHeader = in && strings.EqualFold(given["HEADER"], "match")
	f.header = header || f.matchHeader
	switch {
	case !valid && !f.matchHeader:
		return "HEADER is true, false or, for COPY FROM, match"
	case f.csv && (f.delimiter == f.quote || strings.IndexByte(f.null, f.quote) >= 0):
		return "the quote cannot be the delimiter, or be in the text of NULL"
	case !f.csv && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, f.delimiter) >= 0:
		return "that delimiter could be part of an escape"
	case strings.ContainsAny(f.null, "\r\n"+string(f.delimiter)):
		return "the text of NULL cannot hold the delimiter or a line break"
	}
	return ""
}
