package pgfunction

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
)

// maxSeries is the most values of a series that is held as an array. One of integers, by itself, is never held.
const maxSeries = 10_000_000

// A function that returns a set is declared as one that returns an array, and two generators make rows of those.
func sets() []function.Def {
	series := generator("integer series", 3, func(b *function.Binder) expr.Expr {
		return b.Call(types.Struct(types.Field{Name: "value", Type: b.Type(0)}))
	})
	series.Generate = generateIntegers
	return []function.Def{
		generator("side by side", 1, func(b *function.Binder) expr.Expr { return sideBySide(b, b.Args) }),
		generator("rows from", 3, rowsFrom),
		series,
		zoned(Lowered("generate_series", 2, 3, bindSeries), compileSeries),
		Lowered("unnest", 1, 1, func(b *function.Binder) expr.Expr {
			for expectArray(b, 0).Kind == types.KindArray {
				b.Args[0] = b.Apply("flatten", b.Args[0])
			}
			return b.Args[0]
		}),
		Lowered("generate_subscripts", 2, 2, func(b *function.Binder) expr.Expr {
			return Own(b, "generate_series", integer(1), length(b))
		}),
		Lowered("_pg_expandarray", 1, 1, func(b *function.Binder) expr.Expr {
			fields := []types.Field{{Name: "x", Type: expectArray(b, 0)}, {Name: "n", Type: types.Int}}
			pairs := b.Apply("arrays_zip", b.Args[0], Own(b, "generate_subscripts", b.Args[0], integer(1)))
			return b.Converted(pairs, types.Array(types.Struct(fields...)))
		}),
	}
}

func generator(name string, least int, lower func(b *function.Binder) expr.Expr) function.Def {
	def := Lowered(name, least, function.Many, lower)
	def.Kind = catalyst.GeneratorFunction
	return def
}

// sideBySide yields a column for each array, and as many rows as the longest has elements.
func sideBySide(b *function.Binder, arrays []expr.Expr) *expr.Call {
	if len(arrays) > 1 {
		padded := make([]expr.Expr, len(arrays))
		for i, array := range arrays {
			padded[i] = orEmpty(array)
		}
		return b.Apply("inline", b.Apply("arrays_zip", padded...)).(*expr.Call)
	}
	if series, ok := expr.AsCall(arrays[0], parser.PostgresPrefix+"generate_series"); ok && series.T.Elem.IsIntegral() {
		return Own(b, "integer series", series.Args...).(*expr.Call)
	}
	return b.Apply("explode", arrays[0]).(*expr.Call)
}

// rowsFrom binds a call in FROM. Its arguments are the name of its column, whether it has WITH ORDINALITY, and the arrays.
func rowsFrom(b *function.Binder) expr.Expr {
	name, ordinality := b.Constant(0).Text, b.Constant(1).Int != 0
	var arrays []expr.Expr
	var names []string
	for i, array := range b.Args[2:] {
		elem := expectArray(b, i+2)
		if elem.Kind != types.KindStruct {
			arrays, names = append(arrays, b.Args[i+2]), append(names, name)
		}
		for at, field := range elem.Fields {
			arrays = append(arrays, b.Apply("get_array_struct_field", array, integer(at)))
			names = append(names, field.Name)
		}
	}
	if ordinality {
		sizes := []expr.Expr{integer(0)}
		for _, array := range arrays {
			sizes = append(sizes, b.Apply("array_size", array))
		}
		positions := Own(b, "generate_series", expr.Int(types.BigInt, 1), b.Apply("greatest", sizes...))
		arrays, names = append(arrays, positions), append(names, "ordinality")
	}
	call := *sideBySide(b, arrays)
	fields := slices.Clone(call.T.Fields)
	for i := range fields {
		fields[i].Name = names[i]
	}
	call.T = types.Struct(fields...)
	return &call
}

func bindSeries(b *function.Binder) expr.Expr {
	if len(b.Args) == 2 {
		b.Args = append(b.Args, integer(1))
	}
	typeOperands(b, func(other *types.Type, _ string) *types.Type { return other })
	if !b.Type(0).IsDatetime() && !b.Type(2).IsAnyInterval() {
		for i := range b.Args {
			adopt(b, i, types.Int)
		}
		t := b.Unify(b.Args)
		if !t.IsIntegral() && t.Kind != types.KindDecimal {
			b.Mismatch(0, "an integer, a numeric or a timestamp")
		}
		return b.Call(types.Array(t))
	}
	for i := range 2 {
		adopt(b, i, types.Timestamp)
	}
	if b.Unify(b.Args[:2]).Kind != types.KindTimestampNTZ {
		b.Expect(0, types.Timestamp)
		b.Expect(1, types.Timestamp)
	}
	expectInterval(b, 2)
	return b.Call(types.Array(b.Type(0)))
}

func zeroStep() error {
	return sqlerr.New(invalidArgument, "the step of generate_series cannot be zero")
}

func compileSeries(site *function.Site) (function.Kernel, error) {
	clock := clockOf(site.T.Elem, site)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		value := args[0].Value(i)
		last := args[1].Value(i)
		step := args[2].Value(i)
		sign := cmp.Or(step.Interval().Length().Sign(), step.Decimal.Sign())
		if sign == 0 {
			return zeroStep()
		}
		values, start := out.Children[0], out.Children[0].Len()
		for ok := true; ok && value.Compare(last)*sign <= 0; {
			if values.Len()-start == maxSeries {
				return sqlerr.New(sqlerr.LimitExceeded, "this series has more than %d values", maxSeries)
			}
			values.AppendValue(value)
			switch t := value.Type; {
			case t.IsIntegral():
				value.Int, ok = datetime.MulAdd(value.Int, 1, step.Int)
			case t.Kind == types.KindDecimal:
				value.Decimal, ok = decimal.Sum(value.Decimal, t.Scale, step.Decimal, t.Scale, t.Scale)
			default:
				value.Int, ok = advance(clock, value.Int, step.Interval())
			}
		}
		out.SetList(i, start)
		return nil
	}), nil
}

func generateIntegers(site *function.Site) (function.Generator, error) {
	t := site.T.Fields[0].Type
	values := columnar.NewVector(t, 0)
	var parents []int32
	return func(rows int, args []*columnar.Vector, emit func([]int32, []*columnar.Vector) error) error {
		flush := func() (err error) {
			if len(parents) > 0 {
				err = emit(parents, []*columnar.Vector{values})
			}
			parents = parents[:0]
			values.Reset(t, 0)
			return err
		}
		for row := range rows {
			first := args[0].Value(row)
			last := args[1].Value(row)
			step := args[2].Value(row)
			if first.Null || last.Null || step.Null {
				continue
			}
			if step.Int == 0 {
				return zeroStep()
			}
			for n, ok := first.Int, true; ok && (n == last.Int || n < last.Int == (step.Int > 0)); n, ok = datetime.MulAdd(n, 1, step.Int) {
				if t.Kind == types.KindBigInt {
					columnar.Append(values, n)
				} else {
					columnar.Append(values, int32(n))
				}
				parents = append(parents, int32(row))
				if len(parents) < columnar.BatchSize {
					continue
				}
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return flush()
	}, nil
}
