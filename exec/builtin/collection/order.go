package collection

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/sorting"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/internal/twister"
)

func arrayOrders() []function.Def {
	return []function.Def{
		{
			Name:     "sort_array",
			Usage:    "sort_array(array[, ascending])",
			Doc:      "Sorts the elements. NULLs come first in ascending order, the default, and last in descending order.",
			Examples: example("sort_array(array(5, NULL, 6), false)", "[6,5,null]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				b.ExpectOrderable(expectArray(b, 0))
				if b.Args = append(b.Args, expr.True)[:2]; b.Type(1).Kind != types.KindBoolean || !b.Foldable(1) {
					b.Mismatch(1, "a constant BOOLEAN")
				}
				b.Constant(1)
				return b.Call(b.Type(0)), nil
			},
			Compile: scratch(func(s *arraySorter, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
				ascending, _ := site.Constant(1)
				return s.sort(out, args[0], sorting.Direction{Descending: ascending.Int == 0, NullsFirst: ascending.Int != 0})
			}),
		},
		{
			Name:     "array_sort",
			Usage:    "array_sort(array[, (a, b) -> order])",
			Doc:      "Sorts the elements with NULLs last, or by a function that is negative when a comes before b.",
			Examples: example("array_sort(array(5, 7, 6), (a, b) -> b - a)", "[7,6,5]"),
			Bind:     bindArraySort,
			Compile: scratch(func(s *arraySorter, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
				if len(args) == 1 {
					return s.sort(out, args[0], sorting.Direction{})
				}
				return s.sortBy(out, args[0], site.Lambdas[1])
			}),
		},
		extreme("array_min", "least", -1, "4"),
		extreme("array_max", "greatest", 1, "6"),
		{
			Name:         "shuffle",
			Usage:        "shuffle(array[, seed])",
			Doc:          "Puts the elements in a random order. A seed makes the orders of each partition repeatable.",
			Examples:     example("shuffle(array(1, 2, 3, 4), 1)", "[2,1,3,4]"),
			Volatile:     true,
			HandlesNulls: true, // a NULL seed is 0
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				b.Seed(1)
				return b.Call(expectArray(b, 0)), nil
			},
			Compile: compileShuffle,
		},
	}
}

func bindArraySort(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	array := expectKind(b, 0, types.KindArray)
	if len(b.Args) == 1 {
		b.ExpectOrderable(array)
	} else if order := b.Lambda(1, 2, array.Elem, array.Elem).Type(); order.Kind != types.KindInt {
		b.Fail("DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE", "the function must return INT, but returns %s", order.SQL())
	}
	return b.Call(array), nil
}

type arraySorter struct {
	elements
	sorter               sorting.Sorter
	parentColumn, sorted columnar.Vector
	a, b                 columnar.Vector
	order                []int32
}

// sort orders the elements of the whole batch at once, by their row and then by value.
func (s *arraySorter) sort(out, arrays *columnar.Vector, direction sorting.Direction) error {
	s.load(arrays, out)
	columnar.Wrap(&s.parentColumn, types.Int, s.parents)
	s.sorter.Directions = []sorting.Direction{{}, direction}
	s.sorted.Take(s.columns[0], s.sorter.Order([]*columnar.Vector{&s.parentColumn, s.columns[0]}, len(s.parents)))
	s.show(out, &s.sorted)
	return nil
}

func (s *arraySorter) sortBy(out, arrays *columnar.Vector, compare function.Lambda) (err error) {
	s.load(arrays, out)
	s.order = simd.Iota(s.order, len(s.parents))
	for row := 0; row < out.Len() && err == nil; row++ {
		from, to := s.of(row)
		slices.SortStableFunc(s.order[from:to], func(i, j int32) (order int) {
			if err == nil {
				order, err = s.compare(compare, i, j)
			}
			return order
		})
	}
	s.sorted.Take(s.columns[0], s.order)
	s.show(out, &s.sorted)
	return err
}

func (s *arraySorter) compare(compare function.Lambda, i, j int32) (int, error) {
	s.a.Slice(s.columns[0], int(i), int(i)+1)
	s.b.Slice(s.columns[0], int(j), int(j)+1)
	order, err := compare(s.parents[i:i+1], &s.a, &s.b)
	if err != nil {
		return 0, err
	}
	if order.IsNull(0) {
		return 0, sqlerr.New("COMPARATOR_RETURNS_NULL", "the function of array_sort returned NULL")
	}
	return int(int32s(order)[0]), nil
}

func extreme(name, which string, sign int, want string) function.Def {
	return function.Def{
		Name:       name,
		Usage:      name + "(array)",
		Doc:        "Returns the " + which + " element that is not NULL.",
		Examples:   example(name+"(array(5, NULL, 6, 4))", want),
		Infallible: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			b.ExpectOrderable(expectArray(b, 0))
			return b.Call(b.Type(0).Elem), nil
		},
		Compile: scratch(func(f *finder, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
			f.start(out.Len())
			values := args[0].Children[0]
			for row, span := range spansOf(args[0]) {
				for at := span.Start(); at < span.End(); at++ {
					if best := int(f.found[row]); !values.IsNull(at) && (best < 0 || columnar.Compare(values, at, values, best)*sign > 0) {
						f.found[row] = int32(at)
					}
				}
			}
			takeOrNull(out, values, f.found)
			return nil
		}),
	}
}

func compileShuffle(site *function.Site) (function.Kernel, error) {
	var p picks
	seed, _ := site.Constant(1)
	random := twister.New(seed.Int + int64(site.Partition))
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		out.KeepValid(args[0].Valid)
		return p.build(out, func(row int) error {
			span := args[0].Span(row)
			p.pickRange(int32(span.Start()), int32(span.End()))
			rows := p.rows[p.start:]
			for i := range rows {
				j := random.Intn(int32(i) + 1)
				rows[i], rows[j] = rows[j], rows[i]
			}
			return nil
		}, args[0].Children[0])
	}, nil
}
