package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A bound percentile has these arguments.
const (
	valueArg = iota
	fractionsArg
	descendingArg
	frequencyArg // optional
)

func percentiles() []function.Def {
	const rows = "10, 40, 20, NULL, 30"
	return []function.Def{
		{
			Name:       "percentile",
			Usage:      "percentile(x, fraction | fractions[, frequency])",
			Doc:        "Returns the exact value that a fraction of the rows lie below, interpolating between two. A row counts frequency times.",
			Examples:   example("percentile(x, array(0.25, 1))", rows, "[17.5,40.0]"),
			Bind:       bindPercentile,
			Accumulate: accumulatePercentile(true),
		},
		{
			Name:     "median",
			Usage:    "median(x)",
			Doc:      "Returns the middle value, or the mean of the middle two.",
			Examples: example("median(x)", rows, "25.0"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				return b.Apply("percentile", b.Args[0], expr.Constant(columnar.DoubleValue(0.5))), nil
			},
		},
		{
			Name:       "percentile_cont",
			Usage:      "percentile_cont(fraction) WITHIN GROUP (ORDER BY x)",
			Doc:        "Returns the value at a fraction of the order, interpolating between two.",
			Examples:   example("percentile_cont(0.25) WITHIN GROUP (ORDER BY x DESC)", rows, "32.5"),
			Clauses:    function.TakesWithinGroup,
			Bind:       bindOrderedPercentile,
			Accumulate: accumulatePercentile(true),
		},
		{
			Name:       "percentile_disc",
			Usage:      "percentile_disc(fraction) WITHIN GROUP (ORDER BY x)",
			Doc:        "Returns the first value at or past a fraction of the order.",
			Examples:   example("percentile_disc(0.3) WITHIN GROUP (ORDER BY x)", rows, "20.0"),
			Clauses:    function.TakesWithinGroup,
			Bind:       bindOrderedPercentile,
			Accumulate: accumulatePercentile(false),
		},
	}
}

func bindPercentile(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	b.Args = slices.Insert(b.Args, descendingArg, expr.Expr(expr.False))
	if len(b.Args) > frequencyArg {
		b.ExpectIntegral(frequencyArg)
		b.Cast(frequencyArg, types.BigInt)
	}
	return bindExactPercentile(b), nil
}

func bindOrderedPercentile(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 1)
	key := takeOrder(b)
	b.Args = []expr.Expr{key.Expr, b.Args[0], expr.Constant(columnar.BoolValue(key.Descending))}
	return bindExactPercentile(b), nil
}

func bindExactPercentile(b *function.Binder) expr.Expr {
	b.NarrowInterval(valueArg)
	switch b.Type(valueArg).Kind {
	case types.KindYearMonthInterval:
		return bindFractions(b, types.YearMonthInterval)
	case types.KindDayTimeInterval:
		return bindFractions(b, types.DayTimeInterval)
	default:
		b.ExpectNumeric(valueArg)
		return bindFractions(b, types.Double)
	}
}

// expectMeasurable requires the first argument to be a number, a date, a timestamp or an interval, and returns its type.
func expectMeasurable(b *function.Binder) *types.Type {
	b.NarrowInterval(0)
	if t := b.Type(0); t.IsDatetime() || t.IsInterval() {
		return t
	}
	return b.ExpectNumeric(0)
}

// narrowDecimals makes the first argument one whose values have 64-bit keys.
func narrowDecimals(b *function.Binder) {
	if b.Type(0).Precision > decimal.MaxNarrowDigits {
		b.Cast(0, types.Double)
	}
}

// bindFractions checks the fractions, and returns the call that gives a result of type t for each.
func bindFractions(b *function.Binder, t *types.Type) expr.Expr {
	narrowDecimals(b)
	wanted := types.Double
	if b.Type(fractionsArg).Kind == types.KindArray {
		wanted, t = types.Array(wanted), types.Array(t)
	}
	for _, fraction := range fractionsOf(requireConstant(b, fractionsArg, wanted)) {
		if fraction.Null {
			b.Fail("DATATYPE_MISMATCH.UNEXPECTED_NULL", "a fraction must not be NULL")
		}
		if !(fraction.Float >= 0 && fraction.Float <= 1) {
			b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "a fraction must be from 0 to 1, but is %v", fraction.Float)
		}
	}
	return b.Aggregate(t)
}

func fractionsOf(value columnar.Value) []columnar.Value {
	if value.Type.Kind == types.KindArray {
		return value.Elems
	}
	return []columnar.Value{value}
}

// resultRows returns where the results for row i of out go: to that row, or to so many new elements of it.
func resultRows(out *columnar.Vector, i, fractions int) (results *columnar.Vector, first int) {
	if out.Type.Kind != types.KindArray {
		return out, i
	}
	first = out.Children[0].Grow(fractions)
	out.SetList(i, first)
	return out.Children[0], first
}

