package datetime

import (
	"math"
	"slices"
	"strings"
	"time"
)

// A slot is a field that parsing may find.
type slot uint8

const (
	slotEra slot = iota
	slotYear
	slotMonth
	slotDay
	slotDayOfYear
	slotHalfDay
	slotHour
	slotHourOfHalfDay
	slotMinute
	slotSecond
	slotMicros
	slotOffset
	slotCount
)

const noOffset = math.MinInt32

// A reading is the state of parsing one text.
type reading struct {
	scanner
	values [slotCount]int32
	found  uint16
	zone   string
}

func (r *reading) has(at slot) bool {
	return r.found>>at&1 != 0
}

// set records a value from least to most. A field that comes twice must agree with itself.
func (r *reading) set(at slot, value, least, most int64) {
	if value < least || value > most || r.has(at) && int64(r.values[at]) != value {
		r.bad = true
	}
	r.values[at] = int32(value)
	r.found |= 1 << at
}

func (r *reading) valueOr(at slot, missing int) int {
	if r.has(at) {
		return int(r.values[at])
	}
	return missing
}

// Parse reads an instant. Missing fields are those of 1970-01-01 00:00:00, and a missing zone is the clock's.
func (p *Pattern) Parse(clock *Clock, text string) (int64, bool) {
	r := reading{scanner: scanner{text: text}}
	days, micros, ok := p.read(&r)
	if !ok {
		return 0, false
	}
	if r.has(slotOffset) && r.zone == "" {
		return MulAdd(int64(days), MicrosPerDay, micros-int64(r.values[slotOffset])*MicrosPerSecond)
	}
	if r.zone != "" {
		clock = clock.Named(r.zone)
		if clock == nil {
			return 0, false
		}
	}
	return clock.Join(days, micros)
}

// ParseLocal is like [Pattern.Parse] for a TIMESTAMP_NTZ. It ignores a zone, and reports whether there was one.
func (p *Pattern) ParseLocal(text string) (local int64, zoned, ok bool) {
	r := reading{scanner: scanner{text: text}}
	days, micros, ok := p.read(&r)
	local, fits := MulAdd(int64(days), MicrosPerDay, micros)
	return local, r.zone != "" || r.has(slotOffset), ok && fits && (r.zone == "" || isZone(r.zone))
}

// ParseDate is like [Pattern.Parse] for a date. It ignores a time and a zone.
func (p *Pattern) ParseDate(text string) (int32, bool) {
	days, _, ok := p.read(&reading{scanner: scanner{text: text}})
	return days, ok
}

func (p *Pattern) read(r *reading) (days int32, micros int64, ok bool) {
	if p.layout != nil {
		if days, micros, ok = p.layout.read(r.text); ok {
			return days, micros, true
		}
	}
	r.section(p.steps)
	if !r.finished() {
		return 0, 0, false
	}
	year := r.valueOr(slotYear, 1970)
	if r.has(slotYear) && r.valueOr(slotEra, 1) == 0 {
		year = 1 - year
	}
	month, day := r.valueOr(slotMonth, 1), r.valueOr(slotDay, 1)
	if r.has(slotDayOfYear) {
		var sameYear int
		sameYear, month, day = Civil(int32(Days(year, 1, r.valueOr(slotDayOfYear, 1))))
		r.bad = sameYear != year || month != r.valueOr(slotMonth, month) || day != r.valueOr(slotDay, day)
	}
	hour := r.valueOr(slotHour, 12*r.valueOr(slotHalfDay, 0)+r.valueOr(slotHourOfHalfDay, 0))
	r.bad = r.bad || hour/12 != r.valueOr(slotHalfDay, hour/12) || hour%12 != r.valueOr(slotHourOfHalfDay, hour%12)
	days, ok = Date(year, month, day)
	second := hour*3600 + int(r.values[slotMinute])*60 + int(r.values[slotSecond])
	return days, int64(second)*MicrosPerSecond + int64(r.values[slotMicros]), ok && !r.bad
}

// section reads the steps up to the bracket that closes them, and returns the steps after that.
func (r *reading) section(steps []step) []step {
	for len(steps) > 0 {
		s := &steps[0]
		steps = steps[1:]
		switch {
		case s.letter == ']':
			return steps
		case s.letter == '[':
			before := *r
			steps = r.section(steps)
			if r.bad {
				*r = before
			}
		case !r.bad:
			r.step(s)
		}
	}
	return nil
}

