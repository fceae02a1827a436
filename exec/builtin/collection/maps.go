package collection

import (
	"time"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func mapFunctions() []function.Def {
	return []function.Def{
		{
			Name:     "map",
			Usage:    "map(key, value, ...)",
			Doc:      "Returns a map of the given keys and values. A key may be neither NULL nor repeated.",
			Examples: function.Shows("map('a', 1, 'b', 2)", `{"a":1,"b":2}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				expectPairs(b)
				var halves [2][]expr.Expr
				for i, arg := range b.Args {
					halves[i%2] = append(halves[i%2], arg)
				}
				return b.Apply("map_from_arrays", b.Apply("array", halves[0]...), b.Apply("array", halves[1]...)), nil
			},
		},
		{
			Name:     "map_from_arrays",
			Usage:    "map_from_arrays(keys, values)",
			Doc:      "Returns the map from each of keys to the value at the same place.",
			Examples: function.Shows("map_from_arrays(array('a'), array(1))", `{"a":1}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 2)
				return newMap(b, mapOf(b, expectArray(b, 0).Elem, expectArray(b, 1).Elem)), nil
			},
			Compile: scratch(fromArrays),
		},
		{
			Name:     "map_from_entries",
			Usage:    "map_from_entries(entries)",
			Doc:      "Returns the map of an array of structs, each a key and a value.",
			Examples: function.Shows("map_from_entries(array(struct('a', 1)))", `{"a":1}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				fields := expectKind(b, 0, types.KindArray).Elem.Fields
				if len(fields) != 2 {
					b.Mismatch(0, "an array of structs with two fields")
				}
				return newMap(b, mapOf(b, fields[0].Type, fields[1].Type)), nil
			},
			Compile: scratch(fromEntries),
		},
		{
			Name:     "map_concat",
			Usage:    "map_concat(map, ...)",
			Doc:      "Returns a map with the entries of all the maps, which may share no key.",
			Examples: function.Shows("map_concat(map('a', 1), map('b', 2))", `{"a":1,"b":2}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				if len(b.Args) == 0 {
					return b.Call(types.Map(types.String, types.String)), nil
				}
				return newMap(b, unifyAll(b, types.KindMap)), nil
			},
			Compile: scratch(func(n *numbering, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
				if err := concatenate(nil, site, out, args); err != nil {
					return err
				}
				return n.checkKeys(site, out)
			}),
		},
		{
			Name:     "str_to_map",
			Usage:    "str_to_map(str[, entry_separator[, key_separator]])",
			Doc:      "Splits str into entries and each into a key and a value, at regular expressions that are ',' and ':' if left out.",
			Examples: function.Shows("str_to_map('a=1;b', ';', '=')", `{"a":"1","b":null}`),
			Bind:     bindTextToMap,
		},
		mapPart("map_keys", "keys", `["a"]`, 0),
		mapPart("map_values", "values", "[1]", 1),
		{
			Name:       "map_entries",
			Usage:      "map_entries(map)",
			Doc:        "Returns the entries of a map, as an array of structs of key and value.",
			Examples:   function.Shows("map_entries(map('a', 1))", `[{"key":"a","value":1}]`),
			Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				return b.Call(types.Array(types.Struct(entryFields(expectMap(b, 0))...))), nil
			},
			Compile: scratch(func(e *elements, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
				e.load(args[0], out)
				e.show(out)
				out.Children[0].Grow(len(e.parents))
				return makeStruct(nil, site, out.Children[0], e.columns)
			}),
		},
	}
}

func bindTextToMap(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 3)
	b.Args = append(b.Args, []expr.Expr{expr.Text(","), expr.Text(":")}[len(b.Args)-1:]...)
	entry := &catalyst.OpenLambda{Arity: 1, Bind: func(params ...*types.Type) (*expr.Lambda, error) {
		param := expr.NewColumn("entry", params[0])
		halves := b.Apply("split", param, b.Args[2], expr.Int(types.Int, 2))
		key := b.Apply("get", halves, expr.Int(types.Int, 0))
		value := b.Apply("get", halves, expr.Int(types.Int, 1))
		return &expr.Lambda{Params: []*expr.Column{param}, Body: b.Apply("struct", key, value)}, nil
	}}
	parsed := b.Apply("map_from_entries", b.Apply("transform", b.Apply("split", b.Args[0], b.Args[1]), entry))
	return expr.If(expr.IsNull(b.Args[2]), expr.Null(parsed.Type()), parsed), nil
}

