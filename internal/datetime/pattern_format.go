package datetime

import (
	"slices"
	"sync"
	"time"
)

// Append writes an instant in the clock's zone; a clock of UTC serves for a TIMESTAMP_NTZ.
// It fails only for a zone whose name it does not know.
func (p *Pattern) Append(dst []byte, clock *Clock, instant int64) ([]byte, error) {
	days, micros := clock.Split(instant)
	return p.append(dst, days, micros, clock, instant)
}

// AppendDate writes a date, as its midnight in UTC.
func (p *Pattern) AppendDate(dst []byte, days int32) []byte {
	dst, _ = p.append(dst, days, 0, utcClock(), 0) // UTC has a name
	return dst
}

// utcClock can be shared, because a clock of a fixed zone never changes as it converts.
var utcClock = sync.OnceValue(func() *Clock { return NewClock(nil) })

func (p *Pattern) append(dst []byte, days int32, micros int64, clock *Clock, instant int64) ([]byte, error) {
	year, month, day := Civil(days)
	second := int(micros / MicrosPerSecond)
	if p.layout != nil && year >= 0 && year <= 9999 {
		return p.layout.append(dst, uint32(year), uint32(month), uint32(day), uint32(second)), nil
	}
	hour := second / 3600
	for i := range p.steps {
		switch s := &p.steps[i]; s.letter {
		case 0, '[', ']':
			dst = append(dst, s.text...)
		case 'G':
			dst = append(dst, eraNames[s.count/4][min(max(year, 0), 1)]...)
		case 'y':
			dst = p.appendYear(dst, year, s.count)
		case 'Q', 'q':
			dst = s.appendQuarter(dst, (month+2)/3)
		case 'M', 'L':
			if s.count > 2 {
				dst = append(dst, s.name(time.Month(month).String())...)
			} else {
				dst = s.appendNumber(dst, month)
			}
		case 'd':
			dst = s.appendNumber(dst, day)
		case 'D':
			dst = AppendPadded(dst, uint64(DayOfYear(days)), s.count)
		case 'E':
			dst = append(dst, s.name(WeekdayName(Weekday(days)))...)
		case 'F':
			dst = s.appendNumber(dst, (day-1)%7+1)
		case 'a':
			dst = append(dst, halfDayNames[hour/12]...)
		case 'H':
			dst = s.appendNumber(dst, hour)
		case 'k':
			dst = s.appendNumber(dst, (hour+23)%24+1)
		case 'K':
			dst = s.appendNumber(dst, hour%12)
		case 'h':
			dst = s.appendNumber(dst, (hour+11)%12+1)
		case 'm':
			dst = s.appendNumber(dst, second/60%60)
		case 's':
			dst = s.appendNumber(dst, second%60)
		case 'S':
			dst = AppendPadded(dst, uint64(micros%MicrosPerSecond*1000/powersOfTen[9-s.count]), s.count)
		case 'V':
			dst = append(dst, clock.zone.String()...)
		case 'z':
			name, err := clock.zoneName(instant, s.count == 4)
			if err != nil {
				return nil, err
			}
			dst = append(dst, name...)
		default:
			dst = s.appendOffset(dst, int(clock.Offset(instant)/MicrosPerSecond))
		}
	}
	return dst, nil
}

var (
	eraNames     = [...][2]string{{"BC", "AD"}, {"Before Christ", "Anno Domini"}}
	halfDayNames = [...]string{"AM", "PM"}
	ordinals     = [...]string{"1st", "2nd", "3rd", "4th"}
)

// WeekdayName returns the English name of a result of [Weekday].
func WeekdayName(weekday int) string {
	return time.Weekday((weekday + 1) % 7).String()
}

// name shortens the name of a month or a day, unless the step has four letters.
func (s *step) name(full string) string {
	if s.count == 4 {
		return full
	}
	return full[:3]
}

// appendNumber writes n, which is below 100.
func (s *step) appendNumber(dst []byte, n int) []byte {
	if s.count == 1 && n < 10 {
		return append(dst, byte('0'+n))
	}
	return appendTwo(dst, n)
}

func (p *Pattern) appendYear(dst []byte, year, width int) []byte {
	if p.hasEra && year < 1 {
		year = 1 - year
	}
	if width == 2 {
		return appendTwo(dst, max(year, -year)%100)
	}
	return appendYear(dst, year, width)
}

func (s *step) appendQuarter(dst []byte, quarter int) []byte {
	switch s.count {
	case 3:
		return append(dst, 'Q', byte('0'+quarter))
	case 4:
		return append(append(dst, ordinals[quarter-1]...), " quarter"...)
	}
	return s.appendNumber(dst, quarter)
}

// afterGMT reports whether the step is an offset that follows the letters GMT.
func (s *step) afterGMT() bool {
	return s.letter == 'O' || s.letter == 'Z' && s.count == 4
}

// offsetStyle returns how the step writes an offset, and whether a zero offset is Z.
func (s *step) offsetStyle() (style offsetStyle, zulu bool) {
	switch {
	case s.afterGMT():
		return offsetStyle{colon: true, minutes: s.count == 4, seconds: true}, false
	case s.letter == 'Z' && s.count < 4:
		return offsetStyle{minutes: true}, false
	}
	return offsetStyle{colon: s.count == 3 || s.count == 5, minutes: s.count > 1, seconds: s.count > 3}, s.letter != 'x'
}

func (s *step) appendOffset(dst []byte, offset int) []byte {
	style, zulu := s.offsetStyle()
	if s.afterGMT() {
		dst = append(dst, "GMT"...)
		if offset == 0 {
			return dst
		}
	}
	if zulu && offset == 0 {
		return append(dst, 'Z')
	}
	tens := len(dst) + 1
	dst = appendOffset(dst, offset, style)
	if s.letter == 'O' && s.count == 1 && dst[tens] == '0' {
		dst = slices.Delete(dst, tens, tens+1)
	}
	return dst
}
