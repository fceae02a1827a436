package functions

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func aggregates() []function.Def {
	bitwise := func(name string, empty int64) function.Def {
		return define(name, "x", func(b binder, x []expr.Expr) expr.Expr {
			return b.unsigned(expr.Coalesce(b.Apply(name, x[0]), bigint(empty)))
		})
	}
	extremum := func(name string) function.Def {
		return define(name, "a", func(b binder, x []expr.Expr) expr.Expr {
			return b.shownTo(b.Apply(name, unrounded(x[0])), x[0].Type().Scale)
		})
	}
	groupConcat := define("group_concat", "aa*", bindGroupConcat)
	groupConcat.Clauses = function.TakesWithinGroup
	defs := []function.Def{
		define("sum", "n", func(b binder, x []expr.Expr) expr.Expr { return b.sum(x[0]) }),
		define("avg", "n", func(b binder, x []expr.Expr) expr.Expr {
			return b.divide(b.sum(x[0]), b.Apply("count", b.summand(x[0])))
		}),
		extremum("min"), extremum("max"), same("any_value", "a"), same("approx_count_distinct", "a"),
		same("stddev_pop,stddev,std", "f"), same("stddev_samp", "f"), same("var_pop,variance", "f"), same("var_samp", "f"),
		bitwise("bit_and", -1), bitwise("bit_or", 0), bitwise("bit_xor", 0),
		groupConcat,
	}
	for i := range defs {
		defs[i].Kind = catalyst.AggregateFunction
	}
	for _, name := range []string{"lag", "lead"} {
		def := define(name, "a|ia", func(b binder, x []expr.Expr) expr.Expr {
			if len(x) == 3 {
				values := b.unified([]expr.Expr{x[0], x[2]})
				x[0], x[2] = values[0], values[1]
			}
			return b.Apply(name, x...)
		})
		def.Kind = catalyst.WindowFunction
		defs = append(defs, def)
	}
	return defs
}

// summand returns what is added up for a number. MySQL's sum of integers never overflows a BIGINT.
func (b binder) summand(e expr.Expr) expr.Expr {
	switch {
	case e.Type().Kind == types.KindBigInt:
		return b.Converted(e, unsignedType)
	case b.Distinct:
		return e
	}
	return unrounded(e)
}

func (b binder) sum(e expr.Expr) expr.Expr {
	return b.shownTo(b.Apply("sum", b.summand(e)), e.Type().Scale)
}

// bindGroupConcat takes the values to join, and then the separator.
func bindGroupConcat(b binder, x []expr.Expr) expr.Expr {
	values, separator := x[:len(x)-1], x[len(x)-1]
	order := slices.Clone(b.WithinGroup)
	for _, key := range order {
		b.ExpectOrderable(key.Expr.Type())
		if b.Distinct && !slices.ContainsFunc(values, func(value expr.Expr) bool { return expr.Equal(value, key.Expr) }) {
			b.refuse("DISTINCT with an order by something other than its arguments")
		}
	}
	if b.Distinct {
		// Rows are distinct if their operands are, and MySQL returns them in order.
		for _, value := range values {
			order = append(order, expr.SortKey{Expr: value, NullsFirst: true})
		}
	}
	text := b.text(values[0])
	if len(values) > 1 {
		text = b.text(b.own("concat", values...))
	}
	joined := *b.Apply("listagg", text, separator).(*expr.Aggregate)
	joined.Order = order
	return &joined
}
