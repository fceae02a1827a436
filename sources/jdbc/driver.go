// Package jdbc reads and writes the tables of SQL databases, with the options of Spark's source of
// that name. Each database is a package below it, which a program links with a blank import:
//
//	import _ "github.com/gosql/gosql/sources/jdbc/postgres"
package jdbc

import (
	"context"
	"sync"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// A Driver knows one kind of database.
type Driver interface {
	Connect(ctx context.Context, address Address) (Conn, error)
	// Quote returns a name as an identifier.
	Quote(name string) string
	// Fold returns the name that an identifier without quotes stands for.
	Fold(name string) string
	// Parameter returns the SQL and the argument of parameter n, from 1, which has the value x and is
	// compared with a column. It reports false if the database cannot be given that value.
	Parameter(n int, x columnar.Value, compared *Column) (sql string, argument any, ok bool)
	// TypeName returns the type of a new column that holds every value of t, or "" if there is none.
	TypeName(t *types.Type) string
}

// A Conn is one connection, for one goroutine at a time.
type Conn interface {
	// Describe returns the columns of a source, and an estimate of its rows or 0.
	Describe(ctx context.Context, source Source) ([]Column, float64, error)
	// Exists reports whether there is a table with a quoted name.
	Exists(ctx context.Context, table string) (bool, error)
	Exec(ctx context.Context, statement string) error
	// Query starts a query whose result has the given columns. With none, its values are skipped.
	Query(ctx context.Context, query string, arguments []any, columns []Column) (Rows, error)
	// Load writes all the rows, or changes nothing. Others may read the table meanwhile.
	Load(ctx context.Context, load *Load) error
	// Close ends the connection, with any query or transaction in progress.
	Close() error
}

// Rows is the result of a query.
type Rows interface {
	// Fill appends rows to an empty batch until it has limit rows or [BatchBytes], or the result ends.
	Fill(batch *columnar.Batch, limit int) error
}

// BatchBytes is the size at which a batch of long values is cut short.
const BatchBytes = 4 << 20

// A Source is what follows FROM.
type Source struct {
	// SQL is a quoted name, or a query in parentheses with an alias.
	SQL string
	// Name has the parts of the name, without quotes. It is nil for a query.
	Name []string
}

// A Column is a column as a database has it.
type Column struct {
	Name string
	// Native names the database's type, and Code is the driver's own note of it.
	Native string
	Code   uint32
	// Type is what the values are read as. Converted is set if the user chose it.
	Type      *types.Type
	Converted bool
	// Wall is set for a timestamp that is stored without a zone. Zone is where times without one are meant.
	Wall bool
	Zone *time.Location
	// Tick is the microseconds between the timestamps that the column can hold, or 0 if unknown.
	Tick int64

	// Select is the SQL that reads the column.
	Select string
	// Equal is SQL that equals a constant in at least the rows where gosql finds that the column does.
	// Ordered is SQL that compares exactly as gosql compares the column. Either is empty if there is none.
	Equal, Ordered string
	// Loose is set if the column may hold values outside its type, which gosql must see to refuse.
	// The database then narrows a scan by it, but decides nothing.
	Loose bool
}

// An Action is what a [Load] does with the table.
type Action uint8

// The actions.
const (
	AddRows Action = iota
	ReplaceRows
	CreateTable
	ReplaceTable
)

// A Load is one write.
type Load struct {
	Action Action
	// Table is the quoted name, and Staging an unused one beside it.
	Table, Staging string
	// Name has the parts of Table, without quotes.
	Name []string
	// Definition follows the name in CREATE TABLE.
	Definition string
	// Names lists the quoted columns. Columns describes them, with the types of the rows.
	Names   string
	Columns []Column
	// Keys are positions in Columns. If there are any, a row replaces the one with the same values there,
	// whether that is in the table or earlier in this load.
	Keys []int
	// BatchRows is the most rows in one INSERT statement.
	BatchRows int
	// Produce passes each flat batch to emit.
	Produce func(emit func(*columnar.Batch) error) error
}

// Creates reports whether the load makes a table.
func (l *Load) Creates() bool {
	return l.Action == CreateTable || l.Action == ReplaceTable
}

var drivers sync.Map

// Register makes a driver known by the name of its package.
func Register(name string, driver Driver) {
	drivers.Store(name, driver)
}
