package collection

import (
	"strconv"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func arrayBuilders() []function.Def {
	return []function.Def{
		{
			Name:         "array",
			Usage:        "array(x, ...)",
			Doc:          "Returns an array of the arguments, widened to one type.",
			Examples:     function.Shows("array(1, 2.5)", "[1.0,2.5]"),
			HandlesNulls: true,
			Infallible:   true,
			Bind:         func(b *function.Binder) (expr.Expr, error) { return b.Call(types.Array(b.Unify(b.Args))), nil },
			Compile:      scratch(makeArray),
		},
		{
			Name:         "array_repeat",
			Usage:        "array_repeat(x, count)",
			Doc:          "Returns an array that has x count times.",
			Examples:     function.Shows("array_repeat('ho', 3)", `["ho","ho","ho"]`),
			HandlesNulls: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 2)
				b.Expect(1, types.Int)
				return b.Call(types.Array(b.Type(0))), nil
			},
			Compile: scratch(repeat),
		},
		{
			Name:   "array_concat",
			Hidden: true,
			Bind: func(b *function.Binder) (expr.Expr, error) {
				return b.Call(unifyAll(b, types.KindArray)), nil
			},
			Compile: scratch(concatenate),
		},
		{
			Name:     "flatten",
			Usage:    "flatten(arrays)",
			Doc:      "Joins an array of arrays into one. It is NULL if any of them is.",
			Examples: function.Shows("flatten(array(array(1), array(2, 3)))", "[1,2,3]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				if expectKind(b, 0, types.KindArray).Elem.Kind != types.KindArray {
					b.Mismatch(0, "an array of arrays")
				}
				return b.Call(b.Type(0).Elem), nil
			},
			Compile: scratch(flatten),
		},
		{
			Name:     "arrays_zip",
			Usage:    "arrays_zip(array, ...)",
			Doc:      "Returns an array whose nth struct has the nth element of each array, or NULL past its end.",
			Examples: function.Shows("arrays_zip(array(1, 2), array('a'))", `[{"0":1,"1":"a"},{"0":2,"1":null}]`),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				fields := make([]types.Field, len(b.Args))
				for i := range fields {
					fields[i] = types.Field{Name: label(b, i, strconv.Itoa(i)), Type: expectArray(b, i).Elem}
				}
				return b.Call(types.Array(types.Struct(fields...))), nil
			},
			Compile: scratch(zip),
		},
		{
			Name:     "array_join",
			Usage:    "array_join(array, separator[, null_text])",
			Doc:      "Joins the elements into one string. NULLs are left out, unless null_text is given for them.",
			Examples: function.Shows("array_join(array('a', NULL, 'c'), '-', '?')", "a-?-c"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 3)
				b.Expect(0, types.Array(types.String))
				for i := 1; i < len(b.Args); i++ {
					b.Expect(i, types.String)
				}
				return b.Call(types.String), nil
			},
			Compile: scratch(joinText),
		},
	}
}

// unifyAll casts all arguments, which must be arrays or must be maps, to one type.
func unifyAll(b *function.Binder, kind types.Kind) *types.Type {
	for i := range b.Args {
		if b.Type(i).Kind != kind {
			b.Fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "argument %d must be of type %s, but is %s", i+1, kind, b.Type(i).SQL())
		}
	}
	return b.Unify(b.Args)
}

func makeArray(w *workspace, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	all := &w.pool.Vector
	all.Reset(out.Type.Elem, 0)
	for _, arg := range args {
		all.AppendVector(arg)
	}
	return w.build(out, func(row int) error {
		for at := row; at < all.Len(); at += out.Len() {
			w.pick(int32(at))
		}
		return nil
	}, all)
}

func repeat(p *picks, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	out.KeepValid(args[1].Valid)
	return p.build(out, func(row int) error {
		p.repeat(int32(row), int(max(int32s(args[1])[row], 0)))
		return nil
	}, args[0])
}

// concatenate joins the arrays, or the maps, of each row.
func concatenate(_ *struct{}, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	for row := range out.Len() {
		if out.IsNull(row) {
			continue
		}
		start := out.Children[0].Len()
		for _, arg := range args {
			span := arg.Span(row)
			for c, child := range out.Children {
				child.AppendRange(arg.Children[c], span.Start(), span.End())
			}
		}
		out.SetList(row, start)
	}
	return nil
}

func flatten(p *picks, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	inner := args[0].Children[0]
	return p.build(out, func(row int) error {
		if hasNull(args[0], row) {
			out.SetNull(row)
			return nil
		}
		outer := args[0].Span(row)
		for _, span := range spansOf(inner)[outer.Start():outer.End()] {
			p.pickRange(int32(span.Start()), int32(span.End()))
		}
		return nil
	}, inner.Children[0])
}

// zipped lines up the elements of several arrays, padding the shorter ones with NULLs.
type zipped struct {
	elements
	lined []columnar.Vector
}

// line sets starts and parents for the longest array of each row, and columns to the elements of each argument.
func (z *zipped) line(out *columnar.Vector, arrays []*columnar.Vector) {
	z.starts = append(z.starts[:0], 0)
	z.parents = z.parents[:0]
	z.columns = z.columns[:0]
	for row := range out.Len() {
		longest := 0
		for _, array := range arrays {
			longest = max(longest, array.Span(row).Len())
		}
		for ; longest > 0 && !out.IsNull(row); longest-- {
			z.parents = append(z.parents, int32(row))
		}
		z.starts = append(z.starts, int32(len(z.parents)))
	}
	if z.lined == nil {
		z.lined = make([]columnar.Vector, len(arrays))
	}
	for i, array := range arrays {
		z.rows = z.rows[:0]
		for at, row := range z.parents {
			source := -1
			span := array.Span(int(row))
			if offset := at - int(z.starts[row]); offset < span.Len() {
				source = span.Start() + offset
			}
			z.rows = append(z.rows, int32(source))
		}
		z.lined[i].Reset(array.Type.Elem, len(z.rows))
		takeOrNull(&z.lined[i], array.Children[0], z.rows)
		z.columns = append(z.columns, &z.lined[i])
	}
}

func zip(z *zipped, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	z.line(out, args)
	z.show(out)
	out.Children[0].Grow(len(z.parents))
	return makeStruct(nil, site, out.Children[0], z.columns)
}

func joinText(_ *struct{}, _ *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	texts := args[0].Children[0]
	for row, span := range spansOf(args[0]) {
		if out.IsNull(row) {
			continue
		}
		heap := out.Heap()
		separator := []byte(nil)
		for at := span.Start(); at < span.End(); at++ {
			switch {
			case !texts.IsNull(at):
				heap = append(append(heap, separator...), texts.Bytes(at)...)
			case len(args) > 2:
				heap = append(append(heap, separator...), args[2].Bytes(row)...)
			default:
				continue
			}
			separator = args[1].Bytes(row)
			checkCount(len(heap) - len(out.Heap()))
		}
		out.SetAppended(row, heap)
	}
	return nil
}
