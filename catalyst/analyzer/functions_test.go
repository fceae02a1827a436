package analyzer_test

import (
	"cmp"
	"fmt"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/builtin"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
)

// functions returns the built-in functions, with bare signatures for those over nested types, so
// that plans show just what the analyzer asked for.
func functions() *function.Registry {
	signature := func(name string, kind catalyst.FunctionKind, result func(b *function.Binder) *types.Type) function.Def {
		return function.Def{Name: name, Kind: kind, Bind: func(b *function.Binder) (expr.Expr, error) { return b.Call(result(b)), nil }}
	}
	element := func(b *function.Binder) *types.Type { return b.Type(0).Elem }
	return builtin.Registry().With([]function.Def{
		signature("get_array_item", catalyst.ScalarFunction, element),
		signature("get_map_value", catalyst.ScalarFunction, element),
		signature("explode", catalyst.GeneratorFunction, func(b *function.Binder) *types.Type {
			return types.Struct(types.Field{Name: "col", Type: element(b)})
		}),
		signature("transform", catalyst.ScalarFunction, func(b *function.Binder) *types.Type {
			return types.Array(b.Lambda(1, 1, element(b)).Type())
		}),
		signature("struct", catalyst.ScalarFunction, func(b *function.Binder) *types.Type {
			var fields []types.Field
			for i, label := range b.Labels {
				fields = append(fields, types.Field{Name: cmp.Or(label, fmt.Sprint("col", i+1)), Type: b.Type(i)})
			}
			return types.Struct(fields...)
		}),
	}, eval.NewEvaluator)
}
