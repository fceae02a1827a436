// Package catalog holds the definitions of databases, tables, views and functions, and stores
// them in a warehouse folder. The JSON form of these types is the warehouse's format.
package catalog

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The names that always exist.
const (
	Name            = "spark_catalog"
	DefaultDatabase = "default"
	GlobalTemporary = "global_temp"
)

// A Catalog is everything that a warehouse defines, at one time. Its maps have lower-case keys.
type Catalog struct {
	Version   int                  `json:"version"`
	Databases map[string]*Database `json:"databases"`
	// Appends is empty but during the commit of a transaction of several parts, or after a crash in one.
	Appends []Append `json:"appends,omitempty"`
}

// A Database is a namespace.
type Database struct {
	Comment string `json:"comment,omitempty"`
	// Location is where new managed tables go, or empty for a folder in the warehouse.
	Location   string               `json:"location,omitempty"`
	Properties map[string]string    `json:"properties,omitempty"`
	Tables     map[string]*Table    `json:"tables"`
	Functions  map[string]*Function `json:"functions"`
}

// NewDatabase returns an empty database.
func NewDatabase() *Database {
	return &Database{Tables: map[string]*Table{}, Functions: map[string]*Function{}}
}

// Database returns the database with a lower-case name.
func (c *Catalog) Database(name string) (*Database, error) {
	if database := c.Databases[name]; database != nil {
		return database, nil
	}
	return nil, sqlerr.New("SCHEMA_NOT_FOUND", "there is no database named %s", name)
}

// A Table is stored rows, or a view if View is set.
type Table struct {
	// Columns end with the partition columns. A temporary view over files may leave them to inference.
	Columns    []Column          `json:"columns"`
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	View       *View             `json:"view,omitempty"`

	Format      string            `json:"format,omitempty"`
	Options     map[string]string `json:"options,omitempty"`
	PartitionBy []string          `json:"partitionBy,omitempty"`
	// Location is absolute, or relative to the warehouse.
	Location string `json:"location,omitempty"`
	// Managed is set if the files go when the table is dropped.
	Managed bool `json:"managed,omitempty"`
	// Partitions are the folders of partitions that were added by name, and so exist even without files.
	Partitions []string `json:"partitions,omitempty"`
}

// Schema returns the declared columns, or nil if they are left to inference.
func (t *Table) Schema() types.Schema {
	var schema types.Schema
	for _, column := range t.Columns {
		schema = append(schema, types.Field{Name: column.Name, Type: column.Type.Type})
	}
	return schema
}

// A Definition is SQL text, with what it needs to mean later what it meant when it was written.
type Definition struct {
	Text string `json:"text"`
	// Database was the current one.
	Database string            `json:"database"`
	Settings map[string]string `json:"settings,omitempty"`
}

// A View is a stored query.
type View struct {
	Definition
	// QueryColumns names the query's column for each of the view's.
	QueryColumns []string       `json:"queryColumns,omitempty"`
	Schema       ast.SchemaMode `json:"schemaMode,omitempty"`
}

// A Function is an SQL function. Its text is the statement that made it.
type Function struct {
	Definition
}
