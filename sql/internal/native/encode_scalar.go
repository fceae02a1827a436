package native

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
)

func storeSlots[T columnar.Slot](out *columnar.Vector, rows []unsafe.Pointer) {
	slots := columnar.Values[T](out)
	for i, row := range rows {
		if row != nil {
			slots[i] = *(*T)(row)
		}
	}
}

func storeIntegers[T integer, S int32 | int64](name string) encoder {
	return func(out *columnar.Vector, rows []unsafe.Pointer) {
		slots := columnar.Values[S](out)
		for i, row := range rows {
			if row == nil {
				continue
			}
			x := *(*T)(row)
			slots[i] = S(x)
			if (slots[i] < 0) != (x < 0) {
				fail(overflow, "%s is %d, which does not fit BIGINT", name, x)
			}
		}
	}
}

func storeStrings(out *columnar.Vector, rows []unsafe.Pointer) {
	for i, row := range rows {
		if row != nil {
			out.SetText(i, *(*string)(row))
		}
	}
}

func storeBytes(out *columnar.Vector, rows []unsafe.Pointer) {
	for i, row := range rows {
		if row == nil || *(*[]byte)(row) == nil {
			out.SetNull(i)
		} else {
			out.SetBytes(i, *(*[]byte)(row))
		}
	}
}

// storeEach returns the encoder of a type whose conversion may fail.
func storeEach[T any](name string, set func(out *columnar.Vector, i int, x T) bool) encoder {
	return func(out *columnar.Vector, rows []unsafe.Pointer) {
		for i, row := range rows {
			if row != nil && !set(out, i, *(*T)(row)) {
				fail(overflow, "%s is %v, which %s cannot hold", name, *(*T)(row), out.Type.SQL())
			}
		}
	}
}

func specialEncoder(t reflect.Type, sqlType *types.Type, name string) encoder {
	switch t {
	case timeType:
		return storeEach(name, setTime)
	case dateType:
		return storeEach(name, setDate)
	case durationType:
		return storeEach(name, func(out *columnar.Vector, i int, x time.Duration) bool {
			columnar.Values[int64](out)[i] = x.Microseconds()
			return true
		})
	case decimalType:
		return storeEach(name, func(out *columnar.Vector, i int, x scalar.Decimal) bool {
			raw := (*rawDecimal)(unsafe.Pointer(&x))
			if raw.scale < 0 || raw.scale > types.MaxPrecision {
				return false
			}
			unscaled, exact := rescaled(raw.unscaled, raw.scale, sqlType.Scale)
			if !exact || !unscaled.FitsPrecision(sqlType.Precision) {
				return false
			}
			out.SetDecimal(i, unscaled)
			return true
		})
	case monthsType:
		return storeSlots[int32]
	}
	return storeSlots[columnar.CalendarInterval]
}

func setDate(out *columnar.Vector, i int, x scalar.Date) (ok bool) {
	columnar.Values[int32](out)[i], ok = datetime.Date(x.Year, int(x.Month), x.Day)
	return ok
}

// setTime stores an instant, or for a type without a zone what the clock and calendar of x show.
func setTime(out *columnar.Vector, i int, x time.Time) (ok bool) {
	offset := 0
	switch out.Type.Kind {
	case types.KindDate:
		day := scalar.DateOf(x)
		return day.In(x.Location()).Equal(x) && setDate(out, i, day)
	case types.KindTimestampNTZ:
		_, offset = x.Zone()
	}
	columnar.Values[int64](out)[i], ok = microsOf(x, offset)
	return ok
}

// microsOf returns the microseconds from 1970 to x, on a clock that is offset seconds ahead of UTC.
func microsOf(x time.Time, offset int) (micros int64, ok bool) {
	return datetime.MulAdd(x.Unix()+int64(offset), datetime.MicrosPerSecond, int64(x.Nanosecond()/1000))
}

func setSpan(out *columnar.Vector, i, start, length int) {
	if err := columnar.CheckLength(int64(length)); err != nil {
		panic(err)
	}
	columnar.Values[columnar.Span](out)[i] = columnar.MakeSpan(start, length)
}
