package pgfunction

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// A reading is the fields that to_date or to_timestamp has found so far.
type reading struct {
	rest                                   string
	year, month, day, dayOfYear            int
	hour, minute, second, micros           int
	zoneSign, zoneHour, zoneMinute         int
	twelveHours, afternoon, fieldIsMissing bool
}

func compileParse(site *function.Site) (function.Kernel, error) {
	clock := datetime.NewClock(site.Location)
	parse := function.Remembered(parseTemplate)
	return RowKernel(func(args []columnar.Value) (columnar.Value, error) {
		pieces, err := parse(args[1].Text)
		r := reading{rest: args[0].Text, month: 1, day: 1}
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = r.read(pieces[i], i+1 < len(pieces) && pieces[i+1].key != "")
		}
		if err != nil {
			return null, err
		}
		days, micros, ok := r.result()
		switch local := int64(days)*datetime.MicrosPerDay + micros; {
		case !ok:
			return null, sqlerr.New("CANNOT_PARSE_TIMESTAMP", "%.100q is not a valid time in the form %q", args[0].Text, args[1].Text)
		case site.T.Kind == types.KindDate:
			return columnar.IntValue(site.T, int64(days)), nil
		case r.zoneSign != 0:
			return columnar.IntValue(site.T, local-int64(r.zoneSign*(r.zoneHour*60+r.zoneMinute))*datetime.MicrosPerMinute), nil
		default:
			return columnar.IntValue(site.T, pgtypes.Instant(clock, local)), nil
		}
	}), nil
}

// digits reads a number, of at most width digits if another field follows at once, and returns how many it has.
func (r *reading) digits(into *int, width int, packed bool) int {
	length := len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789"))
	if packed {
		length = min(length, width)
	}
	value, err := strconv.ParseInt(r.rest[:length], 10, 24)
	*into, r.rest, r.fieldIsMissing = int(value), r.rest[length:], r.fieldIsMissing || err != nil
	return length
}

// oneOf reads one of count words, in any letter case, and returns its number.
func (r *reading) oneOf(count int, word func(n int) string) int {
	for n := range count {
		if w := word(n); len(r.rest) >= len(w) && strings.EqualFold(r.rest[:len(w)], w) {
			r.rest = r.rest[len(w):]
			return n
		}
	}
	r.fieldIsMissing = true
	return 0
}

func (r *reading) read(p piece, packed bool) error {
	if p.key != "" {
		r.rest = strings.TrimLeft(r.rest, " ")
	}
	if r.rest == "" {
		return nil
	}
	shortened := func(name string) string {
		if p.key == "MON" || p.key == "DY" {
			return name[:3]
		}
		return name
	}
	switch p.key {
	case "":
		r.skip(p.text)
	case "YYYY":
		r.digits(&r.year, 4, packed)
	case "YY":
		if r.digits(&r.year, 2, packed) <= 2 { // the year nearest to 2020
			r.year = 1970 + (r.year+30)%100
		}
	case "MM", "DD", "HH24", "HH12", "HH", "MI", "SS", "TZM":
		at := slices.Index([]string{"MM", "DD", "HH24", "HH12", "HH", "MI", "SS", "TZM"}, p.key)
		r.digits([]*int{&r.month, &r.day, &r.hour, &r.hour, &r.hour, &r.minute, &r.second, &r.zoneMinute}[at], 2, packed)
		r.twelveHours = r.twelveHours || p.key == "HH" || p.key == "HH12"
	case "DDD":
		r.digits(&r.dayOfYear, 3, packed)
	case "MONTH", "MON":
		r.month = 1 + r.oneOf(12, func(n int) string { return shortened(time.Month(n + 1).String()) })
	case "DAY", "DY":
		r.oneOf(7, func(n int) string { return shortened(time.Weekday(n).String()) })
	case "AM", "PM", "A.M.", "P.M.":
		r.twelveHours, r.afternoon = true, r.oneOf(2, func(n int) string { return "AP"[n:n+1] + p.key[1:] }) == 1
	case "TZH":
		r.zoneSign = 1 - 2*r.oneOf(2, func(n int) string { return "+-"[n : n+1] })
		r.digits(&r.zoneHour, 2, packed)
	default:
		width := fractionDigits(p.key)
		if width == 0 {
			return sqlerr.New(invalidTemplate, "%s is not supported in a template for reading", p.text)
		}
		for length := r.digits(&r.micros, width, true); length < 6; length++ {
			r.micros *= 10
		}
	}
	if p.ordinal != "" {
		r.rest = r.rest[min(len(p.ordinal), len(r.rest)):]
	}
	return nil
}

// skip passes the text of a template. A separator matches any separator, or none.
func (r *reading) skip(text string) {
	alphanumeric := func(c byte) bool {
		return c > unicode.MaxASCII || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	for i := 0; i < len(text) && r.rest != ""; i++ {
		signed := text[i] == ' ' && (r.rest[0] == '+' || r.rest[0] == '-')
		if alphanumeric(text[i]) || !alphanumeric(r.rest[0]) && !signed {
			r.rest = r.rest[1:]
		}
	}
}

func (r *reading) result() (days int32, micros int64, ok bool) {
	days, ok = datetime.Date(r.year, r.month, r.day)
	if r.dayOfYear > 0 {
		days += int32(r.dayOfYear - datetime.DayOfYear(days))
		ok = ok && datetime.Year(days) == r.year
	}
	if r.twelveHours {
		ok = ok && r.hour >= 1 && r.hour <= 12
		r.hour %= 12
		if r.afternoon {
			r.hour += 12
		}
	}
	const lastYear = 294246
	micros = int64((r.hour*60+r.minute)*60+r.second)*datetime.MicrosPerSecond + int64(r.micros)
	return days, micros, ok && !r.fieldIsMissing && r.year <= lastYear && r.hour < 24 && r.minute < 60 && r.second < 60
}
