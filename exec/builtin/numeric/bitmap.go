package numeric

import (
	"math/bits"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
)

// BitmapBits is the number of positions in one bucket's bitmap.
const BitmapBits = 1 << 15

func bitmapFunctions() []function.Def {
	count := total("bitmap_count", "(bitmap)", "Returns the number of set bits in a binary.", function.Shows("bitmap_count(X'0F01')", "5"),
		perRow(types.Binary, types.BigInt, countBitmap))
	count.Bind = func(b *function.Binder) (expr.Expr, error) {
		if len(b.Args) == 1 && b.Type(0).Kind != types.KindBinary {
			b.Mismatch(0, "BINARY")
		}
		return b.Overloaded(), nil
	}
	return []function.Def{
		count,
		total("bitmap_bucket_number", "(n)", "Returns which bitmap stands for n, when distinct integers are counted with bitmaps.",
			function.Shows("bitmap_bucket_number(40000)", "2"), function.Unary(types.BigInt, types.BigInt, bucketNumbers)),
		total("bitmap_bit_position", "(n)", "Returns which bit of its bucket's bitmap stands for n.",
			function.Shows("bitmap_bit_position(40000)", "7231"), function.Unary(types.BigInt, types.BigInt, bitPositions)),
	}
}

func countBitmap(out, in *columnar.Vector, i int) {
	data := in.Bytes(i)
	words := columnar.Bitmap(memory.As[uint64](data))
	count := words.Count(len(words) * 64)
	for _, c := range data[len(words)*8:] {
		count += bits.OnesCount8(c)
	}
	columnar.Values[int64](out)[i] = int64(count)
}

func bucketNumbers(out, in []int64) {
	for i, n := range in {
		out[i] = n / BitmapBits
		if n > 0 {
			out[i] = (n-1)/BitmapBits + 1
		}
	}
}

func bitPositions(out, in []int64) {
	for i, n := range in {
		out[i] = -n % BitmapBits
		if n > 0 {
			out[i] = (n - 1) % BitmapBits
		}
	}
}
