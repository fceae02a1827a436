package function

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Many is the upper bound on the arguments of a variadic function.
const Many = math.MaxInt

// A Binder checks and casts the arguments of one call, in place.
//
// Its checks return no error. The first that fails abandons the binding with a panic that the
// registry recovers, so that a Bind function reads as a plain list of requirements.
type Binder struct {
	catalyst.Invocation
	// Mode is the mode of the call: the session's, unless Bind sets it, as a try_ function does.
	Mode expr.Mode

	def      *Def
	registry *Registry
}

// Fail abandons the binding with an error.
func (b *Binder) Fail(class sqlerr.Class, format string, args ...any) {
	panic(sqlerr.New(class, "%s: %s", b.Name, fmt.Sprintf(format, args...)))
}

// Check abandons the binding if err is not nil.
func (b *Binder) Check(err error) {
	if err == nil {
		return
	}
	if known, ok := err.(*sqlerr.Error); ok {
		panic(known)
	}
	b.Fail(sqlerr.Internal, "%v", err)
}

// Mismatch abandons the binding because argument i is not of the wanted type, such as "an array".
func (b *Binder) Mismatch(i int, wanted string) {
	b.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "argument %d must be %s, but is %s", i+1, wanted, b.Type(i).SQL())
}

// Arity requires from least to most arguments.
func (b *Binder) Arity(least, most int) {
	if len(b.Args) < least || len(b.Args) > most {
		b.failArity()
	}
}

func (b *Binder) failArity() {
	b.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "got %d arguments; the form is %s", len(b.Args), b.def.Usage)
}

// Type returns the type that argument i has now.
func (b *Binder) Type(i int) *types.Type {
	return b.Args[i].Type()
}

// Coercion returns the session's rules for implicit casts.
func (b *Binder) Coercion() coerce.Rules {
	return b.Session.Coercion()
}

// Expect requires argument i to be of one of the types, or casts it to the first that it implicitly
// converts to. It returns the resulting type.
func (b *Binder) Expect(i int, accepted ...*types.Type) *types.Type {
	if slices.ContainsFunc(accepted, b.Type(i).Equal) {
		return b.Type(i)
	}
	names := make([]string, len(accepted))
	for k, t := range accepted {
		if b.Coercion().Implicit(b.Type(i), t) {
			b.Cast(i, t)
			return t
		}
		names[k] = t.SQL()
	}
	b.Mismatch(i, strings.Join(names, " or "))
	return nil
}

// ExpectNumeric requires argument i to be a number. As in Spark, a string or an untyped NULL becomes DOUBLE.
func (b *Binder) ExpectNumeric(i int) *types.Type {
	if b.Type(i).IsNumeric() {
		return b.Type(i)
	}
	return b.Expect(i, types.Double)
}

// NarrowInterval makes argument i a day-time interval if it is a [types.FullInterval], for a function that takes only
// Spark's. A value whose parts that type would not keep is then an error.
func (b *Binder) NarrowInterval(i int) {
	if b.Type(i).IsFullInterval() {
		b.Cast(i, types.DayTimeInterval)
	}
}

// ExpectOrderable requires values of type t to have an order.
func (b *Binder) ExpectOrderable(t *types.Type) {
	if !t.Orderable() {
		b.Fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "values of type %s cannot be ordered", t.SQL())
	}
}

// Cast casts argument i to t without asking whether it may.
func (b *Binder) Cast(i int, t *types.Type) {
	b.Args[i] = b.Converted(b.Args[i], t)
}

// Converted returns e cast to t, without asking whether it may.
func (b *Binder) Converted(e expr.Expr, t *types.Type) expr.Expr {
	return b.Coercion().Cast(e, t, b.Pos)
}

// Unify casts the given arguments, a slice of Args, to their common type and returns it.
func (b *Binder) Unify(args []expr.Expr) *types.Type {
	common, ok := b.Coercion().Common(expr.Types(args)...)
	if !ok {
		names := make([]string, len(args))
		for i, arg := range args {
			names[i] = arg.Type().SQL()
		}
		b.Fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "arguments must have a common type, but are %s", strings.Join(names, ", "))
	}
	for i, arg := range args {
		args[i] = b.Converted(arg, common)
	}
	return common
}

// Foldable reports whether argument i is a constant expression.
func (b *Binder) Foldable(i int) bool {
	return !expr.Any(b.Args[i], func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Literal, *expr.Cast, *expr.Case, *expr.Field:
			return false
		case *expr.Call:
			return e.Volatile
		default:
			return true
		}
	})
}

