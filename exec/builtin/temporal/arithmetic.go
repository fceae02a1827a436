package temporal

import (
	"cmp"
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func intervalOverflow(site *function.Site) error {
	return sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION", "the result is outside the range of %s", site.T.SQL()).
		WithHint("try_add and the other try_ functions return NULL instead")
}

func add[T simd.Integer](x, y T) (T, bool) {
	sum := x + y
	return sum, (x^sum)&(y^sum) >= 0
}

func subtract[T simd.Integer](x, y T) (T, bool) {
	difference := x - y
	return difference, (x^y)&(x^difference) >= 0
}

// sums returns the kernel that adds or subtracts slots. It looks for the rows that overflow only if there are any.
func sums[T simd.Integer](site *function.Site, overflow error, minus bool) function.Kernel {
	exact := checked(site, overflow, add[T])
	if minus {
		exact = checked(site, overflow, subtract[T])
	}
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		left := columnar.Values[T](args[0])
		results := columnar.Values[T](out)[:len(left)]
		right := columnar.Values[T](args[1])[:len(left)]
		flip := -T(simd.Bit(minus))
		var signs T
		for i, x := range left {
			y := right[i] ^ flip
			sum := x + y - flip
			results[i] = sum
			signs |= (x ^ sum) & (y ^ sum)
		}
		if signs < 0 {
			return exact(out, args)
		}
		return nil
	}
}

func compileIntervalSum(minus bool) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		overflow := intervalOverflow(site)
		switch site.T.Kind {
		case types.KindYearMonthInterval:
			return sums[int32](site, overflow, minus), nil
		case types.KindDayTimeInterval:
			return sums[int64](site, overflow, minus), nil
		}
		narrow, wide := add[int32], add[int64]
		if minus {
			narrow, wide = subtract[int32], subtract[int64]
		}
		return checked(site, overflow, func(x, y columnar.CalendarInterval) (columnar.CalendarInterval, bool) {
			months, monthsFit := narrow(x.Months, y.Months)
			days, daysFit := narrow(x.Days, y.Days)
			micros, microsFit := wide(x.Micros, y.Micros)
			return columnar.CalendarInterval{Months: months, Days: days, Micros: micros},
				monthsFit && daysFit && microsFit || site.Mode == expr.Legacy
		}), nil
	}
}

// amountAt returns the months or the microseconds in row i of a year-month or a day-time vector.
func amountAt(v *columnar.Vector, i int) int64 {
	if v.Type.Kind == types.KindYearMonthInterval {
		return int64(columnar.Values[int32](v)[i])
	}
	return columnar.Values[int64](v)[i]
}

// setAmount is the reverse of amountAt, and reports whether the amount fits.
func setAmount(v *columnar.Vector, i int, amount int64) bool {
	if v.Type.Kind == types.KindYearMonthInterval {
		columnar.Values[int32](v)[i] = int32(amount)
		return amount == int64(int32(amount))
	}
	columnar.Values[int64](v)[i] = amount
	return true
}

func compileAbs(site *function.Site) (function.Kernel, error) {
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		amount := amountAt(args[0], i)
		if (!setAmount(out, i, max(amount, -amount)) || amount == math.MinInt64) && fails(out, i, site.Mode == expr.Try) {
			return intervalOverflow(site)
		}
		return nil
	}), nil
}

func compileSign(*function.Site) (function.Kernel, error) {
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		columnar.Values[float64](out)[i] = float64(cmp.Compare(amountAt(args[0], i), 0))
		return nil
	}), nil
}

func compileQuotient(site *function.Site) (function.Kernel, error) {
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		x, y := amountAt(args[0], i), amountAt(args[1], i)
		switch {
		case y == 0 && fails(out, i, site.Mode != expr.ANSI):
			return sqlerr.New("DIVIDE_BY_ZERO", "division by an interval of zero")
		case x == math.MinInt64 && y == -1 && site.Mode == expr.ANSI:
			return sqlerr.New("ARITHMETIC_OVERFLOW", "the quotient is outside the range of BIGINT")
		case y != 0:
			columnar.Values[int64](out)[i] = x / y
		}
		return nil
	}), nil
}

func isZeroAt(numbers *columnar.Vector, i int) bool {
	if numbers.Type.Kind == types.KindDouble {
		return columnar.Values[float64](numbers)[i] == 0
	}
	return numbers.Decimal(i).IsZero()
}

