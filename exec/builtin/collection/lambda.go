package collection

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func lambdaFunctions() []function.Def {
	return []function.Def{
		{
			Name:     "transform",
			Usage:    "transform(array, (x[, index]) -> y)",
			Doc:      "Returns the function's value for each element. The index counts from 0.",
			Examples: function.Shows("transform(array(4, 5), (x, i) -> x * 10 + i)", "[40,51]"),
			Bind:     func(b *function.Binder) (expr.Expr, error) { return b.Call(types.Array(overElements(b).Type())), nil },
			Compile: applying(func(w *workspace, out, results *columnar.Vector) error {
				w.first.show(out, results)
				return nil
			}),
		},
		{
			Name:     "filter",
			Usage:    "filter(array, (x[, index]) -> condition)",
			Doc:      "Keeps the elements for which the condition is true. The index counts from 0.",
			Examples: function.Shows("filter(array(4, 5, 6), x -> x % 2 = 0)", "[4,6]"),
			Bind:     func(b *function.Binder) (expr.Expr, error) { return bindCondition(b, overElements(b), b.Type(0)) },
			Compile:  applying(keepWhereTrue),
		},
		quantifier("exists", "some", true),
		quantifier("forall", "every", false),
		{
			Name:     "map_filter",
			Usage:    "map_filter(map, (key, value) -> condition)",
			Doc:      "Keeps the entries for which the condition is true.",
			Examples: function.Shows("map_filter(map('a', 1, 'b', 2), (k, v) -> v > 1)", `{"b":2}`),
			Bind:     func(b *function.Binder) (expr.Expr, error) { return bindCondition(b, overEntries(b), b.Type(0)) },
			Compile:  applying(keepWhereTrue),
		},
		{
			Name:     "transform_keys",
			Usage:    "transform_keys(map, (key, value) -> new_key)",
			Doc:      "Replaces each key with the function's value.",
			Examples: function.Shows("transform_keys(map('a', 1), (k, v) -> upper(k))", `{"A":1}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				key := overEntries(b).Type()
				return newMap(b, mapOf(b, key, b.Type(0).Elem)), nil
			},
			Compile: func(site *function.Site) (function.Kernel, error) {
				return applying(func(w *workspace, out, results *columnar.Vector) error {
					w.first.show(out, results, w.first.columns[1])
					return w.numbering.checkKeys(site, out)
				})(site)
			},
		},
		{
			Name:     "transform_values",
			Usage:    "transform_values(map, (key, value) -> new_value)",
			Doc:      "Replaces each value with the function's value.",
			Examples: function.Shows("transform_values(map('a', 1), (k, v) -> v + 1)", `{"a":2}`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				value := overEntries(b).Type()
				return b.Call(types.Map(b.Type(0).Key, value)), nil
			},
			Compile: applying(func(w *workspace, out, results *columnar.Vector) error {
				w.first.show(out, w.first.columns[0], results)
				return nil
			}),
		},
		{
			Name:     "zip_with",
			Usage:    "zip_with(a, b, (x, y) -> z)",
			Doc:      "Returns the function's value for the elements at each place. The shorter array is padded with NULLs.",
			Examples: function.Shows("zip_with(array(1, 2), array(10, 20), (x, y) -> x + y)", "[11,22]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(3, 3)
				first := expectKind(b, 0, types.KindArray)
				second := expectKind(b, 1, types.KindArray)
				return b.Call(types.Array(b.Lambda(2, 2, first.Elem, second.Elem).Type())), nil
			},
			Compile: scratch(zipWith),
		},
		{
			Name:     "map_zip_with",
			Usage:    "map_zip_with(a, b, (key, x, y) -> z)",
			Doc:      "Maps each key of either map to the function's value. A map that lacks the key gives NULL.",
			Examples: function.Shows("map_zip_with(map('a', 1), map('b', 2), (k, x, y) -> coalesce(x, -y))", `{"a":1,"b":-2}`),
			Bind:     bindMapZip,
			Compile:  scratch(mapZipWith),
		},
	}
}

func overElements(b *function.Binder) *expr.Lambda {
	b.Arity(2, 2)
	return b.Lambda(1, 1, expectKind(b, 0, types.KindArray).Elem, types.Int)
}

func overEntries(b *function.Binder) *expr.Lambda {
	b.Arity(2, 2)
	return b.Lambda(1, 2, expectKind(b, 0, types.KindMap).Children()...)
}

func bindCondition(b *function.Binder, condition *expr.Lambda, result *types.Type) (expr.Expr, error) {
	if kind := condition.Type().Kind; kind != types.KindBoolean && kind != types.KindNull {
		b.Mismatch(1, "BOOLEAN")
	}
	return b.Call(result), nil
}

// applying returns the Compile of a function that calls its lambda on every element or entry, and then finishes.
func applying(finish func(w *workspace, out, results *columnar.Vector) error) func(*function.Site) (function.Kernel, error) {
	return scratch(func(w *workspace, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
		w.first.load(args[0], out)
		params := w.first.columns
		if len(site.Args[1].(*expr.Lambda).Params) > len(params) {
			params = []*columnar.Vector{params[0], w.first.positions()}
		}
		results, err := site.Lambdas[1](w.first.parents, params...)
		if err != nil {
			return err
		}
		return finish(w, out, results)
	})
}

func keepWhereTrue(w *workspace, out, results *columnar.Vector) error {
	flags := columnar.Values[bool](results)
	return w.build(out, func(row int) error {
		from, to := w.first.of(row)
		for at := from; at < to; at++ {
			if flags[at] && !results.IsNull(int(at)) {
				w.pick(at)
			}
		}
		return nil
	}, w.first.columns...)
}

func quantifier(name, which string, decider bool) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(array, x -> condition)",
		Doc:      "Returns whether the condition holds for " + which + " element, or NULL if that turns on a NULL.",
		Examples: function.Shows(name+"(array(4, 5), x -> x > 3)", "true"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			return bindCondition(b, b.Lambda(1, 1, expectKind(b, 0, types.KindArray).Elem), types.Boolean)
		},
		Compile: scratch(func(s *stepper, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
			return s.quantify(out, args[0], site.Lambdas[1], decider)
		}),
	}
}

func zipWith(z *zipped, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	z.line(out, args[:2])
	results, err := site.Lambdas[2](z.parents, z.columns...)
	if err != nil {
		return err
	}
	z.show(out, results)
	return nil
}

func bindMapZip(b *function.Binder) (expr.Expr, error) {
	b.Arity(3, 3)
	first := expectKind(b, 0, types.KindMap)
	second := expectKind(b, 1, types.KindMap)
	key, ok := b.Coercion().CommonWithoutStrings(first.Key, second.Key)
	if !ok {
		b.Fail("DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES", "%s and %s have no common type", first.Key.SQL(), second.Key.SQL())
	}
	b.ExpectOrderable(key)
	b.Cast(0, types.Map(key, first.Elem))
	b.Cast(1, types.Map(key, second.Elem))
	return b.Call(types.Map(key, b.Lambda(2, 3, key, first.Elem, second.Elem).Type())), nil
}

type mapZipper struct {
	sets
	// places has, for each key of the result, its entry in each of the two maps, or -1.
	places  [2][]int32
	parents []int32
	values  [2]columnar.Vector
}

func mapZipWith(z *mapZipper, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	z.loadBoth(out, args[0], args[1])
	z.places[0], z.places[1], z.parents = z.places[0][:0], z.places[1][:0], z.parents[:0]
	err := z.build(out, func(row int) error {
		z.merge(0, z.first, 0, row)
		z.merge(1, z.second, z.offset, row)
		return nil
	}, &z.both)
	if err != nil {
		return err
	}
	for side, e := range []*elements{z.first, z.second} {
		z.values[side].Reset(e.columns[1].Type, len(z.parents))
		takeOrNull(&z.values[side], e.columns[1], z.places[side])
	}
	results, err := site.Lambdas[2](z.parents, out.Children[0], &z.values[0], &z.values[1])
	if err != nil {
		return err
	}
	out.Children[1].Alias(results)
	return nil
}

// merge adds one map's entries to the row's result. A key's mark is its entry in the results, plus one.
func (z *mapZipper) merge(side int, e *elements, offset int32, row int) {
	from, to := e.of(row)
	for at := from; at < to; at++ {
		mark := &z.marks[z.ids[offset+at]]
		if int(*mark) <= z.start {
			z.pick(offset + at)
			z.places[0], z.places[1], z.parents = append(z.places[0], -1), append(z.places[1], -1), append(z.parents, int32(row))
			*mark = int32(len(z.parents))
		}
		z.places[side][*mark-1] = at
	}
}
