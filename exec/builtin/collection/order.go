package collection

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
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
			Examples: function.Shows("sort_array(array(5, NULL, 6), false)", "[6,5,null]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 2)
				b.ExpectOrderable(expectArray(b, 0))
				b.Args = append(b.Args, expr.True)[:2]
				if b.Type(1).Kind != types.KindBoolean || !b.Foldable(1) {
					b.Mismatch(1, "a constant BOOLEAN")
				}
				b.Constant(1)
				return b.Call(b.Type(0)), nil
			},
			Compile: scratch(func(s *arraySorter, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
				ascending, _ := site.Constant(1)
				return s.sort(out, args[0], radix.Direction{Descending: ascending.Int == 0, NullsFirst: ascending.Int != 0})
			}),
		},
		{
			Name:     "array_sort",
			Usage:    "array_sort(array[, (a, b) -> order])",
			Doc:      "Sorts the elements with NULLs last, or by a function that is negative when a comes before b.",
			Examples: function.Shows("array_sort(array(5, 7, 6), (a, b) -> b - a)", "[7,6,5]"),
			Bind:     bindArraySort,
			Compile: scratch(func(s *arraySorter, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
				if len(args) == 1 {
					return s.sort(out, args[0], radix.Direction{})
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
			Examples:     function.Shows("shuffle(array(1, 2, 3, 4), 1)", "[2,1,3,4]"),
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
	sorter               radix.Sorter
	parentColumn, sorted columnar.Vector

	// For sortBy: order is being merged from runs, and a and b show the elements later and earlier of the rows owners.
	order, runs            []int32
	merges                 []merge
	later, earlier, owners []int32
	a, b                   columnar.Vector
}

// sort orders the elements of the whole batch at once, by their row and then by value.
func (s *arraySorter) sort(out, arrays *columnar.Vector, direction radix.Direction) error {
	s.load(arrays, out)
	columnar.Wrap(&s.parentColumn, types.Int, s.parents)
	s.sorter.Directions = []radix.Direction{{}, direction}
	s.sorted.Take(s.columns[0], s.sorter.Order([]*columnar.Vector{&s.parentColumn, s.columns[0]}, len(s.parents)))
	s.show(out, &s.sorted)
	return nil
}

// A merge joins the sorted runs [left, middle) and [right, end) of one row's elements, and writes from to.
type merge struct {
	left, middle, right, end, to int32
}

// sortBy is a merge sort of all the rows in step, so that each call of compare has a batch of pairs.
func (s *arraySorter) sortBy(out, arrays *columnar.Vector, compare function.Lambda) error {
	s.load(arrays, out)
	s.order = simd.Iota(s.order, len(s.parents))
	for width := int32(1); s.pairRuns(width); width *= 2 {
		s.runs = append(s.runs[:0], s.order...)
		for len(s.merges) > 0 {
			if err := s.advance(compare); err != nil {
				return err
			}
		}
	}
	s.sorted.Take(s.columns[0], s.order)
	s.show(out, &s.sorted)
	return nil
}

// pairRuns lists the merges of runs of the given width, and reports whether there are any.
func (s *arraySorter) pairRuns(width int32) bool {
	s.merges = s.merges[:0]
	for row := range len(s.starts) - 1 {
		for from, to := s.of(row); from+width < to; from += 2 * width {
			s.merges = append(s.merges, merge{left: from, middle: from + width, right: from + width, end: min(from+2*width, to), to: from})
		}
	}
	return len(s.merges) > 0
}

// advance moves one element in each merge, and drops the merges that this finishes.
func (s *arraySorter) advance(compare function.Lambda) error {
	s.later, s.earlier, s.owners = s.later[:0], s.earlier[:0], s.owners[:0]
	for _, m := range s.merges {
		s.later = append(s.later, s.runs[m.right])
		s.earlier = append(s.earlier, s.runs[m.left])
		s.owners = append(s.owners, s.parents[m.left])
	}
	s.a.Take(s.columns[0], s.later)
	s.b.Take(s.columns[0], s.earlier)
	orders, err := compare(s.owners, &s.a, &s.b)
	if err != nil {
		return err
	}
	unfinished := s.merges[:0]
	for k, order := range int32s(orders) {
		if orders.IsNull(k) {
			return sqlerr.New("COMPARATOR_RETURNS_NULL", "the function of array_sort returned NULL")
		}
		m := s.merges[k]
		takesRight := int32(simd.Bit(order < 0))
		s.order[m.to] = s.runs[m.left+takesRight*(m.right-m.left)]
		m.to, m.left, m.right = m.to+1, m.left+1-takesRight, m.right+takesRight
		if m.left < m.middle && m.right < m.end {
			unfinished = append(unfinished, m)
		} else {
			copy(s.order[m.to:], s.runs[m.left:m.middle]) // what is left of the right run is in place
		}
	}
	s.merges = unfinished
	return nil
}

func extreme(name, which string, sign int, want string) function.Def {
	return function.Def{
		Name:       name,
		Usage:      name + "(array)",
		Doc:        "Returns the " + which + " element that is not NULL.",
		Examples:   function.Shows(name+"(array(5, NULL, 6, 4))", want),
		Infallible: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			b.ExpectOrderable(expectArray(b, 0))
			return b.Call(b.Type(0).Elem), nil
		},
		Compile: scratch(func(f *finder, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
			f.start(out.Len())
			values := args[0].Children[0]
			switch values.Layout() {
			case columnar.LayoutInt32:
				findExtremeIntegers[int32](f.found, args[0], sign)
			case columnar.LayoutInt64:
				findExtremeIntegers[int64](f.found, args[0], sign)
			default:
				findExtremes(f.found, args[0], sign)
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

// findExtremes finds the greatest element of each array, or the least if sign is negative.
func findExtremes(found []int32, arrays *columnar.Vector, sign int) {
	values := arrays.Children[0]
	for row, span := range spansOf(arrays) {
		for at := span.Start(); at < span.End(); at++ {
			if best := int(found[row]); !values.IsNull(at) && (best < 0 || columnar.Compare(values, at, values, best)*sign > 0) {
				found[row] = int32(at)
			}
		}
	}
}

func findExtremeIntegers[T int32 | int64](found []int32, arrays *columnar.Vector, sign int) {
	child := arrays.Children[0]
	flip := -T(simd.Bit(sign < 0)) // flipping the bits reverses the order
	values := columnar.Values[T](child)
	for row, span := range spansOf(arrays) {
		best, greatest := -1, T(0)
		for at := span.Start(); at < span.End(); at++ {
			if value := values[at] ^ flip; (best < 0 || value > greatest) && !child.IsNull(at) {
				best, greatest = at, value
			}
		}
		found[row] = int32(best)
	}
}
