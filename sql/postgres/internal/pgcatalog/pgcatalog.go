// Package pgcatalog describes the live catalog as the tables of pg_catalog and information_schema,
// and declares the functions that read it. A table's rows are made when a statement names it.
//
// A database of gosql's is a schema here. The OID of an object is a hash of its name.
package pgcatalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// A table declares one system table.
type table struct {
	schema, name string
	// oid is PostgreSQL's, or 0 if it has no fixed one.
	oid int64
	// columns lists name:type, with the names of pg_type, and =text for a value that rows may leave out.
	columns string
	// rows is nil if gosql has nothing of the kind.
	rows func(*snapshot) []row
	// columnRows stands in for rows in a [columnTable].
	columnRows func(*snapshot, *relation) []row
}

// A row has strings, numbers and booleans by the names of their columns. Nil is NULL.
type row map[string]any

// Table implements [engine.SystemTables].
func Table(s *engine.Statement, name ast.Name) (*catalyst.Table, error) {
	schema := systemSchema
	if len(name) == 2 {
		schema = strings.ToLower(name[0])
	}
	tables := systemTables()
	at := slices.IndexFunc(tables, func(t table) bool { return t.schema == schema && strings.EqualFold(t.name, name.Last()) })
	if at < 0 || len(name) > 2 {
		return nil, nil
	}
	t := &tables[at]
	contents, err := t.contents(s)
	if err != nil {
		return nil, err
	}
	return &catalyst.Table{Name: ast.Name{t.schema, t.name}, View: &catalyst.View{Query: &ast.ResolvedQuery{Plan: contents}}}, nil
}

func (t *table) contents(s *engine.Statement) (*analyzer.Result, error) {
	columns, defaults := t.layout()
	if t.rows == nil && t.columnRows == nil {
		return s.Rows(columns, nil).Result, nil
	}
	now, err := newSnapshot(s)
	if err != nil {
		return nil, err
	}
	if t.columnRows != nil {
		return analyzer.Scan(t.name, newColumnTable(t, now)), nil
	}
	var values [][]columnar.Value
	for _, r := range t.rows(now) {
		values = append(values, r.values(columns, defaults))
	}
	return s.Rows(columns, values).Result, nil
}

// layout returns the columns of t and their defaults.
func (t *table) layout() (columns types.Schema, defaults []columnar.Value) {
	for _, declaration := range strings.Fields(t.columns) {
		name, rest, _ := strings.Cut(declaration, ":")
		typeName, text, hasDefault := strings.Cut(rest, "=")
		declared := typeNamed(typeName)
		value := columnar.NullValue(declared.Holder)
		if hasDefault {
			var err error
			if value, err = pgtypes.NewDecoder(declared, nil, pgtypes.Text, nil).Decode([]byte(text)); err != nil {
				panic(fmt.Sprintf("the default of %s.%s: %v", t.name, name, err))
			}
		}
		columns = append(columns, types.Field{Name: name, Type: declared.Holder})
		defaults = append(defaults, value)
	}
	return columns, defaults
}

// typeNamed returns the type with a name of pg_type, or nil.
func typeNamed(name string) *pgtypes.Type {
	all := pgtypes.All()
	if at := slices.IndexFunc(all, func(t pgtypes.Type) bool { return t.Name == name }); at >= 0 {
		return &all[at]
	}
	return nil
}

func (r row) values(columns types.Schema, defaults []columnar.Value) []columnar.Value {
	values := slices.Clone(defaults)
	for i, column := range columns {
		if cell, given := r[column.Name]; given {
			values[i] = valueOf(cell, column.Type)
		}
	}
	return values
}

func valueOf(cell any, t *types.Type) columnar.Value {
	switch cell := cell.(type) {
	case nil:
		return columnar.NullValue(t)
	case string:
		return columnar.StringValue(cell)
	case bool:
		return columnar.BoolValue(cell)
	case int:
		return columnar.IntValue(t, int64(cell))
	case int64:
		return columnar.IntValue(t, cell)
	}
	panic(fmt.Sprintf("a cell of type %T", cell))
}

// orNull returns nil for an empty text.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// either returns yes if cond holds, and otherwise no.
func either(cond bool, yes, no any) any {
	if cond {
		return yes
	}
	return no
}
