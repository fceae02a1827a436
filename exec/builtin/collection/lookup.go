package collection

import (
	"math"
	"math/bits"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func lookups() []function.Def {
	return []function.Def{
		{
			Name:         "size",
			Aliases:      []string{"cardinality"},
			Usage:        "size(collection)",
			Doc:          "Returns the number of elements of an array or a map. With ANSI mode off it is -1 for NULL.",
			Examples:     function.Shows("size(array(4, 5, 6))", "3"),
			HandlesNulls: true,
			Infallible:   true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				if b.Type(0).Kind != types.KindMap {
					expectArray(b, 0)
				}
				return b.Call(types.Int), nil
			},
			Compile: scratch(size),
		},
		{
			Name:     "array_size",
			Usage:    "array_size(array)",
			Doc:      "Returns the number of elements of an array.",
			Examples: function.Shows("array_size(array(4, 5))", "2"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				expectArray(b, 0)
				b.Mode = expr.ANSI
				return b.Apply("size", b.Args...), nil
			},
		},
		{
			Name:   "get_array_item",
			Hidden: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				if !b.Type(1).IsIntegral() && b.Type(1).Kind != types.KindNull {
					b.Mismatch(1, "an integer")
				}
				b.Cast(1, types.BigInt)
				return b.Call(b.Type(0).Elem), nil
			},
			Compile: scratch(arrayItem),
		},
		{
			Name:     "get",
			Usage:    "get(array, index)",
			Doc:      "Returns the element at index, counting from 0, or NULL if there is none.",
			Examples: function.Shows("get(array(4, 5), 2)", "NULL"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 2)
				expectKind(b, 0, types.KindArray)
				if !b.Type(1).IsIntegral() {
					b.Expect(1, types.Int)
				}
				b.Mode = expr.Try
				return b.Apply("get_array_item", b.Args...), nil
			},
		},
		{
			Name:     "element_at",
			Usage:    "element_at(collection, key)",
			Doc:      "Returns a map's value for key, or an array's element at that place, counting from 1, or from -1 at the end.",
			Examples: function.Shows("element_at(array(4, 5, 6), -1)", "6"),
			Bind:     bindElementAt,
			Compile:  scratch(elementAt),
		},
		{
			Name:     "try_element_at",
			Usage:    "try_element_at(collection, key)",
			Doc:      "Is element_at, with NULL for a place past the end of an array.",
			Examples: function.Shows("try_element_at(array(4, 5, 6), 9)", "NULL"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Mode = expr.Try
				return b.Apply("element_at", b.Args...), nil
			},
		},
		{
			Name:       "get_map_value",
			Hidden:     true,
			Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.ExpectOrderable(b.Expect(1, b.Type(0).Key))
				return b.Call(b.Type(0).Elem), nil
			},
			Compile: scratch(mapValue),
		},
		{
			Name:       "array_contains",
			Usage:      "array_contains(array, x)",
			Doc:        "Returns whether the array has x. It is NULL if it has not, but has a NULL.",
			Examples:   function.Shows("array_contains(array(4, 5), 5)", "true"),
			Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				refuseUntypedNulls(b)
				return bindSearch(types.Boolean)(b)
			},
			Compile: scratch(contains),
		},
		{
			Name:       "array_position",
			Usage:      "array_position(array, x)",
			Doc:        "Returns the first place of x in the array, from 1, or 0 if it is not there.",
			Examples:   function.Shows("array_position(array(4, 5, 5), 5)", "2"),
			Infallible: true,
			Bind:       bindSearch(types.BigInt),
			Compile:    scratch(position),
		},
		{
			Name:     "map_contains_key",
			Usage:    "map_contains_key(map, key)",
			Doc:      "Returns whether the map has the key.",
			Examples: function.Shows("map_contains_key(map('a', 1), 'b')", "false"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 2)
				refuseUntypedNulls(b)
				mapAndKey(b)
				return b.Apply("array_contains", b.Apply("map_keys", b.Args[0]), b.Args[1]), nil
			},
		},
	}
}

func refuseUntypedNulls(b *function.Binder) {
	for i := range b.Args {
		if b.Type(i).Kind == types.KindNull {
			b.Fail("DATATYPE_MISMATCH.NULL_TYPE", "argument %d is a NULL with no type", i+1)
		}
	}
}

// mapAndKey casts the keys of argument 0, a map, and argument 1 to one type.
func mapAndKey(b *function.Binder) {
	key := widest(b, "DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES", expectKind(b, 0, types.KindMap).Key, b.Type(1))
	b.Cast(0, types.Map(key, b.Type(0).Elem))
	b.Cast(1, key)
}

func bindElementAt(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	if b.Type(0).Kind == types.KindMap {
		mapAndKey(b)
		return b.Apply("get_map_value", b.Args...), nil
	}
	if kind := b.Type(1).Kind; kind > types.KindInt || kind == types.KindBoolean {
		b.Mismatch(1, "INT")
	}
	b.Cast(1, types.Int)
	return b.Call(expectKind(b, 0, types.KindArray).Elem), nil
}

func size(_ *struct{}, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	sizes := int32s(out)
	for row, span := range spansOf(args[0]) {
		sizes[row] = int32(span.Len())
	}
	if site.Mode != expr.Legacy {
		out.KeepValid(args[0].Valid)
		return nil
	}
	for row := range sizes {
		sizes[row] |= -int32(simd.Bit(args[0].IsNull(row)))
	}
	return nil
}

// A finder has, for each row, the element that was found, or -1.
type finder struct {
	found []int32
}

