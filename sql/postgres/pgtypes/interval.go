package pgtypes

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

// intervalAt returns a row of a vector of any interval type.
func intervalAt(v *columnar.Vector, i int) columnar.CalendarInterval {
	if v.Type.IsInterval() {
		return columnar.IntervalOf(v.Type, v.Int64(i))
	}
	return columnar.Values[columnar.CalendarInterval](v)[i]
}

// appendInterval appends x as in 1 year 2 mons -3 days +04:05:06.5.
func appendInterval(dst []byte, x columnar.CalendarInterval) []byte {
	start, afterNegative := len(dst), false
	begin := func(negative bool) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && !negative {
			dst = append(dst, '+')
		}
		afterNegative = negative
	}
	for i, count := range [...]int32{x.Months / 12, x.Months % 12, x.Days} {
		if count == 0 {
			continue
		}
		begin(count < 0)
		dst = append(strconv.AppendInt(dst, int64(count), 10), [...]string{" year", " mon", " day"}[i]...)
		if count != 1 {
			dst = append(dst, 's')
		}
	}
	if x.Micros == 0 && len(dst) > start {
		return dst
	}
	begin(x.Micros < 0)
	micros := uint64(x.Micros)
	if x.Micros < 0 {
		dst = append(dst, '-')
		micros = -micros
	}
	var clock [len("00:00:00.000000")]byte
	rest := datetime.AppendTime(clock[:0], int64(micros%datetime.MicrosPerHour))
	return append(datetime.AppendPadded(dst, micros/datetime.MicrosPerHour, 2), rest[len("00"):]...)
}

// intervalTerm matches a time of day, years-months, or a number with any unit.
var intervalTerm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s,]*([+-]?)\s*(?:(\d+):([0-5]?\d(?:\.\d*)?)(?::([0-5]?\d(?:\.\d*)?))?|(\d+)-(1[01]|0?\d)(?:\s|$)|(\d+\.?\d*|\.\d+)(?:\s*([a-z]+))?)`)
})

// parseInterval reads terms such as "1 year 2.5 days 03:04:05 ago", or ISO 8601's P1Y2DT3H.
func parseInterval(input string) (columnar.CalendarInterval, bool) {
	rest, ago := strings.CutSuffix(strings.ToLower(strings.TrimSpace(input)), " ago")
	if iso, ok := strings.CutPrefix(rest, "p"); ok {
		date, clock, _ := strings.Cut(iso, "t")
		rest = strings.ReplaceAll(date, "m", "mon") + clock
	}
	rest = strings.TrimSpace(strings.TrimPrefix(rest, "@"))
	var sum intervalSum
	ok := rest != ""
	for ok && rest != "" {
		term := intervalTerm().FindStringSubmatch(rest)
		if term == nil {
			return columnar.CalendarInterval{}, false
		}
		rest = rest[len(term[0]):]
		sign, unit := "", term[8]
		if (term[1] == "-") != ago {
			sign = "-"
		}
		switch {
		case strings.Contains(term[3], "."):
			ok = term[4] == "" && sum.add(sign+term[2], "m") && sum.add(sign+term[3], "s")
		case term[5] != "":
			ok = sum.add(sign+term[5], "y") && sum.add(sign+term[6], "mon")
		case term[2] != "":
			ok = sum.add(sign+term[2], "h") && sum.add(sign+term[3], "m") && sum.add(sign+"0"+term[4], "s")
		case unit != "":
			ok = sum.add(sign+term[7], unit)
		case rest == "":
			ok = sum.add(sign+term[7], "s")
		default:
			ok = strings.HasPrefix(rest, " ") && strings.Contains(rest, ":") && sum.add(sign+term[7], "d")
		}
	}
	result := columnar.CalendarInterval{Months: int32(sum.months), Days: int32(sum.days), Micros: sum.micros}
	return result, ok && int64(result.Months) == sum.months && int64(result.Days) == sum.days
}

type intervalSum struct {
	months, days, micros int64
}

// add adds a term. The fraction of a month or a day spills into the smaller fields.
func (s *intervalSum) add(number, unit string) bool {
	const scale, one = 9, 1e9
	size, known := unitSize(unit)
	exact, err := decimal.Parse(number, scale)
	count, fits := exact.Rescale(scale, 0, decimal.Down)
	whole, narrow := count.Int64()
	if !known || err != nil || !fits || !narrow {
		return false
	}
	billionths, _ := exact.Sub(decimal.Mul64(whole, one)).Int64()
	fraction := float64(billionths) / one
	if size.months > 1 {
		s.months += int64(math.RoundToEven(fraction * float64(size.months)))
		fraction = 0
	}
	days, dayFraction := math.Modf(float64(fraction * float64(size.months*columnar.DaysPerMonth+size.days)))
	s.days += int64(days)
	s.micros += int64(math.Round(float64(dayFraction*datetime.MicrosPerDay) + float64(fraction*float64(size.micros))))
	var monthsFit, daysFit, microsFit bool
	s.months, monthsFit = datetime.MulAdd(whole, size.months, s.months)
	s.days, daysFit = datetime.MulAdd(whole, size.days, s.days)
	s.micros, microsFit = datetime.MulAdd(whole, size.micros, s.micros)
	return monthsFit && daysFit && microsFit
}

func unitSize(unit string) (size intervalSum, known bool) {
	if len(unit) > 2 {
		unit = strings.TrimSuffix(unit, "s")
	}
	switch unit {
	case "millennium", "millennia":
		size.months = 12000
	case "century", "centurie":
		size.months = 1200
	case "decade":
		size.months = 120
	case "year", "yr", "y":
		size.months = 12
	case "month", "mon":
		size.months = 1
	case "week", "w":
		size.days = 7
	case "day", "d":
		size.days = 1
	case "hour", "hr", "h":
		size.micros = datetime.MicrosPerHour
	case "minute", "min", "m":
		size.micros = datetime.MicrosPerMinute
	case "second", "sec", "s":
		size.micros = datetime.MicrosPerSecond
	case "millisecond", "msec", "ms":
		size.micros = datetime.MicrosPerMilli
	case "microsecond", "usec", "us":
		size.micros = 1
	}
	return size, size != intervalSum{}
}

// setInterval gives value the parts of x, if its type can hold them.
func setInterval(value *columnar.Value, x columnar.CalendarInterval) error {
	t := value.Type
	if t.Kind == types.KindCalendarInterval {
		value.Months, value.Days, value.Int = x.Months, x.Days, x.Micros
		return nil
	}
	amount, ok := x.Amount(t)
	if !ok || t.To != types.Second && amount%datetime.Field(t.To).Size() != 0 {
		return sqlerr.New("CAST_OVERFLOW", "%s would not keep the parts of %q", t.SQL(), appendInterval(nil, x)).WithHint("Use the type interval.")
	}
	value.Int = amount
	return nil
}
