package logic

import (
	"encoding/binary"
	"encoding/hex"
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
	return function.EachRow(func(out *columnar.Vector, _ []*columnar.Vector, i int) error {
		var id [16]byte
		binary.BigEndian.PutUint64(id[:], random()&^0xF000|0x4000)  // the version
		binary.BigEndian.PutUint64(id[8:], random()&^(1<<62)|1<<63) // the variant
		text := hex.AppendEncode(out.Heap(), id[:4])
		for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
			text = hex.AppendEncode(append(text, '-'), group)
		}
		out.SetAppended(i, text)
		return nil
	}), nil
}
