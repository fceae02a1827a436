package infer

import (
	"bytes"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/memory"
)

// A moment is a date, with or without a time, as people write it.
type moment struct {
	// days has the date in each [DateOrder], or odd. In the unsure order it is the only possible one.
	days [3]int64
	// ordered tells that the spelling leaves the order to the reader.
	ordered bool
	timed   bool
	micros  int64
	// zone has not been checked.
	zone string
}

// A cursor reads the parts of a moment. Once it has failed, its results mean nothing.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) number(least, most int) (x int) {
	var digits []byte
	digits, c.rest = cutDigits(c.rest)
	if len(digits) < least || len(digits) > most {
		c.failed = true
		return 0
	}
	for _, digit := range digits {
		x = x*10 + int(digit-'0')
	}
	return x
}

// take drops the next byte and returns it, if it is one of set. Otherwise it returns 0.
func (c *cursor) take(set string) byte {
	if len(c.rest) == 0 || strings.IndexByte(set, c.rest[0]) < 0 {
		return 0
	}
	taken := c.rest[0]
	c.rest = c.rest[1:]
	return taken
}

func (c *cursor) need(set string) byte {
	taken := c.take(set)
	c.failed = c.failed || taken == 0
	return taken
}

func (c *cursor) atLetter() bool {
	return len(c.rest) > 0 && (c.rest[0]|0x20)-'a' < 26
}

// monthName reads the English name of a month, or its first three letters.
func (c *cursor) monthName() int {
	word := c.rest
	for c.atLetter() {
		c.rest = c.rest[1:]
	}
	name := memory.String(word[:len(word)-len(c.rest)])
	for month := time.January; month <= time.December; month++ {
		if full := month.String(); strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) {
			return int(month)
		}
	}
	c.failed = true
	return 0
}

func dateOrOdd(year, month, day int) int64 {
	if days, ok := datetime.Date(year, month, day); ok {
		return int64(days)
	}
	return odd
}

// date reads 2024-01-31, 31.01.2024, 31/01/2024, 1/31/2024, 31 Jan 2024 or Jan 31, 2024.
// A year has four digits, since the century of a shorter one would be a guess.
func (c *cursor) date(m *moment) {
	var year, month, day int
	if first, _ := cutDigits(c.rest); len(first) == 4 {
		year = c.number(4, 4)
		mark := c.need("-/.")
		month = c.number(1, 2)
		c.failed = c.need("-/.") != mark || c.failed
		day = c.number(1, 2)
	} else if len(first) == 0 {
		month = c.monthName()
		c.need(" ")
		day = c.number(1, 2)
		c.take(",")
		c.need(" ")
		year = c.number(4, 4)
	} else {
		day = c.number(1, 2)
		mark := c.need("-/. ")
		if c.atLetter() {
			month = c.monthName()
		} else {
			month = c.number(1, 2)
			m.ordered = mark != '.'
			c.failed = c.failed || mark == ' '
		}
		c.failed = c.need("-/. ") != mark || c.failed
		year = c.number(4, 4)
	}
	one := dateOrOdd(year, month, day)
	other := one
	if m.ordered {
		other = dateOrOdd(year, day, month)
	}
	m.days = [3]int64{UnsureOrder: max(one, other), DayFirst: one, MonthFirst: other}
	c.failed = c.failed || m.days[UnsureOrder] == odd
	if one != other && min(one, other) != odd {
		m.days[UnsureOrder] = odd
	}
}

// timeOfDay reads H:mm[:ss[.fraction]][ AM|PM].
func (c *cursor) timeOfDay() int64 {
	hour := c.number(1, 2)
	c.need(":")
	minute := c.number(2, 2)
	second := 0
	micros := int64(0)
	ok := true
	if c.take(":") != 0 {
		second = c.number(2, 2)
		micros, c.rest, ok = cutFraction(c.rest)
	}
	c.take(" ")
	if len(c.rest) >= 2 && c.rest[1]|0x20 == 'm' && (len(c.rest) == 2 || c.rest[2] == ' ') {
		ok = ok && hour >= 1 && hour <= 12
		hour %= 12
		if c.need("apAP")|0x20 == 'p' {
			hour += 12
		}
		c.need("mM")
	}
	c.failed = c.failed || !ok || hour > 23 || minute > 59 || second > 59
	return int64(hour*3600+minute*60+second)*datetime.MicrosPerSecond + micros
}

func parseMoment(b []byte) (m moment, ok bool) {
	c := cursor{rest: b}
	c.date(&m)
	if len(c.rest) > 0 && !c.failed {
		c.take(",")
		c.need(" T")
		m.micros = c.timeOfDay()
		m.timed = true
		m.zone = memory.String(bytes.TrimLeft(c.rest, " "))
	}
	// Three letters such as CST and IST stand for several zones.
	abbreviated := len(m.zone) == 3 && m.zone[0] >= 'A' && m.zone != "UTC" && m.zone != "GMT"
	return m, !c.failed && !abbreviated
}
