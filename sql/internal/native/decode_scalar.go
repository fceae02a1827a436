package native

import (
	"math"
	"reflect"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

// A refusal abandons a conversion because row i of v does not fit its destination.
type refusal func(v *columnar.Vector, i int)

// scalar returns the decoder of a flat vector that is not nested, or nil if there is none.
func (o *Options) scalar(from *types.Type, to reflect.Type, name string) decoder {
	refuse := func(v *columnar.Vector, i int) {
		panic(sqlerr.New(overflow, "%s has the value %s, which a Go %s cannot hold exactly", name, text.Literal(v.Value(i)), to).
			WithHint("Cast the column, or change the Go type."))
	}
	if scalarTypeOf(to) != nil {
		return o.special(from, to, refuse)
	}
	isText := from.Kind == types.KindString || from.Kind == types.KindBinary
	switch kind := to.Kind(); {
	case kind == reflect.Bool && from.Kind == types.KindBoolean:
		return copySlots[bool]
	case kind == reflect.String && isText:
		return o.strings
	case kind == reflect.String && (o.AsText || from.Kind == types.KindDecimal || from.Kind == types.KindVariant):
		return formatted(text.NewAppender(from, text.Cast, o.Zone))
	case isBytes(to) && isText:
		return byteSlices
	case kind == reflect.Float32:
		return floats[float32](from, refuse)
	case kind == reflect.Float64:
		return floats[float64](from, refuse)
	case !from.IsIntegral() && from.Kind != types.KindDecimal:
		return nil
	}
	switch to.Kind() {
	case reflect.Int:
		return integers[int](from, refuse)
	case reflect.Int8:
		return integers[int8](from, refuse)
	case reflect.Int16:
		return integers[int16](from, refuse)
	case reflect.Int32:
		return integers[int32](from, refuse)
	case reflect.Int64:
		return integers[int64](from, refuse)
	case reflect.Uint:
		return integers[uint](from, refuse)
	case reflect.Uint8:
		return integers[uint8](from, refuse)
	case reflect.Uint16:
		return integers[uint16](from, refuse)
	case reflect.Uint32:
		return integers[uint32](from, refuse)
	case reflect.Uint64:
		return integers[uint64](from, refuse)
	}
	return nil
}

func copySlots[T columnar.Slot](v *columnar.Vector, to place) {
	for i, x := range columnar.Values[T](v) {
		*at[T](to, i) = x
	}
}

func integers[T integer](from *types.Type, refuse refusal) decoder {
	switch {
	case from.Kind == types.KindBigInt:
		return narrowed[int64, T](refuse)
	case from.IsIntegral():
		return narrowed[int32, T](refuse)
	}
	return func(v *columnar.Vector, to place) {
		for i := range v.Len() {
			whole, exact := rescaled(v.Decimal(i), from.Scale, 0)
			x, fits := whole.Int64()
			value := T(x)
			if fits {
				fits = int64(value) == x && (value < 0) == (x < 0)
			} else if big := whole.Big(); big.IsUint64() {
				value = T(big.Uint64())
				fits = value > 0 && uint64(value) == big.Uint64()
			}
			if !exact || !fits {
				refuse(v, i)
			}
			*at[T](to, i) = value
		}
	}
}

// rescaled returns x at another scale, and whether it is still the same number.
func rescaled(x decimal.Int128, from, to int) (decimal.Int128, bool) {
	y, fits := x.Rescale(from, to, decimal.HalfUp)
	if !fits || to >= from {
		return y, fits
	}
	back, fits := y.Rescale(to, from, decimal.HalfUp)
	return y, fits && back == x
}

func narrowed[S int32 | int64, T integer](refuse refusal) decoder {
	return func(v *columnar.Vector, to place) {
		for i, x := range columnar.Values[S](v) {
			if S(T(x)) != x || (T(x) < 0) != (x < 0) {
				refuse(v, i)
			}
			*at[T](to, i) = T(x)
		}
	}
}

func floats[T float32 | float64](from *types.Type, refuse refusal) decoder {
	switch {
	case from.Kind == types.KindDouble:
		return widened[float64, T](refuse)
	case from.Kind == types.KindFloat:
		return widened[float32, T](refuse)
	case from.Kind == types.KindBigInt:
		return widened[int64, T](refuse)
	case from.IsIntegral():
		return widened[int32, T](refuse)
	case from.Kind != types.KindDecimal || reflect.TypeFor[T]().Kind() != reflect.Float64:
		return nil
	}
	// A float64 stands for a decimal if it prints as that decimal, as it does up to 15 digits.
	return func(v *columnar.Vector, to place) {
		for i := range v.Len() {
			x := v.Decimal(i)
			nearest := x.Float64(from.Scale)
			if !x.FitsPrecision(15) {
				if back, ok := decimal.FromFloat64(nearest, from.Scale); !ok || back != x {
					refuse(v, i)
				}
			}
			*at[T](to, i) = T(nearest)
		}
	}
}

func widened[S int32 | int64 | float32 | float64, T float32 | float64](refuse refusal) decoder {
	isInteger := S(1)/2 == 0
	var limit float64 = 1 << 63
	if reflect.TypeFor[S]().Kind() == reflect.Int32 {
		limit = 1 << 31
	}
	return func(v *columnar.Vector, to place) {
		for i, x := range columnar.Values[S](v) {
			y := T(x)
			if S(y) != x && !math.IsNaN(float64(y)) || isInteger && float64(y) >= limit {
				refuse(v, i)
			}
			*at[T](to, i) = y
		}
	}
}

// packed returns the values of v end to end, in new memory.
func packed(v *columnar.Vector) []byte {
	spans := columnar.Values[columnar.Span](v)
	size := 0
	for _, span := range spans {
		size += span.Len()
	}
	all := make([]byte, 0, size)
	heap := v.Heap()
	for _, span := range spans {
		all = append(all, span.Of(heap)...)
	}
	return all
}

func (o *Options) strings(v *columnar.Vector, to place) {
	spans := columnar.Values[columnar.Span](v)
	if o.Borrow {
		heap := memory.String(v.Heap())
		for i, span := range spans {
			*at[string](to, i) = heap[span.Start():span.End()]
		}
		return
	}
	all := memory.String(packed(v))
	start := 0
	for i, span := range spans {
		*at[string](to, i) = all[start : start+span.Len()]
		start += span.Len()
	}
}

func byteSlices(v *columnar.Vector, to place) {
	all := packed(v)
	start := 0
	for i, span := range columnar.Values[columnar.Span](v) {
		end := start + span.Len()
		if !v.IsNull(i) {
			*at[[]byte](to, i) = all[start:end:end]
		}
		start = end
	}
}

func formatted(appendValue text.Appender) decoder {
	var scratch []byte
	var ends []int
	return func(v *columnar.Vector, to place) {
		scratch, ends = scratch[:0], ends[:0]
		for i := range v.Len() {
			scratch = appendValue(scratch, v, i)
			ends = append(ends, len(scratch))
		}
		all, start := string(scratch), 0
		for i, end := range ends {
			*at[string](to, i) = all[start:end]
			start = end
		}
	}
}

// special returns the decoder for one of the types of [scalarTypeOf], or nil.
func (o *Options) special(from *types.Type, to reflect.Type, refuse refusal) decoder {
	switch kind := from.Kind; {
	case to == timeType && kind == types.KindTimestamp:
		return times(o.Zone)
	case to == timeType && kind == types.KindTimestampNTZ:
		return times(time.UTC)
	case to == timeType && kind == types.KindDate:
		return midnights
	case to == dateType && kind == types.KindDate:
		return dates
	case to == monthsType && kind == types.KindYearMonthInterval:
		return copySlots[int32]
	case to == intervalType && kind == types.KindCalendarInterval:
		return copySlots[columnar.CalendarInterval]
	case to == durationType && kind == types.KindDayTimeInterval:
		return durations(refuse)
	case to == durationType && from.IsFullInterval():
		return lengths(refuse)
	case to == decimalType && (kind == types.KindDecimal || from.IsIntegral()):
		return decimals
	}
	return nil
}

func times(zone *time.Location) decoder {
	return func(v *columnar.Vector, to place) {
		for i, micros := range columnar.Values[int64](v) {
			*at[time.Time](to, i) = time.UnixMicro(micros).In(zone)
		}
	}
}

func midnights(v *columnar.Vector, to place) {
	const secondsPerDay = 24 * 60 * 60
	for i, days := range columnar.Values[int32](v) {
		*at[time.Time](to, i) = time.Unix(int64(days)*secondsPerDay, 0).UTC()
	}
}

func dates(v *columnar.Vector, to place) {
	for i, days := range columnar.Values[int32](v) {
		year, month, day := datetime.Civil(days)
		*at[scalar.Date](to, i) = scalar.Date{Year: year, Month: time.Month(month), Day: day}
	}
}

// maxDuration is the most microseconds that a time.Duration holds.
const maxDuration = math.MaxInt64 / int64(time.Microsecond)

// lengths decodes intervals that have no months.
func lengths(refuse refusal) decoder {
	return func(v *columnar.Vector, to place) {
		for i, x := range columnar.Values[columnar.CalendarInterval](v) {
			micros, fits := x.Length().Int64()
			if !fits || x.Months != 0 || micros > maxDuration || micros < -maxDuration {
				refuse(v, i)
			}
			*at[time.Duration](to, i) = time.Duration(micros) * time.Microsecond
		}
	}
}

func durations(refuse refusal) decoder {
	return func(v *columnar.Vector, to place) {
		for i, micros := range columnar.Values[int64](v) {
			if micros > maxDuration || micros < -maxDuration {
				refuse(v, i)
			}
			*at[time.Duration](to, i) = time.Duration(micros) * time.Microsecond
		}
	}
}

func decimals(v *columnar.Vector, to place) {
	if v.Layout() == columnar.LayoutInt32 {
		for i, x := range columnar.Values[int32](v) {
			at[rawDecimal](to, i).unscaled = decimal.FromInt64(int64(x))
		}
		return
	}
	for i := range v.Len() {
		*at[rawDecimal](to, i) = rawDecimal{v.Decimal(i), v.Type.Scale}
	}
}
