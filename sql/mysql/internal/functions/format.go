package functions

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

// The letters that follow % in a format.
const (
	// calendarSpecifiers need a real date. The other fields of one are zero in a TIME.
	calendarSpecifiers = "abDjMUuVvWwXx"
	dateSpecifiers     = calendarSpecifiers + "cdemYy"
	timeSpecifiers     = "fHhIiklprSsT"
)

func formats() []function.Def {
	return []function.Def{
		computed("date_format", "tu", types.String, func(r *row) {
			r.setBuilt(appendFormatted(r.scratch[:0], r.text(1), r.long(0)))
			if r.text(1) == "" {
				r.setNull()
			}
		}),
		computed("time_format", "hu", types.String, func(r *row) {
			if r.text(1) == "" || hasSpecifier(r.text(1), calendarSpecifiers) {
				r.setNull()
				return
			}
			r.setBuilt(appendTime(r.scratch[:0], r.text(1), r.long(0)))
		}),
		computed("datetime text", "tl", types.String, func(r *row) { r.setClockText(appendFormatted(r.scratch[:0], "%Y-%m-%d %T.%f", r.long(0))) }),
		computed("time text", "hl", types.String, func(r *row) { r.setClockText(appendTime(r.scratch[:0], "%T.%f", r.long(0))) }),
		define("str_to_date", "uu", bindStrToDate),
		computed("scanned datetime", "uu", types.TimestampNTZ, func(r *row) {
			if m, ok := scan(r.text(0), r.text(1)); ok && m.year > 0 {
				r.setLongIf(m.local())
			} else {
				r.setNull()
			}
		}),
		computed("scanned time", "uu", timeType, func(r *row) {
			m, ok := scan(r.text(0), r.text(1))
			r.setLongIf(m.time(), ok && m.hour < 24 && m.minute < 60 && m.second < 60)
		}),
	}
}

// unknownDigits asks for all the digits of a second, or for none if it is whole.
const unknownDigits = -1

// setClockText takes the text of the first argument, and keeps as many digits of a second as the next one says.
func (r *row) setClockText(text []byte) {
	digits := int(r.long(1))
	if digits == unknownDigits && r.long(0)%datetime.MicrosPerSecond != 0 {
		digits = microDigits
	}
	end := len(text) - len(".000000")
	if digits > 0 {
		end += len(".") + digits
	}
	r.setBuilt(text[:end])
}

func hasSpecifier(format, letters string) bool {
	for i := 0; i+1 < len(format); i++ {
		if format[i] == '%' {
			i++
			if strings.IndexByte(letters, format[i]) >= 0 {
				return true
			}
		}
	}
	return false
}

func appendFormatted(dst []byte, format string, local int64) []byte {
	return appendFields(dst, format, datetime.DateOf(local), datetime.FloorMod(local, datetime.MicrosPerDay))
}

func appendTime(dst []byte, format string, micros int64) []byte {
	if micros < 0 {
		dst = append(dst, '-')
		micros = -micros
	}
	return appendFields(dst, format, noDate, micros)
}

// noDate is the date of a TIME.
const noDate = math.MinInt32

func appendFields(dst []byte, format string, date int32, micros int64) []byte {
	var year, month, day int
	if date != noDate {
		year, month, day = datetime.Civil(date)
	}
	seconds := int(micros / datetime.MicrosPerSecond)
	hour := seconds / 3600
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			dst = append(dst, format[i])
			continue
		}
		i++
		switch c := format[i]; c {
		case 'Y':
			dst = appendPadded(dst, year, 4)
		case 'y':
			dst = appendPadded(dst, year%100, 2)
		case 'm':
			dst = appendPadded(dst, month, 2)
		case 'c':
			dst = appendPadded(dst, month, 1)
		case 'M':
			dst = append(dst, monthName(month-1)...)
		case 'b':
			dst = append(dst, monthName(month - 1)[:3]...)
		case 'd':
			dst = appendPadded(dst, day, 2)
		case 'e':
			dst = appendPadded(dst, day, 1)
		case 'D':
			dst = append(appendPadded(dst, day, 1), ordinalSuffix(day)...)
		case 'j':
			dst = appendPadded(dst, datetime.DayOfYear(date), 3)
		case 'W':
			dst = append(dst, datetime.WeekdayName(datetime.Weekday(date))...)
		case 'a':
			dst = append(dst, datetime.WeekdayName(datetime.Weekday(date))[:3]...)
		case 'w':
			dst = appendPadded(dst, (datetime.Weekday(date)+1)%7, 1)
		case 'U', 'u', 'V', 'v':
			_, week := weekOf(date, strings.IndexByte("UuVv", c))
			dst = appendPadded(dst, week, 2)
		case 'X', 'x':
			weekYear, _ := weekOf(date, strings.IndexByte("Xx", c)|weekOfOwnYear)
			dst = appendPadded(dst, weekYear, 4)
		case 'H':
			dst = appendPadded(dst, hour, 2)
		case 'k':
			dst = appendPadded(dst, hour, 1)
		case 'h', 'I':
			dst = appendPadded(dst, (hour+11)%12+1, 2)
		case 'l':
			dst = appendPadded(dst, (hour+11)%12+1, 1)
		case 'i':
			dst = appendPadded(dst, seconds/60%60, 2)
		case 's', 'S':
			dst = appendPadded(dst, seconds%60, 2)
		case 'f':
			dst = appendPadded(dst, int(micros%datetime.MicrosPerSecond), 6)
		case 'p':
			dst = append(dst, "AP"[hour%24/12], 'M')
		case 'r':
			dst = appendFields(dst, "%h:%i:%s %p", date, micros)
		case 'T':
			dst = appendFields(dst, "%H:%i:%s", date, micros)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func appendPadded(dst []byte, n, width int) []byte {
	for limit := 10; width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

// monthName counts from 0.
func monthName(month int) string {
	return time.Month(month + 1).String()
}

func ordinalSuffix(day int) string {
	if day/10 == 1 || day%10 == 0 || day%10 > 3 {
		return "th"
	}
	return [...]string{"st", "nd", "rd"}[day%10-1]
}
