package datetime

import "strings"

// A layout is a pattern whose text has a fixed width: literals, and each of yyyy, MM, dd, HH, mm and ss at most
// once. Most patterns are, and their digits are read and written in place.
type layout struct {
	// template has the literals, and a zero byte for each digit.
	template string
	// at has the position of each pair of digits, or -1.
	at [pairCount]int
}

// The pairs of digits, in the order of layoutLetters.
const (
	pairCentury = iota
	pairYear
	pairMonth
	pairDay
	pairHour
	pairMinute
	pairSecond
	pairCount

	layoutLetters = "yyMdHms"
)

// layoutOf returns nil if the steps are no layout.
func layoutOf(steps []step) *layout {
	l := &layout{at: [pairCount]int{-1, -1, -1, -1, -1, -1, -1}}
	var template []byte
	for _, s := range steps {
		pair := strings.IndexByte(layoutLetters, s.letter)
		switch {
		case s.letter == 0 && !strings.ContainsAny(s.text, "\x000123456789"):
			template = append(template, s.text...)
		case pair < 0 || l.at[pair] >= 0 || s.count != 2*strings.Count(layoutLetters, string(s.letter)):
			return nil
		default:
			for k := range s.count / 2 {
				l.at[pair+k] = len(template)
				template = append(template, 0, 0)
			}
		}
	}
	l.template = string(template)
	return l
}

// append writes a year from 0 to 9999, and the rest.
func (l *layout) append(dst []byte, year, month, day, second uint32) []byte {
	start := len(dst)
	dst = append(dst, l.template...)
	text := dst[start:]
	put := func(pair int, n uint32) {
		if at := l.at[pair]; at >= 0 {
			text[at+1], text[at] = byte('0'+n%10), byte('0'+n/10)
		}
	}
	put(pairCentury, year/100)
	put(pairYear, year%100)
	put(pairMonth, month)
	put(pairDay, day)
	put(pairHour, second/3600)
	put(pairMinute, second/60%60)
	put(pairSecond, second%60)
	return dst
}

// read may refuse text that the pattern takes, such as a literal in another letter case.
func (l *layout) read(text string) (days int32, micros int64, ok bool) {
	if len(text) != len(l.template) {
		return 0, 0, false
	}
	for i := range len(text) {
		if literal := l.template[i]; literal != 0 && text[i] != literal {
			return 0, 0, false
		}
	}
	var highest byte
	get := func(pair, missing int) int {
		at := l.at[pair]
		if at < 0 {
			return missing
		}
		tens, ones := text[at]-'0', text[at+1]-'0'
		highest = max(highest, tens, ones)
		return int(tens)*10 + int(ones)
	}
	hour := get(pairHour, 0)
	minute := get(pairMinute, 0)
	second := get(pairSecond, 0)
	days, ok = Date(get(pairCentury, 19)*100+get(pairYear, 70), get(pairMonth, 1), get(pairDay, 1))
	return days, int64(hour*3600+minute*60+second) * MicrosPerSecond, ok && highest <= 9 && hour < 24 && minute < 60 && second < 60
}