func entryFields(t *types.Type) []types.Field {
	return []types.Field{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Elem}}
}

func mapOf(b *function.Binder, key, value *types.Type) *types.Type {
	if key.Contains(types.KindMap, types.KindVariant) {
		b.Fail("DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE", "the keys of a map cannot be of type %s", key.SQL())
	}
	return types.Map(key, value)
}

func mapPart(name, part, want string, child int) function.Def {
	return function.Def{
		Name:       name,
		Usage:      name + "(map)",
		Doc:        "Returns the " + part + " of a map, as an array.",
		Examples:   function.Shows(name+"(map('a', 1))", want),
		Infallible: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			return b.Call(types.Array(expectMap(b, 0).Children()[child])), nil
		},
		Compile: scratch(func(_ *struct{}, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
			copy(spansOf(out), spansOf(args[0]))
			out.Children[0].Alias(args[0].Children[child])
			return nil
		}),
	}
}

// newMap returns the call of a function that makes maps of type t. Its mode is lenient if a repeated key is.
func newMap(b *function.Binder, t *types.Type) *expr.Call {
	b.Mode = expr.ANSI
	if b.Session.LastKeyWins {
		b.Mode = expr.Legacy
	}
	return b.Call(t)
}

// keepLastValues leaves each map one entry for a key, at the place of the first and with the value of the last.
func (n *numbering) keepLastValues(maps *columnar.Vector, ids []int32) {
	var keys, values []int32
	for row, span := range spansOf(maps) {
		start := len(keys)
		for at := span.Start(); at < span.End(); at++ {
			if place := int(n.marks[ids[at]]); place > start {
				values[place-1] = int32(at)
				continue
			}
			keys, values = append(keys, int32(at)), append(values, int32(at))
			n.marks[ids[at]] = int32(len(keys))
		}
		spansOf(maps)[row] = columnar.MakeSpan(start, len(keys)-start)
	}
	for c, rows := range [][]int32{keys, values} {
		n.kept[c].Take(maps.Children[c], rows)
		maps.Children[c].Alias(&n.kept[c])
	}
}

// checkKeys refuses maps that have a NULL key, or in a strict call one key twice.
func (n *numbering) checkKeys(site *function.Site, maps *columnar.Vector) error {
	keys := maps.Children[0]
	if keys.NullCount() > 0 {
		return sqlerr.New("NULL_MAP_KEY", "the key of a map cannot be NULL")
	}
	ids := n.number(keys)
	if site.Mode == expr.Legacy {
		n.keepLastValues(maps, ids)
		return nil
	}
	for row, span := range spansOf(maps) {
		for at := span.Start(); at < span.End(); at++ {
			if n.marks[ids[at]] == int32(row)+1 {
				return sqlerr.New("DUPLICATED_MAP_KEY", "a map has the key %s twice", text.Format(keys.Value(at), text.Cast, time.UTC))
			}
			n.marks[ids[at]] = int32(row) + 1
		}
	}
	return nil
}

func fromArrays(w *workspace, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	for row, keys := range spansOf(args[0]) {
		if values := args[1].Span(row); keys.Len() != values.Len() && !out.IsNull(row) {
			return sqlerr.New("INVALID_PARAMETER_VALUE", "a map cannot have %d keys and %d values", keys.Len(), values.Len())
		}
	}
	w.first.load(args[0], out)
	w.second.load(args[1], out)
	w.first.show(out, w.first.columns[0], w.second.columns[0])
	return w.numbering.checkKeys(site, out)
}

func fromEntries(w *workspace, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	for row := range out.Len() {
		if hasNull(args[0], row) {
			out.SetNull(row)
		}
	}
	w.first.load(args[0], out)
	w.first.show(out, w.first.columns[0].Children...)
	return w.numbering.checkKeys(site, out)
}
