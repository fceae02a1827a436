package ast

import "github.com/gosql/gosql/columnar/types"

// An ObjectKind is a kind of thing that a catalog or a session holds.
type ObjectKind uint8

// The kinds of object.
const (
	ObjectTable ObjectKind = iota
	ObjectView
	ObjectDatabase
	ObjectFunction
	ObjectVariable
)

// A ColumnDef declares a column or a function's parameter.
type ColumnDef struct {
	At
	Name string
	// Type is nil for a view's column, and for a partition column that is only named.
	Type    *types.Type
	NotNull bool
	Comment string
	Default Expr
	// DefaultText is Default as it was written.
	DefaultText string
}

// A CreateDatabase is CREATE DATABASE, SCHEMA or NAMESPACE.
type CreateDatabase struct {
	At
	Name        Name
	IfNotExists bool
	Comment     string
	Location    string
	Properties  []Property
}

// A CreateTable is CREATE TABLE with Columns, AS Query, LIKE another, or over existing files.
type CreateTable struct {
	At
	Name                 Name
	Replace, IfNotExists bool
	Columns              []ColumnDef
	// Format is USING or STORED AS, in lower case, or empty.
	Format        string
	Options       []Property
	PartitionedBy []ColumnDef
	Location      string
	Comment       string
	Properties    []Property
	Like          Name
	Query         Query
}

// A CreateView is CREATE VIEW ... AS Query, or a temporary view USING Format with Options.
type CreateView struct {
	At
	Name                 Name
	Replace, IfNotExists bool
	// Temporary is set for a Global view too.
	Temporary, Global bool
	// Columns have types only with Format.
	Columns    []ColumnDef
	Comment    string
	Properties []Property
	Query      Query
	QueryText  string
	Schema     SchemaMode
	// Format is in lower case.
	Format  string
	Options []Property
}

// A CreateFunction is CREATE FUNCTION ... RETURN. A scalar function has a Body, which is a
// [Subquery] if it returns a query's value, and a table function has a Query.
type CreateFunction struct {
	At
	Name                            Name
	Replace, IfNotExists, Temporary bool
	Params                          []ColumnDef
	// Returns is nil if the type is left to the body.
	Returns *types.Type
	// Columns is RETURNS TABLE (...), or nil if they are left to the query.
	Columns []ColumnDef
	Comment string
	Body    Expr
	Query   Query
	// ReadsNoData is CONTAINS SQL.
	ReadsNoData bool
	// BodyText is Body or Query, as text that parses to it again.
	BodyText string
}

// A Drop removes an object.
type Drop struct {
	At
	Object   ObjectKind
	Name     Name
	IfExists bool
	// Temporary is DROP TEMPORARY FUNCTION or VARIABLE.
	Temporary bool
	// Cascade drops a database's contents too.
	Cascade bool
}

// A Truncate removes the rows of a table, or of some of its partitions.
type Truncate struct {
	At
	Table     Name
	Partition []PartitionValue
}

// A SchemaMode says what becomes of a view's columns as its tables change. It is spelled as after WITH SCHEMA.
type SchemaMode string

// The modes.
const (
	SchemaCompensation  SchemaMode = ""               // values are cast to the types that the view was made with
	SchemaBinding       SchemaMode = "BINDING"        // likewise, but only to a wider type
	SchemaTypeEvolution SchemaMode = "TYPE EVOLUTION" // the types follow the query
	SchemaEvolution     SchemaMode = "EVOLUTION"      // the names and the number of columns follow it too
)

// An AlterAction says what an [Alter] changes, and so which of its fields are set.
type AlterAction uint8

// The actions, each with the fields that it uses.
const (
	AlterRename          AlterAction = iota // NewName
	AlterSetProperties                      // Properties
	AlterUnsetProperties                    // Properties without values, IfExists
	AlterSetLocation                        // Text
	AlterSetComment                         // Text
	AlterAddColumns                         // Columns
	AlterDropColumns                        // Columns without types, IfExists
	AlterRenameColumn                       // Columns (one), NewName
	AlterColumnType                         // Columns (one)
	AlterColumnComment                      // Columns (one)
	AlterAddPartitions                      // Partitions, IfExists for IF NOT EXISTS
	AlterDropPartitions                     // Partitions, IfExists
	AlterViewQuery                          // Query, Text
	AlterViewSchema                         // Schema
)

// An Alter is ALTER TABLE, VIEW or DATABASE, or COMMENT ON one.
type Alter struct {
	At
	Object     ObjectKind
	Name       Name
	Action     AlterAction
	NewName    Name
	Properties []Property
	Columns    []ColumnDef
	Partitions [][]PartitionValue
	IfExists   bool
	Query      Query
	Text       string
	Schema     SchemaMode
}

func (*CreateDatabase) statement() {}
func (*CreateTable) statement()    {}
func (*CreateView) statement()     {}
func (*CreateFunction) statement() {}
func (*Drop) statement()           {}
func (*Truncate) statement()       {}
func (*Alter) statement()          {}
