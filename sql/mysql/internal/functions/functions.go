// Package functions gives MySQL's operators and functions their meaning, which depends on types.
//
// Most convert their arguments as MySQL does and then bind to a built-in function, so that the
// optimizer and the kernels see nothing new. The rest have a kernel here. A name with a space is
// for the front end or for other functions: no query can call it.
package functions

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Prefix starts the name of each function.
const Prefix = "mysql."

// All returns the functions of the dialect.
func All() []function.Def {
	return slices.Concat(conversions(), unsignedNumbers(), comparisons(), conditionals(), arithmetic(), mathematics(), bits(),
		stringFunctions(), patterns(), regexps(), calendar(), clock(), shifts(), formats(), aggregates())
}

// A binder is a [function.Binder] that converts values as MySQL does.
type binder struct {
	*function.Binder
}

// A binding returns what a call means, given its converted arguments.
type binding func(b binder, x []expr.Expr) expr.Expr

// define declares a function under names, which commas separate. Each letter of params says what an
// argument is converted to, as in [binder.convert]. Those after a | are optional, and a * repeats the last.
func define(names, params string, bind binding) function.Def {
	list := strings.Split(names, ",")
	for i := range list {
		list[i] = Prefix + list[i]
	}
	return function.Def{Name: list[0], Aliases: list[1:], Hidden: true, Bind: func(inner *function.Binder) (expr.Expr, error) {
		// MySQL reports an overflow, and never gives up digits after the point, whatever Spark's settings say.
		session := *inner.Session
		session.Mode, session.KeepDecimalScale = expr.ANSI, true
		inner.Session, inner.Mode = &session, expr.ANSI
		inner.Name = strings.ToUpper(strings.TrimPrefix(inner.Name, Prefix))
		b := binder{inner}
		b.convertArguments(params)
		return bind(b, b.Args), nil
	}}
}

func (b binder) convertArguments(params string) {
	params, variadic := strings.CutSuffix(params, "*")
	required, optional, _ := strings.Cut(params, "|")
	letters := required + optional
	if len(b.Args) < len(required) || len(b.Args) > len(letters) && !variadic {
		b.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "cannot take %d arguments", len(b.Args))
	}
	for i, arg := range b.Args {
		b.Args[i] = b.convert(arg, letters[min(i, len(letters)-1)])
	}
}

// like declares a function that is a built-in one once its arguments are converted.
func like(names, params, builtIn string) function.Def {
	return define(names, params, func(b binder, x []expr.Expr) expr.Expr { return b.Apply(builtIn, x...) })
}

// same is like [like] when the built-in function has the first of the names.
func same(names, params string) function.Def {
	first, _, _ := strings.Cut(names, ",")
	return like(names, params, first)
}

func identity(_ binder, x []expr.Expr) expr.Expr {
	return x[0]
}

// own binds a call of another function of the dialect.
func (b binder) own(name string, args ...expr.Expr) expr.Expr {
	return b.Apply(Prefix+name, args...)
}

// constant returns the value of e, if it is a constant expression.
func (b binder) constant(e expr.Expr) (columnar.Value, bool) {
	apart := *b.Binder
	apart.Args = []expr.Expr{e}
	if !apart.Foldable(0) {
		return columnar.Value{}, false
	}
	return apart.Constant(0), true
}

// isValue reports whether e is a constant other than NULL.
func (b binder) isValue(e expr.Expr) bool {
	value, ok := b.constant(e)
	return ok && !value.Null
}

// required returns the value of e, which is described as what, and must be a constant.
func (b binder) required(e expr.Expr, what string) columnar.Value {
	value, ok := b.constant(e)
	if !ok {
		b.refuse("%s that is not a constant", what)
	}
	return value
}

func (b binder) refuse(format string, args ...any) {
	b.Fail(sqlerr.Unsupported, format+" is not supported in the MySQL dialect", args...)
}

func bigint(n int64) expr.Expr {
	return expr.Int(types.BigInt, n)
}

func integer(n int) expr.Expr {
	return expr.Int(types.Int, int64(n))
}
