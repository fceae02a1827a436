package collection

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func arrayEdits() []function.Def {
	return []function.Def{
		{
			Name:         "array_insert",
			Usage:        "array_insert(array, place, x)",
			Doc:          "Puts x at a place that counts from 1, or from -1 at the end. A gap is filled with NULLs.",
			Examples:     function.Shows("array_insert(array(4, 5), 4, 7)", "[4,5,null,7]"),
			HandlesNulls: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(3, 3)
				b.Expect(1, types.Int)
				return b.Call(arrayAndElement(b, 2)), nil
			},
			Compile: scratch(insert),
		},
		insertAt("array_append", "Adds x after the last element.", -1, "[4,5,6]"),
		insertAt("array_prepend", "Adds x before the first element.", 1, "[6,4,5]"),
		{
			Name:       "array_remove",
			Usage:      "array_remove(array, x)",
			Doc:        "Drops every element that equals x.",
			Examples:   function.Shows("array_remove(array(4, 5, 4), 4)", "[5]"),
			Infallible: true,
			Bind:       bindSearch(nil),
			Compile:    scratch(remove),
		},
		{
			Name:       "array_compact",
			Usage:      "array_compact(array)",
			Doc:        "Drops the NULL elements.",
			Examples:   function.Shows("array_compact(array(4, NULL, 5))", "[4,5]"),
			Infallible: true,
			Bind:       bindArray,
			Compile:    scratch(compact),
		},
		{Name: "array_reverse", Hidden: true, Infallible: true, Bind: bindArray, Compile: scratch(reverse)},
		{
			Name:     "slice",
			Usage:    "slice(array, start, length)",
			Doc:      "Returns at most length elements from start, which counts from 1, or from -1 at the end.",
			Examples: function.Shows("slice(array(4, 5, 6, 7), -3, 2)", "[5,6]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(3, 3)
				b.Expect(1, types.Int)
				b.Expect(2, types.Int)
				return b.Call(expectArray(b, 0)), nil
			},
			Compile: scratch(slice),
		},
	}
}

// bindArray binds a function from one array to another of the same type.
func bindArray(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 1)
	return b.Call(expectArray(b, 0)), nil
}

func insertAt(name, doc string, place int64, want string) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(array, x)",
		Doc:      doc,
		Examples: function.Shows(name+"(array(4, 5), 6)", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			return b.Apply("array_insert", b.Args[0], expr.Int(types.Int, place), b.Args[1]), nil
		},
	}
}

func insert(w *workspace, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	out.KeepValid(args[0].Valid)
	out.KeepValid(args[1].Valid)
	w.first.load(args[0], out)
	w.pool.reset(out.Type.Elem)
	old, added := w.pool.add(w.first.columns[0]), w.pool.add(args[2])
	return w.build(out, func(row int) error {
		place := int32s(args[1])[row]
		if place == 0 {
			return errIndexOfZero()
		}
		from, to := w.first.of(row)
		length := int64(to - from)
		offset := offsetOf(place, int(length)+1)
		split := from + int32(min(max(offset, 0), length))
		w.pickRange(old+from, old+split)
		w.repeat(nullPick, int(max(offset-length, 0)))
		w.pick(added + int32(row))
		w.repeat(nullPick, int(max(-offset, 0)))
		w.pickRange(old+split, old+to)
		return nil
	}, &w.pool.Vector)
}

// keep makes out the elements of lists for which wanted holds.
func (p *picks) keep(out, lists *columnar.Vector, wanted func(at, row int) bool) error {
	return p.build(out, func(row int) error {
		span := lists.Span(row)
		for at := span.Start(); at < span.End(); at++ {
			if wanted(at, row) {
				p.pick(int32(at))
			}
		}
		return nil
	}, lists.Children...)
}

func remove(p *picks, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	equal := equality(args[0].Children[0], args[1])
	return p.keep(out, args[0], func(at, row int) bool { return !equal(at, row) })
}

func compact(p *picks, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	return p.keep(out, args[0], func(at, _ int) bool { return !args[0].Children[0].IsNull(at) })
}

func reverse(p *picks, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	return p.build(out, func(row int) error {
		span := args[0].Span(row)
		for at := span.End() - 1; at >= span.Start(); at-- {
			p.pick(int32(at))
		}
		return nil
	}, args[0].Children[0])
}

func slice(_ *struct{}, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	out.Children[0].Alias(args[0].Children[0])
	for row, span := range spansOf(args[0]) {
		start, length := int32s(args[1])[row], int(int32s(args[2])[row])
		switch offset := int(offsetOf(start, span.Len())); {
		case out.IsNull(row):
		case start == 0:
			return sqlerr.New("INVALID_PARAMETER_VALUE.START", "slice cannot start at 0: the first element is at 1")
		case length < 0:
			return sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH", "slice cannot take %d elements", length)
		case offset >= 0 && offset < span.Len():
			spansOf(out)[row] = columnar.MakeSpan(span.Start()+offset, min(length, span.Len()-offset))
		}
	}
	return nil
}
