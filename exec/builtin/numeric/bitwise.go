package numeric

import (
	"math/bits"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A bitOperator is a binary operator on the bits of an integer.
type bitOperator uint8

const (
	bitAnd bitOperator = iota
	bitOr
	bitXor
	shiftLeft
	shiftRight
	shiftRightUnsigned
)

func bitwiseFunctions() []function.Def {
	const distance = " Only the low 5 bits of n count, or 6 for a BIGINT."
	return []function.Def{
		bitAnd.declare("&", "a & b", "Returns the bits that are set in both integers.", function.Shows("12 & 10", "8")),
		bitOr.declare("|", "a | b", "Returns the bits that are set in either integer.", function.Shows("12 | 10", "14")),
		bitXor.declare("^", "a ^ b", "Returns the bits that are set in just one of the integers.", function.Shows("12 ^ 10", "6")),
		shiftLeft.declare("shiftleft", "shiftleft(x, n)", "Shifts x left by n bits."+distance, function.Shows("shiftleft(3, 4)", "48"), "<<"),
		shiftRight.declare("shiftright", "shiftright(x, n)", "Shifts x right by n bits, keeping its sign."+distance, function.Shows("shiftright(-48, 4)", "-3"), ">>"),
		shiftRightUnsigned.declare("shiftrightunsigned", "shiftrightunsigned(x, n)", "Shifts x right by n bits, filling with zeros."+distance,
			function.Shows("shiftrightunsigned(-1, 28)", "15"), ">>>"),
		{
			Name:     "~",
			Usage:    "~x",
			Doc:      "Inverts every bit of an integer.",
			Examples: function.Shows("~12", "-13"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				return b.Apply("^", b.Args[0], expr.Int(b.ExpectIntegral(0), -1)), nil
			},
		},
		{
			Name:       "bit_count",
			Usage:      "bit_count(x)",
			Doc:        "Returns the number of set bits in a boolean, or in an integer taken as a BIGINT.",
			Examples:   function.Shows("bit_count(13)", "3"),
			Infallible: true,
			Bind:       bindBitCount,
			Overloads:  []function.Overload{function.Unary(types.BigInt, types.Int, countBits)},
		},
		{
			Name:     "bit_get",
			Aliases:  []string{"getbit"},
			Usage:    "bit_get(x, position)",
			Doc:      "Returns one bit of an integer; the lowest is at position 0.",
			Examples: function.Shows("bit_get(13, 1)", "0"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(2, 2)
				b.ExpectIntegral(0)
				b.Expect(1, types.Int)
				return b.Call(types.TinyInt), nil
			},
			Compile: byWidth(getBits[int32], getBits[int64]),
		},
	}
}

// byWidth compiles to one of two kernels, by the slots of the first argument.
func byWidth(narrow, wide function.Kernel) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		if site.Args[0].Type().Kind == types.KindBigInt {
			return wide, nil
		}
		return narrow, nil
	}
}

func (op bitOperator) declare(name, usage, doc string, examples []function.Example, aliases ...string) function.Def {
	def := function.Def{Name: name, Aliases: aliases, Usage: usage, Doc: doc, Examples: examples, Infallible: true}
	def.Bind = bindLogical
	def.Compile = byWidth(logical[int32](op).run, logical[int64](op).run)
	if op >= shiftLeft {
		def.Bind = bindShift
		def.Compile = byWidth(shift[int32, uint32](op).run, shift[int64, uint64](op).run)
	}
	return def
}

func bindLogical(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	promoteOperands(b)
	if b.Type(0).Kind == types.KindNull {
		return expr.Null(types.Int), nil
	}
	if !b.Type(0).IsIntegral() || !b.Type(1).IsIntegral() {
		refuseOperands(b, "integers")
	}
	return b.Call(b.Unify(b.Args)), nil
}

func bindShift(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 2)
	t := b.Expect(0, types.Int, types.BigInt)
	b.Expect(1, types.Int)
	return b.Call(t), nil
}

type logical[T simd.Integer] bitOperator

func (op logical[T]) run(out *columnar.Vector, args []*columnar.Vector) error {
	result := columnar.Values[T](out)
	a := columnar.Values[T](args[0])
	b := columnar.Values[T](args[1])
	a, b = a[:len(result)], b[:len(result)]
	switch bitOperator(op) {
	case bitAnd:
		for i := range result {
			result[i] = a[i] & b[i]
		}
	case bitOr:
		for i := range result {
			result[i] = a[i] | b[i]
		}
	default:
		for i := range result {
			result[i] = a[i] ^ b[i]
		}
	}
	return nil
}

type shift[T simd.Integer, U uint32 | uint64] bitOperator

func (op shift[T, U]) run(out *columnar.Vector, args []*columnar.Vector) error {
	result := columnar.Values[T](out)
	values := columnar.Values[T](args[0])
	distances := columnar.Values[int32](args[1])
	mask := int32(bitWidth(out.Type) - 1)
	switch bitOperator(op) {
	case shiftLeft:
		for i, n := range distances {
			result[i] = values[i] << (n & mask & 63)
		}
	case shiftRight:
		for i, n := range distances {
			result[i] = values[i] >> (n & mask & 63)
		}
	default:
		for i, n := range distances {
			result[i] = T(U(values[i]) >> (n & mask & 63))
		}
	}
	return nil
}

func bindBitCount(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 1)
	if b.Type(0).Kind != types.KindBoolean {
		b.ExpectIntegral(0)
	}
	b.Cast(0, types.BigInt)
	return b.Call(types.Int), nil
}

func countBits(out []int32, in []int64) {
	for i, x := range in {
		out[i] = int32(bits.OnesCount64(uint64(x)))
	}
}

func getBits[T simd.Integer](out *columnar.Vector, args []*columnar.Vector) error {
	result := columnar.Values[int32](out)
	values := columnar.Values[T](args[0])
	width := bitWidth(args[0].Type)
	for i, position := range columnar.Values[int32](args[1]) {
		if (position < 0 || int(position) >= width) && !out.IsNull(i) {
			return sqlerr.New("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "bit_get: position %d is not from 0 to %d", position, width-1)
		}
		result[i] = int32(values[i] >> (position & 63) & 1)
	}
	return nil
}
