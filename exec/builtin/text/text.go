// Package text declares the functions of strings and binary values.
package text

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(measureFunctions(), substringFunctions(), trimFunctions(), concatFunctions(), caseFunctions(),
		searchFunctions(), likeFunctions(), editFunctions(), regexFunctions(), charsetFunctions(), binaryFunctions(),
		cipherFunctions(), urlFunctions(), maskFunctions(), numberFunctions(), formatFunctions(), sentenceFunctions(), randomFunctions())
}

// subject stands, in a signature, for BINARY if all the arguments in its places are, and otherwise for STRING.
var subject *types.Type

// signature returns the binding of a function that needs the first required of params.
func signature(result *types.Type, required int, params ...*types.Type) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(required, len(params))
		var subjects []expr.Expr
		for i, arg := range b.Args {
			if params[i] == subject {
				subjects = append(subjects, arg)
			}
		}
		chosen := subjectType(subjects)
		for i := range b.Args {
			b.Expect(i, cmp.Or(params[i], chosen))
		}
		return b.Call(cmp.Or(result, chosen)), nil
	}
}

func subjectType(args []expr.Expr) *types.Type {
	if len(args) == 0 || slices.ContainsFunc(args, func(e expr.Expr) bool { return e.Type().Kind != types.KindBinary }) {
		return types.String
	}
	return types.Binary
}

// A row is the arguments of one call of a function.
type row struct {
	args []*columnar.Vector
	i    int
}

func (r row) text(arg int) string {
	return r.args[arg].Text(r.i)
}

func (r row) bytes(arg int) []byte {
	return r.args[arg].Bytes(r.i)
}

func (r row) int(arg int) int {
	return int(columnar.Values[int32](r.args[arg])[r.i])
}

func (r row) isNull(arg int) bool {
	return r.args[arg].IsNull(r.i)
}

func (r row) textOr(arg int, missing string) string {
	if arg >= len(r.args) {
		return missing
	}
	return r.text(arg)
}

func (r row) intOr(arg, missing int) int {
	if arg >= len(r.args) {
		return missing
	}
	return r.int(arg)
}

// unit returns what the lengths and positions of the first argument count.
func (r row) unit() unit {
	return unitOf(r.args[0].Type)
}

// errNull is how a function of a row says that its result is NULL.
var errNull = errors.New("the result is NULL")

// building returns the kernel of a function that appends its result to dst. In a try_ function, an error becomes NULL.
func building(build func(dst []byte, r row) ([]byte, error)) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
			heap, err := build(out.Heap(), row{args, i})
			switch {
			case err == nil:
				out.SetAppended(i, heap)
			case err == errNull || site.Mode == expr.Try:
				out.SetNull(i)
			default:
				return err
			}
			return nil
		}), nil
	}
}

// cutting returns the kernel of a function whose result is the bytes [from, to) of its first argument. It copies no text.
func cutting(cut func(text string, r row) (from, to int)) func(*function.Site) (function.Kernel, error) {
	return function.Stateless(func(out *columnar.Vector, args []*columnar.Vector) error {
		heap := args[0].Heap()
		results := columnar.Values[columnar.Span](out)
		out.ShareHeap(heap)
		for i, span := range columnar.Values[columnar.Span](args[0]) {
			if !out.IsNull(i) {
				from, to := cut(memory.String(span.Of(heap)), row{args, i})
				results[i] = columnar.MakeSpan(span.Start()+from, to-from)
			}
		}
		return nil
	})
}

// computing returns the kernel of a function with a result of fixed width that cannot fail.
func computing[R columnar.Slot](compute func(r row) R) func(*function.Site) (function.Kernel, error) {
	return function.Stateless(func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[R](out)
		for i := range results {
			if !out.IsNull(i) {
				results[i] = compute(row{args, i})
			}
		}
		return nil
	})
}
