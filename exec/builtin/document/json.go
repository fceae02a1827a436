package document

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/sources/json"
)

func jsonFunctions() []function.Def {
	return []function.Def{
		{
			Name:     "from_json",
			Usage:    "from_json(json, schema[, options])",
			Doc:      "Parses JSON as a struct, array, map or variant. What does not fit is NULL, unless the option mode is FAILFAST.",
			Examples: function.Shows(`from_json('{"n":4,"tags":["a"]}', 'n INT, tags ARRAY<STRING>')`, `{"n":4,"tags":["a"]}`),
			UsesZone: true,
			Bind:     bindFromJSON,
			Compile: func(site *function.Site) (function.Kernel, error) {
				parser, err := json.NewParser(site.T, siteOptions(site, 2))
				return func(out *columnar.Vector, args []*columnar.Vector) error { return parser.Parse(out, args[0]) }, err
			},
		},
		{
			Name:     "to_json",
			Usage:    "to_json(x[, options])",
			Doc:      "Writes a struct, array, map or variant as JSON. NULL fields are left out, unless the option ignoreNullFields is false.",
			Examples: function.Shows("to_json(named_struct('n', 4, 'tags', array('a')))", `{"n":4,"tags":["a"]}`),
			UsesZone: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				options := optionsArgument(b, 1)
				expectJSONRoot(b, b.Type(0))
				_, err := json.NewPrinter(b.Type(0), options)
				return b.Call(types.String), err
			},
			Compile: func(site *function.Site) (function.Kernel, error) {
				write, err := json.NewPrinter(site.Args[0].Type(), siteOptions(site, 1))
				return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
					out.SetAppended(i, write(out.Heap(), args[0], i))
					return nil
				}), err
			},
		},
		{
			Name:     "schema_of_json",
			Usage:    "schema_of_json(json[, options])",
			Doc:      "Returns the type of a constant JSON text, in the form that from_json takes.",
			Examples: function.Shows(`schema_of_json('{"n":4,"x":[0.5]}')`, "STRUCT<n: BIGINT, x: ARRAY<DOUBLE>>"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				t, err := json.SchemaOf(sampleArgument(b), optionsArgument(b, 1))
				b.Check(err)
				return stringConstant(t.SQL()), nil
			},
		},
	}
}

func expectJSONRoot(b *function.Binder, t *types.Type) {
	if !t.IsNested() && t.Kind != types.KindVariant {
		b.Fail("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA", "the type must be a struct, an array, a map or a variant, not %s", t.SQL())
	}
}

func bindFromJSON(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	t := schemaArgument(b, 1)
	options := optionsArgument(b, 2)
	b.Expect(0, types.String)
	expectJSONRoot(b, t)
	if hasOtherKeys(t) {
		b.Fail("DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE", "the keys of a map must be STRING, in %s", t.SQL())
	}
	_, err := json.NewParser(t, options)
	return b.Call(t), err
}

// hasOtherKeys reports whether t has a map whose keys are not strings.
func hasOtherKeys(t *types.Type) bool {
	return t.Kind == types.KindMap && t.Key.Kind != types.KindString || slices.ContainsFunc(t.Children(), hasOtherKeys)
}
