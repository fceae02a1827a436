// Package pgfunction declares the functions and operators whose meaning in PostgreSQL is not Spark's,
// or that Spark lacks. Most are lowered to built-in kernels once the types of their arguments are known.
//
// A name with a space in it is for the parser's own use.
package pgfunction

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

const (
	invalidArgument sqlerr.Class = "INVALID_PARAMETER_VALUE"
	overflow        sqlerr.Class = "ARITHMETIC_OVERFLOW"
)

// All returns the functions, under their names in PostgreSQL.
func All() []function.Def {
	return slices.Concat(casts(), meetings(), numericChecks(), operators(), decimalOperators(), orderings(), numbers(), aggregates(),
		texts(), patterns(), arrays(), sets(), datetimes(), intervals(), formats(), documents())
}

// Lowered declares a function of least to most arguments that is an expression over others.
func Lowered(name string, least, most int, lower func(b *function.Binder) expr.Expr) function.Def {
	return function.Def{Name: name, Bind: func(b *function.Binder) (expr.Expr, error) {
		b.Arity(least, most)
		return lower(b), nil
	}}
}

// renamed declares a function that is a built-in one under another name.
func renamed(name, builtin string, least, most int) function.Def {
	return Lowered(name, least, most, func(b *function.Binder) expr.Expr { return b.Apply(builtin, b.Args...) })
}

// Own binds a call of another function of the dialect.
func Own(b *function.Binder, name string, args ...expr.Expr) expr.Expr {
	return b.Apply(parser.PostgresPrefix+name, args...)
}

// A Row computes one value from the arguments of one row.
type Row func(args []columnar.Value) (columnar.Value, error)

// ByRow declares a function of fixed types that is too rare, or does too much, to gain from a loop of its own.
// The last optional parameters may be left out.
func ByRow(name string, params []*types.Type, optional int, result *types.Type, row Row) function.Def {
	compile := func(*function.Site) (function.Kernel, error) { return RowKernel(row), nil }
	return function.Def{Name: name, Overloads: []function.Overload{{Params: params, Optional: optional, Result: result, Compile: compile}}}
}

// RowKernel returns the kernel that calls row for each row that is not NULL already.
func RowKernel(row Row) function.Kernel {
	var results columnar.Vector
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		values := make([]columnar.Value, len(args))
		results.Reset(out.Type, 0)
		for i := range out.Len() {
			if out.IsNull(i) {
				results.AppendNull()
				continue
			}
			for k, arg := range args {
				values[k] = arg.Value(i)
			}
			result, err := row(values)
			if err != nil {
				return err
			}
			results.AppendValue(result)
		}
		out.Alias(&results)
		return nil
	}
}

// withRows gives def the kernel that calls row.
func withRows(def function.Def, row Row) function.Def {
	def.Compile = func(*function.Site) (function.Kernel, error) { return RowKernel(row), nil }
	return def
}

// zoned gives def a kernel that depends on the session's time zone.
func zoned(def function.Def, compile func(*function.Site) (function.Kernel, error)) function.Def {
	def.UsesZone, def.Compile = true, compile
	return def
}

func handlingNulls(def function.Def) function.Def {
	def.HandlesNulls = true
	return def
}

var null = columnar.Value{Null: true}

func integer(n int) *expr.Literal {
	return expr.Int(types.Int, int64(n))
}

func stringParams(n int) []*types.Type {
	return slices.Repeat([]*types.Type{types.String}, n)
}

func stringArray(items []string) columnar.Value {
	array := columnar.Value{Type: types.Array(types.String)}
	for _, item := range items {
		array.Elems = append(array.Elems, columnar.StringValue(item))
	}
	return array
}

// quotedText returns the text of e if it is a string literal, whose type its context may choose.
func quotedText(e expr.Expr) (string, bool) {
	if cast, ok := e.(*expr.Cast); ok && isText(cast.To) {
		e = cast.Arg
	}
	literal, ok := e.(*expr.Literal)
	if !ok || literal.Value.Null || e.Type().Kind != types.KindString {
		return "", false
	}
	return literal.Value.Text, true
}

// untyped reports whether e is a string literal or a bare NULL, as a parameter without a type is.
func untyped(e expr.Expr) bool {
	_, quoted := quotedText(e)
	return quoted && expr.IsLiteral(e) || e.Type().Kind == types.KindNull
}

// adopt gives argument i the type t if it has none of its own.
func adopt(b *function.Binder, i int, t *types.Type) *types.Type {
	if untyped(b.Args[i]) {
		b.Args[i] = readAs(b, b.Args[i], t)
	}
	return b.Type(i)
}

func lambda(body func(element expr.Expr) expr.Expr) expr.Expr {
	return &catalyst.OpenLambda{Arity: 1, Bind: func(params ...*types.Type) (*expr.Lambda, error) {
		element := expr.NewColumn("element", params[0])
		return &expr.Lambda{Params: []*expr.Column{element}, Body: body(element)}, nil
	}}
}

// required returns value, or fails at run time where bad holds.
func required(b *function.Binder, value, bad expr.Expr, message string) expr.Expr {
	return expr.If(Own(b, "invalid argument", expr.Text(message), bad), expr.Null(value.Type()), value)
}
