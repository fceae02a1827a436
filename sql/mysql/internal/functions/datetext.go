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
	local := int64(days)*datetime.MicrosPerDay + m.time()
	return local, ok && m.year <= 9999 && local < (lastDay+1)*datetime.MicrosPerDay && m.hour < 24 && m.minute < 60 && m.second < 60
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

// fraction reads a point and the digits after it, if they are next, and rounds them to microseconds.
func (c *cursor) fraction() int {
	if !c.accept(".") {
		return 0
	}
	n := c.micros()
	if next, _ := c.number(1); next >= 5 {
		n++
	}
	c.rest = c.rest[digitsEnd(c.rest, 0):]
	return n
}

// offset reads the distance from UTC, as +hh:mm or -hh:mm, that must be all of the rest.
func (c *cursor) offset() (int64, bool) {
	negative := c.accept("-")
	if !negative {
		c.accept("+")
	}
	hours, hourDigits := c.number(2)
	hasColon := c.accept(":")
	minutes, minuteDigits := c.number(2)
	c.skip(spaces)
	micros := moment{hour: hours, minute: minutes}.time()
	ok := hourDigits == 2 && hasColon && minuteDigits == 2 && c.rest == "" && minutes < 60 && micros <= 14*datetime.MicrosPerHour
	if negative {
		return -micros, ok && micros > 0
	}
	return micros, ok
}

func (c *cursor) accept(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

// colon reads a colon, if a digit follows it.
func (c *cursor) colon() bool {
	return digitsEnd(c.rest, 1) > 1 && c.accept(":")
}

func (c *cursor) skip(characters string) {
	c.rest = strings.TrimLeft(c.rest, characters)
}

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// parseDatetime reads a date and perhaps a time, with any punctuation between the fields or with none.
// An offset from UTC moves it to the zone of clock. As in MySQL, anything else that follows does not count.
func parseDatetime(text string, clock *datetime.Clock) (local int64, hasTime, ok bool) {
	c := cursor{strings.TrimLeft(text, spaces)}
	var m moment
	fields := [...]*int{&m.year, &m.month, &m.day, &m.hour, &m.minute, &m.second}
	run := digitsEnd(c.rest, 0)
	afterDigits := strings.TrimLeft(c.rest, "0123456789T")
	compact := run > 4 && (afterDigits == "" || afterDigits[0] == '.')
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
		if !compact {
			width = 9 // so that a field that is too long is out of range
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
	if count == len(fields) {
		m.micros = c.fraction()
	}
	local, ok = m.local()
	if ok && count == len(fields) && signEnd(c.rest, 0) > 0 {
		offset, ok := c.offset()
		return clock.Local(local - offset), true, ok
	}
	return local, count > 3, ok
}

// parseTime reads [-][days ]hours:minutes[:seconds][.fraction], or the digits hhmmss. If text starts
// as a time does, it also returns the part that is none.
func parseTime(text string) (micros int64, rest string, ok bool) {
	const maxDigits = 838_59_59
	c := cursor{text}
	negative := c.accept("-")
	var m moment
	unread := len(c.rest)
	first, digits := c.number(9)
	c.skip(spaces)
	switch {
	case len(c.rest) > 1 && digitsEnd(c.rest, 0) > 0 && unread-len(c.rest) > digits:
		m.hour, _ = c.number(9)
		m.hour += 24 * first
	case strings.HasPrefix(c.rest, ":") && digitsEnd(c.rest, 1) > 1:
		m.hour = first
	case first > maxDigits:
		return 0, text, false
	default:
		m.hour, m.minute, m.second = first/10000, first/100%100, first%100
	}
	if c.colon() {
		m.minute, _ = c.number(9)
	}
	if c.colon() {
		m.second, _ = c.number(9)
	}
	m.micros = c.fraction()
	if len(c.rest) == unread {
		return 0, "", false
	}
	m.hour = min(m.hour, 839)
	micros = min(m.time(), maxTime)
	if negative {
		micros = -micros
	}
	return micros, c.rest, m.minute < 60 && m.second < 60
}

// startsWithDate tells the text of a DATETIME from that of a TIME.
func startsWithDate(text string) bool {
	text = strings.TrimLeft(text, spaces)
	run := digitsEnd(text, 0)
	return run >= len("YYMMDDhhmmss") || run > 0 && run < len(text) && (text[run] == '-' || text[run] == '/' || strings.Count(text, ".") > 1)
}
