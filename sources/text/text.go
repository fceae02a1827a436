// Package text reads and writes plain text as a table of one STRING column, named value.
//
// A row is a line without its ending, or with the option wholetext a whole file. The other options
// are lineSep and encoding, and for writing compression.
package text

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// Format is the text file format.
var Format sources.FileFormat = fileFormat{}

type fileFormat struct{}

type relation struct {
	schema types.Schema
	texts  []*textfile.Text
	whole  bool
	// ending is empty for any of LF, CRLF and CR.
	ending []byte
}

func checkSchema(schema types.Schema) error {
	if len(schema) != 1 || schema[0].Type.Kind != types.KindString {
		return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "text has one STRING column, not %s", types.Struct(schema...).SQL())
	}
	return nil
}

func readEnding(options *sources.Options) []byte {
	ending, given := options.Lookup("lineSep")
	if given && ending == "" {
		options.Reject("lineSep", "at least one character")
	}
	return []byte(ending)
}

// Open returns the lines of the files.
func (fileFormat) Open(ctx context.Context, files []sources.File, schema types.Schema, options *sources.Options) (sources.Relation, error) {
	if schema == nil {
		schema = types.Schema{{Name: "value", Type: types.String}}
	}
	if err := checkSchema(schema); err != nil {
		return nil, err
	}
	r := &relation{schema: schema, texts: make([]*textfile.Text, len(files)), whole: options.Bool("wholetext", false), ending: readEnding(options)}
	encoding := textfile.Encoding(options)
	if err := options.Err(); err != nil {
		return nil, err
	}
	return r, textfile.Each(ctx, len(files), options.Threads, func() func(int) error {
		return func(i int) (err error) {
			r.texts[i], err = textfile.Open(ctx, files[i], encoding)
			return err
		}
	})
}

// Schema returns the one column.
func (r *relation) Schema() types.Schema {
	return r.schema
}

// Statistics guesses the number of rows from the sizes of the files.
func (r *relation) Statistics(columns []int) columnar.Statistics {
	const usualLine = 80
	stats := columnar.Statistics{Rows: float64(len(r.texts)), Columns: make([]columnar.ColumnStatistics, len(columns))}
	for _, t := range r.texts {
		if size, _ := t.Size(); !r.whole {
			stats.Rows += float64(size / usualLine)
		}
	}
	return stats
}

// byLineFeeds reports whether every line feed ends a row, so that a file can be entered at any of them.
func (r *relation) byLineFeeds() bool {
	return !r.whole && (len(r.ending) == 0 || string(r.ending) == "\n")
}

// Splits cuts the files.
func (r *relation) Splits(context.Context, *sources.Request) ([]sources.Split, error) {
	var size int64 = textfile.SplitSize
	if !r.byLineFeeds() {
		size = textfile.End / 2
	}
	var splits []sources.Split
	for i, t := range r.texts {
		for _, split := range t.Splits(i, 0, size) {
			splits = append(splits, split)
		}
	}
	return splits, nil
}

// Writing writes each value and then a line ending. As in Spark, a NULL is an empty line.
func (fileFormat) Writing(schema types.Schema, options *sources.Options) (sources.Writing, error) {
	if err := checkSchema(schema); err != nil {
		return sources.Writing{}, err
	}
	ending := readEnding(options)
	if len(ending) == 0 {
		ending = []byte("\n")
	}
	return textfile.Writing(options, ".txt", nil, func() textfile.Encoder {
		var scratch columnar.Vector
		return func(dst []byte, batch *columnar.Batch) ([]byte, error) {
			v := batch.Columns[0].Flat(&scratch)
			for row := range batch.Rows {
				if !v.IsNull(row) {
					dst = append(dst, v.Bytes(row)...)
				}
				dst = append(dst, ending...)
			}
			return dst, nil
		}
	})
}