func (f *finder) start(rows int) {
	f.found = memory.Reuse(f.found, rows)
	simd.Fill(f.found, -1)
}

// at finds the element at each row's offset, and reports the first row that has none, or -1.
func (f *finder) at(out, arrays *columnar.Vector, offset func(row, length int) int64) int {
	f.start(out.Len())
	first := math.MaxInt
	for row, span := range spansOf(arrays) {
		if at := offset(row, span.Len()); at >= 0 && at < int64(span.Len()) {
			f.found[row] = int32(span.Start() + int(at))
		} else if !out.IsNull(row) {
			first = min(first, row)
		}
	}
	takeOrNull(out, arrays.Children[0], f.found)
	if first == math.MaxInt {
		return -1
	}
	return first
}

func arrayItem(f *finder, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	indexes := columnar.Values[int64](args[1])
	if row := f.at(out, args[0], func(row, _ int) int64 { return indexes[row] }); row >= 0 && site.Mode == expr.ANSI {
		return sqlerr.New("INVALID_ARRAY_INDEX", "index %d is outside an array of %d elements", indexes[row], args[0].Span(row).Len()).
			WithHint("get() returns NULL instead.")
	}
	return nil
}

func elementAt(f *finder, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	places := int32s(args[1])
	for row, place := range places {
		if place == 0 && !out.IsNull(row) {
			return errIndexOfZero()
		}
	}
	row := f.at(out, args[0], func(row, length int) int64 { return offsetOf(places[row], length) })
	if row >= 0 && site.Mode == expr.ANSI {
		return sqlerr.New("INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "index %d is outside an array of %d elements", places[row], args[0].Span(row).Len()).
			WithHint("try_element_at() returns NULL instead.")
	}
	return nil
}

// offsetOf turns a place that counts from 1, or from -1 at the end, into an offset.
func offsetOf(place int32, length int) int64 {
	if place < 0 {
		return int64(length) + int64(place)
	}
	return int64(place) - 1
}

func errIndexOfZero() error {
	return sqlerr.New("INVALID_INDEX_OF_ZERO", "index 0 is invalid: the first element is at 1, and the last at -1")
}

// search finds the first element, or key, of each list that equals that row of wanted.
func (f *finder) search(out, lists, wanted *columnar.Vector) {
	f.start(out.Len())
	switch layout := wanted.Layout(); {
	case layout != lists.Children[0].Layout():
	case layout == columnar.LayoutInt32:
		searchIntegers[int32](f.found, out, lists, wanted)
		return
	case layout == columnar.LayoutInt64:
		searchIntegers[int64](f.found, out, lists, wanted)
		return
	}
	equal := equality(lists.Children[0], wanted)
	for row, span := range spansOf(lists) {
		for at := span.Start(); at < span.End() && !out.IsNull(row); at++ {
			if equal(at, row) {
				f.found[row] = int32(at)
				break
			}
		}
	}
}

func searchIntegers[T int32 | int64](found []int32, out, lists, wanted *columnar.Vector) {
	values := columnar.Values[T](lists.Children[0])
	keys := columnar.Values[T](wanted)
	for row, span := range spansOf(lists) {
		if out.IsNull(row) {
			continue
		}
		for k, value := range values[span.Start():span.End()] {
			if at := span.Start() + k; value == keys[row] && !lists.Children[0].IsNull(at) {
				found[row] = int32(at)
				break
			}
		}
	}
}

// equality returns the test of whether row i of a equals row j of b, which is not NULL.
func equality(a, b *columnar.Vector) func(i, j int) bool {
	switch layout := a.Layout(); {
	case layout != b.Layout():
	case layout == columnar.LayoutInt32:
		x, y := int32s(a), int32s(b)
		return func(i, j int) bool { return x[i] == y[j] && !a.IsNull(i) }
	case layout == columnar.LayoutInt64:
		x, y := columnar.Values[int64](a), columnar.Values[int64](b)
		return func(i, j int) bool { return x[i] == y[j] && !a.IsNull(i) }
	case layout == columnar.LayoutBytes:
		x, y := spansOf(a), spansOf(b)
		return func(i, j int) bool { return !a.IsNull(i) && string(x[i].Of(a.Heap())) == string(y[j].Of(b.Heap())) }
	}
	return func(i, j int) bool { return columnar.Compare(a, i, b, j) == 0 }
}

func mapValue(f *finder, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	f.search(out, args[0], args[1])
	takeOrNull(out, args[0].Children[1], f.found)
	return nil
}

func contains(f *finder, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	f.search(out, args[0], args[1])
	for row, at := range f.found {
		columnar.Values[bool](out)[row] = at >= 0
		if at < 0 && hasNull(args[0], row) {
			out.SetNull(row)
		}
	}
	return nil
}

func hasNull(arrays *columnar.Vector, row int) bool {
	valid, span := arrays.Children[0].Valid, arrays.Span(row)
	// A word at a time, as a branch on each element of short lists is mispredicted.
	for at := span.Start(); valid != nil && at < span.End(); at = at | 63 + 1 {
		if nulls := ^valid[at/64] >> (at % 64); nulls != 0 {
			return at+bits.TrailingZeros64(nulls) < span.End()
		}
	}
	return false
}

func position(f *finder, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	f.search(out, args[0], args[1])
	for row, at := range f.found {
		columnar.Values[int64](out)[row] = int64(max(int(at)-args[0].Span(row).Start()+1, 0))
	}
	return nil
}
