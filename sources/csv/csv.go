// Package csv reads and writes delimited text, as docs/sources/csv.md describes.
//
// Opening a file detects its dialect and layout from its first rows. A survey then reads all of it in
// parallel, to infer types and to find where records begin. A scan indexes a window of text at a time
// with vector instructions, and parses a column only when the engine asks for it. A window that the
// index cannot vouch for goes to an exact tokenizer, which defines what the text means.
package csv

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// Format is the CSV file format.
var Format sources.FileFormat = fileFormat{}

type fileFormat struct{}

// Open detects the layout of each file and, without a schema, infers one from all their rows.
func (fileFormat) Open(ctx context.Context, list []sources.File, schema types.Schema, options *sources.Options) (sources.Relation, error) {
	s, err := readSettings(options)
	if err != nil {
		return nil, err
	}
	if err := checkTypes(schema); err != nil {
		return nil, err
	}
	if s.totalRow == no && (schema != nil || !s.inferTypes) {
		return nil, sqlerr.New("INVALID_OPTIONS", "a row of totals can be left out only when types are inferred")
	}
	r := &relation{settings: s, schema: schema, declared: schema != nil, files: make([]*file, len(list))}
	err = textfile.Each(ctx, len(list), s.threads, func() func(int) error {
		d := &detector{settings: s, declared: s.stored(schema)}
		return func(i int) (err error) {
			r.files[i], err = d.open(ctx, list[i], schema == nil && s.inferTypes)
			return err
		}
	})
	if err == nil && schema == nil {
		err = r.inferSchema(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, f := range r.files {
		if err := f.match(r.schema, s, schema != nil); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func checkTypes(schema types.Schema) error {
	at := slices.IndexFunc(schema, func(field types.Field) bool { return !infer.Parsable(field.Type) })
	if at < 0 {
		return nil
	}
	return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "CSV cannot hold column %s, which is %s", schema[at].Name, schema[at].Type.SQL()).
		WithHint("Use JSON or Parquet, or make it a string with to_json.")
}

// inferSchema merges the columns of the files by name, and widens their types.
func (r *relation) inferSchema(ctx context.Context) error {
	if r.inferTypes {
		if err := r.survey(ctx, r.files, true); err != nil {
			return err
		}
	}
	var merged []infer.Column
	var first *file
	for _, f := range r.files {
		if len(f.names) == 0 {
			continue
		}
		if first == nil {
			first = f
		} else if f.header != first.header {
			return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "only one of %s and %s seems to start with a header", first.text.Path, f.text.Path).
				WithHint("Set the option header.")
		}
		columns := f.resolve(r.settings)
		for i, at := range sources.MatchFields(f.names, r.schema) {
			if at < 0 {
				at = len(merged)
				r.schema = append(r.schema, f.names[i])
				merged = append(merged, infer.Column{})
			}
			merged[at].Merge(&columns[i], &r.notation)
		}
	}
	if first == nil {
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "there are no columns to read: %s", describeEmpty(r.files))
	}
	for i := range merged {
		r.schema[i].Type = merged[i].Type()
		if !r.preferDate && r.schema[i].Type == types.Date && r.notation.Date == nil {
			r.schema[i].Type = types.Timestamp
		}
	}
	return nil
}

func describeEmpty(files []*file) string {
	if len(files) == 1 {
		return files[0].text.Path + " is empty"
	}
	return "no file has a row"
}
