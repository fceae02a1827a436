// Package expr defines resolved expressions: every name is a column id, every node has a type,
// and every conversion is an explicit [Cast]. Expressions are immutable, plain data.
package expr

import (
	"slices"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An Expr is a node of an expression tree. Nodes are pointers, so == tells an unchanged node.
type Expr interface {
	Type() *types.Type
	// Children returns the operands, which the caller must not change.
	Children() []Expr
	// WithChildren returns a copy with other operands of the same types.
	WithChildren(children []Expr) Expr
	String() string
}

// An ID identifies a column or a lambda parameter within the process.
type ID int64

var lastID atomic.Int64

// NewID returns an id that has not been used. Ids only grow.
func NewID() ID {
	return ID(lastID.Add(1))
}

// A Column is both the definition of a column and a reference to it. Only the id identifies it.
// Within a subquery, a column that nothing in the subquery produces refers to the outer query.
type Column struct {
	ID   ID
	Name string
	T    *types.Type
}

// NewColumn returns a column with a new id.
func NewColumn(name string, t *types.Type) *Column {
	return &Column{ID: NewID(), Name: name, T: t}
}

// A Literal is a constant.
type Literal struct {
	Value columnar.Value
}

// A Mode says what becomes of overflow and malformed input.
type Mode uint8

// The modes.
const (
	ANSI   Mode = iota // an error
	Legacy             // what Spark does with ANSI off: wrap around, or NULL
	Try                // NULL
)

// Settings are the session's settings that a node's meaning depends on, fixed when it is bound.
type Settings struct {
	Mode Mode
	// Zone names the time zone. It is empty, meaning UTC, on nodes that have no use for one.
	Zone string
}

// A Call is a scalar function or an operator; see operators.go for those that the planner knows.
type Call struct {
	Name string
	Args []Expr
	T    *types.Type
	Settings
	// Volatile marks a call that may give another result for the same arguments.
	Volatile bool
	// Strict marks a call that is NULL whenever an argument is.
	Strict bool
	// Infallible marks a call that never raises an error, so it may run on rows that a filter would drop.
	Infallible bool
	Pos        sqlerr.Pos
}

// A Cast converts a value to another type.
type Cast struct {
	Arg Expr
	To  *types.Type
	Settings
	// Target names the column that the result is stored in, if the cast was made for that.
	Target string
	Pos    sqlerr.Pos
}

// A Case yields the result of the first condition that is true, and evaluates no other result.
type Case struct {
	// Args are a condition and its result, any number of times, and then the ELSE result.
	Args []Expr
}

// A Field picks a field of a struct.
type Field struct {
	Arg   Expr
	Index int
}

// A Lambda is a function argument. Its type is that of its body, which may use outer columns too.
type Lambda struct {
	Params []*Column
	Body   Expr
}

// Type implements [Expr].
func (c *Column) Type() *types.Type { return c.T }

// Children implements [Expr].
func (c *Column) Children() []Expr { return nil }

// WithChildren implements [Expr].
func (c *Column) WithChildren([]Expr) Expr { return c }

// Type implements [Expr].
func (l *Literal) Type() *types.Type { return l.Value.Type }

// Children implements [Expr].
func (l *Literal) Children() []Expr { return nil }

// WithChildren implements [Expr].
func (l *Literal) WithChildren([]Expr) Expr { return l }

// Type implements [Expr].
func (c *Call) Type() *types.Type { return c.T }

// Children implements [Expr].
func (c *Call) Children() []Expr { return c.Args }

// WithChildren implements [Expr].
func (c *Call) WithChildren(children []Expr) Expr {
	changed := *c
	changed.Args = children
	return &changed
}

// Type implements [Expr].
func (c *Cast) Type() *types.Type { return c.To }

// Children implements [Expr].
func (c *Cast) Children() []Expr { return []Expr{c.Arg} }

// WithChildren implements [Expr].
func (c *Cast) WithChildren(children []Expr) Expr {
	changed := *c
	changed.Arg = children[0]
	return &changed
}

// Type implements [Expr].
func (c *Case) Type() *types.Type { return c.Else().Type() }

// Children implements [Expr].
func (c *Case) Children() []Expr { return c.Args }

// WithChildren implements [Expr].
func (c *Case) WithChildren(children []Expr) Expr { return &Case{Args: children} }

// Branches returns the number of conditions.
func (c *Case) Branches() int { return len(c.Args) / 2 }

// Branch returns condition i and its result.
func (c *Case) Branch(i int) (when, then Expr) { return c.Args[2*i], c.Args[2*i+1] }

// Else returns the result when no condition is true.
func (c *Case) Else() Expr { return c.Args[len(c.Args)-1] }

// Type implements [Expr].
func (f *Field) Type() *types.Type { return f.Arg.Type().Fields[f.Index].Type }

// Children implements [Expr].
func (f *Field) Children() []Expr { return []Expr{f.Arg} }

// WithChildren implements [Expr].
func (f *Field) WithChildren(children []Expr) Expr { return &Field{Arg: children[0], Index: f.Index} }

// Type implements [Expr].
func (l *Lambda) Type() *types.Type { return l.Body.Type() }

// Children implements [Expr].
func (l *Lambda) Children() []Expr { return []Expr{l.Body} }

// WithChildren implements [Expr].
func (l *Lambda) WithChildren(children []Expr) Expr {
	return &Lambda{Params: l.Params, Body: children[0]}
}

// A Named defines a column as the value of an expression.
// It passes an input column through, under the same id, when Expr is that column.
type Named struct {
	Column *Column
	Expr   Expr
}

// Name defines a new column for e.
func Name(name string, e Expr) Named {
	return Named{Column: NewColumn(name, e.Type()), Expr: e}
}

// PassThrough returns the items that keep each of columns as it is.
func PassThrough(columns []*Column) []Named {
	items := make([]Named, len(columns))
	for i, column := range columns {
		items[i] = Named{Column: column, Expr: column}
	}
	return items
}

// Defined returns the column of each item.
func Defined(items []Named) []*Column {
	columns := make([]*Column, len(items))
	for i, item := range items {
		columns[i] = item.Column
	}
	return columns
}

// Definitions returns the expression of each item.
func Definitions(items []Named) []Expr {
	list := make([]Expr, len(items))
	for i, item := range items {
		list[i] = item.Expr
	}
	return list
}

// Types returns the type of each expression.
func Types[E Expr](list []E) []*types.Type {
	result := make([]*types.Type, len(list))
	for i, e := range list {
		result[i] = e.Type()
	}
	return result
}

// List returns columns as expressions.
func List(columns []*Column) []Expr {
	list := make([]Expr, len(columns))
	for i, column := range columns {
		list[i] = column
	}
	return list
}

// IndexOf returns the position of the column with the given id, or -1.
func IndexOf(columns []*Column, id ID) int {
	return slices.IndexFunc(columns, func(c *Column) bool { return c.ID == id })
}

// IsLiteral reports whether e is a [Literal].
func IsLiteral(e Expr) bool {
	_, ok := e.(*Literal)
	return ok
}
