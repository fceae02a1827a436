package pgfunction

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func aggregates() []function.Def {
	sorted := Lowered("sorted values", 2, 2, func(b *function.Binder) expr.Expr {
		return b.Call(types.Array(b.Type(0).Elem.Fields[0].Type))
	})
	sorted.Compile = compileSorted
	correlation := Lowered("corr", 2, 2, func(b *function.Binder) expr.Expr {
		b.Expect(0, types.Double)
		b.Expect(1, types.Double)
		b.Mode = expr.Legacy // NULL where an argument does not vary
		return b.Apply("corr", b.Args...)
	})
	correlation.Kind = catalyst.AggregateFunction
	return []function.Def{
		objectAggregate(), shifted("lag"), shifted("lead"),
		aggregate("sum", 0, func(b *function.Binder) expr.Expr {
			widenIntervals(b)
			switch b.Type(0).Kind {
			case types.KindBigInt:
				b.Cast(0, integerDecimal(types.BigInt))
			case types.KindFloat:
				return b.Converted(b.Apply("sum", b.Args...), types.Float)
			}
			return b.Apply("sum", b.Args...)
		}),
		aggregate("avg", 0, average),
		aggregate("array of", function.TakesWithinGroup, gather),
		aggregate("array_agg", function.TakesWithinGroup, arrayAggregate),
		aggregate("json_agg", function.TakesWithinGroup, jsonAggregate),
		aggregate("percentile_disc", function.TakesWithinGroup, discretePercentile),
		aggregate("percentile_cont", function.TakesWithinGroup, continuousPercentile),
		correlation,
		sorted,
	}
}

func aggregate(name string, clauses function.Clauses, lower func(b *function.Binder) expr.Expr) function.Def {
	def := Lowered(name, 1, 1, lower)
	def.Kind, def.Clauses = catalyst.AggregateFunction, clauses
	return def
}

// shifted declares lag or lead with a default, which Spark would cut to the type of the value.
func shifted(name string) function.Def {
	def := Lowered(name+" with default", 3, 3, func(b *function.Binder) expr.Expr {
		adopt(b, 2, b.Type(0))
		values := []expr.Expr{b.Args[0], b.Args[2]}
		b.Unify(inCommon(b, values))
		return b.Apply(name, values[0], b.Args[1], values[1])
	})
	def.Kind = catalyst.WindowFunction
	return def
}

// arrayAggregate refuses arrays that would not make an array of more dimensions.
func arrayAggregate(b *function.Binder) expr.Expr {
	all := unlessEmpty(b, gather(b))
	if b.Type(0).Kind != types.KindArray {
		return all
	}
	return let(b, all, func(all expr.Expr) expr.Expr {
		first := b.Apply("nullif", b.Apply("array_size", b.Apply("get", all, integer(0))), integer(0))
		uneven := b.Apply("exists", all, lambda(func(item expr.Expr) expr.Expr {
			return expr.Or(expr.IsNull(first), expr.Not(b.Apply("<=>", b.Apply("array_size", item), first)))
		}))
		return required(b, all, uneven, "array_agg takes arrays of one length, which are neither empty nor NULL; collect_list takes any")
	})
}

// jsonAggregate starts a line for each array or row after the first.
func jsonAggregate(b *function.Binder) expr.Expr {
	item := jsonOf(b, b.Args[0])
	if b.Type(0).IsNested() {
		item = expr.If(expr.IsNull(b.Args[0]), expr.Text("null"), b.Apply("concat", expr.Text("\n "), item))
	}
	return joinJSON(b, "[", item, "]")
}

func objectAggregate() function.Def {
	def := Lowered("json_object_agg", 2, 2, func(b *function.Binder) expr.Expr {
		return joinJSON(b, "{ ", b.Apply("concat", jsonKey(b, b.Args[0]), expr.Text(" : "), jsonOf(b, b.Args[1])), " }")
	})
	def.Kind = catalyst.AggregateFunction
	def.Clauses = function.TakesWithinGroup
	return def
}

// joinJSON encloses the item of each row of a group.
func joinJSON(b *function.Binder, open string, item expr.Expr, closing string) expr.Expr {
	items := b.Apply("array_join", unlessEmpty(b, gather(asArgument(b, item))), expr.Text(", "))
	return Own(b, "json text", b.Apply("concat", expr.Text(open), b.Apply("ltrim", expr.Text("\n "), items), expr.Text(closing)))
}

func average(b *function.Binder) expr.Expr {
	widenIntervals(b)
	t := b.Type(0)
	if !t.IsIntegral() && t.Kind != types.KindDecimal {
		return b.Apply("avg", b.Args...)
	}
	if t.IsIntegral() {
		t = integerDecimal(t)
	}
	one := types.Decimal(1, 0)
	total := readAs(b, Own(b, "sum", b.Args...), one)
	count := readAs(b, b.Apply("count", b.Args...), one)
	return quotient(b, total, count, shownPlaces(t), t.Precision-t.Scale, max(t.Scale, significantDigits))
}

// The flags of a sort key, which reach the kernel as one byte of a string.
const (
	descending = 1 << iota
	nullsFirst
	// unique keeps one of the values whose keys are equal.
	unique
	keyBase = '0'
)

