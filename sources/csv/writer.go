package csv

import (
	"cmp"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// readStyle reads the options that files and to_csv share.
func readStyle(options *sources.Options, defaults dialect) (*style, infer.Notation, error) {
	s := &style{dialect: readDialect(options, defaults), quoteAll: options.Bool("quoteAll", false)}
	s.escape = cmp.Or(s.escape, s.quote)
	s.bareEmpty = options.String("emptyValue", `""`) == ""
	s.ending = options.String("lineSep", "\n")
	s.guardsFormulas = options.Bool("escapeFormulas", false)
	options.Choice("escapeQuotes", "", "true")
	notation, err := infer.NotationOf(options, datetime.FormatPattern)
	return s, notation, cmp.Or(err, options.Err())
}

// notationAppender writes dates and timestamps as a notation says, and all else in a style.
func notationAppender(notation *infer.Notation, style text.Style) func(*types.Type, func(error)) text.Appender {
	return func(t *types.Type, fail func(error)) text.Appender {
		scalar := func(t *types.Type) text.Appender {
			if appender := notation.Appender(t, fail); appender != nil {
				return appender
			}
			if t.Kind == types.KindBinary {
				return text.Scalar(t, text.CSV, nil)
			}
			return text.Scalar(t, style, notation.Zone)
		}
		if t.IsNested() {
			return text.Compose(t, style, scalar)
		}
		return scalar(t)
	}
}

// Writing returns the means to write files from which every value can be read back.
func (fileFormat) Writing(schema types.Schema, options *sources.Options) (sources.Writing, error) {
	s, notation, err := readStyle(options, dialect{sep: ",", newline: '\n'})
	if err = cmp.Or(err, checkTypes(schema)); err != nil {
		return sources.Writing{}, err
	}
	if options.Int("skipRows", 0) != 0 {
		return sources.Writing{}, sqlerr.New("INVALID_OPTIONS", "rows that are written with the option skipRows would not all be read back")
	}
	s.guardsDetection = true
	notation.Marks = readMarks(options)
	s.appender = notationAppender(&notation, text.Cast)
	var header []byte
	if options.Bool("header", true) {
		if header, err = newEncoder(schema, s).Header(); err != nil {
			return sources.Writing{}, err
		}
	}
	writing, err := textfile.Writing(options, ".csv", header, func() textfile.Encoder {
		return (&fileEncoder{Encoder: newEncoder(schema, s)}).append
	})
	newWriter := writing.NewWriter
	writing.NewWriter = func(out io.Writer) (sources.Writer, error) {
		w, err := newWriter(out)
		return endingWriter{w}, err
	}
	return writing, err
}

// An endingWriter tells its encoder of the end of the file, with a nil batch.
type endingWriter struct {
	sources.Writer
}

func (w endingWriter) Close() error {
	return cmp.Or(w.Write(nil), w.Writer.Close())
}

type fileEncoder struct {
	*Encoder
	// nullRows is the number of rows at the end that are all NULL.
	nullRows int
}

func (e *fileEncoder) append(dst []byte, batch *columnar.Batch) ([]byte, error) {
	if batch == nil {
		// Without a blank line after them, they would look like the leftovers of a spreadsheet.
		if e.nullRows > 1 && len(e.schema) > 1 && e.null == "" {
			dst = append(dst, e.ending...)
		}
		return dst, nil
	}
	last := batch.Rows - 1
	for last >= 0 && !slices.ContainsFunc(batch.Columns, func(v *columnar.Vector) bool { return !v.IsNull(last) }) {
		last--
	}
	if last >= 0 {
		e.nullRows = 0
	}
	e.nullRows += batch.Rows - 1 - last
	start := len(dst)
	dst, err := e.Append(dst, batch)
	if err == nil && !utf8.Valid(dst[start:]) {
		err = sqlerr.New("MALFORMED_CHARACTER_CODING", "a string is not valid UTF-8, so it could not be read back").WithHint("Cast it to BINARY.")
	}
	return dst, err
}
