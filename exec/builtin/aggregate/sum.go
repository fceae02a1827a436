package aggregate

import (
	"math"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func sums() []function.Def {
	return []function.Def{
		{
			Name:       "sum",
			Usage:      "sum(x)",
			Doc:        "Returns the total of numbers or intervals.",
			Examples:   example("sum(x)", "4, NULL, 9", "13"),
			Bind:       bindSum,
			Accumulate: accumulateSum,
		},
		{
			Name:     "avg",
			Aliases:  []string{"mean"},
			Usage:    "avg(x)",
			Doc:      "Returns the mean of numbers or intervals.",
			Examples: example("avg(x)", "4, NULL, 9", "6.5"),
			Bind:     bindAverage,
		},
		{
			Name:     "try_sum",
			Usage:    "try_sum(x)",
			Doc:      "Is like sum, but gives NULL on overflow.",
			Examples: example("try_sum(x)", "9223372036854775800, 10", "NULL"),
			Bind:     trying("sum"),
		},
		{
			Name:     "try_avg",
			Usage:    "try_avg(x)",
			Doc:      "Is like avg, but gives NULL on overflow.",
			Examples: example("try_avg(x)", "4, 9", "6.5"),
			Bind:     trying("avg"),
		},
	}
}

func trying(name string) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		b.Mode = expr.Try
		return b.Apply(name, b.Args...), nil
	}
}

// expectSummable requires one argument, a number or an interval, and returns its type.
func expectSummable(b *function.Binder) *types.Type {
	b.Arity(1, 1)
	switch t := b.Type(0); {
	case t.IsInterval(), t.IsFullInterval():
		return t
	case t.Kind == types.KindTimestamp:
		b.Cast(0, types.Double)
		return types.Double
	case t.Kind == types.KindFloat:
		return b.Expect(0, types.Double)
	default:
		return b.ExpectNumeric(0)
	}
}

func bindSum(b *function.Binder) (expr.Expr, error) {
	const extraDigits = 10
	t := expectSummable(b)
	if t.IsIntegral() {
		t = types.BigInt
	} else if t.Kind == types.KindDecimal {
		t = types.Decimal(min(t.Precision+extraDigits, types.MaxPrecision), t.Scale)
	}
	return b.Aggregate(t), nil
}

// bindAverage divides a sum by a count, which other aggregates of the query may then share.
func bindAverage(b *function.Binder) (expr.Expr, error) {
	t := expectSummable(b)
	summed := b.Args[0]
	if t.Kind == types.KindBigInt { // the mean exists even if the total overflows
		summed = b.Converted(summed, coerce.DecimalFor(t))
	}
	sum, count := b.Apply("sum", summed), b.Apply("count", b.Args[0])
	switch {
	case t.Kind == types.KindDecimal:
		return b.Apply("decimal average", sum, count, expr.Null(t)), nil
	case t.IsAnyInterval():
		return b.Apply("/", sum, count), nil
	default:
		return b.Apply("/", b.Converted(sum, types.Double), count), nil
	}
}

func accumulateSum(call *expr.Aggregate) (function.Accumulator, error) {
	if call.T.Kind == types.KindDouble {
		return skipNulls(1, new(floatSum))
	}
	if call.T.IsFullInterval() {
		return skipNulls(1, new(intervalSum))
	}
	return skipNulls(1, &exactSum{result: call.T, mode: call.Mode})
}

// negativeZero marks a group that has seen no row. No sum that starts from 0 is ever -0.
const negativeZero = 1 << 63

// A floatSum adds in the order of the rows, so that it rounds as Spark does.
type floatSum struct {
	sums []float64
}

func (s *floatSum) Resize(groups int) {
	s.sums = extendWith(s.sums, groups, math.Float64frombits(negativeZero))
}

func (s *floatSum) Update(groups function.Groups, args []*columnar.Vector) error {
	sums := s.sums
	values := columnar.Values[float64](args[0])
	if groups.Count == 1 {
		sum := sums[0] + 0
		for _, x := range values {
			sum += x
		}
		sums[0] = sum
		return nil
	}
	values = values[:len(groups.IDs)]
	for i, g := range groups.IDs {
		sums[g] += values[i] + 0 // adding 0 turns -0 into 0
	}
	return nil
}

func (s *floatSum) StateTypes() []*types.Type {
	return []*types.Type{types.Double}
}

func (s *floatSum) State(from int, out []*columnar.Vector) error {
	return s.Result(from, out[0])
}

func (s *floatSum) Merge(groups function.Groups, state []*columnar.Vector) error {
	return s.Update(groups, state)
}

func (s *floatSum) Result(from int, out *columnar.Vector) error {
	result := columnar.Values[float64](out)
	for i, sum := range s.sums[from : from+len(result)] {
		result[i] = sum
		if math.Float64bits(sum) == negativeZero {
			out.SetNull(i)
		}
	}
	return nil
}

func (s *floatSum) Size() int64 {
	return sizeOf(s.sums)
}
