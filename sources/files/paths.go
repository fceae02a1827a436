package files

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
)

// WithPaths returns the table's relation with one more column, which has the URI of each row's file.
func (t *Table) WithPaths() sources.Relation {
	schema := t.Relation.Schema()
	r := &partitioned{data: t.Relation, schema: append(slices.Clip(schema), types.Field{Name: "input_file_name", Type: types.String})}
	for i := range schema {
		r.origins = append(r.origins, i)
	}
	r.origins = append(r.origins, ^0)
	for _, file := range t.files {
		r.values = append(r.values, []columnar.Value{columnar.StringValue(uriOf(file.Path))})
	}
	return r
}

func uriOf(path string) string {
	if strings.Contains(path, "://") {
		return path
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}