// compileScale makes the kernel that multiplies or divides an interval by a BIGINT, a DOUBLE or a decimal.
func compileScale(divide bool) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		calendar := site.T.Kind == types.KindCalendarInterval
		tolerant := site.Mode == expr.Try || calendar && site.Mode == expr.Legacy
		scale := scaleCalendar
		if site.T.IsFullInterval() {
			scale = scaleFull
		}
		return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
			var fits bool
			switch {
			case divide && isZeroAt(args[1], i):
				if fails(out, i, tolerant) {
					return sqlerr.New("INTERVAL_DIVIDED_BY_ZERO", "an interval is divided by zero").WithHint("try_divide returns NULL instead")
				}
			case calendar:
				columnar.Values[columnar.CalendarInterval](out)[i], fits = scale(
					columnar.Values[columnar.CalendarInterval](args[0])[i], columnar.Values[float64](args[1])[i], divide)
			default:
				var amount int64
				amount, fits = scaleAmount(amountAt(args[0], i), args[1], i, divide)
				fits = fits && setAmount(out, i, amount)
			}
			if !fits && fails(out, i, tolerant) {
				return intervalOverflow(site)
			}
			return nil
		}), nil
	}
}

func scaleFloat(x int64, factor float64, divide bool) float64 {
	if divide {
		return float64(x) / factor
	}
	return float64(x) * factor
}

// truncated returns the whole part of x, and whether it fits.
func truncated(x float64) (int64, bool) {
	return int64(x), x >= -(1<<63) && x < 1<<63
}

// scaleAmount multiplies or divides by row i of factors, and rounds half away from zero.
func scaleAmount(amount int64, factors *columnar.Vector, i int, divide bool) (int64, bool) {
	if factors.Type.Kind == types.KindDouble {
		return truncated(math.Round(scaleFloat(amount, columnar.Values[float64](factors)[i], divide)))
	}
	var exact decimal.Int128
	var ok bool
	if divide {
		exact, ok = decimal.Divide(decimal.FromInt64(amount), factors.Decimal(i), factors.Type.Scale, decimal.HalfUp)
	} else {
		exact, ok = decimal.Multiply(decimal.FromInt64(amount), factors.Decimal(i), factors.Type.Scale)
	}
	narrow, fits := exact.Int64()
	return narrow, ok && fits
}

// scaleCalendar drops the fraction of a month, and turns that of a day into time.
func scaleCalendar(v columnar.CalendarInterval, factor float64, divide bool) (columnar.CalendarInterval, bool) {
	months := math.Trunc(scaleFloat(int64(v.Months), factor, divide))
	days, fraction := math.Modf(scaleFloat(int64(v.Days), factor, divide))
	micros, fits := truncated(math.Floor(scaleFloat(v.Micros, factor, divide) + float64(fraction*datetime.MicrosPerDay) + 0.5))
	return columnar.CalendarInterval{Months: int32(months), Days: int32(days), Micros: micros},
		fits && min(months, days) >= math.MinInt32 && max(months, days) <= math.MaxInt32
}

// scaleFull turns the fraction of a month into days, and that of a day into time, with PostgreSQL's roundings.
func scaleFull(v columnar.CalendarInterval, factor float64, divide bool) (columnar.CalendarInterval, bool) {
	toMillionths := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	months, monthFraction := math.Modf(scaleFloat(int64(v.Months), factor, divide))
	days, dayFraction := math.Modf(scaleFloat(int64(v.Days), factor, divide))
	spilled := toMillionths(monthFraction * columnar.DaysPerMonth)
	seconds := toMillionths((dayFraction + spilled - math.Trunc(spilled)) * datetime.SecondsPerDay)
	carried := math.Trunc(seconds / datetime.SecondsPerDay)
	days += math.Trunc(spilled) + carried
	seconds -= carried * datetime.SecondsPerDay
	micros, fits := truncated(math.RoundToEven(float64(scaleFloat(v.Micros, factor, divide)) + float64(seconds*datetime.MicrosPerSecond)))
	return columnar.CalendarInterval{Months: int32(months), Days: int32(days), Micros: micros},
		fits && min(months, days) >= math.MinInt32 && max(months, days) <= math.MaxInt32
}
