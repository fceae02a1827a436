package collection

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func setFunctions() []function.Def {
	return []function.Def{
		{
			Name:       "array_distinct",
			Usage:      "array_distinct(array)",
			Doc:        "Keeps the first of each set of equal elements.",
			Examples:   function.Shows("array_distinct(array(5, 4, 5))", "[5,4]"),
			Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				b.ExpectOrderable(expectArray(b, 0))
				return b.Call(b.Type(0)), nil
			},
			Compile: scratch(distinct),
		},
		setOperation("array_union", "Returns the distinct elements of both arrays.", "[4,5,6]", func(s *sets, row int) {
			s.pickNew(s.first, 0, row, unmarked)
			s.pickNew(s.second, s.offset, row, unmarked)
		}),
		setOperation("array_intersect", "Returns the distinct elements of a that are in b.", "[5]", func(s *sets, row int) {
			s.markSecond(row)
			s.pickNew(s.first, 0, row, inSecond)
		}),
		setOperation("array_except", "Returns the distinct elements of a that are not in b.", "[4]", func(s *sets, row int) {
			s.markSecond(row)
			s.pickNew(s.first, 0, row, unmarked)
		}),
		{
			Name:       "arrays_overlap",
			Usage:      "arrays_overlap(a, b)",
			Doc:        "Returns whether the arrays share an element. It is NULL if they do not, but neither is empty and one has a NULL.",
			Examples:   function.Shows("arrays_overlap(array(4, 5), array(5, 6))", "true"),
			Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				twoArrays(b)
				return b.Call(types.Boolean), nil
			},
			Compile: scratch(overlap),
		},
	}
}

func twoArrays(b *function.Binder) *types.Type {
	const class = "DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES"
	b.Arity(2, 2)
	common := widest(b, class, b.Type(0), b.Type(1))
	if common.Kind != types.KindArray {
		b.Fail(class, "both arguments must be arrays")
	}
	b.ExpectOrderable(common)
	b.Cast(0, common)
	b.Cast(1, common)
	return common
}

func setOperation(name, doc, want string, combine func(s *sets, row int)) function.Def {
	return function.Def{
		Name:       name,
		Usage:      name + "(a, b)",
		Doc:        doc,
		Examples:   function.Shows(name+"(array(4, 5, 4), array(5, 6))", want),
		Infallible: true,
		Bind:       func(b *function.Binder) (expr.Expr, error) { return b.Call(twoArrays(b)), nil },
		Compile: scratch(func(s *sets, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
			s.loadBoth(out, args[0], args[1])
			return s.build(out, func(row int) error {
				combine(s, row)
				return nil
			}, &s.both)
		}),
	}
}

// sets numbers the elements, or the keys, of one or two lists for each row, and marks what each row has met.
type sets struct {
	picks
	numbering
	first, second *elements
	// both has the elements of the first lists, and from offset those of the second.
	both   columnar.Vector
	offset int32
}

// What a row has noted of a value. Notes of earlier rows count as unmarked, so none needs clearing.
const (
	unmarked = iota
	inSecond
	picked
	notesPerRow
)

func (s *sets) loadFirst(out, lists *columnar.Vector) {
	if s.first == nil {
		s.first, s.second = new(elements), new(elements)
	}
	s.first.load(lists, out)
}

func (s *sets) loadBoth(out, first, second *columnar.Vector) {
	s.loadFirst(out, first)
	s.second.load(second, out)
	s.both.Reset(s.first.columns[0].Type, 0)
	s.both.AppendVector(s.first.columns[0])
	s.offset = int32(s.both.Len())
	s.both.AppendVector(s.second.columns[0])
	s.number(&s.both)
}

func (s *sets) note(at int32, row int) int32 {
	return max(s.marks[s.ids[at]]-int32(row)*notesPerRow, unmarked)
}

func (s *sets) mark(at int32, row int, note int32) {
	s.marks[s.ids[at]] = int32(row)*notesPerRow + note
}

func (s *sets) markSecond(row int) {
	from, to := s.second.of(row)
	for at := from; at < to; at++ {
		s.mark(s.offset+at, row, inSecond)
	}
}

// pickNew picks, once each, the values of a row whose note is the wanted one.
func (s *sets) pickNew(e *elements, offset int32, row int, wanted int32) {
	from, to := e.of(row)
	for at := offset + from; at < offset+to; at++ {
		if s.note(at, row) == wanted {
			s.mark(at, row, picked)
			s.pick(at)
		}
	}
}

func distinct(s *sets, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	s.loadFirst(out, args[0])
	s.number(s.first.columns[0])
	return s.build(out, func(row int) error {
		s.pickNew(s.first, 0, row, unmarked)
		return nil
	}, s.first.columns[0])
}

func overlap(s *sets, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	s.loadBoth(out, args[0], args[1])
	for row := range out.Len() {
		s.markSecond(row)
		from, to := s.first.of(row)
		shared := false
		for at := from; at < to && !shared; at++ {
			shared = s.note(at, row) == inSecond && !s.both.IsNull(int(at))
		}
		columnar.Values[bool](out)[row] = shared
		if !shared && from < to && args[1].Span(row).Len() > 0 && (hasNull(args[0], row) || hasNull(args[1], row)) {
			out.SetNull(row)
		}
	}
	return nil
}
