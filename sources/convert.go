package sources

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

const microsPerDay = 86_400_000_000

// Convertible reports whether [Convert] takes a file's type, which is not nested, to a table's.
func Convertible(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull:
		return true
	case from.IsFloating():
		return to.IsFloating()
	case from.IsNumeric():
		return to.IsNumeric()
	case from.Kind == types.KindString || from.Kind == types.KindBinary:
		return to.Kind == types.KindString || to.Kind == types.KindBinary
	case from.Kind == types.KindDate:
		return to.Kind == types.KindDate || to.Kind == types.KindTimestampNTZ
	case from.IsDatetime():
		return to.IsDatetime() && to.Kind != types.KindDate
	default:
		return from.Kind == to.Kind && !from.IsNested()
	}
}

// Convert makes out the rows of the flat vector in, as a [Convertible] type. It is not a cast:
// it fails rather than change a value. The result may point into in.
func Convert(out, in *columnar.Vector, to *types.Type) error {
	from := in.Type
	if keepsSlots(from, to) {
		out.Alias(in)
		out.Type = to
		return nil
	}
	out.Reset(to, in.Len())
	out.KeepValid(in.Valid)
	if in.Layout() == columnar.LayoutInt32 && from.IsIntegral() && to.Kind == types.KindBigInt {
		simd.Widen(columnar.Values[int64](out), columnar.Values[int32](in))
		return nil
	}
	clear(out.Slots())
	for i := range in.Len() {
		if !in.IsNull(i) && !convertRow(out, in, i) {
			return sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
				"it holds a %s value that %s, the type in the table, cannot hold exactly", from.SQL(), to.SQL())
		}
	}
	return nil
}

// keepsSlots reports whether every slot of one type means the same as the other.
func keepsSlots(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull || columnar.LayoutOf(from) != columnar.LayoutOf(to):
		return false
	case from.Kind == types.KindDecimal || to.Kind == types.KindDecimal:
		return from.Kind == to.Kind && from.Scale == to.Scale && from.Precision <= to.Precision
	default:
		return !from.IsIntegral() || from.Kind <= to.Kind
	}
}

// convertRow sets row i of out, and reports whether that kept the value.
func convertRow(out, in *columnar.Vector, i int) bool {
	switch in.Layout() {
	case columnar.LayoutFloat32:
		return setFloat(out, i, float64(columnar.Values[float32](in)[i]))
	case columnar.LayoutFloat64:
		return setFloat(out, i, columnar.Values[float64](in)[i])
	case columnar.LayoutInt32:
		x := int64(columnar.Values[int32](in)[i])
		if in.Type.Kind == types.KindDate {
			columnar.Values[int64](out)[i] = x * microsPerDay
			return max(x, -x) <= math.MaxInt64/microsPerDay
		}
		return setExact(out, i, decimal.FromInt64(x), 0)
	default:
		return setExact(out, i, in.Decimal(i), in.Type.Scale)
	}
}

func setFloat(out *columnar.Vector, i int, x float64) bool {
	if out.Type.Kind == types.KindDouble {
		columnar.Values[float64](out)[i] = x
		return true
	}
	columnar.Values[float32](out)[i] = float32(x)
	return float64(float32(x)) == x || math.IsNaN(x)
}

func setExact(out *columnar.Vector, i int, x decimal.Int128, scale int) bool {
	to := out.Type
	if to.IsFloating() {
		f := x.Float64(scale)
		back, ok := decimal.FromFloat64(f, scale)
		return setFloat(out, i, f) && ok && back == x
	}
	y, ok := x.Rescale(scale, to.Scale, decimal.HalfUp)
	if back, _ := y.Rescale(to.Scale, scale, decimal.HalfUp); !ok || back != x {
		return false
	}
	if to.Kind == types.KindDecimal {
		out.SetDecimal(i, y)
		return y.FitsPrecision(to.Precision)
	}
	whole, ok := y.Int64()
	if to.Kind == types.KindBigInt {
		columnar.Values[int64](out)[i] = whole
		return ok
	}
	columnar.Values[int32](out)[i] = int32(whole)
	unused := 64 - 8<<(to.Kind-types.KindTinyInt)
	return ok && whole<<unused>>unused == whole
}
