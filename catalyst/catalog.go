package catalyst

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// A Catalog finds what the names in one statement refer to. Its errors need no position.
type Catalog interface {
	// Table finds a view, a table, or files as in parquet.`path`. Its error for an unknown name
	// has the class TABLE_OR_VIEW_NOT_FOUND.
	Table(name ast.Name, options []ast.Property, from Origin) (*Table, error)
	// File opens the files of FROM 'path'.
	File(path string, options []ast.Property) (*Table, error)
	// Function finds a function made by CREATE FUNCTION. It returns nil if there is none.
	Function(name ast.Name, from Origin) (*SQLFunction, error)
	// Variable finds a session variable by its unqualified name, in any letter case.
	Variable(name string) (columnar.Value, bool)
}

// An Origin says where a name was written. The zero Origin is the statement itself.
type Origin struct {
	// Database is where unqualified names are looked up, or empty for the current database.
	Database string
	// Stored marks the text of a permanent view or function, which sees no temporary object.
	Stored bool
	// Session has the settings that the text was written under, or is nil for those in force.
	Session *Session
}

// A Table is what a name in FROM refers to. It has a Relation or a View.
type Table struct {
	// Name qualifies the columns, as in {"spark_catalog", "db", "t"}. It is nil for files.
	Name     ast.Name
	Relation Relation
	// WithPaths, if not nil, returns Relation with one more column: the path of each row's file.
	WithPaths func() Relation
	// Declared, if not nil, is the schema of Relation as it was declared, with its CHAR types.
	Declared types.Schema
	View     *View
}

// A View is a stored query.
type View struct {
	// Query is the parsed query, or an [ast.ResolvedQuery]. If it is nil, Text is parsed.
	Query  ast.Query
	Text   string
	Origin Origin
	// Columns, if not nil, are the view's names and types. Those with a nil type keep the query's.
	Columns types.Schema
	// QueryColumns, if not nil, names the query's column for each of Columns, so that a view over *
	// outlives a change to its table. Otherwise they match by position.
	QueryColumns []string
	// Schema says what is done where the query's types are no longer those of Columns.
	Schema ast.SchemaMode
}

// A SQLFunction is a function whose body is SQL.
type SQLFunction struct {
	Definition *ast.CreateFunction
	Origin     Origin
}

// A Parser reads the SQL text that a catalog stores.
type Parser interface {
	// Query parses one query in the dialect that it was stored in.
	Query(text string) (ast.Query, error)
}
