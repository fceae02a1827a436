package datetime

import (
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A Term is a number, as written, and its unit. It converts to and from ast.IntervalUnit.
type Term struct {
	Value string
	Unit  string
}

var units = [...]struct {
	name  string
	field Field
	// size is in months, days or microseconds, whichever part of a Calendar the field is in.
	size int64
}{
	{"year", FieldYear, 12}, {"month", FieldMonth, 1}, {"week", FieldDay, 7}, {"day", FieldDay, 1},
	{"hour", FieldHour, MicrosPerHour}, {"minute", FieldMinute, MicrosPerMinute}, {"second", FieldSecond, MicrosPerSecond},
	{"millisecond", FieldSecond, MicrosPerMilli}, {"microsecond", FieldSecond, 1},
}

// A termSum adds up terms, and notes the largest and the smallest of their fields.
type termSum struct {
	total    Calendar
	from, to Field
	count    int
}

func badInterval(subclass sqlerr.Class, format string, args ...any) error {
	return sqlerr.New("INVALID_INTERVAL_FORMAT."+subclass, format, args...)
}

// read adds every term of text.
func (sum *termSum) read(text string) error {
	s := scanner{text: trim(text)}
	if s.skipWord("interval") && !s.skipSpace() && !s.atEnd() {
		return badInterval("INVALID_PREFIX", "%q must have a space after INTERVAL", text)
	}
	if s.atEnd() {
		return badInterval("INPUT_IS_EMPTY", "the interval %q is empty", text)
	}
	for !s.atEnd() {
		if err := sum.readTerm(&s); err != nil {
			return err
		}
		s.skipSpace()
	}
	return nil
}

func (sum *termSum) readTerm(s *scanner) error {
	sign, _ := s.sign()
	s.skipSpace()
	start := s.at
	_, digits := s.number()
	count, err := strconv.ParseInt(s.text[start:s.at], 10, 64)
	if digits > 0 && err != nil {
		return badInterval("ARITHMETIC_EXCEPTION", "the interval %q is too long", s.text)
	}
	var micros int64
	var decimals int
	if s.skip('.') {
		micros, decimals = s.fraction()
	}
	switch {
	case decimals > 9:
		return badInterval("INVALID_PRECISION", "the interval %q has more than 9 digits after the point", s.text)
	case s.atEnd():
		return badInterval("MISSING_UNIT", "the interval %q ends without a unit", s.text)
	case digits+decimals == 0 || !s.skipSpace():
		return badInterval("INVALID_VALUE", "the interval %q needs a number at %q", s.text, s.text[start:])
	}
	for _, unit := range units {
		if !s.skipWord(unit.name) {
			continue
		}
		s.skipWord("s")
		if !s.atEnd() && !s.skipSpace() {
			break
		}
		if decimals > 0 && unit.name != "second" {
			return badInterval("INVALID_FRACTION", "only seconds may have a fraction in the interval %q", s.text)
		}
		amount, ok := MulAdd(sign*count, unit.size, sign*micros)
		if !ok || !sum.add(unit.field, amount) {
			return badInterval("ARITHMETIC_EXCEPTION", "the interval %q is too long", s.text)
		}
		return nil
	}
	return badInterval("INVALID_UNIT", "the interval %q has an unknown unit", s.text)
}

func (sum *termSum) add(field Field, amount int64) (fits bool) {
	sum.count++
	if sum.count == 1 {
		sum.from = field
	}
	sum.from, sum.to = min(sum.from, field), max(sum.to, field)
	if field > FieldDay {
		sum.total.Micros, fits = MulAdd(sum.total.Micros, 1, amount)
		return fits
	}
	part := &sum.total.Months
	if field == FieldDay {
		part = &sum.total.Days
	}
	amount += int64(*part)
	*part = int32(amount)
	return int64(*part) == amount
}

func (sum *termSum) literal(text string) (Interval, error) {
	v := Interval{From: sum.from, To: sum.to, Value: int64(sum.total.Months)}
	if v.To <= FieldMonth {
		return v, nil
	}
	if v.From <= FieldMonth {
		return v, sqlerr.New("INVALID_INTERVAL_FORMAT.MIXED_UNITS", "the interval %q mixes years or months with days or time", text).
			WithHint("add two intervals one after the other, or use make_interval")
	}
	var fits bool
	if v.Value, fits = MulAdd(int64(sum.total.Days), MicrosPerDay, sum.total.Micros); !fits {
		return v, sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "the interval %q is too long", text)
	}
	return v, nil
}

// ParseCalendar reads terms, as in "interval 1 month -2.5 seconds". The first word is optional.
func ParseCalendar(text string) (Calendar, error) {
	var sum termSum
	err := sum.read(text)
	return sum.total, err
}

// TextLiteral returns the literal INTERVAL 'text', such as INTERVAL '1 day 2 hours'.
func TextLiteral(text string) (Interval, error) {
	var sum termSum
	if err := sum.read(text); err != nil {
		return Interval{}, sqlerr.New("INVALID_TYPED_LITERAL", "%s", err.(*sqlerr.Error).Msg)
	}
	return sum.literal(text)
}

// TermsLiteral returns a literal such as INTERVAL 1 DAY '-2' HOURS.
func TermsLiteral(terms []Term) (Interval, error) {
	words := make([]string, 0, 2*len(terms))
	for _, term := range terms {
		if strings.ToLower(term.Value) != strings.ToUpper(term.Value) {
			return Interval{}, badInterval("INVALID_VALUE", "%q before %s must be a number", term.Value, term.Unit)
		}
		words = append(words, term.Value, term.Unit)
	}
	text := strings.Join(words, " ")
	var sum termSum
	if err := sum.read(text); err != nil {
		return Interval{}, err
	}
	return sum.literal(text)
}
