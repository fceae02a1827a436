package cast

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
)

// A number is a slot that Go converts to any other.
type number interface {
	int32 | int64 | float32 | float64
}

// integerBits is the size of each integer type.
var integerBits = [...]int{types.KindTinyInt: 8, types.KindSmallInt: 16, types.KindInt: 32, types.KindBigInt: 64}

// wrap returns the value of the integer type t that has the low bits of x.
func wrap(x int64, t *types.Type) int64 {
	spare := 64 - integerBits[t.Kind]
	return x << spare >> spare
}

// convertSlots is the cast that Go's own conversion does.
func convertSlots[S, D number](out, in *columnar.Vector) error {
	values := columnar.Values[S](in)
	results := columnar.Values[D](out)[:len(values)]
	for i, x := range values {
		results[i] = D(x)
	}
	return nil
}

func (c *caster) toInteger() converter {
	if c.to.Kind == types.KindBigInt {
		return toIntegerSlots[int64](c)
	}
	return toIntegerSlots[int32](c)
}

func toIntegerSlots[D simd.Integer](c *caster) converter {
	switch from := c.from; {
	case from.IsIntegral():
		return c.betweenIntegers()
	case from.Kind == types.KindFloat:
		return truncateFloats[float32, D](c)
	case from.Kind == types.KindDouble:
		return truncateFloats[float64, D](c)
	case from.Kind == types.KindDecimal:
		return truncateDecimals[D](c)
	case from.Kind == types.KindTimestamp:
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			return c.storeInteger(out, i, datetime.FloorDiv(in.Int64(i), datetime.MicrosPerSecond))
		})
	case from.IsInterval():
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			return c.storeInteger(out, i, in.Int64(i)/unitOf(from))
		})
	default:
		return nil
	}
}

// storeInteger sets row i to x, wrapped around, and reports whether that was needed.
func (c *caster) storeInteger(out *columnar.Vector, i int, x int64) fault {
	wrapped := wrap(x, c.to)
	out.SetInt64(i, wrapped)
	return unless(wrapped == x, overflow)
}

// orWrapped lets an integer that has wrapped around stand, if ANSI mode is off.
func (c *caster) orWrapped(why fault) fault {
	return unless(c.mode == expr.Legacy, why)
}

func (c *caster) betweenIntegers() converter {
	unchecked := c.relabel
	switch {
	case c.to.Kind == types.KindBigInt:
		unchecked = convertSlots[int32, int64]
	case c.from.Kind == types.KindBigInt:
		unchecked = convertSlots[int64, int32]
	}
	if c.from.Kind < c.to.Kind {
		return unchecked
	}
	checked := c.eachRow(func(out, in *columnar.Vector, i int) fault {
		return c.orWrapped(c.storeInteger(out, i, in.Int64(i)))
	})
	return func(out, in *columnar.Vector) error {
		lo, hi := in.Bounds()
		if wrap(lo, c.to) != lo || wrap(hi, c.to) != hi {
			return checked(out, in)
		}
		err := unchecked(out, in)
		out.SetBounds(lo, hi)
		return err
	}
}

func truncateFloats[S float32 | float64, D simd.Integer](c *caster) converter {
	limit := math.Ldexp(1, integerBits[c.to.Kind]-1)
	return func(out, in *columnar.Vector) error {
		values := columnar.Values[S](in)
		results := columnar.Values[D](out)[:len(values)]
		for i, value := range values {
			x := float64(value)
			if math.Abs(x) < limit {
				results[i] = D(x)
				continue
			}
			// As in Java, the greatest BIGINT stands for 2^63, and smaller integers are made from an INT.
			whole := saturate(x)
			fits := math.Floor(x) <= limit-1 && math.Ceil(x) >= -limit
			if c.to.Kind != types.KindBigInt {
				whole = wrap(min(max(whole, math.MinInt32), math.MaxInt32), c.to)
			}
			results[i] = D(whole)
			if !fits && c.mode != expr.Legacy {
				if err := c.reject(out, in, i, overflow); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// saturate truncates x as Java does: to the nearest end of the range, and NaN to 0.
func saturate(x float64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= 1<<63:
		return math.MaxInt64
	case x <= -1<<63:
		return math.MinInt64
	default:
		return int64(x)
	}
}

func truncateDecimals[D simd.Integer](c *caster) converter {
	scale := c.from.Scale
	checked := c.eachRow(func(out, in *columnar.Vector, i int) fault {
		whole, _ := in.Decimal(i).Rescale(scale, 0, decimal.Down)
		_, fits := whole.Int64()
		return c.orWrapped(unless(c.storeInteger(out, i, int64(whole.Lo)) == converted && fits, overflow))
	})
	if scale > decimal.MaxNarrowDigits {
		return checked
	}
	unit := decimal.Pow10Int64(scale)
	return func(out, in *columnar.Vector) error {
		if in.Wide() {
			return checked(out, in)
		}
		lo, hi := in.Bounds()
		lo, hi = lo/unit, hi/unit
		if wrap(lo, c.to) != lo || wrap(hi, c.to) != hi {
			return checked(out, in)
		}
		results := columnar.Values[D](out)
		for i, x := range columnar.Values[int64](in) {
			results[i] = D(x / unit)
		}
		out.SetBounds(lo, hi)
		return nil
	}
}

// integerToBinary gives the bytes of an integer, highest first.
func (c *caster) integerToBinary() converter {
	return c.eachRow(func(out, in *columnar.Vector, i int) fault {
		heap := out.Heap()
		for shift := integerBits[c.from.Kind] - 8; shift >= 0; shift -= 8 {
			heap = append(heap, byte(in.Int64(i)>>shift))
		}
		out.SetAppended(i, heap)
		return converted
	})
}
