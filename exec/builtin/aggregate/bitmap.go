package aggregate

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/builtin/numeric"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

const bitmapBytes = numeric.BitmapBits / 8

func bitmaps() []function.Def {
	return []function.Def{
		{
			Name:     "bitmap_construct_agg",
			Usage:    "bitmap_construct_agg(position)",
			Doc:      "Returns a bitmap of 4,096 bytes with the given bits set; see bitmap_bit_position.",
			Examples: example("bitmap_count(bitmap_construct_agg(x))", "9, 4, 9", "2"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				b.Expect(0, types.BigInt)
				return b.Aggregate(types.Binary), nil
			},
			Accumulate: func(*expr.Aggregate) (function.Accumulator, error) {
				return skipNulls(1, &bitmapBuilder{bitmapFold{blocks{width: bitmapBytes}}})
			},
		},
		declareBitmapFold("bitmap_or_agg", "some", 0, "6"),
		declareBitmapFold("bitmap_and_agg", "every", 0xff, "2"),
	}
}

func declareBitmapFold(name, which string, initial byte, want string) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(bitmap)",
		Doc:      "Returns a bitmap of 4,096 bytes with the bits that are set in " + which + " bitmap.",
		Examples: example("bitmap_count("+name+"(x))", "X'0F', X'3C'", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 1)
			if b.Type(0).Kind != types.KindBinary {
				b.Mismatch(0, "BINARY")
			}
			return b.Aggregate(types.Binary), nil
		},
		Accumulate: func(*expr.Aggregate) (function.Accumulator, error) {
			return skipNulls(1, &bitmapFold{blocks{width: bitmapBytes, initial: initial}})
		},
	}
}

// A blocks holds the same number of bytes for each group, which are also its partial state.
type blocks struct {
	width   int
	initial byte
	data    []byte
}

func (b *blocks) of(g int) []byte {
	return b.data[g*b.width : (g+1)*b.width]
}

func (b *blocks) Resize(groups int) {
	b.data = extendWith(b.data, groups*b.width, b.initial)
}

func (b *blocks) StateTypes() []*types.Type {
	return []*types.Type{types.Binary}
}

func (b *blocks) State(from int, out []*columnar.Vector) error {
	out[0].ShareHeap(b.data[from*b.width:])
	spans := columnar.Values[columnar.Span](out[0])
	for i := range spans {
		spans[i] = columnar.MakeSpan(i*b.width, b.width)
	}
	return nil
}

func (b *blocks) Size() int64 {
	return sizeOf(b.data)
}

// A bitmapFold unites bitmaps if it starts from zeros, and otherwise intersects them.
type bitmapFold struct{ blocks }

func (f *bitmapFold) Update(groups function.Groups, args []*columnar.Vector) error {
	return f.Merge(groups, args)
}

func (f *bitmapFold) Merge(groups function.Groups, state []*columnar.Vector) error {
	for i, g := range groups.IDs {
		bitmap := f.of(int(g))
		other := state[0].Bytes(i)
		other = other[:min(len(other), len(bitmap))]
		if f.initial == 0 {
			for at, c := range other {
				bitmap[at] |= c
			}
			continue
		}
		for at, c := range other {
			bitmap[at] &= c
		}
		clear(bitmap[len(other):])
	}
	return nil
}

func (f *bitmapFold) Result(from int, out *columnar.Vector) error {
	return f.State(from, []*columnar.Vector{out})
}

type bitmapBuilder struct{ bitmapFold }

func (b *bitmapBuilder) Update(groups function.Groups, args []*columnar.Vector) error {
	for i, position := range columnar.Values[int64](args[0]) {
		if position < 0 || position >= numeric.BitmapBits {
			return sqlerr.New("INVALID_BITMAP_POSITION", "position %d is not from 0 to %d", position, numeric.BitmapBits-1)
		}
		b.of(int(groups.IDs[i]))[position/8] |= 1 << (position % 8)
	}
	return nil
}
