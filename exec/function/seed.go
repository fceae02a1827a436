package function

import (
	"math/rand/v2"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// Seed makes argument i, the last, a constant seed. It picks one if there is none, so that a task
// that is run again draws the same numbers.
func (b *Binder) Seed(i int) {
	if len(b.Args) == i {
		b.Args = append(b.Args, expr.Int(types.BigInt, rand.Int64()))
	}
	if !b.Foldable(i) {
		b.Fail("SEED_EXPRESSION_IS_UNFOLDABLE", "the seed must be a constant")
	}
	if kind := b.Type(i).Kind; kind != types.KindInt && kind != types.KindBigInt && kind != types.KindNull {
		b.Mismatch(i, "INT or BIGINT")
	}
	b.Constant(i)
}
