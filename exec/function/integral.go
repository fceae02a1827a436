package function

import "github.com/gosql/gosql/columnar/types"

// ExpectIntegral requires argument i to be of an integer type. Only an untyped NULL is cast, to INT.
func (b *Binder) ExpectIntegral(i int) *types.Type {
	if b.Type(i).Kind == types.KindNull {
		b.Cast(i, types.Int)
	}
	if !b.Type(i).IsIntegral() {
		b.Mismatch(i, "an integer")
	}
	return b.Type(i)
}
