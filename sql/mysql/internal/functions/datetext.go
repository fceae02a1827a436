package functions

import (
	"strings"

	"github.com/gosql/gosql/internal/datetime"
)

// maxTime is the greatest TIME, 838:59:59.
const maxTime = 839*datetime.MicrosPerHour - datetime.MicrosPerSecond

// A moment is a date and a time as they were written, not yet checked.
type moment struct {
	year, month, day, hour, minute, second, micros int
}

// local returns m as a DATETIME, if there is such a one.
func (m moment) local() (int64, bool) {
	days, ok := datetime.Date(m.year, m.month, m.day)
	return int64(days)*datetime.MicrosPerDay + m.time(), ok && m.year <= 9999 && m.hour < 24 && m.minute < 60 && m.second < 60
}

func (m moment) time() int64 {
	return int64(m.hour)*datetime.MicrosPerHour + int64(m.minute)*datetime.MicrosPerMinute + int64(m.second)*datetime.MicrosPerSecond + int64(m.micros)
}

// fullYear reads a year of two digits as one from 1970 to 2069.
func fullYear(year int) int {
	if year < 70 {
		return year + 2000
	}
	return year + 1900
}

// A cursor is the text that is left to read.
type cursor struct {
	rest string
}

// number reads up to most digits, and returns how many there were.
func (c *cursor) number(most int) (n, digits int) {
	digits = digitsEnd(c.rest[:min(most, len(c.rest))], 0)
	for i := range digits {
		n = n*10 + int(c.rest[i]-'0')
	}
	c.rest = c.rest[digits:]
	return n, digits
}

// micros reads the digits after a second's point.
func (c *cursor) micros() int {
	n, digits := c.number(6)
	for ; digits < 6; digits++ {
		n *= 10
	}
	return n
}

func (c *cursor) accept(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *cursor) skip(characters string) {
	c.rest = strings.TrimLeft(c.rest, characters)
}

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// parseDatetime reads a date and perhaps a time, with any punctuation between the fields or with none.
// As in MySQL, what follows them does not count.
func parseDatetime(text string) (local int64, hasTime, ok bool) {
	c := cursor{strings.TrimLeft(text, spaces)}
	var m moment
	fields := [...]*int{&m.year, &m.month, &m.day, &m.hour, &m.minute, &m.second}
	run := digitsEnd(c.rest, 0)
	compact := run > 4
	yearWidth := 4
	if compact && run != 8 && run < 14 {
		yearWidth = 2
	}
	count := 0
	for ; count < len(fields); count++ {
		width := 2
		switch {
		case count == 0:
			width = yearWidth
		case count == 3 && c.accept("T"):
		case count == 3 && !compact:
			c.skip(punctuation + spaces)
		case !compact:
			c.skip(punctuation)
		}
		if !compact && count > 0 {
			width = 4 // so that a field that is too long is out of range
		}
		n, digits := c.number(width)
		if digits == 0 {
			break
		}
		*fields[count] = n
		if count == 0 && digits == 2 {
			m.year = fullYear(n)
		}
	}
	if count == len(fields) && c.accept(".") {
		m.micros = c.micros()
	}
	local, ok = m.local()
	strayDigits := compact && digitsEnd(strings.TrimLeft(c.rest, spaces), 0) > 0 && count == 3
	return local, count > 3, ok && !strayDigits
}

// parseTime reads [-][days ]hours:minutes[:seconds][.fraction], the digits hhmmss, or the time of a datetime.
func parseTime(text string) (int64, bool) {
	text = strings.Trim(text, spaces)
	if startsWithDate(text) {
		local, _, ok := parseDatetime(text)
		return datetime.FloorMod(local, datetime.MicrosPerDay), ok
	}
	c := cursor{text}
	negative := c.accept("-")
	var m moment
	first, digits := c.number(9)
	switch {
	case c.accept(" "):
		m.hour, _ = c.number(9)
		m.hour += 24 * first
	case strings.HasPrefix(c.rest, ":"):
		m.hour = first
	default:
		m.hour, m.minute, m.second = first/10000, first/100%100, first%100
	}
	if c.accept(":") {
		m.minute, _ = c.number(4)
	}
	if c.accept(":") {
		m.second, _ = c.number(4)
	}
	if c.accept(".") {
		m.micros = c.micros()
	}
	m.hour = min(m.hour, 839)
	micros := min(m.time(), maxTime)
	if negative {
		micros = -micros
	}
	return micros, digits > 0 && m.minute < 60 && m.second < 60
}

// startsWithDate tells the text of a DATETIME from that of a TIME.
func startsWithDate(text string) bool {
	text = strings.TrimLeft(text, spaces)
	run := digitsEnd(text, 0)
	return run >= len("YYMMDDhhmmss") || run > 0 && run < len(text) && (text[run] == '-' || text[run] == '/')
}
