package cast

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
)

func (c *caster) fromBoolean() converter {
	switch c.to.Kind {
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		return oneOrZero[int32]
	case types.KindBigInt, types.KindTimestamp:
		return oneOrZero[int64]
	case types.KindFloat:
		return oneOrZero[float32]
	case types.KindDouble:
		return oneOrZero[float64]
	case types.KindDecimal:
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			return c.storeRescaled(out, i, decimal.FromInt64(int64(simd.Bit(columnar.Values[bool](in)[i]))), 0)
		})
	default:
		return nil
	}
}

func oneOrZero[D number](out, in *columnar.Vector) error {
	results := columnar.Values[D](out)
	for i, flag := range columnar.Values[bool](in)[:len(results)] {
		results[i] = D(simd.Bit(flag))
	}
	return nil
}

func (c *caster) toBoolean() converter {
	if !c.from.IsNumeric() && c.from.Kind != types.KindTimestamp {
		return nil
	}
	return func(out, in *columnar.Vector) error {
		flags := columnar.Values[bool](out)
		switch in.Layout() {
		case columnar.LayoutInt32:
			simd.InRange(flags, columnar.Values[int32](in), 0, 0, true)
		case columnar.LayoutInt64:
			simd.InRange(flags, columnar.Values[int64](in), 0, 0, true)
		case columnar.LayoutInt128:
			for i := range flags {
				flags[i] = !in.Decimal(i).IsZero()
			}
		default:
			for i := range flags {
				flags[i] = in.Float64(i) != 0
			}
		}
		return nil
	}
}
