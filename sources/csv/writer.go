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
	writing, err := textfile.Writing(options, ".csv", header, func() textfile.Encoder { return newEncoder(schema, s).appendToFile })
	if len(schema) < 2 || s.null != "" {
		return writing, err
	}
	plain := writing
	writing.NewWriter = func(out io.Writer) (sources.Writer, error) { return withEnding(plain.NewWriter(out)) }
	writing.NewParallelWriter = func(out io.Writer, threads int) (sources.Writer, error) {
		return withEnding(plain.NewParallelWriter(out, threads))
	}
	return writing, err
}

// An endingWriter puts a blank line after several last rows of NULLs, which would otherwise look like the leftovers of a spreadsheet.
type endingWriter struct {
	sources.Writer
	// nullRows is the number of rows at the end that are all NULL.
	nullRows int
}

func withEnding(w sources.Writer, err error) (sources.Writer, error) {
	return &endingWriter{Writer: w}, err
}

func (w *endingWriter) Write(batch *columnar.Batch) error {
	last := batch.Rows - 1
	for last >= 0 && !slices.ContainsFunc(batch.Columns, func(v *columnar.Vector) bool { return !v.IsNull(last) }) {
		last--
	}
	if last >= 0 {
		w.nullRows = 0
	}
	w.nullRows += batch.Rows - 1 - last
	return w.Writer.Write(batch)
}

func (w *endingWriter) Close() error {
	var err error
	if w.nullRows > 1 {
		err = w.Writer.Write(nil)
	}
	return cmp.Or(err, w.Writer.Close())
}

// appendToFile appends text that can be read back, or for a nil batch a blank line.
func (e *Encoder) appendToFile(dst []byte, batch *columnar.Batch) ([]byte, error) {
	if batch == nil {
		return append(dst, e.ending...), nil
	}
	start := len(dst)
	dst, err := e.Append(dst, batch)
	if err == nil && !utf8.Valid(dst[start:]) {
		err = sqlerr.New("MALFORMED_CHARACTER_CODING", "a string is not valid UTF-8, so it could not be read back").WithHint("Cast it to BINARY.")
	}
	return dst, err
}
