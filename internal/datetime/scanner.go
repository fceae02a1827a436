package datetime

import "strings"

// A scanner reads text from left to right. Once a required part is missing, it stays bad.
type scanner struct {
	text string
	at   int
	bad  bool
}

func (s *scanner) atEnd() bool {
	return s.at == len(s.text)
}

// finished reports whether all the text was read, and was as required.
func (s *scanner) finished() bool {
	return s.atEnd() && !s.bad
}

func (s *scanner) rest() string {
	return s.text[s.at:]
}

func (s *scanner) skip(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

func (s *scanner) require(c byte) {
	if !s.skip(c) {
		s.bad = true
	}
}

// skipWord reads word in any letter case, if it comes next.
func (s *scanner) skipWord(word string) bool {
	if rest := s.rest(); len(rest) >= len(word) && strings.EqualFold(rest[:len(word)], word) {
		s.at += len(word)
		return true
	}
	return false
}

// skipSpace reads white space, and reports whether there was any.
func (s *scanner) skipSpace() bool {
	start := s.at
	for s.at < len(s.text) && isSpace(s.text[s.at]) {
		s.at++
	}
	return s.at > start
}

// sign reads an optional sign, as 1 or -1.
func (s *scanner) sign() (sign int64, present bool) {
	if s.skip('-') {
		return -1, true
	}
	return 1, s.skip('+')
}

// number reads any digits. Its value is right for up to 18 of them.
func (s *scanner) number() (value int64, digits int) {
	return s.upTo(len(s.text))
}

// upTo reads at most limit digits.
func (s *scanner) upTo(limit int) (value int64, digits int) {
	for digits < limit && s.at < len(s.text) && s.text[s.at]-'0' <= 9 {
		value = value*10 + int64(s.text[s.at]-'0')
		s.at++
		digits++
	}
	return value, digits
}

// field requires a number of least to most digits.
func (s *scanner) field(least, most int) int64 {
	value, digits := s.number()
	if digits < least || digits > most {
		s.bad = true
	}
	return value
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// fraction reads the digits after a decimal point as microseconds, dropping those past the sixth.
func (s *scanner) fraction() (micros int64, digits int) {
	micros, digits = s.upTo(6)
	_, dropped := s.number()
	return micros * powersOfTen[6-digits], digits + dropped
}

func isSpace(c byte) bool {
	return c <= ' ' || c == 0x7f
}

// trim drops white space and control characters from both ends.
func trim(text string) string {
	for text != "" && isSpace(text[0]) {
		text = text[1:]
	}
	for text != "" && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
