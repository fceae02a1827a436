package document

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/internal/variant"
)

func variantFunctions() []function.Def {
	return []function.Def{
		parseJSON("parse_json", "Parses JSON as a variant.", true),
		parseJSON("try_parse_json", "Is parse_json, with NULL for malformed JSON.", false),
		variantGet("variant_get", "Returns the part of a variant at a path such as $.a[0], or NULL, cast to the type if there is one. It is also written v:a[0].", expr.ANSI),
		variantGet("try_variant_get", "Is variant_get, with NULL where the cast fails.", expr.Try),
		{
			Name:      "variant_at",
			Hidden:    true,
			Overloads: []function.Overload{{Params: function.Takes(types.Variant, types.String), Result: types.Variant, Compile: compileVariantAt}},
		},
		{
			Name:         "is_variant_null",
			Usage:        "is_variant_null(v)",
			Doc:          "Reports whether a variant holds JSON's null. It is false for SQL's NULL.",
			Examples:     function.Shows("is_variant_null(parse_json('null'))", "true"),
			HandlesNulls: true,
			Infallible:   true,
			Bind:         bindVariant(types.Boolean),
			Overloads:    []function.Overload{{Params: function.Takes(types.Variant), Result: types.Boolean, Kernel: isVariantNull}},
		},
		{
			Name:     "to_variant_object",
			Usage:    "to_variant_object(x)",
			Doc:      "Turns a struct, an array or a map with string keys into a variant. Structs and maps become objects.",
			Examples: function.Shows("to_variant_object(map('b', 1, 'a', 2))", `{"a":2,"b":1}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				if !b.Type(0).IsNested() || !b.Coercion().Castable(types.Variant, b.Type(0)) {
					b.Fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "cannot cast %s to VARIANT", b.Type(0).SQL())
				}
				return b.Converted(b.Args[0], types.Variant), nil
			},
		},
		{
			Name:     "variant_explode",
			Aliases:  []string{"variant_explode_outer"},
			Kind:     catalyst.GeneratorFunction,
			Usage:    "variant_explode(input)",
			Doc:      "Yields the place, key and value of each member of a variant array or object. The _outer form yields a row of NULLs where there is none.",
			Examples: function.Shows(`SELECT * FROM variant_explode(parse_json('{"n":4}'))`, "0\tn\t4"),
			Keywords: []function.Keyword{{Name: "input"}},
			Bind: bindVariant(types.Struct(
				types.Field{Name: "pos", Type: types.Int}, types.Field{Name: "key", Type: types.String}, types.Field{Name: "value", Type: types.Variant})),
			Generate: compileVariantExplode,
		},
	}
}

func bindVariant(result *types.Type) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		expectExactly(b, 0, types.Variant)
		return b.Call(result), nil
	}
}

func parseJSON(name, doc string, strict bool) function.Def {
	return function.Def{
		Name:       name,
		Usage:      name + "(json)",
		Doc:        doc,
		Examples:   function.Shows(name+`('{"n": 4.50, "a": [null]}')`, `{"a":[null],"n":4.5}`),
		Infallible: !strict,
		Bind:       bindJSONText(types.Variant),
		Compile: func(*function.Site) (function.Kernel, error) {
			var s jsontext.Scanner
			var builder variant.Builder
			return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
				s.Reset(args[0].Bytes(i))
				s.Begin()
				builder.JSON(&s, s.Value())
				if s.Problem == "" {
					out.SetAppended(i, builder.Finish(out.Heap()))
					return nil
				}
				builder.Reset()
				out.SetNull(i)
				if !strict {
					return nil
				}
				return sqlerr.New(classMalformed, "malformed JSON %.200q, at byte %d: %s", s.Text, s.At+1, s.Explain()).
					WithHint("try_parse_json gives NULL instead")
			}), nil
		},
	}
}

const classMalformed = "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION"

func variantGet(name, doc string, mode expr.Mode) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(v, path[, type])",
		Doc:      doc,
		Examples: function.Shows(name+`(parse_json('{"a":[7,"8"]}'), '$.a[1]', 'INT')`, "8"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 3)
			expectExactly(b, 0, types.Variant)
			expectExactly(b, 1, types.String)
			part := b.Apply("variant_at", b.Args[:2]...)
			if len(b.Args) == 2 {
				return part, nil
			}
			t := schemaArgument(b, 2)
			rules := b.Coercion()
			rules.Mode = mode
			return rules.Explicit(part, t, b.Pos)
		},
	}
}

func parseVariantPath(path string) ([]pathStep, bool) {
	steps, ok := parsePath(path, "")
	return steps, ok && !slices.Contains(steps, pathStep{index: everyElement})
}

func compileVariantAt(*function.Site) (function.Kernel, error) {
	var paths pathCache
	var builder variant.Builder
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		steps, ok := paths.parse(args[1].Text(i), parseVariantPath)
		if !ok {
			return sqlerr.New("INVALID_VARIANT_GET_PATH", "%.200q is not a path", paths.text).
				WithHint("A path is $ and then any of .name, ['name'] and [1].")
		}
		if v, found := followVariant(variant.Open(args[0].Bytes(i)), steps); found {
			builder.Value(v)
			out.SetAppended(i, builder.Finish(out.Heap()))
		} else {
			out.SetNull(i)
		}
		return nil
	}), nil
}

func followVariant(v variant.Value, steps []pathStep) (_ variant.Value, found bool) {
	for _, step := range steps {
		if kind := v.Kind(); kind < variant.Object || (kind == variant.Object) != (step.index == byKey) {
			return v, false
		}
		members := v.Members()
		if step.index == byKey {
			v, found = members.Field(step.key)
		} else if found = step.index < members.Len; found {
			v = members.Value(step.index)
		}
		if !found {
			return v, false
		}
	}
	return v, true
}

func isVariantNull(out *columnar.Vector, args []*columnar.Vector) error {
	results := columnar.Values[bool](out)
	for i := range results {
		results[i] = !args[0].IsNull(i) && variant.Open(args[0].Bytes(i)).Kind() == variant.Null
	}
	return nil
}

func compileVariantExplode(site *function.Site) (function.Generator, error) {
	out := columnar.NewBatch(site.T.Children())
	places, keys, values := out.Columns[0], out.Columns[1], out.Columns[2]
	var parents []int32
	var builder variant.Builder
	return func(rows int, args []*columnar.Vector, emit func([]int32, []*columnar.Vector) error) error {
		flush := func() error {
			err := emit(parents, out.Columns)
			parents = parents[:0]
			out.Clear()
			return err
		}
		for i := range rows {
			if args[0].IsNull(i) || variant.Open(args[0].Bytes(i)).Kind() < variant.Object {
				continue
			}
			v := variant.Open(args[0].Bytes(i))
			members := v.Members()
			for k := range members.Len {
				columnar.Append(places, int32(k))
				if v.Kind() == variant.Object {
					keys.AppendBytes(members.Key(k))
				} else {
					keys.AppendNull()
				}
				builder.Value(members.Value(k))
				values.SetAppended(values.Grow(1), builder.Finish(values.Heap()))
				parents = append(parents, int32(i))
				if len(parents) < columnar.BatchSize {
					continue
				}
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return flush()
	}, nil
}
