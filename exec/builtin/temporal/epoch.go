package temporal

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

func epochFunctions() []function.Def {
	return []function.Def{
		{
			Name: "unix_date", Usage: "unix_date(date)", Infallible: true,
			Doc:      "Returns the days since 1970-01-01.",
			Examples: function.Shows("unix_date(DATE '1970-02-01')", "31"),
			Bind:     only(types.Date, types.Int), Compile: function.Stateless(retype),
		}, {
			Name: "date_from_unix_date", Usage: "date_from_unix_date(days)", Infallible: true,
			Doc:       "Returns the date that is days after 1970-01-01.",
			Examples:  function.Shows("date_from_unix_date(-1)", "1969-12-31"),
			Overloads: []function.Overload{{Params: function.Takes(types.Int), Result: types.Date, Kernel: retype}},
		},
		sinceEpoch("seconds", "61", func(out, in []int64) {
			for i, instant := range in {
				out[i] = datetime.FloorDiv(instant, datetime.MicrosPerSecond)
			}
		}),
		sinceEpoch("millis", "61500", func(out, in []int64) {
			for i, instant := range in {
				out[i] = datetime.FloorDiv(instant, datetime.MicrosPerMilli)
			}
		}),
		sinceEpoch("micros", "61500000", func(out, in []int64) { copy(out, in) }),
		{
			// Unlike unix_seconds, it rounds towards zero.
			Name: "whole_seconds", Hidden: true, Infallible: true,
			Bind: func(b *function.Binder) (expr.Expr, error) { return b.Call(types.BigInt), nil },
			Compile: function.Stateless(function.Unary(nil, nil, func(out, in []int64) {
				for i, instant := range in {
					out[i] = instant / datetime.MicrosPerSecond
				}
			}).Kernel),
		},
		afterEpoch("seconds", "2000000", datetime.MicrosPerSecond),
		afterEpoch("millis", "2000", datetime.MicrosPerMilli),
		afterEpoch("micros", "2", 1),
	}
}

// only binds a function whose one argument is never cast from another type.
func only(param, result *types.Type) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		if b.Type(0).Kind != param.Kind && b.Type(0).Kind != types.KindNull {
			b.Mismatch(0, param.SQL())
		}
		b.Cast(0, param)
		return b.Call(result), nil
	}
}

func retype(out *columnar.Vector, args []*columnar.Vector) error {
	copy(out.Slots(), args[0].Slots())
	return nil
}

func sinceEpoch(units, want string, loop func(out, in []int64)) function.Def {
	name := "unix_" + units
	return function.Def{
		Name: name, Usage: name + "(timestamp)", Infallible: true,
		Doc:       "Returns the " + units + " since 1970-01-01 00:00:00 UTC, rounded down.",
		Examples:  function.Shows(name+"(TIMESTAMP '1970-01-01 00:01:01.5Z')", want),
		Bind:      only(types.Timestamp, types.BigInt),
		Overloads: []function.Overload{function.Unary(types.Timestamp, types.BigInt, loop)},
	}
}

func afterEpoch(units, want string, micros int64) function.Def {
	name := "timestamp_" + units
	return function.Def{
		Name: name, Usage: name + "(" + units + ")",
		Doc:      "Returns the instant that is this many " + units + " after 1970-01-01 00:00:00 UTC.",
		Examples: function.Shows("unix_micros("+name+"(2))", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			switch t := b.Type(0); {
			case t.IsIntegral() || t.Kind == types.KindNull:
				b.Cast(0, types.BigInt)
			case micros != datetime.MicrosPerSecond:
				b.Mismatch(0, "an integer")
			case !t.IsNumeric():
				b.Mismatch(0, "a number")
			case t.IsFloating():
				b.Cast(0, types.Double)
			}
			return b.Call(types.Timestamp), nil
		},
		Compile: func(site *function.Site) (function.Kernel, error) {
			switch site.Args[0].Type().Kind {
			case types.KindDouble:
				return function.EachRow(fromDoubleSeconds), nil
			case types.KindDecimal:
				return function.EachRow(fromDecimalSeconds), nil
			}
			least, most := math.MinInt64/micros, math.MaxInt64/micros
			return func(out *columnar.Vector, args []*columnar.Vector) error {
				results := columnar.Values[int64](out)
				for i, count := range columnar.Values[int64](args[0]) {
					results[i] = count * micros
					if (count < least || count > most) && fails(out, i, false) {
						return datetimeOverflow(site)
					}
				}
				return nil
			}, nil
		},
	}
}

func fromDoubleSeconds(out *columnar.Vector, args []*columnar.Vector, i int) error {
	seconds := columnar.Values[float64](args[0])[i]
	micros, fits := truncated(seconds * datetime.MicrosPerSecond)
	switch {
	case math.IsNaN(seconds) || math.IsInf(seconds, 0):
		out.SetNull(i)
	case !fits && seconds < 0:
		micros = math.MinInt64
	case !fits:
		micros = math.MaxInt64
	}
	columnar.Values[int64](out)[i] = micros
	return nil
}

func fromDecimalSeconds(out *columnar.Vector, args []*columnar.Vector, i int) error {
	seconds := args[0].Decimal(i)
	scale := args[0].Type.Scale
	wide, ok := seconds.Rescale(scale, 6, decimal.HalfUp)
	back, _ := wide.Rescale(6, scale, decimal.HalfUp)
	micros, fits := wide.Int64()
	if !ok || !fits || back != seconds {
		return sqlerr.New("DATETIME_OVERFLOW", "%s seconds is not a whole number of microseconds within the range of TIMESTAMP",
			decimal.Format(seconds, scale))
	}
	columnar.Values[int64](out)[i] = micros
	return nil
}
