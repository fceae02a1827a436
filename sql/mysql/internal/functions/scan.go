package functions

import (
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/internal/datetime"
)

// bindStrToDate gives a DATE or a TIME if the format is a constant with the fields of just that.
func bindStrToDate(b binder, x []expr.Expr) expr.Expr {
	format, isConstant := b.constant(x[1])
	switch {
	case !isConstant:
	case !hasSpecifier(format.Text, timeSpecifiers):
		return b.date(b.own("scanned datetime", x...))
	case !hasSpecifier(format.Text, dateSpecifiers):
		return b.own("scanned time", x...)
	}
	return b.own("scanned datetime", x...)
}

// scan reads text by a format. As in MySQL, spaces do not count, and either may end before the other.
func scan(text, format string) (moment, bool) {
	s := scanner{cursor: cursor{text}, half: -1, week: -1, weekday: -1}
	if !s.read(format) {
		return s.moment, false
	}
	if s.twelveHours {
		if s.hour < 1 || s.hour > 12 {
			return s.moment, false
		}
		s.hour = s.hour%12 + 12*max(s.half, 0)
	}
	if s.dayOfYear > 0 {
		s.year, s.month, s.day = datetime.Civil(int32(datetime.Days(s.year, 1, 1)) + int32(s.dayOfYear) - 1)
	}
	if s.week >= 0 && s.weekday >= 0 && !s.settleWeek() {
		return s.moment, false
	}
	return s.moment, s.twelveHours || s.half < 0
}

// settleWeek finds the date from its week and weekday. %V goes with %X, %v with %x, and the others with %Y.
func (s *scanner) settleWeek() bool {
	year := s.year
	if s.weekYearMode != 0 {
		year = s.weekYear
	}
	intoWeek := (s.weekday + 1 - s.weekMode&weekFromMonday) % 7
	s.year, s.month, s.day = datetime.Civil(int32(firstWeek(year, s.weekMode) + 7*(s.week-1) + intoWeek))
	if s.weekMode&weekOfOwnYear == 0 {
		return s.weekYearMode == 0
	}
	return s.weekYearMode == s.weekMode
}

type scanner struct {
	cursor
	moment
	twelveHours bool
	// half is 0 for AM, 1 for PM, and -1 for neither.
	half      int
	dayOfYear int
	// week, and weekday from Monday as 0, are -1 until they are read.
	week, weekday, weekYear int
	// The modes of WEEK that week and weekYear were read in.
	weekMode, weekYearMode int
}

func (s *scanner) read(format string) bool {
	for i := 0; i < len(format); i++ {
		s.skip(spaces)
		if s.rest == "" {
			return true
		}
		if format[i] == '%' && i+1 < len(format) {
			i++
			if !s.field(format[i]) {
				return false
			}
		} else if strings.IndexByte(spaces, format[i]) < 0 && !s.accept(format[i:i+1]) {
			return false
		}
	}
	return true
}

func (s *scanner) field(specifier byte) bool {
	digits := 1
	switch specifier {
	case 'Y':
		if s.year, digits = s.number(4); digits <= 2 {
			s.year = fullYear(s.year)
		}
	case 'y':
		s.year, digits = s.number(2)
		s.year = fullYear(s.year)
	case 'm', 'c':
		s.month, digits = s.number(2)
	case 'M', 'b':
		s.month = s.name(12, monthName, specifier == 'b') + 1
		return s.month > 0
	case 'd', 'e':
		s.day, digits = s.number(2)
	case 'D':
		s.day, digits = s.number(2)
		s.rest = s.rest[min(len("th"), len(s.rest)):]
	case 'j':
		s.dayOfYear, digits = s.number(3)
	case 'W', 'a':
		s.weekday = s.name(7, datetime.WeekdayName, specifier == 'a')
		return s.weekday >= 0
	case 'w':
		fromSunday, digits := s.number(1)
		s.weekday = (fromSunday + 6) % 7
		return digits > 0 && fromSunday < 7
	case 'U', 'u', 'V', 'v':
		s.week, digits = s.number(2)
		s.weekMode = strings.IndexByte("UuVv", specifier)
		return digits > 0 && s.week <= 53 && (s.week > 0 || s.weekMode&weekOfOwnYear == 0)
	case 'X', 'x':
		s.weekYear, digits = s.number(4)
		s.weekYearMode = strings.IndexByte("Xx", specifier) | weekOfOwnYear
	case 'H', 'k', 'h', 'I', 'l':
		s.hour, digits = s.number(2)
		s.twelveHours = specifier != 'H' && specifier != 'k'
	case 'i':
		s.minute, digits = s.number(2)
	case 's', 'S':
		s.second, digits = s.number(2)
	case 'f':
		digits = digitsEnd(s.rest, 0)
		s.moment.micros = s.cursor.micros()
	case 'p':
		s.half = s.name(2, func(i int) string { return [...]string{"AM", "PM"}[i] }, false)
		return s.half >= 0
	case 'r':
		return s.read("%h:%i:%s %p")
	case 'T':
		return s.read("%H:%i:%s")
	case '.':
		s.skip(punctuation)
	case '#':
		s.skip("0123456789")
	case '@':
		s.word()
	default:
		return false
	}
	return digits > 0
}

// word reads a run of letters.
func (s *scanner) word() string {
	rest := strings.TrimLeftFunc(s.rest, func(c rune) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' })
	word := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return word
}

// name reads a word, and returns which of count names it is the start of, or -1 unless just one.
func (s *scanner) name(count int, nameOf func(int) string, short bool) int {
	word := s.word()
	found := -1
	for i := range count {
		name := nameOf(i)
		if short {
			name = name[:3]
		}
		if len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