// gather returns the array of all values of the argument, NULLs too, in the order that was asked for.
func gather(b *function.Binder) expr.Expr {
	keys, collect := b.WithinGroup, b.Args[:1]
	if b.Distinct && keys == nil {
		keys = []expr.SortKey{{Expr: b.Args[0]}}
	}
	var order []byte
	for _, key := range keys {
		if b.Distinct && !expr.Equal(key.Expr, b.Args[0]) {
			b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT", "with DISTINCT, it can be ordered only by its argument")
		}
		flags := byte(keyBase)
		if key.Descending {
			flags |= descending
		}
		if key.NullsFirst {
			flags |= nullsFirst
		}
		if b.Distinct && key.Expr.Type().Domain == coerce.Ragged {
			flags |= unique
		}
		collect = append(slices.Clip(collect), arrayKey(b, key.Expr))
		order = append(order, flags)
	}
	return Own(b, "sorted values", b.Apply("collect_list", b.Apply("struct", collect...)), expr.Text(string(order)))
}

func unlessEmpty(b *function.Binder, array expr.Expr) expr.Expr {
	return let(b, array, func(array expr.Expr) expr.Expr {
		return expr.If(expr.Compare(expr.OpEqual, b.Apply("array_size", array), integer(0)), expr.Null(array.Type()), array)
	})
}

// let computes value once for body.
func let(b *function.Binder, value expr.Expr, body func(value expr.Expr) expr.Expr) expr.Expr {
	return b.Apply("let", value, asArgument(b, lambda(body)).Lambda(0, 1, value.Type()))
}

// discretePercentile picks one of the values, and so keeps their type, which Spark makes DOUBLE.
func discretePercentile(b *function.Binder) expr.Expr {
	if len(b.WithinGroup) != 1 {
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS", "needs WITHIN GROUP with one key")
	}
	b.Expect(0, types.Double)
	fraction := b.Constant(0)
	if fraction.Float < 0 || fraction.Float > 1 {
		b.Fail(invalidArgument, "the fraction must be between 0 and 1")
	}
	return let(b, b.Apply("array_compact", gather(asArgument(b, b.WithinGroup[0].Expr))), func(values expr.Expr) expr.Expr {
		position := b.Apply("ceil", b.Apply("*", expr.Constant(fraction), b.Apply("array_size", values)))
		index := b.Converted(b.Apply("-", position, b.Apply("least", position, integer(1))), types.Int)
		return b.Apply("get", values, index)
	})
}

// continuousPercentile interpolates each part of two intervals by itself. For other values it is Spark's.
func continuousPercentile(b *function.Binder) expr.Expr {
	if len(b.WithinGroup) != 1 || !b.WithinGroup[0].Expr.Type().IsAnyInterval() {
		return b.Delegate("percentile_cont")
	}
	key := b.WithinGroup[0]
	all := b.Apply("collect_list", b.Converted(key.Expr, types.FullInterval))
	sorted := b.Apply("sort_array", all, expr.Constant(columnar.BoolValue(!key.Descending)))
	return let(b, unlessEmpty(b, sorted), func(values expr.Expr) expr.Expr {
		at := func(fraction expr.Expr) expr.Expr {
			fraction = b.Converted(fraction, types.Double)
			fraction = required(b, fraction, expr.Not(b.Apply("between", fraction, double(0), double(1))), "the fraction must be between 0 and 1")
			position := b.Apply("*", fraction, b.Apply("-", b.Apply("array_size", values), integer(1)))
			below := b.Converted(b.Apply("floor", position), types.Int)
			above := b.Converted(b.Apply("ceil", position), types.Int)
			low, high := b.Apply("get", values, below), b.Apply("get", values, above)
			return b.Apply("+", low, b.Apply("*", b.Apply("-", high, low), b.Apply("-", position, below)))
		}
		if b.Type(0).Kind != types.KindArray {
			return at(b.Args[0])
		}
		results := b.Apply("transform", b.Args[0], lambda(at))
		return expr.If(expr.IsNull(values), expr.Null(results.Type()), results)
	})
}

// compileSorted sorts arrays of structs by the fields after the first, and keeps that first field.
func compileSorted(*function.Site) (function.Kernel, error) {
	var rows []int32
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		fields, span, order := args[0].Children[0].Children, args[0].Span(i), args[1].Bytes(i)
		rows = rows[:0]
		for row := span.Start(); row < span.End(); row++ {
			rows = append(rows, int32(row))
		}
		slices.SortStableFunc(rows, func(x, y int32) int {
			for k, flags := range order {
				if sign := compareKey(fields[k+1], int(x), int(y), flags); sign != 0 {
					return sign
				}
			}
			return 0
		})
		if len(order) > 0 && order[0]&unique != 0 {
			rows = slices.CompactFunc(rows, func(x, y int32) bool { return compareKey(fields[1], int(x), int(y), 0) == 0 })
		}
		start := out.Children[0].Len()
		out.Children[0].AppendRows(fields[0], rows)
		out.SetList(i, start)
		return nil
	}), nil
}

func compareKey(key *columnar.Vector, x, y int, flags byte) int {
	switch xNull, yNull := key.IsNull(x), key.IsNull(y); {
	case xNull && yNull:
		return 0
	case xNull || yNull:
		if xNull == (flags&nullsFirst != 0) {
			return -1
		}
		return 1
	case flags&descending != 0:
		return columnar.Compare(key, y, key, x)
	}
	return columnar.Compare(key, x, key, y)
}
