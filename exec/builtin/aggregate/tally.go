package aggregate

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/internal/memory"
)

func tallies() []function.Def {
	return []function.Def{
		{
			Name:     "collect_set",
			Usage:    "collect_set(x)",
			Doc:      "Returns an array of the distinct values that are not NULL, in no promised order.",
			Examples: example("sort_array(collect_set(x))", "9, NULL, 4, 9", "[4,9]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				if b.Type(0).Contains(types.KindMap) {
					b.Fail("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "values of type %s cannot be compared", b.Type(0).SQL())
				}
				return b.Aggregate(types.Array(b.Type(0))), nil
			},
			Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
				return skipNulls(1, new(newTally(call.T.Elem, false)))
			},
		},
		{
			Name:     "mode",
			Usage:    "mode(x[, deterministic]), or mode() WITHIN GROUP (ORDER BY x)",
			Doc:      "Returns the most frequent value. A tie always goes to the least, or with DESC to the greatest.",
			Examples: example("mode(x)", "9, NULL, 4, NULL, 9, NULL", "9"),
			Clauses:  function.TakesWithinGroup,
			Bind:     bindMode,
			Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
				return skipNulls(1, &mode{tally: newTally(call.T, true), tie: direction(constantOf(call, 1).Int)})
			},
		},
	}
}

// bindMode binds to the value, and the direction that wins a tie.
func bindMode(b *function.Binder) (expr.Expr, error) {
	b.Arity(0, 2)
	tie := least
	switch {
	case b.Distinct:
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED", "does not take DISTINCT")
	case len(b.Args) == 0:
		key := takeOrder(b)
		b.ExpectOrderable(key.Expr.Type())
		b.Args = []expr.Expr{key.Expr}
		if key.Descending {
			tie = greatest
		}
	case len(b.WithinGroup) > 0:
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS", "takes an argument or WITHIN GROUP, but not both")
	case len(b.Args) == 2 && b.Type(1).Kind != types.KindBoolean:
		b.Fail("UNEXPECTED_INPUT_TYPE", "argument 2 must be a BOOLEAN, but is %s", b.Type(1).SQL())
	case len(b.Args) == 2:
		requireConstant(b, 1, types.Boolean)
	}
	b.Args = []expr.Expr{b.Args[0], expr.Int(types.Int, int64(tie))}
	return b.Aggregate(b.Type(0)), nil
}

// A tally keeps the distinct values of each group, as the entries of one table of groups and values.
// Its partial state is an array of the values, and one of their counts if it is counted.
type tally struct {
	table   *hashtable.Table
	counted bool
	counts  []int64
	groups  int
	// sorted has the entries in the order of their groups, or is nil if it is out of date.
	sorted []int32
	grouping

	ids, entries    []int32
	owners, weights columnar.Vector
	values          columnar.Vector
}

func newTally(t *types.Type, counted bool) tally {
	return tally{table: hashtable.New([]*types.Type{types.Int, t}), counted: counted}
}

func (t *tally) column() *columnar.Vector {
	return t.table.Keys().Columns[1]
}

func (t *tally) Resize(groups int) {
	if groups == 0 {
		t.table.Reset(0)
		t.counts = t.counts[:0]
	}
	t.groups, t.sorted = groups, nil
}

// insert returns the entry of each value.
func (t *tally) insert(ids []int32, values *columnar.Vector) []int32 {
	columnar.Wrap(&t.owners, types.Int, ids)
	t.entries = memory.Reuse(t.entries, len(ids))
	t.sorted = nil
	t.table.Insert(t.entries, []*columnar.Vector{&t.owners, values})
	if t.counted {
		t.counts = memory.ExtendZeroed(t.counts, t.table.Len())
	}
	return t.entries
}

func (t *tally) Update(groups function.Groups, args []*columnar.Vector) error {
	if entries := t.insert(groups.IDs, args[0]); t.counted {
		for _, entry := range entries {
			t.counts[entry]++
		}
	}
	return nil
}

func (t *tally) Merge(groups function.Groups, state []*columnar.Vector) error {
	t.values.Reset(t.column().Type, 0)
	appendElements(&t.values, state[0])
	t.ids = memory.Reuse(t.ids, t.values.Len())
	spreadGroups(t.ids, groups.IDs, state[0])
	if t.counted {
		t.weights.Reset(types.BigInt, 0)
		appendElements(&t.weights, state[1])
	}
	// A batch at a time, so that the slots that are fetched ahead are still in the cache.
	var some columnar.Vector
	for from := 0; from < len(t.ids); from += columnar.BatchSize {
		to := min(from+columnar.BatchSize, len(t.ids))
		some.Slice(&t.values, from, to)
		if entries := t.insert(t.ids[from:to], &some); t.counted {
			for i, count := range columnar.Values[int64](&t.weights)[from:to] {
				t.counts[entries[i]] += count
			}
		}
	}
	return nil
}

// entriesOf returns the entries of n groups from the given one.
func (t *tally) entriesOf(from, n int) []int32 {
	if t.sorted == nil {
		owners := labels{ids: columnar.Values[int32](t.table.Keys().Columns[0])}
		t.measure(t.groups, owners)
		t.sorted = t.order(owners)
	}
	return t.sorted[t.starts[from]:t.starts[from+n]]
}

func (t *tally) StateTypes() []*types.Type {
	if t.counted {
		return []*types.Type{types.Array(t.column().Type), types.Array(types.BigInt)}
	}
	return []*types.Type{types.Array(t.column().Type)}
}

func (t *tally) State(from int, out []*columnar.Vector) error {
	entries := t.entriesOf(from, out[0].Len())
	columnar.Wrap(&t.weights, types.BigInt, t.counts)
	for i, column := range []*columnar.Vector{t.column(), &t.weights}[:len(out)] {
		out[i].Children[0].Take(column, entries)
		if err := t.setLists(from, out[i], true); err != nil {
			return err
		}
	}
	return nil
}

// Result sorts small sets, as Spark's hash set happens to do for small numbers.
func (t *tally) Result(from int, out *columnar.Vector) error {
	const smallSet = 16
	values := t.column()
	for i := range out.Len() {
		if entries := t.entriesOf(from+i, 1); len(entries) <= smallSet {
			slices.SortFunc(entries, func(a, b int32) int { return columnar.Compare(values, int(a), values, int(b)) })
		}
	}
	out.Children[0].Take(values, t.entriesOf(from, out.Len()))
	return t.setLists(from, out, false)
}

func (t *tally) Size() int64 {
	return t.table.Size() + sizeOf(t.counts) + sizeOf(t.sorted) + sizeOf(t.starts) + sizeOf(t.next) + t.values.Size()
}

type mode struct {
	tally
	tie direction
}

func (m *mode) Result(from int, out *columnar.Vector) error {
	values := m.column()
	for i := range out.Len() {
		entries := m.entriesOf(from+i, 1)
		if len(entries) == 0 {
			out.SetNull(i)
			continue
		}
		best := entries[0]
		for _, entry := range entries[1:] {
			if lead := m.counts[entry] - m.counts[best]; lead > 0 || lead == 0 && columnar.Compare(values, int(entry), values, int(best))*int(m.tie) > 0 {
				best = entry
			}
		}
		out.SetRow(i, values, int(best))
	}
	return nil
}