// A percentile collects the ordered keys of values, and their frequencies if there are any.
type percentile struct {
	collector
	t                        *types.Type
	fractions                []columnar.Value
	interpolates, descending bool

	keys          []int64
	view          columnar.Vector
	ranks, sorted []int
	weighted      []weighted
}

// A weighted is a key, and the number of rows that it stands for or, once sorted, that it ends.
type weighted struct{ key, rows int64 }

func accumulatePercentile(interpolates bool) func(*expr.Aggregate) (function.Accumulator, error) {
	return func(call *expr.Aggregate) (function.Accumulator, error) {
		return skipNulls(len(call.Args), &percentile{
			collector:    newCollector(slices.Repeat([]*types.Type{types.BigInt}, len(call.Args)-descendingArg)...),
			t:            call.Args[valueArg].Type(),
			fractions:    fractionsOf(constantOf(call, fractionsArg)),
			interpolates: interpolates,
			descending:   constantOf(call, descendingArg).Int != 0,
		})
	}
}

func (p *percentile) Update(groups function.Groups, args []*columnar.Vector) error {
	p.keys = appendOrdered(p.keys[:0], args[valueArg])
	columnar.Wrap(&p.view, types.BigInt, p.keys)
	columns := [2]*columnar.Vector{&p.view}
	if len(args) > frequencyArg {
		columns[1] = args[frequencyArg]
		if lowest := slices.Min(columnar.Values[int64](columns[1])); lowest < 0 {
			return sqlerr.New("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "percentile: a frequency is %d, but must not be negative", lowest)
		}
	}
	return p.collector.Update(groups, columns[:])
}

func (p *percentile) Result(from int, out *columnar.Vector) error {
	p.group()
	for i := range out.Len() {
		start, end := p.rows(from + i)
		keys := columnar.Values[int64](p.Columns[0])[start:end]
		count := end - start
		if len(p.Columns) > 1 {
			count = p.weigh(keys, columnar.Values[int64](p.Columns[1])[start:end])
		}
		switch {
		case count < 0:
			return sqlerr.New("ARITHMETIC_OVERFLOW", "percentile: the sum of the frequencies overflows BIGINT")
		case count == 0 || len(p.fractions) == 0:
			out.SetNull(i)
		default:
			results, first := resultRows(out, i, len(p.fractions))
			p.setResults(results, first, keys, count)
		}
	}
	return nil
}

// weigh sorts keys with their frequencies, and returns the sum of those, or -1 if it overflows.
func (p *percentile) weigh(keys, frequencies []int64) int {
	p.weighted = p.weighted[:0]
	for i, key := range keys {
		p.weighted = append(p.weighted, weighted{key, frequencies[i]})
	}
	slices.SortFunc(p.weighted, func(a, b weighted) int { return cmp.Compare(a.key, b.key) })
	var total int64
	for i := range p.weighted {
		total += p.weighted[i].rows
		if total < 0 {
			return -1
		}
		p.weighted[i].rows = total
	}
	return int(total)
}

// position returns the rank, from 0, of a fraction of count rows. It lies between two if it is not whole.
func (p *percentile) position(fraction float64, count int) float64 {
	if p.interpolates {
		return float64(count-1) * fraction
	}
	return max(math.Ceil(float64(count)*fraction)-1, 0)
}

// setResults sets a row of out for each fraction, from first.
func (p *percentile) setResults(out *columnar.Vector, first int, keys []int64, count int) {
	p.ranks = p.ranks[:0]
	for _, fraction := range p.fractions {
		position := p.position(fraction.Float, count)
		lower := min(int(position), count-1)
		higher := min(int(math.Ceil(position)), count-1)
		if p.descending {
			lower, higher = count-1-lower, count-1-higher
		}
		p.ranks = append(p.ranks, lower, higher)
	}
	if len(p.Columns) == 1 {
		p.sorted = append(p.sorted[:0], p.ranks...)
		slices.Sort(p.sorted)
		selectRanks(keys, p.sorted)
	}
	for k, fraction := range p.fractions {
		lower, higher := p.keyAt(keys, p.ranks[2*k]), p.keyAt(keys, p.ranks[2*k+1])
		if !p.interpolates && p.t.IsInterval() {
			setOrdered(out, first+k, lower)
			continue
		}
		x := orderedToFloat(p.t, lower)
		if position := float64(p.position(fraction.Float, count)); lower != higher {
			x = float64((math.Ceil(position)-position)*x) + float64((position-math.Floor(position))*orderedToFloat(p.t, higher))
		}
		setFloat(out, first+k, x)
	}
}

func (p *percentile) keyAt(keys []int64, rank int) int64 {
	if len(p.Columns) == 1 {
		return keys[rank]
	}
	at, _ := slices.BinarySearchFunc(p.weighted, int64(rank+1), func(w weighted, rows int64) int { return cmp.Compare(w.rows, rows) })
	return p.weighted[at].key
}
