// Package collection declares the functions of arrays, maps and structs, and the generators.
//
// Most of them only decide which elements go where. They list those as rows of a pool, and the
// elements are then moved in one pass, whatever their type.
package collection

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Functions returns the declarations of this family.
func Functions() []function.Def {
	return slices.Concat(structFunctions(), lookups(), arrayBuilders(), arrayEdits(), arrayOrders(), setFunctions(),
		mapFunctions(), lambdaFunctions(), folds(), generators())
}

// scratch returns the Compile of a kernel that works in a zero S of its own.
func scratch[S any](kernel func(s *S, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		s := new(S)
		return func(out *columnar.Vector, args []*columnar.Vector) error { return kernel(s, site, out, args) }, nil
	}
}

// expectKind requires argument i to be an array or a map, and returns its type.
func expectKind(b *function.Binder, i int, kind types.Kind) *types.Type {
	if b.Type(i).Kind != kind {
		b.Mismatch(i, "of type "+kind.String())
	}
	return b.Type(i)
}

// expectArray is like expectKind, and takes an untyped NULL for an array.
func expectArray(b *function.Binder, i int) *types.Type {
	if b.Type(i).Kind == types.KindNull {
		b.Cast(i, types.Array(types.Null))
	}
	return expectKind(b, i, types.KindArray)
}

// expectMap is like expectKind, and takes an untyped NULL for a map.
func expectMap(b *function.Binder, i int) *types.Type {
	if b.Type(i).Kind == types.KindNull {
		b.Cast(i, types.Map(types.Null, types.Null))
	}
	return expectKind(b, i, types.KindMap)
}

// widest returns the type that both convert to without turning into text, or fails with the given class.
// An integer and a FLOAT meet in FLOAT even in ANSI mode, as in Spark.
func widest(b *function.Binder, class sqlerr.Class, x, y *types.Type) *types.Type {
	common, ok := b.Coercion().Legacy().CommonWithoutStrings(x, y)
	if !ok {
		b.Fail(class, "%s and %s have no common type", x.SQL(), y.SQL())
	}
	return common
}

// arrayAndElement casts argument 0, an array, and argument i to one element type, and returns the array's type.
func arrayAndElement(b *function.Binder, i int) *types.Type {
	elem := widest(b, "DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES", expectArray(b, 0).Elem, b.Type(i))
	b.Cast(0, types.Array(elem))
	b.Cast(i, elem)
	return b.Type(0)
}

// bindSearch binds a function that looks for argument 1 in the array that is argument 0.
// A nil result stands for the array's type.
func bindSearch(result *types.Type) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(2, 2)
		array := arrayAndElement(b, 1)
		b.ExpectOrderable(array)
		if result == nil {
			return b.Call(array), nil
		}
		return b.Call(result), nil
	}
}

func int32s(v *columnar.Vector) []int32 {
	return columnar.Values[int32](v)
}

func spansOf(v *columnar.Vector) []columnar.Span {
	return columnar.Values[columnar.Span](v)
}
