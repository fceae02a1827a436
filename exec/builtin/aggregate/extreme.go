package aggregate

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A direction is the sign of the comparison by which one value beats another.
type direction int

const (
	least    direction = -1
	greatest direction = 1
)

func extremes() []function.Def {
	return []function.Def{
		{
			Name:       "min",
			Usage:      "min(x)",
			Doc:        "Returns the least value.",
			Examples:   example("min(x)", "9, NULL, 4", "4"),
			Bind:       bindExtreme(1),
			Accumulate: least.accumulate,
		},
		{
			Name:       "max",
			Usage:      "max(x)",
			Doc:        "Returns the greatest value.",
			Examples:   example("max(x)", "'pear', NULL, 'fig'", "pear"),
			Bind:       bindExtreme(1),
			Accumulate: greatest.accumulate,
		},
		{
			Name:       "min_by",
			Usage:      "min_by(x, key)",
			Doc:        "Returns x from a row whose key is least.",
			Examples:   example("min_by(x, y)", "('fig', 3), ('pear', 1)", "pear"),
			Bind:       bindExtreme(2),
			Accumulate: least.accumulate,
		},
		{
			Name:       "max_by",
			Usage:      "max_by(x, key)",
			Doc:        "Returns x from a row whose key is greatest.",
			Examples:   example("max_by(x, y)", "('fig', 3), ('pear', 1)", "fig"),
			Bind:       bindExtreme(2),
			Accumulate: greatest.accumulate,
		},
		{
			Name:     "bool_and",
			Aliases:  []string{"every"},
			Usage:    "bool_and(condition)",
			Doc:      "Tells whether every value is true.",
			Examples: example("bool_and(x > 5)", "4, NULL, 9", "false"),
			Bind:     overBooleans("min"),
		},
		{
			Name:     "bool_or",
			Aliases:  []string{"any", "some"},
			Usage:    "bool_or(condition)",
			Doc:      "Tells whether some value is true.",
			Examples: example("bool_or(x > 5)", "4, NULL, 9", "true"),
			Bind:     overBooleans("max"),
		},
	}
}

func bindExtreme(arity int) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(arity, arity)
		b.ExpectOrderable(b.Type(arity - 1))
		b.Distinct = false // duplicates change nothing
		return b.Aggregate(b.Type(0)), nil
	}
}

func overBooleans(name string) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		b.Expect(0, types.Boolean)
		return b.Apply(name, b.Args...), nil
	}
}

func (d direction) accumulate(call *expr.Aggregate) (function.Accumulator, error) {
	if len(call.Args) == 1 && call.T.Precision <= decimal.MaxNarrowDigits {
		switch columnar.LayoutOf(call.T) {
		case columnar.LayoutBool, columnar.LayoutInt32, columnar.LayoutFloat32:
			return skipNulls(1, newExtreme[int32](call.T, d, math.MaxInt32))
		case columnar.LayoutInt64, columnar.LayoutFloat64:
			return skipNulls(1, newExtreme[int64](call.T, d, math.MaxInt64))
		}
	}
	return newContest(expr.Types(call.Args), d), nil
}

// An extreme finds the least or the greatest of fixed-width values, as the least of integer keys.
type extreme[T simd.Integer] struct {
	t *types.Type
	// flip is all ones if the order is reversed.
	flip  T
	worst T
	keys  []T
	// sawWorst tells a group whose key really is worst from one that has seen no row.
	sawWorst columnar.Bitmap
	scratch  []T
}

func newExtreme[T simd.Integer](t *types.Type, d direction, worst T) *extreme[T] {
	return &extreme[T]{t: t, flip: -T(simd.Bit(d == greatest)), worst: worst}
}

func (e *extreme[T]) Resize(groups int) {
	e.keys = extendWith(e.keys, groups, e.worst)
	e.sawWorst = memory.ExtendZeroed(e.sawWorst, columnar.BitmapWords(groups))
}

func (e *extreme[T]) isInteger() bool {
	layout := columnar.LayoutOf(e.t)
	return layout == columnar.LayoutInt32 || layout == columnar.LayoutInt64
}

func (e *extreme[T]) Update(groups function.Groups, args []*columnar.Vector) error {
	var values []T
	if e.isInteger() {
		values = columnar.Values[T](args[0])
	} else {
		e.scratch = appendOrdered(e.scratch[:0], args[0])
		values = e.scratch
	}
	ids := groups.IDs
	if groups.Count == 1 {
		lo, hi := simd.MinMax(values)
		ids = []int32{0, 0}
		values = []T{lo, hi}
	}
	keys, flip, worst := e.keys, e.flip, e.worst
	values = values[:len(ids)]
	for i, g := range ids {
		key := values[i] ^ flip
		keys[g] = min(keys[g], key)
		if key == worst {
			e.sawWorst.Set(int(g))
		}
	}
	return nil
}

func (e *extreme[T]) StateTypes() []*types.Type {
	return []*types.Type{e.t}
}

func (e *extreme[T]) State(from int, out []*columnar.Vector) error {
	return e.Result(from, out[0])
}

func (e *extreme[T]) Merge(groups function.Groups, state []*columnar.Vector) error {
	return e.Update(groups, state)
}

func (e *extreme[T]) Result(from int, out *columnar.Vector) error {
	var integers []T
	if e.isInteger() {
		integers = columnar.Values[T](out)
	}
	for i, key := range e.keys[from : from+out.Len()] {
		if key == e.worst && !e.sawWorst.Get(from+i) {
			out.SetNull(i)
			key = e.flip
		}
		if integers != nil {
			integers[i] = key ^ e.flip
		} else {
			setOrdered(out, i, int64(key^e.flip))
		}
	}
	return nil
}

func (e *extreme[T]) Size() int64 {
	return sizeOf(e.keys) + sizeOf(e.sawWorst)
}
