// Package function is how a built-in function is declared: its documentation, the binding of its
// arguments and its kernel, all in one [Def]. The families are the packages under exec/builtin.
package function

import (
	"time"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
)

// A Def declares one function.
type Def struct {
	// Name and Aliases are in lower case. Bound calls carry Name.
	Name    string
	Aliases []string
	Kind    catalyst.FunctionKind
	// Usage shows the parameters, such as "substring(str, pos[, len])".
	Usage string
	Doc   string
	// Examples are run as tests and rendered as docs.
	Examples []Example
	// Keywords names the parameters of a function that takes named arguments.
	Keywords []Keyword
	// Hidden keeps a function that only other functions bind to out of listings, and out of reach of SQL.
	Hidden bool

	// HandlesNulls is set if a NULL argument need not give a NULL result.
	HandlesNulls bool
	// Infallible is set if the function never raises an error, whatever its arguments.
	Infallible bool
	// Volatile is set if the same arguments may give another result.
	Volatile bool
	// UsesZone is set if the result depends on the session's time zone.
	UsesZone bool
	// Positional is set for a window function that needs only the places of a row and of its peers,
	// so that one partition can be shared out among tasks.
	Positional bool
	// Clauses are the clauses that an aggregate or window function takes, beyond DISTINCT and FILTER.
	Clauses Clauses

	// Overloads are the signatures of a plain scalar function, best first. They stand in for Bind and
	// for Compile, whichever is nil.
	Overloads []Overload
	// Bind checks and casts the arguments. It returns [Binder.Call], [Binder.Aggregate], or any
	// expression over other functions.
	Bind func(b *Binder) (expr.Expr, error)

	// At most one of the rest is set. Each is called once a task, so what it returns may hold scratch space.

	// Compile makes the kernel of a scalar function.
	Compile func(site *Site) (Kernel, error)
	// Generate makes the kernel of a generator.
	Generate func(site *Site) (Generator, error)
	// Accumulate makes the state of an aggregate function.
	Accumulate func(call *expr.Aggregate) (Accumulator, error)
	// Analyze makes the kernel of a window function.
	Analyze func(call *expr.Aggregate) Analytic
}

// Clauses is a set of optional clauses of a call.
type Clauses uint8

// The optional clauses.
const (
	TakesWithinGroup Clauses = 1 << iota
	TakesIgnoreNulls
)

// An Example is a use of a function, and what spark-sql prints for it.
type Example struct {
	// SQL is an expression, or a whole query if it starts with SELECT.
	SQL, Want string
}

// A Keyword is a parameter that can be passed by name.
type Keyword struct {
	Name string
	// Default is nil if the parameter is required.
	Default expr.Expr
}

// A Kernel computes one batch of a scalar function.
//
// The arguments are flat, and as long as out, which has been reset to the call's type. Unless the
// function handles NULLs, out is already NULL wherever an argument is. The slots of such rows hold
// anything, and must never cause an error. A kernel may make out show its arguments, as with
// [columnar.Vector.Take]; the evaluator then restores those NULLs.
type Kernel func(out *columnar.Vector, args []*columnar.Vector) error

// A Site is one call in one task, as its kernel is being made.
type Site struct {
	*expr.Call
	// Location is the call's time zone.
	Location *time.Location
	// Partition is the task's partition, which seeds random numbers.
	Partition int
	// Lambdas has, at the position of each argument that is a lambda, the means to call it.
	// The kernel is given nil for such an argument.
	Lambdas []Lambda
}

// Constant returns the value of argument i if it is a literal that is not NULL.
func (s *Site) Constant(i int) (columnar.Value, bool) {
	if literal, ok := s.Args[i].(*expr.Literal); ok {
		return literal.Value, !literal.Value.Null
	}
	return columnar.Value{}, false
}

// A Lambda evaluates a lambda's body for len(rows) sets of parameters. rows gives, for each set, the
// row of the kernel's batch that it belongs to, from which the body takes any outer column. Pass only
// the elements of rows that are not NULL: others must not raise errors. The result is flat, and good
// until the next call.
type Lambda func(rows []int32, params ...*columnar.Vector) (*columnar.Vector, error)

// A Generator yields the rows for one batch of flat arguments. It calls emit, in order, with about
// [columnar.BatchSize] rows at most: for each the input row that it belongs to, and the generated columns.
type Generator func(rows int, args []*columnar.Vector, emit func(parents []int32, columns []*columnar.Vector) error) error
