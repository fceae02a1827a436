package aggregate

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func positions() []function.Def {
	return []function.Def{
		declarePosition("first", "the first value", example("first(x, true)", "NULL, 4, 9", "4"), "first_value"),
		declarePosition("last", "the last value", example("last(x, true)", "4, 9, NULL", "9"), "last_value"),
		declarePosition("any_value", "one of the values", example("any_value(x, true)", "NULL, 4, 4", "4")),
	}
}

func declarePosition(name, which string, examples []function.Example, aliases ...string) function.Def {
	return function.Def{
		Name:     name,
		Aliases:  aliases,
		Usage:    name + "(x[, ignore_nulls])",
		Doc:      "Returns " + which + ", which may be NULL unless ignore_nulls is true or IGNORE NULLS follows.",
		Examples: examples,
		Clauses:  function.TakesIgnoreNulls,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 2)
			if len(b.Args) == 2 {
				if b.Type(1).Kind != types.KindBoolean {
					b.Mismatch(1, "BOOLEAN")
				}
				b.IgnoreNulls = b.Constant(1).Int != 0 || b.IgnoreNulls
				b.Args = b.Args[:1]
			}
			return b.Aggregate(b.Type(0)), nil
		},
		Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
			return skipNulls(simd.Bit(call.IgnoreNulls), &position{values: newStore(call.T), last: name == "last"})
		},
	}
}

// A position keeps the first or the last value of each group.
type position struct {
	values store
	last   bool
	seen   []bool
}

func (p *position) Resize(groups int) {
	p.values.resize(groups)
	p.seen = memory.ExtendZeroed(p.seen, groups)
}

func (p *position) Update(groups function.Groups, args []*columnar.Vector) error {
	ids, seen := groups.IDs, p.seen
	switch {
	case !p.last:
		if groups.Count == 1 {
			ids = ids[:1]
		}
		for i, g := range ids {
			if !seen[g] {
				p.take(g, args[0], i)
			}
		}
	case groups.Count == 1:
		p.take(0, args[0], len(ids)-1)
	default:
		// Going backwards copies one value for each group in the batch.
		for _, g := range ids {
			seen[g] = false
		}
		for i, g := range slices.Backward(ids) {
			if !seen[g] {
				p.take(g, args[0], i)
			}
		}
	}
	p.values.compact()
	return nil
}

func (p *position) take(g int32, values *columnar.Vector, row int) {
	p.seen[g] = true
	p.values.SetRow(int(g), values, row)
}

func (p *position) StateTypes() []*types.Type {
	return []*types.Type{types.Boolean, p.values.Type}
}

func (p *position) State(from int, out []*columnar.Vector) error {
	copy(columnar.Values[bool](out[0]), p.seen[from:])
	nullUnless(p.seen[from:], out[0])
	return p.Result(from, out[1])
}

func (p *position) Merge(groups function.Groups, state []*columnar.Vector) error {
	return p.Update(groups, state[1:])
}

func (p *position) Result(from int, out *columnar.Vector) error {
	p.values.show(from, out)
	return nil
}

func (p *position) Size() int64 {
	return p.values.Size() + sizeOf(p.seen)
}
