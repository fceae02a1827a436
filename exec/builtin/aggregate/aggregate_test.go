package aggregate

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

var registry = function.NewRegistry(Functions(), eval.NewEvaluator)

// A trial is one call over some rows.
type trial struct {
	*testing.T
	call   *expr.Aggregate
	rows   columnar.Batch
	ids    []int32
	groups int
}

// newTrial binds a call, with literals for the arguments that are constant.
func newTrial(t *testing.T, name string, ids []int32, groups int, args ...*columnar.Vector) *trial {
	invocation := &catalyst.Invocation{Name: name, Session: &catalyst.Session{}}
	for _, arg := range args {
		if arg.Const {
			invocation.Args = append(invocation.Args, expr.Constant(arg.Value(0)))
		} else {
			invocation.Args = append(invocation.Args, expr.NewColumn("c", arg.Type))
		}
	}
	bound, err := registry.Bind(invocation)
	if err != nil {
		t.Fatal(err)
	}
	tr := &trial{T: t, call: bound.(*expr.Aggregate), rows: columnar.Batch{Rows: len(ids)}, ids: ids, groups: groups}
	for _, arg := range tr.call.Args {
		if literal, ok := arg.(*expr.Literal); ok {
			tr.rows.Columns = append(tr.rows.Columns, literal.Value.Repeat(len(ids)))
		} else {
			tr.rows.Columns = append(tr.rows.Columns, args[slices.Index(invocation.Args, arg)])
		}
	}
	return tr
}

func (tr *trial) check(err error) {
	if err != nil {
		tr.Fatalf("%s: %v", tr.call, err)
	}
}

func (tr *trial) start() function.Accumulator {
	accumulator, err := registry.Lookup(tr.call.Name).Accumulate(tr.call)
	tr.check(err)
	accumulator.Resize(tr.groups)
	return accumulator
}

// run adds the rows in batches of the given size: directly, or through the partial state of each.
func (tr *trial) run(size int, merged bool) (*columnar.Vector, error) {
	final, partial := tr.start(), tr.start()
	for from := 0; from < len(tr.ids); from += size {
		var batch columnar.Batch
		to := min(from+size, len(tr.ids))
		batch.Slice(&tr.rows, from, to)
		groups := function.Groups{IDs: tr.ids[from:to], Count: tr.groups}
		if !merged {
			tr.check(final.Update(groups, batch.Columns))
			_ = final.Result(0, columnar.NewVector(tr.call.T, tr.groups)) // must leave the state as it is
			continue
		}
		partial.Resize(0)
		partial.Resize(tr.groups)
		tr.check(partial.Update(groups, batch.Columns))
		for g := range tr.groups {
			state := columnar.NewBatch(partial.StateTypes()).Columns
			for _, column := range state {
				column.Grow(1)
			}
			tr.check(partial.State(g, state))
			tr.check(final.Merge(function.Groups{IDs: []int32{int32(g)}, Count: tr.groups}, state))
		}
	}
	out := columnar.NewVector(tr.call.T, tr.groups)
	return out, final.Result(0, out)
}

// alone returns the result for the rows of one group, given one at a time.
func (tr *trial) alone(g int) columnar.Value {
	var rows []int32
	for row, id := range tr.ids {
		if int(id) == g {
			rows = append(rows, int32(row))
		}
	}
	one := trial{T: tr.T, call: tr.call, ids: make([]int32, len(rows)), groups: 1}
	accumulator := one.start()
	for i := range rows {
		one.rows.Take(&tr.rows, rows[i:i+1])
		tr.check(accumulator.Update(function.Groups{IDs: one.ids[:1], Count: 1}, one.rows.Columns))
	}
	out := columnar.NewVector(tr.call.T, 1)
	tr.check(accumulator.Result(0, out))
	return out.Value(0)
}

const testRows = 600

// randomGroups leaves the last of several groups empty.
func randomGroups(r *rand.Rand, groups int) []int32 {
	ids := make([]int32, testRows)
	for i := range ids {
		ids[i] = int32(r.IntN(max(groups-1, 1)))
	}
	return ids
}

func column(r *rand.Rand, t *types.Type, value func() columnar.Value) *columnar.Vector {
	v := columnar.NewVector(t, 0)
	nulls := r.IntN(2)
	for range testRows {
		v.AppendValue(value())
		if r.IntN(5) < nulls {
			v.SetNull(v.Len() - 1)
		}
	}
	return v
}

func TestBatchesGroupsAndMergesAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, groups := range []int{1, 4, 40} {
		ints := column(r, types.Int, func() columnar.Value { return columnar.Value{Int: r.Int64N(60) - 30} })
		longs := column(r, types.BigInt, func() columnar.Value { return columnar.Value{Int: r.Int64N(1000)} })
		doubles := column(r, types.Double, func() columnar.Value { return columnar.Value{Float: r.NormFloat64()} })
		others := column(r, types.Double, func() columnar.Value { return columnar.Value{Float: r.Float64()} })
		flags := column(r, types.Boolean, func() columnar.Value { return columnar.Value{Int: r.Int64N(2)} })
		texts := column(r, types.String, func() columnar.Value { return columnar.Value{Text: fmt.Sprint(r.IntN(50))} })
		arrays := column(r, types.Array(types.Int), func() columnar.Value {
			return columnar.Value{Elems: []columnar.Value{ints.Value(r.IntN(testRows)), ints.Value(r.IntN(testRows))}}
		})
		fraction := columnar.DoubleValue(0.3).Repeat(testRows)
		for _, c := range []struct {
			names string
			args  []*columnar.Vector
		}{
			{"count sum min max bit_and bit_or bit_xor mode collect_list approx_count_distinct", []*columnar.Vector{ints}},
			{"sum max bit_xor median bitmap_construct_agg", []*columnar.Vector{longs}},
			{"sum min max median stddev skewness kurtosis collect_list", []*columnar.Vector{doubles}},
			{"count corr covar_samp regr_intercept", []*columnar.Vector{doubles, others}},
			{"count_if bool_and bool_or", []*columnar.Vector{flags}},
			{"min max first last listagg mode collect_set", []*columnar.Vector{texts}},
			{"min last collect_list mode", []*columnar.Vector{arrays}},
			{"min_by max_by", []*columnar.Vector{texts, ints}},
			{"percentile approx_percentile", []*columnar.Vector{ints, fraction}},
			{"percentile", []*columnar.Vector{doubles, fraction, longs}},
		} {
			for name := range strings.FieldsSeq(c.names) {
				newTrial(t, name, randomGroups(r, groups), groups, c.args...).compareRuns()
			}
		}
	}
}

