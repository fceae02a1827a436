package aggregate

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A bitOperator combines bits.
type bitOperator uint8

const (
	bitAnd bitOperator = iota
	bitOr
	bitXor
)

func bitFolds() []function.Def {
	return []function.Def{
		bitAnd.declare("bit_and", "every integer", "8"),
		bitOr.declare("bit_or", "some integer", "14"),
		bitXor.declare("bit_xor", "an odd number of the integers", "6"),
	}
}

func (op bitOperator) declare(name, where, want string) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(x)",
		Doc:      "Returns the bits that are set in " + where + ".",
		Examples: example(name+"(x)", "12, NULL, 10", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			return b.Aggregate(b.ExpectIntegral(0)), nil
		},
		Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
			if call.T.Kind == types.KindBigInt {
				return skipNulls(1, &bitFold[int64]{op: op, t: call.T})
			}
			return skipNulls(1, &bitFold[int32]{op: op, t: call.T})
		},
	}
}

type bitFold[T simd.Integer] struct {
	op     bitOperator
	t      *types.Type
	values []T
	seen   []bool
}

func (f *bitFold[T]) Resize(groups int) {
	f.values = extendWith(f.values, groups, -T(simd.Bit(f.op == bitAnd)))
	f.seen = memory.ExtendZeroed(f.seen, groups)
}

func (f *bitFold[T]) Update(groups function.Groups, args []*columnar.Vector) error {
	op, values, seen := f.op, f.values, f.seen
	for i, x := range columnar.Values[T](args[0]) {
		g := groups.IDs[i]
		seen[g] = true
		switch op {
		case bitAnd:
			values[g] &= x
		case bitOr:
			values[g] |= x
		default:
			values[g] ^= x
		}
	}
	return nil
}

func (f *bitFold[T]) StateTypes() []*types.Type {
	return []*types.Type{f.t}
}

func (f *bitFold[T]) State(from int, out []*columnar.Vector) error {
	return f.Result(from, out[0])
}

func (f *bitFold[T]) Merge(groups function.Groups, state []*columnar.Vector) error {
	return f.Update(groups, state)
}

func (f *bitFold[T]) Result(from int, out *columnar.Vector) error {
	copy(columnar.Values[T](out), f.values[from:])
	nullUnless(f.seen[from:], out)
	return nil
}

func (f *bitFold[T]) Size() int64 {
	return sizeOf(f.values) + sizeOf(f.seen)
}
