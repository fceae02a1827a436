package cast

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

func (c *caster) toFloating() converter {
	switch {
	case c.from.Kind == types.KindDecimal && c.to.Kind == types.KindFloat:
		return decimalToFloating(c.from.Scale, 24, 10, decimal.Int128.Float32)
	case c.from.Kind == types.KindDecimal:
		return decimalToFloating(c.from.Scale, 53, 22, decimal.Int128.Float64)
	case c.to.Kind == types.KindFloat:
		return toFloatingSlots[float32](c.from)
	default:
		return toFloatingSlots[float64](c.from)
	}
}

func toFloatingSlots[D float32 | float64](from *types.Type) converter {
	switch from.Kind {
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		return convertSlots[int32, D]
	case types.KindBigInt:
		return convertSlots[int64, D]
	case types.KindFloat:
		return convertSlots[float32, D]
	case types.KindDouble:
		return convertSlots[float64, D]
	case types.KindTimestamp:
		return func(out, in *columnar.Vector) error {
			results := columnar.Values[D](out)
			for i, micros := range columnar.Values[int64](in) {
				results[i] = D(float64(micros) / datetime.MicrosPerSecond)
			}
			return nil
		}
	default:
		return nil
	}
}

// decimalToFloating divides by the unit where D holds both numbers exactly, since one division then
// rounds correctly: for values of up to exactBits, and scales of up to exactScale. nearest does the rest.
func decimalToFloating[D float32 | float64](scale, exactBits, exactScale int, nearest func(decimal.Int128, int) D) converter {
	unit := D(math.Pow10(scale))
	limit := int64(1) << exactBits
	return func(out, in *columnar.Vector) error {
		results := columnar.Values[D](out)
		if in.Wide() || scale > exactScale {
			for i := range results {
				if !in.IsNull(i) {
					results[i] = nearest(in.Decimal(i), scale)
				}
			}
			return nil
		}
		for i, x := range columnar.Values[int64](in)[:len(results)] {
			if uint64(x+limit) <= uint64(2*limit) {
				results[i] = D(x) / unit
			} else {
				results[i] = nearest(decimal.FromInt64(x), scale)
			}
		}
		return nil
	}
}
