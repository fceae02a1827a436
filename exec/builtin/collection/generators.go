package collection

import (
	"fmt"
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

type emitFunc = func(parents []int32, columns []*columnar.Vector) error

func generators() []function.Def {
	return []function.Def{
		explode("explode", "Yields a row for each element of an array, or each entry of a map.", "4\n5", false),
		explode("posexplode", "Is explode with each element's place, from 0, as the first column.", "0\t4\n1\t5", true),
		{
			Name:     "inline",
			Aliases:  []string{"inline_outer"},
			Kind:     catalyst.GeneratorFunction,
			Usage:    "inline(input)",
			Doc:      "Yields the fields of each struct of an array as a row." + outerDoc,
			Examples: function.Shows("SELECT inline(array(struct(1, 'a')))", "1\ta"),
			Keywords: []function.Keyword{{Name: "input"}},
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				if expectKind(b, 0, types.KindArray).Elem.Kind != types.KindStruct {
					b.Mismatch(0, "an array of structs")
				}
				return b.Call(b.Type(0).Elem), nil
			},
			Generate: func(*function.Site) (function.Generator, error) { return (&exploder{inlines: true}).generate, nil },
		},
		{
			Name:     "stack",
			Kind:     catalyst.GeneratorFunction,
			Usage:    "stack(rows, x, ...)",
			Doc:      "Lays the values out in that many rows, left to right, and pads the last with NULLs.",
			Examples: function.Shows("SELECT stack(2, 1, 'a', 2)", "1\ta\n2\tNULL"),
			Bind:     bindStack,
			Generate: compileStack,
		},
	}
}

const outerDoc = " The _outer form yields a row of NULLs where there is none."

func explode(name, doc, want string, numbers bool) function.Def {
	return function.Def{
		Name:     name,
		Aliases:  []string{name + "_outer"},
		Kind:     catalyst.GeneratorFunction,
		Usage:    name + "(collection)",
		Doc:      doc + outerDoc,
		Examples: function.Shows("SELECT "+name+"(array(4, 5))", want),
		Keywords: []function.Keyword{{Name: "collection"}},
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			fields := entryFields(b.Type(0))
			if b.Type(0).Kind != types.KindMap {
				fields = []types.Field{{Name: "col", Type: expectKind(b, 0, types.KindArray).Elem}}
			}
			if numbers {
				fields = slices.Insert(fields, 0, types.Field{Name: "pos", Type: types.Int})
			}
			return b.Call(types.Struct(fields...)), nil
		},
		Generate: func(*function.Site) (function.Generator, error) { return (&exploder{numbers: numbers}).generate, nil },
	}
}

type exploder struct {
	numbers, inlines      bool
	parents, rows, places []int32
	picked                columnar.Batch
	placeColumn           columnar.Vector
}

func (e *exploder) generate(_ int, args []*columnar.Vector, emit emitFunc) error {
	lists := args[0]
	for row, span := range spansOf(lists) {
		if lists.IsNull(row) {
			continue
		}
		for at := span.Start(); at < span.End(); at++ {
			e.parents, e.rows = append(e.parents, int32(row)), append(e.rows, int32(at))
			if len(e.rows) < columnar.BatchSize {
				continue
			}
			if err := e.flush(lists, emit); err != nil {
				return err
			}
		}
	}
	return e.flush(lists, emit)
}

func (e *exploder) flush(lists *columnar.Vector, emit emitFunc) error {
	parents := e.parents
	e.picked.Take(&columnar.Batch{Columns: lists.Children}, e.rows)
	columns := e.picked.Columns
	if e.inlines {
		for _, field := range columns[0].Children {
			field.KeepValid(columns[0].Valid)
		}
		columns = columns[0].Children
	}
	if e.numbers {
		e.places = e.places[:0]
		for i, at := range e.rows {
			e.places = append(e.places, at-int32(lists.Span(int(parents[i])).Start()))
		}
		columnar.Wrap(&e.placeColumn, types.Int, e.places)
		columns = append([]*columnar.Vector{&e.placeColumn}, columns...)
	}
	e.parents, e.rows = e.parents[:0], e.rows[:0]
	return emit(parents, columns)
}

// bindStack gives every value the type of its column.
func bindStack(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, function.Many)
	if b.Type(0).Kind != types.KindInt {
		b.Mismatch(0, "INT")
	}
	rows := b.Constant(0)
	if rows.Null || rows.Int < 1 {
		b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "the number of rows must be positive")
	}
	fields := make([]types.Field, (int64(len(b.Args))-2)/rows.Int+1)
	for c := range fields {
		t := types.Null
		for i := 1 + c; i < len(b.Args); i += len(fields) {
			if t.Kind == types.KindNull {
				t = b.Type(i)
			} else if b.Type(i).Kind != types.KindNull && !b.Type(i).Equal(t) {
				b.Fail("DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES", "column %d has both %s and %s", c+1, t.SQL(), b.Type(i).SQL())
			}
		}
		for i := 1 + c; i < len(b.Args); i += len(fields) {
			b.Cast(i, t)
		}
		fields[c] = types.Field{Name: fmt.Sprint("col", c), Type: t}
	}
	return b.Call(types.Struct(fields...)), nil
}

func compileStack(site *function.Site) (function.Generator, error) {
	height, _ := site.Constant(0)
	pools := make([]pool, len(site.T.Fields))
	var parents, levels, picks []int32
	out := columnar.NewBatch(site.T.Children())
	return func(rows int, args []*columnar.Vector, emit emitFunc) error {
		for c := range pools {
			pools[c].reset(site.T.Fields[c].Type)
			for i := 1 + c; i < len(args); i += len(pools) {
				pools[c].add(args[i])
			}
		}
		total := int64(rows) * height.Int
		for first := int64(0); first < total; first += columnar.BatchSize {
			parents, levels = parents[:0], levels[:0]
			for i := first; i < min(first+columnar.BatchSize, total); i++ {
				parents = append(parents, int32(i/height.Int))
				levels = append(levels, int32(i%height.Int))
			}
			for c := range pools {
				picks = picks[:0]
				for i, level := range levels {
					at := 1 + int64(level)*int64(rows) + int64(parents[i])
					if at >= int64(pools[c].Len()) {
						at = nullPick
					}
					picks = append(picks, int32(at))
				}
				out.Columns[c].Take(&pools[c].Vector, picks)
			}
			if err := emit(parents, out.Columns); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
