package logic

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func booleans() []function.Def {
	return []function.Def{
		{
			Name:     expr.OpAnd,
			Usage:    "a AND b",
			Doc:      "Is false if either operand is false, else NULL if either is NULL, else true.",
			Examples: function.Shows("NULL AND false", "false"),
			Bind:     bindConnective(expr.And),
		},
		{
			Name:     expr.OpOr,
			Usage:    "a OR b",
			Doc:      "Is true if either operand is true, else NULL if either is NULL, else false.",
			Examples: function.Shows("NULL OR 1 < 2", "true"),
			Bind:     bindConnective(expr.Or),
		},
		{
			Name:       expr.OpNot,
			Aliases:    []string{"!"},
			Usage:      "NOT a",
			Doc:        "Negates a boolean.",
			Examples:   function.Shows("NOT 1 > 2", "true"),
			Infallible: true,
			Overloads:  []function.Overload{function.Unary(types.Boolean, types.Boolean, invert)},
			Bind: func(b *function.Binder) (expr.Expr, error) {
				return expr.Not(b.Overloaded().Args[0]), nil
			},
		},
		nullTest(expr.OpIsNull, "Tests whether x is NULL.", function.Shows("isnull('')", "false"), expr.IsNull),
		nullTest(expr.OpIsNotNull, "Tests whether x is not NULL.", function.Shows("isnotnull(array(NULL))", "true"), expr.IsNotNull),
	}
}

func bindConnective(connect func(...expr.Expr) expr.Expr) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(2, function.Many)
		// A string is read as a boolean only beside one.
		if common, ok := b.Coercion().Common(expr.Types(b.Args)...); ok && common.Kind == types.KindString {
			b.Fail("DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE", "the operands must be BOOLEAN, but are STRING")
		}
		for i := range b.Args {
			b.Expect(i, types.Boolean)
		}
		return connect(b.Args...), nil
	}
}

// eachByte has the lowest bit of each byte of a word.
const eachByte = 0x0101010101010101

func invert(out, in []bool) {
	words := memory.As[uint64](memory.Bytes(out))
	for w, word := range memory.As[uint64](memory.Bytes(in))[:len(words)] {
		words[w] = ^word & eachByte
	}
	for i := 8 * len(words); i < len(out); i++ {
		out[i] = !in[i]
	}
}

func nullTest(name, doc string, examples []function.Example, build func(expr.Expr) *expr.Call) function.Def {
	return function.Def{
		Name:         name,
		Usage:        name + "(x)",
		Doc:          doc,
		Examples:     examples,
		HandlesNulls: true,
		Infallible:   true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			return build(b.Args[0]), nil
		},
		Compile: function.Stateless(func(out *columnar.Vector, args []*columnar.Vector) error {
			flagBits(columnar.Values[bool](out), args[0].Valid, name == expr.OpIsNotNull)
			return nil
		}),
	}
}

// flagBits flags the rows whose bit equals want. A nil bitmap is all ones.
func flagBits(out []bool, bits columnar.Bitmap, want bool) {
	if bits == nil {
		simd.Fill(out, want)
		return
	}
	flip := uint64(simd.Bit(want)) - 1
	words := memory.As[uint64](memory.Bytes(out))
	for w := range words {
		// Byte k of the product keeps bit k alone, and the sum carries that to the byte's top.
		eight := (bits[w>>3] ^ flip) >> (w & 7 * 8) & 0xFF
		words[w] = (eight*eachByte&0x8040201008040201 + 0x7F*eachByte) >> 7 & eachByte
	}
	for i := 8 * len(words); i < len(out); i++ {
		out[i] = bits.Get(i) == want
	}
}
