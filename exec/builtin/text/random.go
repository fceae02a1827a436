package text

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/xorshift"
)

func randomFunctions() []function.Def {
	return []function.Def{{
		Name: "randstr", Usage: "randstr(len[, seed])", Volatile: true, HandlesNulls: true,
		Doc:      "Returns len random ASCII letters and digits, where len is a constant. A seed gives the same strings for the same partitions.",
		Examples: function.Shows("randstr(12, 3)", "nurJIpH4cmmM"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 2)
			b.Expect(0, types.Int)
			length := b.Constant(0).Int
			if length < 0 {
				b.Fail("INVALID_PARAMETER_VALUE.LENGTH", "the length must not be negative, but is %d", length)
			}
			b.Seed(1)
			return b.Call(types.String), columnar.CheckLength(length)
		},
		Compile: func(site *function.Site) (function.Kernel, error) {
			const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
			length, _ := site.Constant(0)
			seed, _ := site.Constant(1)
			source := xorshift.New(seed.Int + int64(site.Partition))
			return building(func(dst []byte, _ row) ([]byte, error) {
				for range length.Int {
					pick := int(int32(source.Bits(32))) % len(alphabet)
					dst = append(dst, alphabet[max(pick, -pick)])
				}
				return dst, nil
			})(site)
		},
	}}
}
