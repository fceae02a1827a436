package aggregate

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func counts() []function.Def {
	return []function.Def{
		{
			Name:       "count",
			Usage:      "count(* | x[, ...])",
			Doc:        "Returns the number of rows, or of those in which no argument is NULL.",
			Examples:   example("count(x)", "4, NULL, 9", "2"),
			Bind:       bindCount,
			Accumulate: func(*expr.Aggregate) (function.Accumulator, error) { return new(counter), nil },
		},
		{
			Name:     "count_if",
			Usage:    "count_if(condition)",
			Doc:      "Returns the number of rows for which the condition is true.",
			Examples: example("count_if(x > 5)", "4, NULL, 9", "1"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				b.Expect(0, types.Boolean)
				return b.Aggregate(types.BigInt), nil
			},
			Accumulate: func(*expr.Aggregate) (function.Accumulator, error) { return skipNulls(1, new(trueCounter)) },
		},
	}
}

func bindCount(b *function.Binder) (expr.Expr, error) {
	if len(b.Args) == 1 && !b.Distinct {
		if literal, ok := b.Args[0].(*expr.Literal); ok && !literal.Value.Null {
			b.Args = nil
		}
	}
	return b.Aggregate(types.BigInt), nil
}

// hasFewGroups reports whether a batch gains from being summed in registers.
func hasFewGroups(groups function.Groups) bool {
	return groups.Count <= simd.FewGroups && len(groups.IDs) >= 64
}

type counter struct {
	counts []int64
	valid  columnar.Bitmap
	ones   []int32
}

func (c *counter) Resize(groups int) {
	c.counts = memory.ExtendZeroed(c.counts, groups)
}

func (c *counter) Update(groups function.Groups, args []*columnar.Vector) error {
	counts, n := c.counts, len(groups.IDs)
	switch valid := allValid(&c.valid, args); {
	case groups.Count == 1 && valid == nil:
		counts[0] += int64(n)
	case groups.Count == 1:
		counts[0] += int64(valid.Count(n))
	case valid != nil:
		for i, g := range groups.IDs {
			counts[g] += int64(valid[i>>6] >> (i & 63) & 1)
		}
	case hasFewGroups(groups):
		c.ones = extendWith(c.ones, max(n, len(c.ones)), 1)
		var sums [simd.FewGroups]int64
		simd.SumByGroup(&sums, groups.Count, groups.IDs, c.ones)
		for g, sum := range sums[:groups.Count] {
			counts[g] += sum
		}
	default:
		for _, g := range groups.IDs {
			counts[g]++
		}
	}
	return nil
}

func (c *counter) StateTypes() []*types.Type {
	return []*types.Type{types.BigInt}
}

func (c *counter) State(from int, out []*columnar.Vector) error {
	return c.Result(from, out[0])
}

func (c *counter) Merge(groups function.Groups, state []*columnar.Vector) error {
	counts := c.counts
	for i, partial := range columnar.Values[int64](state[0]) {
		counts[groups.IDs[i]] += partial
	}
	return nil
}

func (c *counter) Result(from int, out *columnar.Vector) error {
	copy(columnar.Values[int64](out), c.counts[from:])
	return nil
}

func (c *counter) Size() int64 {
	return sizeOf(c.counts)
}

type trueCounter struct{ counter }

func (c *trueCounter) Update(groups function.Groups, args []*columnar.Vector) error {
	flags := columnar.Values[bool](args[0])
	if groups.Count == 1 {
		total := 0
		for _, flag := range flags {
			total += simd.Bit(flag)
		}
		c.counts[0] += int64(total)
		return nil
	}
	for i, g := range groups.IDs {
		c.counts[g] += int64(simd.Bit(flags[i]))
	}
	return nil
}
