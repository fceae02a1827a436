package logic

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/twister"
)

func bindUUID(b *function.Binder) (expr.Expr, error) {
	b.Arity(0, 1)
	if len(b.Args) == 1 {
		seed, ok := b.Args[0].(*expr.Literal)
		if !ok || !seed.Type().IsIntegral() && !seed.Value.Null {
			b.Fail("SEED_EXPRESSION_IS_UNFOLDABLE", "the seed must be an integer literal")
		}
		b.Args[0] = expr.Int(types.BigInt, seed.Value.Int)
	}
	return b.Call(types.String), nil
}

func compileUUID(site *function.Site) (function.Kernel, error) {
	random := rand.Uint64
	if len(site.Args) == 1 {
		seed, _ := site.Constant(0)
		random = twister.New(seed.Int + int64(site.Partition)).Uint64
	}
	return func(out *columnar.Vector, _ []*columnar.Vector) error {
		at := out.GrowHeap(out.Len() * uuidLength)
		spans := columnar.Values[columnar.Span](out)
		heap := out.Heap()
		for i := range spans {
			high := random()&^0xF000 | 0x4000 // the version
			low := random()&^(1<<62) | 1<<63  // the variant
			spellUUID((*[uuidLength]byte)(heap[at:]), high, low)
			spans[i] = columnar.MakeSpan(at, uuidLength)
			at += uuidLength
		}
		return nil
	}, nil
}

const uuidLength = 36

func spellUUID(text *[uuidLength]byte, high, low uint64) {
	second, third := hexDigits(uint32(high)), hexDigits(uint32(low>>32))
	binary.BigEndian.PutUint64(text[:], hexDigits(uint32(high>>32)))
	binary.BigEndian.PutUint32(text[9:], uint32(second>>32))
	binary.BigEndian.PutUint32(text[14:], uint32(second))
	binary.BigEndian.PutUint32(text[19:], uint32(third>>32))
	binary.BigEndian.PutUint32(text[24:], uint32(third))
	binary.BigEndian.PutUint64(text[28:], hexDigits(uint32(low)))
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
}

// hexDigits returns the eight hexadecimal digits of x, one in each byte.
func hexDigits(x uint32) uint64 {
	const ones = 0x0101010101010101
	n := uint64(x)
	n = (n<<16 | n) & 0x0000FFFF0000FFFF
	n = (n<<8 | n) & 0x00FF00FF00FF00FF
	n = (n<<4 | n) & (15 * ones)
	letters := (n + 6*ones) >> 4 & ones
	return n + '0'*ones + letters*('a'-'0'-10)
}
