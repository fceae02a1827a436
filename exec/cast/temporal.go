package cast

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

func (c *caster) toDatetime() converter {
	switch {
	case c.from.IsNumeric() && c.to.Kind == types.KindTimestamp:
		return c.eachRow(c.secondsToTimestamp)
	case !c.from.IsDatetime():
		return nil
	}
	zone := c.zone
	if c.from.Kind != types.KindTimestamp && c.to.Kind != types.KindTimestamp {
		zone = nil
	}
	clock := datetime.NewClock(zone)
	offset, fixed := clock.Fixed()
	switch {
	case c.to.Kind == types.KindDate && fixed && offset == 0:
		return datesInUTC
	case c.to.Kind == types.KindDate:
		return mapSlots(c, func(instant int64) (int32, bool) { return clock.Date(instant), true })
	case c.from.Kind == types.KindDate:
		return mapSlots(c, clock.Midnight)
	case fixed && offset == 0:
		return c.relabel
	case c.to.Kind == types.KindTimestamp:
		return mapSlots(c, clock.Instant)
	default:
		return mapSlots(c, func(instant int64) (int64, bool) { return datetime.MulAdd(instant, 1, clock.Offset(instant)) })
	}
}

func datesInUTC(out, in *columnar.Vector) error {
	dates := columnar.Values[int32](out)
	for i, micros := range columnar.Values[int64](in)[:len(dates)] {
		dates[i] = datetime.DateOf(micros)
	}
	return nil
}

// mapSlots returns a converter that applies f, which reports whether its result fits, to each row that is not NULL.
func mapSlots[S, D number](c *caster, f func(S) (D, bool)) converter {
	return func(out, in *columnar.Vector) error {
		results := columnar.Values[D](out)
		for i, x := range columnar.Values[S](in)[:len(results)] {
			if in.IsNull(i) {
				continue
			}
			var ok bool
			if results[i], ok = f(x); !ok {
				if err := c.reject(out, in, i, overflow); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// secondsToTimestamp follows Spark past the ends of the range too: an integer stops there, and a decimal wraps around.
func (c *caster) secondsToTimestamp(out, in *columnar.Vector, i int) fault {
	results := columnar.Values[int64](out)
	switch {
	case c.from.IsFloating():
		seconds := in.Float64(i)
		if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
			return malformed
		}
		micros := seconds * datetime.MicrosPerSecond
		results[i] = saturate(micros)
		return unless(math.Abs(micros) <= 1<<63 || c.mode == expr.Legacy, overflow)
	case c.from.IsIntegral():
		seconds := in.Int64(i)
		fits := false
		if results[i], fits = datetime.MulAdd(seconds, datetime.MicrosPerSecond, 0); !fits {
			results[i] = saturate(float64(seconds) * math.Inf(1))
		}
	default:
		scale := min(c.from.Scale, microsScale)
		seconds, _ := in.Decimal(i).Rescale(c.from.Scale, scale, decimal.Down)
		results[i] = int64(seconds.Lo) * decimal.Pow10Int64(microsScale-scale)
	}
	return converted
}

// unitOf returns the months or microseconds in the smallest field of an interval type.
func unitOf(t *types.Type) int64 {
	return datetime.Field(t.To).Size()
}

func (c *caster) toInterval() converter {
	unit := unitOf(c.to)
	switch {
	case c.from.Kind == c.to.Kind && c.to.To == types.Second:
		return c.relabel
	case c.from.Kind == c.to.Kind:
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			out.SetInt64(i, in.Int64(i)/unit*unit)
			return converted
		})
	case c.from.IsIntegral(), c.from.Kind == types.KindDecimal:
		return c.eachRow(func(out, in *columnar.Vector, i int) fault {
			product, computed := decimal.Multiply(exactAt(in, i), decimal.FromInt64(unit), c.from.Scale)
			x, fits := product.Int64()
			return unless(computed && fits && out.SetInt64(i, x), overflow)
		})
	default:
		return nil
	}
}

// withFullInterval converts an interval to or from the type that holds all others. No part moves to another.
func (c *caster) withFullInterval() converter {
	switch c.from.Kind {
	case c.to.Kind:
		return c.relabel
	case types.KindDayTimeInterval:
		return spreadIntervals[int64]
	case types.KindYearMonthInterval:
		return spreadIntervals[int32]
	}
	unit := unitOf(c.to)
	return c.eachRow(func(out, in *columnar.Vector, i int) fault {
		amount, ok := columnar.Values[columnar.CalendarInterval](in)[i].Amount(c.to)
		out.SetInt64(i, amount/unit*unit)
		return unless(ok, otherParts)
	})
}

func spreadIntervals[T int32 | int64](out, in *columnar.Vector) error {
	parts := columnar.Values[columnar.CalendarInterval](out)
	for i, amount := range columnar.Values[T](in) {
		parts[i] = columnar.IntervalOf(in.Type, int64(amount))
	}
	return nil
}
