package ast

import "github.com/gosql/gosql/columnar/types"

// A Statement is something that a session runs.
type Statement interface {
	Node
	statement()
}

// A QueryStatement returns the rows of Query.
type QueryStatement struct {
	At
	Query Query
}

// An ExplainMode says how much an [Explain] shows.
type ExplainMode uint8

// The modes.
const (
	ExplainSimple ExplainMode = iota
	ExplainExtended
	ExplainFormatted
	ExplainCost
	ExplainAnalyze
)

// An Explain shows the plan of Statement.
type Explain struct {
	At
	Mode      ExplainMode
	Statement Statement
}

// A PartitionValue is one entry of PARTITION (a = 1, b). Value is nil for a dynamic partition.
type PartitionValue struct {
	At
	Column string
	Value  Expr
}

// An Insert is INSERT INTO or INSERT OVERWRITE a table. A WITH before INSERT is moved into Query.
// DEFAULT as a value is a [Column] of that name.
type Insert struct {
	At
	// Converter, if not empty, names the function that converts a value to the type of its column,
	// given it and a NULL of that type. A third argument, TRUE, says that the value is computed from a quotient.
	Converter string
	// FirstColumns lets a query without a list of columns have fewer than the table.
	FirstColumns bool
	Table        Name
	Overwrite    bool
	Options      []Property
	Partition    []PartitionValue
	// IfNotExists leaves a static partition alone if it is there already.
	IfNotExists bool
	Columns     []string
	ByName      bool
	Query       Query
}

// A MultiInsert is FROM source INSERT ... SELECT ..., with one or more INSERTs that each have the source in their query.
type MultiInsert struct {
	At
	Inserts []*Insert
}

// An InsertDirectory is INSERT OVERWRITE DIRECTORY. Path is empty if an option gives it.
type InsertDirectory struct {
	At
	Path    string
	Format  string
	Options []Property
	Query   Query
}

// A CopyTo is COPY (Query) TO 'Path' [(options)], which writes one file. Format is the FORMAT
// option in lower case, or empty. An option without a value has the value "true".
type CopyTo struct {
	At
	Query   Query
	Path    string
	Format  string
	Options []Property
}

// A Use makes a database, or with Catalog a catalog, the current one.
type Use struct {
	At
	Name    Name
	Catalog bool
}

// A Set is SET key = value. Without HasValue it shows Key, or if that is empty all that were set.
type Set struct {
	At
	Key, Value string
	HasValue   bool
	// Verbose is SET -v, which lists every setting with its meaning.
	Verbose bool
}

// A Reset restores the default of Key, or of every setting if that is empty.
type Reset struct {
	At
	Key string
}

// A SetTimeZone is SET TIME ZONE. Zone is a string [Literal], an [Interval], or nil for LOCAL.
type SetTimeZone struct {
	At
	Zone Expr
}

// A DeclareVariable makes session variables. Type or Default may be nil, but not both.
type DeclareVariable struct {
	At
	Names   []Name
	Replace bool
	Type    *types.Type
	Default Expr
}

// A SetVariable is SET VARIABLE a = x, b = y with Values, or SET VARIABLE (a, b) = (Query).
type SetVariable struct {
	At
	Names  []Name
	Values []Expr
	Query  Query
}

// A Cache is CACHE [LAZY] TABLE Table [AS Query]. With a query it also makes a temporary view.
type Cache struct {
	At
	Table     Name
	Lazy      bool
	Options   []Property
	Query     Query
	QueryText string
}

// An Uncache is UNCACHE TABLE.
type Uncache struct {
	At
	Table    Name
	IfExists bool
}

// A ClearCache is CLEAR CACHE.
type ClearCache struct {
	At
}

// A Refresh is REFRESH TABLE Table, or REFRESH 'Path'.
type Refresh struct {
	At
	Table Name
	Path  string
}

// A ShowKind says what a [Show] lists.
type ShowKind uint8

// What can be shown.
const (
	ShowDatabases ShowKind = iota
	ShowCatalogs
	ShowCurrentDatabase
	ShowTables
	ShowViews
	ShowColumns
	ShowPartitions
	ShowCreateTable
	ShowProperties
	ShowFunctions
	ShowUserFunctions
	ShowSystemFunctions
)

// A Show lists part of the catalog.
type Show struct {
	At
	Kind ShowKind
	// Database is FROM or IN, or nil.
	Database Name
	// Table is whose columns, partitions, definition or properties are shown.
	Table Name
	// Pattern is LIKE's pattern, with * and |, or nil for everything.
	Pattern *string
	// Key is the one property to show, or empty.
	Key       string
	Partition []PartitionValue
}

// A Describe describes a table or view (both are ObjectTable), a database or a function.
type Describe struct {
	At
	Object   ObjectKind
	Name     Name
	Extended bool
	// Column is the one column of a table to describe, or nil.
	Column Name
}

// A DescribeQuery returns the names and types of the columns of Query, without running it.
type DescribeQuery struct {
	At
	Query Query
}

// A Summarize returns statistics of each column of Query.
type Summarize struct {
	At
	Query Query
}

func (*Summarize) statement()       {}
func (*QueryStatement) statement()  {}
func (*Explain) statement()         {}
func (*Insert) statement()          {}
func (*MultiInsert) statement()     {}
func (*InsertDirectory) statement() {}
func (*CopyTo) statement()          {}
func (*Use) statement()             {}
func (*Set) statement()             {}
func (*Reset) statement()           {}
func (*SetTimeZone) statement()     {}
func (*DeclareVariable) statement() {}
func (*SetVariable) statement()     {}
func (*Cache) statement()           {}
func (*Uncache) statement()         {}
func (*ClearCache) statement()      {}
func (*Refresh) statement()         {}
func (*Show) statement()            {}
func (*Describe) statement()        {}
func (*DescribeQuery) statement()   {}