func (tr *trial) compareRuns() {
	for _, merged := range []bool{false, true} {
		got, err := tr.run(200, merged)
		tr.check(err)
		for g := range tr.groups {
			x := got.Value(g)
			want := tr.alone(g)
			if math.Abs(x.Float-want.Float) < 1e-9 {
				x.Float = want.Float
			}
			if !x.Identical(want) {
				tr.Fatalf("%s, group %d of %d, merged %v: got %v, want %v", tr.call, g, tr.groups, merged, x, want)
			}
		}
	}
}

func TestSumsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	wide := types.Decimal(types.MaxPrecision, 0)
	for width := 1; width <= 126; width++ {
		for _, groups := range []int{1, 3, 20} {
			values := column(r, wide, func() columnar.Value {
				x := decimal.Int128{Lo: r.Uint64(), Hi: r.Int64()}.Big()
				unscaled, _ := decimal.FromBig(x.Rsh(x, uint(127-width)))
				return columnar.Value{Decimal: unscaled}
			})
			tr := newTrial(t, "sum", randomGroups(r, groups), groups+width%2, values)
			want := make([]big.Int, tr.groups)
			allFit := true
			for i, g := range tr.ids {
				_, fits := decimal.FromBig(want[g].Add(&want[g], values.Value(i).Decimal.Big()))
				allFit = allFit && fits
			}
			got, err := tr.run(100, width%4 < 2)
			if !allFit {
				if sqlerr.ClassOf(err) != "ARITHMETIC_OVERFLOW" {
					t.Fatalf("sums of %d bits overflow, but fail with %v", width, err)
				}
				continue
			}
			tr.check(err)
			for g := range tr.groups {
				if got.Value(g).Decimal.Big().Cmp(&want[g]) != 0 || got.IsNull(g) == slices.Contains(tr.ids, int32(g)) {
					t.Fatalf("sum of %d bits, group %d of %d: got %v, want %v", width, g, tr.groups, got.Value(g), &want[g])
				}
			}
		}
	}
}

func TestMarkersAreValuesToo(t *testing.T) {
	for _, c := range []struct {
		name     string
		in, want columnar.Value
	}{
		{"min", columnar.IntValue(types.BigInt, math.MaxInt64), columnar.IntValue(types.BigInt, math.MaxInt64)},
		{"max", columnar.IntValue(types.Int, math.MinInt32), columnar.IntValue(types.Int, math.MinInt32)},
		{"sum", columnar.IntValue(types.BigInt, math.MinInt64), columnar.IntValue(types.BigInt, math.MinInt64)},
		{"sum", columnar.IntValue(types.BigInt, 0), columnar.IntValue(types.BigInt, 0)},
		{"sum", columnar.DoubleValue(math.Copysign(0, -1)), columnar.DoubleValue(0)},
	} {
		for groups := 1; groups <= 2; groups++ {
			got, err := newTrial(t, c.name, []int32{0}, groups, c.in.Vector()).run(1, true)
			if err != nil || !got.Value(0).Identical(c.want) || got.NullCount() != groups-1 {
				t.Errorf("%s of %v in %d groups: got %v, %v", c.name, c.in, groups, got.Value(0), err)
			}
		}
	}
}

func TestSelectRanks(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{1, 13, 500, 30000} {
		for _, distinct := range []int64{1, 3, 1000, math.MaxInt64} {
			keys := make([]int64, n)
			for i := range keys {
				keys[i] = math.MaxInt64 - r.Int64N(distinct)
			}
			sorted := slices.Sorted(slices.Values(keys))
			ranks := slices.Sorted(slices.Values([]int{0, r.IntN(n), n / 2, n - 1}))
			selectRanks(keys, ranks)
			for _, rank := range ranks {
				if keys[rank] != sorted[rank] {
					t.Errorf("rank %d of %d keys, %d distinct, is wrong", rank, n, distinct)
				}
			}
		}
	}
}

func TestQuantileSketchKeepsItsAccuracy(t *testing.T) {
	const rows, accuracy = 3 * maxPending, 100
	values := columnar.NewVector(types.Int, 0)
	for _, x := range rand.New(rand.NewPCG(7, 8)).Perm(rows) {
		columnar.Append(values, int32(x))
	}
	for _, fraction := range []float64{0, 0.1, 0.5, 0.97} {
		tr := newTrial(t, "approx_percentile", make([]int32, rows), 1, values,
			columnar.DoubleValue(fraction).Repeat(rows), columnar.IntValue(types.BigInt, accuracy).Repeat(rows))
		for _, partials := range []int{2, 37} {
			got, err := tr.run(rows/partials, true)
			if err != nil || math.Abs(float64(got.Value(0).Int)-fraction*rows) > rows/accuracy {
				t.Errorf("fraction %v of %d rows in %d parts: got %d, %v", fraction, rows, partials, got.Value(0).Int, err)
			}
		}
	}
}
