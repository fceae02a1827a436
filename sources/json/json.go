// Package json reads and writes JSON: as a file format, and for the functions that parse and print it.
//
// A [jsontext.Shredder] checks each record and notes where the wanted values are. Their text is then
// converted, or surveyed for inference, a column at a time.
package json

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// Format is the JSON file format.
var Format sources.FileFormat = format{}

type format struct{}

// A relation is the records of some files.
type relation struct {
	*readOptions
	files  []*file
	schema types.Schema
	// wholeRecord is set if the one column is each record as a variant.
	wholeRecord bool
	rows        float64
}

// Open implements [sources.FileFormat].
func (format) Open(ctx context.Context, files []sources.File, schema types.Schema, options *sources.Options) (sources.Relation, error) {
	read, err := newReadOptions(options, true)
	if err != nil {
		return nil, err
	}
	r := &relation{readOptions: read, schema: schema}
	if name, given := options.Lookup("singleVariantColumn"); given {
		r.schema = types.Schema{{Name: name, Type: types.Variant}}
		r.wholeRecord = true
		if schema != nil && !schema.Equal(r.schema) {
			options.Reject("singleVariantColumn", "the name of the only column, which is a VARIANT")
		}
	}
	if err := r.openFiles(ctx, files, options); err != nil {
		return nil, err
	}
	if r.schema == nil {
		return r, r.infer(ctx, options.Threads)
	}
	for _, f := range r.files {
		size, _ := f.Size()
		r.rows += float64(size) / float64(f.recordSize)
	}
	return r, errors.Join(checkStorable(r.schema), r.checkCorruptColumn(r.schema))
}

func (r *relation) openFiles(ctx context.Context, files []sources.File, options *sources.Options) error {
	encoding := textfile.Encoding(options)
	multiLine := options.Choice("multiLine", "", "true", "false")
	lineSeparator(options)
	if err := options.Err(); err != nil {
		return err
	}
	r.files = make([]*file, len(files))
	return textfile.Each(ctx, len(files), options.Threads, func() func(int) error {
		var head textfile.Window
		return func(i int) error {
			text, err := textfile.Open(ctx, files[i], encoding)
			if err != nil {
				return err
			}
			if err := head.Open(ctx, text, 0); err != nil {
				_ = head.Close() // the first error says more
				return err
			}
			f := &file{Text: text}
			f.inspect(head.Data, head.EOF, r.syntax)
			if multiLine != "" {
				f.inLines = multiLine == "false"
			}
			r.files[i] = f
			return head.Close()
		}
	})
}

func lineSeparator(options *sources.Options) string {
	return options.Choice("lineSep", "\n", "\n", "\r\n")
}

// checkStorable refuses maps whose keys could not be read back.
func checkStorable(schema types.Schema) error {
	var storable func(t *types.Type) bool
	storable = func(t *types.Type) bool {
		return (t.Kind != types.KindMap || !t.Key.IsNested()) &&
			!slices.ContainsFunc(t.Children(), func(member *types.Type) bool { return !storable(member) })
	}
	for _, field := range schema {
		if !storable(field.Type) {
			return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "JSON cannot hold column %s of type %s, because the keys of a map are nested", field.Name, field.Type.SQL())
		}
	}
	return nil
}

// corruptField returns the position of the field that takes the text of malformed records, or -1.
func (o *readOptions) corruptField(fields types.Schema) int {
	if o.mode != permissive {
		return -1
	}
	return slices.IndexFunc(fields, func(field types.Field) bool { return field.Name == o.corruptColumn })
}

func (o *readOptions) checkCorruptColumn(fields types.Schema) error {
	if at := o.corruptField(fields); at >= 0 && fields[at].Type.Kind != types.KindString {
		return sqlerr.New("INVALID_CORRUPT_RECORD_TYPE", "column %s takes malformed records, so it must be STRING", o.corruptColumn)
	}
	return nil
}

func (r *relation) Schema() types.Schema {
	return r.schema
}

func (r *relation) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: r.rows, Columns: make([]columnar.ColumnStatistics, len(columns))}
}

func (r *relation) Splits(context.Context, *sources.Request) (splits []sources.Split, _ error) {
	for i, f := range r.files {
		for _, s := range f.splits(i) {
			splits = append(splits, s)
		}
	}
	return splits, nil
}

func (r *relation) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	return newReader(r, req, budget.Reserve("JSON scan")), nil
}
