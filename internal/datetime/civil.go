// Package datetime computes with, parses and prints dates, timestamps and intervals as Spark does.
//
// A date is days since 1970-01-01 in the proleptic Gregorian calendar. A timestamp is microseconds since
// that day began, either in UTC (an instant) or on a wall clock (a local time); a [Clock] converts between them.
package datetime

import "math/bits"

// Lengths of time.
const (
	MicrosPerMilli  = 1000
	MicrosPerSecond = 1000 * MicrosPerMilli
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	SecondsPerDay   = 24 * 60 * 60
)

// The conversions count from March 1 of a year before every date, so that they need only unsigned
// division by constants, and the leap day comes last (Neri and Schneider, 2022).
const (
	daysPerEra  = 146097
	shiftedEras = 14700
	yearShift   = 400 * shiftedEras
	dayShift    = 719468 + daysPerEra*shiftedEras
)

// marchYear returns the year that began on the last March 1, and the days since then.
func marchYear(days int32) (year int, dayOfYear uint64) {
	n := 4*uint64(int64(days)+dayShift) + 3
	century := n / daysPerEra
	product := 2939745 * (n%daysPerEra | 3)
	return int(100*century+product>>32) - yearShift, uint64(uint32(product) / (4 * 2939745))
}

// Year returns the year of a date.
func Year(days int32) int {
	year, dayOfYear := marchYear(days)
	return year + int((dayOfYear+206)>>9) // January 1 is day 306
}

// marchDay returns the days from the last March 1 to a date.
func marchDay(days int32) uint32 {
	return (uint32((4*uint64(int64(days)+dayShift)+3)%daysPerEra) | 3) % 1461 / 4
}

// Month returns the month of a date, from 1 to 12.
func Month(days int32) int {
	month := (2141*marchDay(days) + 197913) >> 16
	return int(month - (month+3)>>4*12)
}

// Day returns the day of the month of a date.
func Day(days int32) int {
	return int((2141*marchDay(days)+197913)&0xffff/2141) + 1
}

// Civil returns the year, the month and the day of a date.
func Civil(days int32) (year, month, day int) {
	year, dayOfYear := marchYear(days)
	n := 2141*dayOfYear + 197913
	next := int((dayOfYear + 206) >> 9)
	return year + next, int(n>>16) - 12*next, int(n&0xffff/2141) + 1
}

// Days returns the date of a month from 1 to 12 and a day, which may run past the month's end.
// The year must be within a billion of zero; the result need not fit a date.
func Days(year, month, day int) int64 {
	const eras = 5_000_000
	if month <= 2 {
		year--
		month += 12
	}
	y := uint64(int64(year) + 400*eras)
	century := y / 100
	return int64(1461*y/4-century+century/4) + int64((979*month-2919)>>5+day-1) - (719468 + daysPerEra*eras)
}

// Date is like [Days], and reports whether that day exists and fits a date.
func Date(year, month, day int) (int32, bool) {
	if year < -yearShift || year > 2*yearShift || month < 1 || month > 12 || day < 1 || day > 28 && day > DaysInMonth(year, month) {
		return 0, false
	}
	days := Days(year, month, day)
	return int32(days), days == int64(int32(days))
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	if month != 2 {
		return 30 + (month+month>>3)&1
	}
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return 28
}

// Weekday returns 0 for a Monday, up to 6 for a Sunday.
func Weekday(days int32) int {
	return int(uint64(int64(days)+3+7<<30) % 7)
}

// DayOfYear returns 1 for January 1.
func DayOfYear(days int32) int {
	return int(int64(days)-Days(Year(days), 1, 1)) + 1
}

// ISOWeek returns the ISO 8601 week of a date, and the year that the week belongs to.
func ISOWeek(days int32) (year, week int) {
	thursday := days + int32(3-Weekday(days))
	return Year(thursday), (DayOfYear(thursday) + 6) / 7
}

// AddMonths moves a date by whole months, to the month's last day if it is too short. It reports whether the result fits.
func AddMonths(days, months int32) (int32, bool) {
	year, month, day := Civil(days)
	total := int64(year)*12 + int64(month-1) + int64(months)
	year = int(FloorDiv(total, 12))
	month = int(FloorMod(total, 12)) + 1
	return Date(year, month, min(day, DaysInMonth(year, month)))
}

// FloorDiv divides by a positive unit, rounding down.
func FloorDiv(x, unit int64) int64 {
	sign := x >> 63
	return int64(uint64(x^sign)/uint64(unit)) ^ sign
}

// FloorMod returns the remainder of [FloorDiv], which is never negative.
func FloorMod(x, unit int64) int64 {
	return x - FloorDiv(x, unit)*unit
}

// DateOf returns the date of a local time.
func DateOf(local int64) int32 {
	return int32(FloorDiv(local, MicrosPerDay))
}

// MulAdd returns count*unit + rest, and whether that fits. Only the sum has to.
func MulAdd(count, unit, rest int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(count), uint64(unit))
	hi -= uint64(count>>63&unit) + uint64(unit>>63&count)
	lo, carry := bits.Add64(lo, uint64(rest), 0)
	return int64(lo), int64(hi+carry)+rest>>63 == int64(lo)>>63
}