func (r *reading) step(s *step) {
	switch s.letter {
	case 0:
		r.bad = (len(s.text) != 1 || !r.skip(s.text[0])) && !r.skipWord(s.text)
	case 'G':
		r.set(slotEra, r.oneOf(eraNames[s.count/4][:]), 0, 1)
	case 'y':
		r.set(slotYear, r.year(s), math.MinInt32, math.MaxInt32)
	case 'M', 'L':
		r.set(slotMonth, r.month(s), 1, 12)
	case 'd':
		r.set(slotDay, r.digits(s), 1, 31)
	case 'D':
		r.set(slotDayOfYear, r.digits(s), 1, 366)
	case 'a':
		r.set(slotHalfDay, r.oneOf(halfDayNames[:]), 0, 1)
	case 'H':
		r.set(slotHour, r.digits(s), 0, 23)
	case 'k':
		r.set(slotHour, clockHour(r.digits(s), 24), 0, 23)
	case 'K':
		r.set(slotHourOfHalfDay, r.digits(s), 0, 11)
	case 'h':
		r.set(slotHourOfHalfDay, clockHour(r.digits(s), 12), 0, 11)
	case 'm':
		r.set(slotMinute, r.digits(s), 0, 59)
	case 's':
		r.set(slotSecond, r.digits(s), 0, 59)
	case 'S':
		fraction, digits := r.upTo(s.count)
		r.bad = digits == 0
		r.set(slotMicros, fraction*powersOfTen[9-digits]/1000, 0, MicrosPerSecond)
	case 'V', 'z':
		r.zone = r.zoneID(s.letter == 'z', s.count == 4)
	default:
		r.set(slotOffset, r.stepOffset(s), -18*3600, 18*3600)
	}
}

// clockHour turns an hour from 1 to hours into one from 0, and any other into -1.
func clockHour(hour, hours int64) int64 {
	if hour < 1 || hour > hours {
		return -1
	}
	return hour % hours
}

// oneOf reads a word, and returns its position or -1.
func (r *reading) oneOf(words []string) int64 {
	return int64(slices.IndexFunc(words, r.skipWord))
}

func (r *reading) digits(s *step) int64 {
	least, most := s.digits()
	if s.reserved > 0 && least < most {
		ahead := r.scanner
		_, available := ahead.upTo(most + s.reserved)
		most = max(least, available-s.reserved)
	}
	value, digits := r.upTo(most)
	r.bad = r.bad || digits < least
	return value
}

func (r *reading) month(s *step) int64 {
	if s.count <= 2 {
		return r.digits(s)
	}
	for month := time.January; month <= time.December; month++ {
		if r.skipWord(s.name(month.String())) {
			return int64(month)
		}
	}
	return 0
}

// year requires a plus sign on a year that is wider than a pattern of four or more letters, and refuses it on any other.
func (r *reading) year(s *step) int64 {
	if s.count == 2 {
		return 2000 + r.digits(s)
	}
	sign, signed := r.sign()
	start := r.at
	year := r.digits(s)
	if wide := s.count >= 4 && r.at-start > s.count; sign > 0 && signed != wide || sign < 0 && year == 0 {
		r.bad = true
	}
	return sign * year
}

func (r *reading) stepOffset(s *step) int64 {
	style, zulu := s.offsetStyle()
	switch {
	case zulu && r.skipWord("Z"):
		return 0
	case !s.afterGMT():
		return r.offset(style, 2)
	case !r.skipWord("GMT"):
		return noOffset
	case !strings.HasPrefix(r.rest(), "+") && !strings.HasPrefix(r.rest(), "-"):
		return 0
	}
	return r.offset(style, min(s.count, 2))
}

// offset reads a signed offset whose hours have at least hourDigits. It returns seconds, or noOffset.
func (s *scanner) offset(style offsetStyle, hourDigits int) int64 {
	sign, signed := s.sign()
	hours, digits := s.upTo(2)
	part := func() (int64, bool) {
		start := s.at
		if !style.colon || s.skip(':') {
			if value, digits := s.upTo(2); digits == 2 && value < 60 {
				return value, true
			}
		}
		s.at = start
		return 0, false
	}
	minutes, hasMinutes := part()
	if !signed || digits < hourDigits || style.minutes && !hasMinutes {
		return noOffset
	}
	var seconds int64
	if hasMinutes && style.seconds {
		seconds, _ = part()
	}
	return sign * (hours*3600 + minutes*60 + seconds)
}
