package sql

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/arrowconv"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

const failedUDF sqlerr.Class = "FAILED_EXECUTE_UDF"

// A UDF is a function or an aggregate written in Go. It belongs to no session: call it with
// [UDF.Call], or make it known to SQL with [Session.RegisterUDF].
//
// It is called from many goroutines at once. The engine takes it to be pure, and may call it more or
// less often than there are rows; see [UDF.Nondeterministic]. An error or a panic fails the query
// with the class FAILED_EXECUTE_UDF, and a panic's error has its stack.
type UDF struct {
	def function.Def
	// id is the name under which plans know it.
	id     string
	recipe UDFRecipe
	// err is a mistake in making it, which its uses report.
	err error
}

func newUDF(def function.Def, err error) *UDF {
	if err != nil {
		return &UDF{err: sqlerr.Locate(err, here().Pos)}
	}
	def.Doc, def.UsesZone = "A function written in Go.", true
	return &UDF{def: def}
}

// A UDFRecipe is a value from which any process of the program can make a UDF. It is how a function
// that needs values, such as a lookup table, runs on a cluster: they are the recipe's fields, which
// travel as those of an [rdd.Recipe] do, and Build may use any closures.
type UDFRecipe interface {
	Build() *UDF
}

// BuildUDF returns the UDF of a recipe.
func BuildUDF(recipe UDFRecipe) *UDF {
	built := recipe.Build()
	if err := built.check(); err != nil {
		return &UDF{err: err}
	}
	return &UDF{def: built.def, id: function.Publish(built.def, udfOrigin{recipe}), recipe: recipe}
}

type udfOrigin struct {
	recipe UDFRecipe
}

func (o udfOrigin) Define() (function.Def, error) {
	built := o.recipe.Build()
	if err := built.check(); err != nil {
		return function.Def{}, err
	}
	return built.def, nil
}

// Nondeterministic returns a copy of u that is called once for each row that reaches it, since the
// same arguments may give another result.
func (u *UDF) Nondeterministic() *UDF {
	if err := u.check(); err != nil {
		return newUDF(function.Def{}, err)
	}
	return BuildUDF(volatileUDF{u.recipe})
}

type volatileUDF struct {
	recipe UDFRecipe
}

func (v volatileUDF) Build() *UDF {
	def, err := udfOrigin(v).Define()
	def.Volatile = true
	return newUDF(def, err)
}

func (u *UDF) check() error {
	if u == nil || u.def.Doc == "" && u.err == nil {
		return sqlerr.New(invalidArgument, "the UDF is nil, or was not made by this package")
	}
	return u.err
}

// Call returns the function's value for the given arguments.
func (u *UDF) Call(args ...Column) Column {
	args = slices.Clone(args)
	return newColumn(func(b *builder, at ast.At) ast.Expr {
		check(u.check(), at)
		return &ast.Call{At: at, Name: u.id, Args: b.exprs(args)}
	})
}

// RegisterUDF makes u callable by its name in the session's SQL and with [Call], in place of any that
// was registered under that name. The name of a built-in function cannot be taken.
func (s *Session) RegisterUDF(u *UDF) error {
	if err := u.check(); err != nil {
		return sqlerr.Locate(err, here().Pos)
	}
	name := strings.ToLower(u.def.Name)
	if name == "" || strings.ContainsAny(name, ".@") || builtin.Registry().Lookup(name) != nil {
		return sqlerr.New("ROUTINE_ALREADY_EXISTS", "%q is the name of a built-in function, or is not a name", name).At(here().Pos)
	}
	alias := function.Def{Name: name, Kind: u.def.Kind, Usage: u.def.Usage, Doc: u.def.Doc}
	alias.Bind = func(b *function.Binder) (expr.Expr, error) { return b.Apply(u.id, b.Args...), nil }
	return s.inner.State.Update(func(state *engine.State) error {
		state.Registry = state.Registry.With([]function.Def{alias}, eval.NewEvaluator)
		return nil
	})
}

// guard runs a user's code, which what names, and makes an [Error] of its error or its panic.
func guard(class sqlerr.Class, what string, f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.New(class, "%s panicked: %v\n%s", what, cause, debug.Stack())
		}
	}()
	if err = f(); err != nil {
		return sqlerr.New(class, "%s failed: %w", what, err)
	}
	return nil
}

func usage(name string, params []*types.Type) string {
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.SQL()
	}
	return fmt.Sprintf("%s(%s)", name, strings.Join(names, ", "))
}

// NewArrowUDF returns a vectorized function. f is given a batch of rows, with a column for each of
// params, to which the arguments have been cast. It returns an array of the result type and of the same
// length, which the engine releases. It sees NULLs too, and must not keep or change its input.
func NewArrowUDF(name string, params []*types.Type, result *types.Type, f func(args arrow.Record) (arrow.Array, error)) *UDF {
	return BuildUDF(arrowUDF{name, slices.Clone(params), result, f})
}

type arrowUDF struct {
	name   string
	params []*types.Type
	result *types.Type
	f      func(args arrow.Record) (arrow.Array, error)
}

func (u arrowUDF) Build() *UDF {
	name := u.name
	params := u.params
	result := u.result
	f := u.f
	if result == nil || f == nil || slices.Contains(params, nil) {
		return newUDF(function.Def{}, sqlerr.New(invalidArgument, "%s: neither a type nor the function may be nil", name))
	}
	fields := make(types.Schema, len(params))
	for i, param := range params {
		fields[i] = types.Field{Name: fmt.Sprint("arg", i+1), Type: param}
	}
	schema, err := arrowconv.Schema(fields)
	_, resultErr := arrowconv.Schema(types.Schema{{Type: result}})
	kernel := func(out *columnar.Vector, args []*columnar.Vector) error {
		record, err := arrowconv.Record(schema, &columnar.Batch{Rows: out.Len(), Columns: args})
		if err != nil {
			return err
		}
		return guard(failedUDF, "the function "+name, func() error {
			array, err := f(record)
			if err != nil {
				return err
			}
			if array == nil || array.Len() != out.Len() {
				return errors.New("its result is not an array with one value for each row")
			}
			defer array.Release()
			values, err := arrowconv.Vector(array, result)
			if err == nil {
				out.Reset(result, 0)
				out.AppendVector(values)
			}
			return err
		})
	}
	return newUDF(function.Def{
		Name: name, Usage: usage(name, params), HandlesNulls: true,
		Overloads: []function.Overload{{Params: params, Result: result, Kernel: kernel}},
	}, cmp.Or(err, resultErr))
}

// NewUDF returns a plain Go function as a UDF. f returns a value, or a value and an error, and its
// parameters and result have Go types from the package's table.
//
// If an argument is NULL and its parameter cannot be nil, the result is NULL and f is not called.
// An argument that its parameter cannot hold exactly is an error.
func NewUDF(name string, f any) *UDF {
	return BuildUDF(plainUDF{name, f})
}

type plainUDF struct {
	name string
	f    any
}

func (u plainUDF) Build() *UDF {
	name, f := u.name, u.f
	value := reflect.ValueOf(f)
	if value.Kind() != reflect.Func || value.IsNil() {
		return newUDF(function.Def{}, sqlerr.New(invalidArgument, "%s: a UDF is made of a function, not of %#v", name, f))
	}
	t := value.Type()
	if t.IsVariadic() || t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		return newUDF(function.Def{}, sqlerr.New(invalidArgument, "%s: a UDF is not variadic, and returns a value and perhaps an error, unlike %s", name, t))
	}
	return newRowFunction(name, slices.Collect(t.Ins()), t.Out(0), loopOf(value)).udf()
}