// Constant requires argument i to be a constant expression, replaces it with its value, and returns that.
func (b *Binder) Constant(i int) columnar.Value {
	if !b.Foldable(i) {
		b.Fail("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "argument %d must be a constant", i+1)
	}
	value, err := b.registry.evaluator.Evaluate(b.Args[i])
	b.Check(err)
	b.Args[i] = expr.Constant(value)
	return value
}

// Lambda binds argument i as a lambda. It has the first required of params, and may have the rest.
// Any other expression stands for a lambda that ignores its parameters.
func (b *Binder) Lambda(i, required int, params ...*types.Type) *expr.Lambda {
	lambda := &expr.Lambda{Body: b.Args[i]}
	if open, ok := b.Args[i].(*catalyst.OpenLambda); ok {
		if open.Arity < required || open.Arity > len(params) {
			b.Fail("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "the lambda has %d parameters; the form is %s", open.Arity, b.def.Usage)
		}
		var err error
		lambda, err = open.Bind(params[:open.Arity]...)
		b.Check(err)
	} else {
		for _, t := range params[:required] {
			lambda.Params = append(lambda.Params, expr.NewColumn("unused", t))
		}
	}
	b.Args[i] = lambda
	return lambda
}

// Call returns the call of this function, with the arguments as they are now.
func (b *Binder) Call(result *types.Type) *expr.Call {
	call := &expr.Call{
		Name:       b.def.Name,
		Args:       b.Args,
		T:          result,
		Settings:   b.settings(),
		Volatile:   b.def.Volatile,
		Strict:     !b.def.HandlesNulls && b.def.Kind == catalyst.ScalarFunction,
		Infallible: b.def.Infallible,
		Pos:        b.Pos,
	}
	return call
}

// Aggregate is like Call for an aggregate or window function.
func (b *Binder) Aggregate(result *types.Type) *expr.Aggregate {
	return &expr.Aggregate{
		Name:        b.def.Name,
		Args:        b.Args,
		T:           result,
		Distinct:    b.Distinct,
		Filter:      b.Filter,
		Order:       b.WithinGroup,
		IgnoreNulls: b.IgnoreNulls,
		Settings:    b.settings(),
		Pos:         b.Pos,
	}
}

func (b *Binder) settings() expr.Settings {
	if b.def.UsesZone {
		return expr.Settings{Mode: b.Mode, Zone: b.Session.Zone}
	}
	return expr.Settings{Mode: b.Mode}
}

// Apply binds a call of another function, hidden or not, in this call's mode. An aggregate function
// gets this call's DISTINCT and FILTER.
func (b *Binder) Apply(name string, args ...expr.Expr) expr.Expr {
	def := b.registry.Lookup(name)
	inner := Binder{Mode: b.Mode, def: def, registry: b.registry}
	inner.Invocation = catalyst.Invocation{Name: b.Name, Args: slices.Clone(args), Session: b.Session, Pos: b.Pos}
	if def.Kind == catalyst.AggregateFunction {
		inner.Distinct, inner.Filter = b.Distinct, b.Filter
	}
	return inner.bind()
}

// Delegate binds the call, with all its clauses, as one of the named function.
func (b *Binder) Delegate(name string) expr.Expr {
	b.def = b.registry.Lookup(name)
	return b.bind()
}

func (b *Binder) bind() expr.Expr {
	if b.def.Bind == nil {
		return b.Overloaded()
	}
	bound, err := b.def.Bind(b)
	b.Check(err)
	return bound
}

// Overloaded binds the call to the first overload that fits: exactly if one does, else with only
// untyped NULLs cast, else with implicit casts.
func (b *Binder) Overloaded() *expr.Call {
	args := expr.Types(b.Args)
	orNull := func(arg, param *types.Type) bool { return arg.Kind == types.KindNull || arg.Equal(param) }
	anyType := func(_, _ *types.Type) bool { return true }
	for _, test := range []func(arg, param *types.Type) bool{orNull, b.Coercion().Implicit, anyType} {
		for k := range b.def.Overloads {
			if overload := &b.def.Overloads[k]; overload.matches(args, test) {
				for i := range args {
					b.Expect(i, overload.Params[i])
				}
				return b.Call(overload.Result)
			}
		}
	}
	b.failArity()
	return nil
}
