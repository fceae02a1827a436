package aggregate

import (
	"math"
	"unsafe"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// orderedBits maps the bits of a float to an integer of the same order, and back.
func orderedBits[T simd.Integer](x T) T {
	signBit := unsafe.Sizeof(x)*8 - 1
	return x ^ x>>signBit&^(T(1)<<signBit)
}

// appendOrdered appends an integer for each row of v, in the same order as the values. v is of a
// layout whose slots are no wider than T.
func appendOrdered[T simd.Integer](keys []T, v *columnar.Vector) []T {
	first := len(keys)
	keys = memory.Extend(keys, first+v.Len())
	added := keys[first:]
	switch v.Layout() {
	case columnar.LayoutBool:
		for i, x := range columnar.Values[bool](v) {
			added[i] = T(simd.Bit(x))
		}
	case columnar.LayoutFloat32:
		for i, x := range columnar.Values[float32](v) {
			if x != x { // every NaN is the same, and greatest
				x = float32(math.NaN())
			}
			added[i] = T(orderedBits(int32(math.Float32bits(x))))
		}
	case columnar.LayoutFloat64:
		for i, x := range columnar.Values[float64](v) {
			if x != x {
				x = math.NaN()
			}
			added[i] = T(orderedBits(int64(math.Float64bits(x))))
		}
	case columnar.LayoutInt32:
		for i, x := range columnar.Values[int32](v) {
			added[i] = T(x)
		}
	default:
		copy(added, columnar.Values[T](v))
	}
	return keys
}

// setOrdered sets row i of v to the value that [appendOrdered] gave key for.
func setOrdered(v *columnar.Vector, i int, key int64) {
	switch v.Layout() {
	case columnar.LayoutBool:
		columnar.Values[bool](v)[i] = key != 0
	case columnar.LayoutFloat32:
		columnar.Values[int32](v)[i] = orderedBits(int32(key))
	case columnar.LayoutFloat64:
		columnar.Values[int64](v)[i] = orderedBits(key)
	case columnar.LayoutInt32:
		columnar.Values[int32](v)[i] = int32(key)
	default:
		columnar.Values[int64](v)[i] = key
	}
}

// orderedToFloat returns the number of type t that [appendOrdered] gave key for.
func orderedToFloat(t *types.Type, key int64) float64 {
	switch t.Kind {
	case types.KindFloat:
		return float64(math.Float32frombits(uint32(orderedBits(int32(key)))))
	case types.KindDouble:
		return math.Float64frombits(uint64(orderedBits(key)))
	case types.KindDecimal:
		return decimal.FromInt64(key).Float64(t.Scale)
	default:
		return float64(key)
	}
}

// setFloat sets row i of v to x, or to the end of its type's range if rounding took x past that.
// An integer slot drops the fraction.
func setFloat(v *columnar.Vector, i int, x float64) {
	switch {
	case v.Type.Kind == types.KindDouble:
		columnar.Values[float64](v)[i] = x
	case v.Type.Kind == types.KindFloat:
		columnar.Values[float32](v)[i] = float32(x)
	case v.Type.Kind == types.KindDecimal:
		unscaled, ok := decimal.FromFloat64(x, v.Type.Scale)
		if !ok || !unscaled.FitsPrecision(v.Type.Precision) {
			unscaled = decimal.Pow10(v.Type.Precision).Sub(decimal.FromInt64(1))
			if x < 0 {
				unscaled = unscaled.Neg()
			}
		}
		v.SetDecimal(i, unscaled)
	case x >= 1<<63: // the greatest int64 rounds up to this
		setOrdered(v, i, math.MaxInt64)
	default:
		setOrdered(v, i, int64(x))
	}
}
