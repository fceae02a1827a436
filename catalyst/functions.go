package catalyst

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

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
