package datetime

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/memory"
)

// digitPairs checks that the 8 bytes of text have the form of template, where '0' is any digit. In the
// result, the byte at each digit holds the two-digit number that starts there.
func digitPairs(text string, template, separators uint64) (uint64, bool) {
	word := binary.LittleEndian.Uint64(memory.StringBytes(text)) ^ template
	bad := word&separators | (word|(word+0x7676767676767676))&0x8080808080808080
	return word*10 + word>>8, bad == 0
}

// ParseISODate reads exactly yyyy-MM-dd.
func ParseISODate(text string) (int32, bool) {
	if len(text) != 10 {
		return 0, false
	}
	pairs, ok := digitPairs(text, 0x2d30302d30303030, 0xff0000ff00000000)
	tens, ones := text[8]-'0', text[9]-'0'
	if !ok || tens > 9 || ones > 9 {
		return 0, false
	}
	return Date(int(pairs&0xff*100+pairs>>16&0xff), int(pairs>>40&0xff), int(tens*10+ones))
}

// ParseDate reads a date as CAST does: [+-]yyyy[-m[-d[( |T)anything]]], between any white space.
func ParseDate(text string) (int32, bool) {
	if days, ok := ParseISODate(text); ok {
		return days, true
	}
	s := scanner{text: trim(text)}
	days, complete := s.date(7)
	return days, s.finished() || !s.bad && complete && (s.skip(' ') || s.skip('T'))
}

// date reads a year and any month and day, and reports whether it had all three.
func (s *scanner) date(yearDigits int) (days int32, complete bool) {
	sign, _ := s.sign()
	year := sign * s.field(4, yearDigits)
	month := int64(1)
	day := int64(1)
	if s.skip('-') {
		month = s.field(1, 2)
		complete = s.skip('-')
		if complete {
			day = s.field(1, 2)
		}
	}
	days, ok := Date(int(year), int(month), int(day))
	s.bad = s.bad || !ok
	return days, complete
}

// Stamp is a timestamp as written.
type Stamp struct {
	Days int32
	// Micros is the time of day.
	Micros int64
	// Zone is a part of the text that has not been checked, or empty.
	Zone string
	// TimeOnly is set if no date was written.
	TimeOnly bool
}

// ParseStamp splits a timestamp in one of the forms that CAST reads: a date as for [ParseDate] and
// then [( |T)h[:m[:s[.fraction][zone]]]], or the time alone.
func ParseStamp(text string) (Stamp, bool) {
	if len(text) == 19 && (text[10] == ' ' || text[10] == 'T') {
		days, isDate := ParseISODate(text[:10])
		pairs, isTime := digitPairs(text[11:], 0x30303a30303a3030, 0x0000ff0000ff0000)
		hour, minute, second := pairs&0xff, pairs>>24&0xff, pairs>>48&0xff
		if isDate && isTime && hour < 24 && minute < 60 && second < 60 {
			return Stamp{Days: days, Micros: int64(hour*3600+minute*60+second) * MicrosPerSecond}, true
		}
	}
	var stamp Stamp
	s := scanner{text: trim(text)}
	stamp.TimeOnly = s.skip('T') || len(s.text) > 2 && (s.text[1] == ':' || s.text[2] == ':')
	if !stamp.TimeOnly {
		var complete bool
		stamp.Days, complete = s.date(6)
		if !complete || !s.skip(' ') && !s.skip('T') {
			return stamp, s.finished()
		}
	}
	var minute, second int64
	hour := s.field(1, 2)
	if s.skip(':') {
		minute = s.field(1, 2)
		if s.skip(':') {
			second = s.field(1, 2)
			if s.skip('.') {
				stamp.Micros, _ = s.fraction()
			}
			stamp.Zone = trim(s.rest())
			s.at = len(s.text)
		}
	}
	stamp.Micros += (hour*3600 + minute*60 + second) * MicrosPerSecond
	return stamp, s.finished() && hour < 24 && minute < 60 && second < 60
}

// ParseTimestamp reads an instant as CAST does. Text that names no zone is in the clock's, and a time alone is today's.
func (c *Clock) ParseTimestamp(text string) (int64, bool) {
	stamp, ok := ParseStamp(text)
	if !ok {
		return 0, false
	}
	if stamp.Zone != "" {
		if offset, fixed := fixedOffset(stamp.Zone); fixed && !stamp.TimeOnly {
			return MulAdd(int64(stamp.Days), MicrosPerDay, stamp.Micros-int64(offset)*MicrosPerSecond)
		}
		c = c.Named(stamp.Zone)
		if c == nil {
			return 0, false
		}
	}
	if stamp.TimeOnly {
		stamp.Days = c.Date(time.Now().UnixMicro())
	}
	return c.Join(stamp.Days, stamp.Micros)
}

// ParseLocal reads a TIMESTAMP_NTZ as CAST does: a zone in the text must be valid, and is ignored.
func ParseLocal(text string) (int64, bool) {
	stamp, ok := ParseStamp(text)
	if !ok || stamp.TimeOnly || stamp.Zone != "" && !isZone(stamp.Zone) {
		return 0, false
	}
	return MulAdd(int64(stamp.Days), MicrosPerDay, stamp.Micros)
}

func isZone(name string) bool {
	_, fixed := fixedOffset(name)
	return fixed || lookupZone(name) != nil
}

// special returns the word of a special value, in lower case. All but "now" may have a zone, which is ignored.
func special(text string) string {
	text = trim(text)
	end := strings.IndexFunc(text, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
	if end < 0 {
		return strings.ToLower(text)
	}
	if word := strings.ToLower(text[:end]); word != "now" && isZone(trim(text[end:])) {
		return word
	}
	return ""
}

// SpecialDate reads epoch, now, today, yesterday and tomorrow. Spark takes them only in constants.
func (c *Clock) SpecialDate(text string, now time.Time) (int32, bool) {
	today := c.Date(now.UnixMicro())
	switch special(text) {
	case "epoch":
		return 0, true
	case "now", "today":
		return today, true
	case "yesterday":
		return today - 1, true
	case "tomorrow":
		return today + 1, true
	}
	return 0, false
}

// SpecialLocal is like [Clock.SpecialDate] for a TIMESTAMP_NTZ.
func (c *Clock) SpecialLocal(text string, now time.Time) (int64, bool) {
	if special(text) == "now" {
		return c.Local(now.UnixMicro()), true
	}
	days, ok := c.SpecialDate(text, now)
	return int64(days) * MicrosPerDay, ok
}

// SpecialTimestamp is like [Clock.SpecialDate] for an instant.
func (c *Clock) SpecialTimestamp(text string, now time.Time) (int64, bool) {
	switch special(text) {
	case "epoch":
		return 0, true
	case "now":
		return now.UnixMicro(), true
	}
	if days, ok := c.SpecialDate(text, now); ok {
		return c.Midnight(days)
	}
	return 0, false
}
