package collection

import (
	"fmt"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func structFunctions() []function.Def {
	return []function.Def{
		{
			Name:         "struct",
			Usage:        "struct(x, ...)",
			Doc:          "Returns a struct of the arguments. A field has its column's name or alias, or else col1, col2 and so on.",
			Examples:     function.Shows("struct(7, 'x' AS tag)", `{"col1":7,"tag":"x"}`),
			HandlesNulls: true,
			Infallible:   true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				fields := make([]types.Field, len(b.Args))
				for i := range fields {
					fields[i] = types.Field{Name: label(b, i, fmt.Sprint("col", i+1)), Type: b.Type(i)}
				}
				return b.Call(types.Struct(fields...)), nil
			},
			Compile: scratch(makeStruct),
		},
		{
			Name:     "named_struct",
			Usage:    "named_struct(name, x, ...)",
			Doc:      "Returns a struct with the given field names, which are constants, and values.",
			Examples: function.Shows("named_struct('id', 7, 'tag', 'x')", `{"id":7,"tag":"x"}`),
			Bind:     bindNamedStruct,
		},
		{
			Name:       "get_array_struct_field",
			Hidden:     true,
			Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				return b.Call(types.Array(b.Type(0).Elem.Fields[b.Constant(1).Int].Type)), nil
			},
			Compile: scratch(fieldOfEach),
		},
	}
}

func label(b *function.Binder, i int, otherwise string) string {
	if i < len(b.Labels) && b.Labels[i] != "" {
		return b.Labels[i]
	}
	return otherwise
}

func bindNamedStruct(b *function.Binder) (expr.Expr, error) {
	expectPairs(b)
	var fields []types.Field
	var values []expr.Expr
	for i := 0; i < len(b.Args); i += 2 {
		if !b.Foldable(i) || b.Type(i).Kind != types.KindString {
			b.Fail("DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "argument %d must be a constant string", i+1)
		}
		name := b.Constant(i)
		if name.Null {
			b.Fail("DATATYPE_MISMATCH.UNEXPECTED_NULL", "the name of a field must not be NULL")
		}
		fields = append(fields, types.Field{Name: name.Text, Type: b.Type(i + 1)})
		values = append(values, b.Args[i+1])
	}
	call := b.Apply("struct", values...).(*expr.Call)
	call.T = types.Struct(fields...)
	return call, nil
}

func expectPairs(b *function.Binder) {
	if len(b.Args)%2 != 0 {
		b.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "takes its arguments in pairs, but got %d", len(b.Args))
	}
}

func makeStruct(_ *struct{}, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	for i, arg := range args {
		out.Children[i].Alias(arg)
	}
	return nil
}

func fieldOfEach(_ *struct{}, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	index, _ := site.Constant(1)
	structs, field := args[0].Children[0], out.Children[0]
	copy(spansOf(out), spansOf(args[0]))
	field.Alias(structs.Children[index.Int])
	field.KeepValid(structs.Valid)
	return nil
}
