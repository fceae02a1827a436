// Package catalyst declares what the analyzer and the optimizer need from the layers above them.
// The trees, the analyzer and the optimizer are the packages below it.
package catalyst

import (
	"time"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Relation is a table as the planner sees it.
type Relation interface {
	Schema() types.Schema
	// Statistics estimates the table and the given columns.
	Statistics(columns []int) columnar.Statistics
}

// An Evaluator computes constant expressions with the kernels that run queries.
type Evaluator interface {
	// Evaluate returns the value of e, which uses no column.
	Evaluate(e expr.Expr) (columnar.Value, error)
}

// A FunctionKind says where a function may be called.
type FunctionKind uint8

// The kinds of function.
const (
	ScalarFunction    FunctionKind = iota
	AggregateFunction              // over a group or a window
	WindowFunction                 // only over a window
	GeneratorFunction              // yields rows; also a table function
)

// Functions binds calls of functions and of operators, which are functions named as in package expr,
// or "+", "-", "*", "/", "div", "%", "&", "|", "^", "~", "like", "ilike", "rlike", "negative" and "positive".
type Functions interface {
	// Kind looks up a function by its lower-case name.
	Kind(name string) (FunctionKind, bool)
	// Names lists every function, for suggestions.
	Names() []string
	// Bind checks a call and casts its arguments. A scalar function may become any expression.
	// An aggregate or window function becomes an [*expr.Aggregate], or a scalar expression over several.
	// A generator becomes an [*expr.Call] whose type is the struct of the columns that it yields.
	Bind(call *Invocation) (expr.Expr, error)
}

// An Invocation is a call whose arguments are resolved.
type Invocation struct {
	// Name is in lower case.
	Name string
	// Args are the arguments. A lambda among them is an [*OpenLambda].
	Args []expr.Expr
	// Keywords, if not nil, has the name of each argument that was passed by name, and "" for the others.
	Keywords []string
	// Labels, if not nil, has the name that struct() would give each argument, and "" if it has none.
	Labels []string

	// The clauses of an aggregate or window function. Bind refuses any that the function does not take.
	Distinct    bool
	Filter      expr.Expr
	WithinGroup []expr.SortKey
	IgnoreNulls bool

	Session *Session
	Pos     sqlerr.Pos
}

// A Session is the state of a session that binding one statement depends on.
type Session struct {
	expr.Settings
	CaseSensitive bool
	// These turn off a way of naming an item of the select list.
	NoGroupByAliases, NoGroupByOrdinals, NoOrderByOrdinals bool
	// KeepDecimalScale makes decimal arithmetic overflow where it would otherwise round.
	KeepDecimalScale bool
	// LastKeyWins lets a map be made with a key twice, and keeps the later value.
	LastKeyWins bool
	// These make the result of concat and of elt a string even if all arguments are binary.
	ConcatAsString, EltAsString bool
	// Timestamp is what the type name TIMESTAMP means: types.Timestamp or types.TimestampNTZ.
	Timestamp *types.Type
	// Now is when the statement began.
	Now                     time.Time
	Catalog, Database, User string
	// ParseType reads a data type, or a list of columns as a struct.
	ParseType func(text string) (*types.Type, error)
	// CastsNull, if not nil, is told of each NULL literal that is given a type.
	CastsNull func(null *expr.Literal, to *types.Type)
	// Statement is for the functions that describe the catalog. It is opaque to the planner.
	Statement any
}

// An OpenLambda is a lambda whose parameters have no types yet; the function that takes it supplies them.
type OpenLambda struct {
	// Arity is the number of parameters as written.
	Arity int
	// Bind resolves the body. It takes Arity types, and may be called more than once.
	Bind func(params ...*types.Type) (*expr.Lambda, error)
}

// Type implements [expr.Expr].
func (l *OpenLambda) Type() *types.Type { return types.Null }

// Children implements [expr.Expr].
func (l *OpenLambda) Children() []expr.Expr { return nil }

// WithChildren implements [expr.Expr].
func (l *OpenLambda) WithChildren([]expr.Expr) expr.Expr { return l }

func (l *OpenLambda) String() string { return "lambda" }

// Coercion returns the session's rules for casts.
func (s *Session) Coercion() coerce.Rules {
	return coerce.Rules{Settings: s.Settings, CaseSensitive: s.CaseSensitive, Now: s.Now, CastsNull: s.CastsNull}
}
