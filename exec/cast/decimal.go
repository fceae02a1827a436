package cast

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
)

// microsScale is the scale at which microseconds are seconds.
const microsScale = 6

func (c *caster) toDecimal() converter {
	switch from := c.from; {
	case from.Kind == types.KindDecimal && from.Scale == c.to.Scale && from.Precision <= c.to.Precision:
		return c.relabel
	case from.Kind == types.KindDecimal, from.IsIntegral():
		return c.rescale()
	case from.IsFloating():
		return c.fromFloats()
	case from.Kind == types.KindTimestamp:
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			return c.storeFloat(out, i, float64(in.Int64(i))/datetime.MicrosPerSecond)
		})
	case from.IsInterval():
		unit := unitOf(from)
		scale := 0
		if from.To == types.Second {
			unit, scale = 1, microsScale
		}
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			return c.storeRescaled(out, i, decimal.FromInt64(in.Int64(i)/unit), scale)
		})
	default:
		return nil
	}
}

// storeDecimal sets row i to x, which has the target's scale, if it was computed and fits.
func (c *caster) storeDecimal(out *columnar.Vector, i int, x decimal.Int128, computed bool) fault {
	if !computed || !x.FitsPrecision(c.to.Precision) {
		return outOfRange
	}
	out.SetDecimal(i, x)
	return converted
}

func (c *caster) storeRescaled(out *columnar.Vector, i int, x decimal.Int128, scale int) fault {
	x, ok := x.Rescale(scale, c.to.Scale, decimal.HalfUp)
	return c.storeDecimal(out, i, x, ok)
}

func (c *caster) storeFloat(out *columnar.Vector, i int, f float64) fault {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return undefined
	}
	if whole, ok := text.LargeWhole(f); ok {
		return c.storeRescaled(out, i, decimal.FromInt64(whole), 0)
	}
	x, ok := decimal.FromFloat64(f, c.to.Scale)
	return c.storeDecimal(out, i, x, ok)
}

// fromFloats casts floats. A batch of doubles that all fit 64 bits takes a plain loop.
func (c *caster) fromFloats() converter {
	checked := c.eachRow(func(out, in *columnar.Vector, i int) fault { return c.storeFloat(out, i, in.Float64(i)) })
	if c.from.Kind != types.KindDouble {
		return checked
	}
	scale, limit := c.to.Scale, decimal.NarrowLimit(c.to.Precision)
	return func(out, in *columnar.Vector) error {
		results := columnar.Values[int64](out)
		for i, f := range columnar.Values[float64](in) {
			x, ok := decimal.FromFloat64(f, scale)
			narrow, fits := x.Int64()
			if !ok || !fits || narrow > limit || narrow < -limit || math.Abs(f) >= 1<<53 {
				return checked(out, in)
			}
			results[i] = narrow
		}
		return nil
	}
}

// exactAt returns the unscaled value of row i of an integer or decimal vector.
func exactAt(v *columnar.Vector, i int) decimal.Int128 {
	if v.Wide() {
		return v.Decimal(i)
	}
	return decimal.FromInt64(v.Int64(i))
}

// rescale casts integers and decimals. A batch whose bounds prove that it fits takes a plain loop.
func (c *caster) rescale() converter {
	checked := c.eachRow(func(out, in *columnar.Vector, i int) fault {
		return c.storeRescaled(out, i, exactAt(in, i), c.from.Scale)
	})
	shift := c.to.Scale - c.from.Scale
	if max(shift, -shift) > decimal.MaxNarrowDigits {
		return checked
	}
	unit := decimal.Pow10Int64(max(shift, -shift))
	limit := decimal.NarrowLimit(c.to.Precision)
	attempt := c.addDigits
	if shift < 0 {
		attempt = dropDigits
	}
	return func(out, in *columnar.Vector) error {
		if !in.Wide() && attempt(out, in, unit, limit) {
			return nil
		}
		return checked(out, in)
	}
}

// addDigits multiplies every slot by unit, unless a product might pass limit.
func (c *caster) addDigits(out, in *columnar.Vector, unit, limit int64) bool {
	lo, hi := in.Bounds()
	switch {
	case lo < -(limit/unit) || hi > limit/unit:
		return false
	case in.Layout() == columnar.LayoutInt32:
		multiply(columnar.Values[int64](out), columnar.Values[int32](in), unit)
	case unit == 1:
		out.Alias(in)
		out.Type = c.to
	default:
		multiply(columnar.Values[int64](out), columnar.Values[int64](in), unit)
	}
	out.SetBounds(lo*unit, hi*unit)
	return true
}

func multiply[S simd.Integer](out []int64, in []S, factor int64) {
	out = out[:len(in)]
	for i, x := range in {
		out[i] = int64(x) * factor
	}
}

// dropDigits divides every slot by unit, unless a quotient might pass limit.
func dropDigits(out, in *columnar.Vector, unit, limit int64) bool {
	lo, hi := in.Bounds()
	lo = decimal.DivideInt64(lo, unit, decimal.HalfUp)
	hi = decimal.DivideInt64(hi, unit, decimal.HalfUp)
	if lo < -limit || hi > limit {
		return false
	}
	results := columnar.Values[int64](out)
	for i, x := range columnar.Values[int64](in) {
		results[i] = decimal.DivideInt64(x, unit, decimal.HalfUp)
	}
	out.SetBounds(lo, hi)
	return true
}
