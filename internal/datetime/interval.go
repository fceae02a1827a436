package datetime

import (
	"math"
	"strconv"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A Field is one unit of an interval type. It converts to and from types.IntervalField.
type Field uint8

// The fields, from the largest to the smallest.
const (
	FieldYear Field = iota
	FieldMonth
	FieldDay
	FieldHour
	FieldMinute
	FieldSecond
)

var fields = [...]struct {
	name string
	// size is in months or in microseconds.
	size int64
	// separator goes before the field, and limit is above its value, unless it comes first.
	separator byte
	limit     int64
	// digits is the most that it has when it comes first.
	digits int
}{
	FieldYear:   {"YEAR", 12, 0, 0, 18},
	FieldMonth:  {"MONTH", 1, '-', 12, 18},
	FieldDay:    {"DAY", MicrosPerDay, 0, 0, 9},
	FieldHour:   {"HOUR", MicrosPerHour, ' ', 24, 10},
	FieldMinute: {"MINUTE", MicrosPerMinute, ':', 60, 12},
	FieldSecond: {"SECOND", MicrosPerSecond, ':', 60, 13},
}

// Size returns the months in a year or a month, or the microseconds in any other field.
func (f Field) Size() int64 {
	return fields[f].size
}

// An Interval is a year-month interval, whose value is in months, or a day-time one, in microseconds.
type Interval struct {
	From, To Field
	Value    int64
}

// Append writes the interval as CAST does, as in INTERVAL '1 02:03' DAY TO MINUTE.
func (v Interval) Append(dst []byte) []byte {
	dst = append(dst, "INTERVAL '"...)
	if v.Value < 0 {
		dst = append(dst, '-')
	}
	dst = v.appendFields(dst, v.From, v.To)
	return v.appendQualifier(append(dst, "' "...))
}

// AppendHive writes the interval as spark-sql prints it: 1-2, or 1 02:03:00.000000000.
func (v Interval) AppendHive(dst []byte) []byte {
	if v.Value < 0 {
		dst = append(dst, '-')
	}
	if v.From <= FieldMonth {
		return v.appendFields(dst, FieldYear, FieldMonth)
	}
	whole := Interval{Value: v.Value - v.Value%MicrosPerSecond}
	dst = whole.appendFields(dst, FieldDay, FieldSecond)
	return AppendPadded(append(dst, '.'), magnitude(v.Value)%MicrosPerSecond*1000, 9)
}

func magnitude(x int64) uint64 {
	return uint64(max(x, -x)) // right for the least int64 too
}

func (v Interval) appendFields(dst []byte, from, to Field) []byte {
	rest := magnitude(v.Value)
	for f := from; f <= to; f++ {
		if f > from {
			dst = append(dst, fields[f].separator)
		}
		width := 1
		if f >= FieldHour {
			width = 2
		}
		dst = AppendPadded(dst, rest/uint64(f.Size()), width)
		rest %= uint64(f.Size())
	}
	if to == FieldSecond {
		dst = appendFraction(dst, rest)
	}
	return dst
}

func (v Interval) appendQualifier(dst []byte) []byte {
	dst = append(dst, fields[v.From].name...)
	if v.To != v.From {
		dst = append(append(dst, " TO "...), fields[v.To].name...)
	}
	return dst
}

// ParseInterval reads a value of the interval type with the given fields as CAST does: the bare
// fields, as in -1 02:03, or a whole literal of that type.
func ParseInterval(text string, from, to Field) (int64, error) {
	s := scanner{text: trim(text)}
	sign := int64(1)
	literal := s.skipWord("INTERVAL") && s.skipSpace()
	if literal {
		sign, _ = s.sign()
		s.require('\'')
	} else {
		s.at = 0
	}
	inner, _ := s.sign()
	value, fits := s.intervalFields(sign*inner, from, to)
	if literal {
		s.require('\'')
		s.requireWord(fields[from].name)
		if to != from {
			s.requireWord("TO")
			s.requireWord(fields[to].name)
		}
	}
	if s.finished() && fits {
		return value, nil
	}
	class := sqlerr.Class("INVALID_INTERVAL_FORMAT.INTERVAL_PARSING")
	problem := "has a field out of range for"
	if !s.finished() {
		class = "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING"
		problem = "does not have the form of"
		if from >= FieldDay {
			class += "_WITH_NOTICE"
		}
	}
	return 0, sqlerr.New(class, "%q %s an INTERVAL %s", text, problem, Interval{From: from, To: to}.appendQualifier(nil))
}

func (s *scanner) requireWord(word string) {
	if !s.skipSpace() || !s.skipWord(word) {
		s.bad = true
	}
}

func (s *scanner) intervalFields(sign int64, from, to Field) (value int64, fits bool) {
	first := s.field(1, fields[from].digits)
	var rest int64
	fits = true
	for f := from + 1; f <= to; f++ {
		s.require(fields[f].separator)
		digits := 2
		if f == FieldMonth {
			digits = fields[f].digits
		}
		n := s.field(1, digits)
		fits = fits && n < fields[f].limit
		rest += n * f.Size()
	}
	if to == FieldSecond && s.skip('.') {
		micros, digits := s.fraction()
		s.bad = s.bad || digits < 1 || digits > 9
		rest += micros
	}
	value, ok := MulAdd(sign*first, from.Size(), sign*rest)
	return value, fits && ok && (from > FieldMonth || value >= math.MinInt32 && value <= math.MaxInt32)
}

// RangeLiteral returns the literal INTERVAL [-]'text' from TO to.
func RangeLiteral(text string, negative bool, from, to Field) (Interval, error) {
	v := Interval{From: from, To: to}
	if from >= to || from <= FieldMonth && to > FieldMonth {
		return v, sqlerr.New("INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION",
			"there is no INTERVAL %s TO %s", fields[from].name, fields[to].name)
	}
	if negative && text != "" && text[0] == '-' {
		text = text[1:]
	} else if negative {
		text = "-" + text
	}
	var err error
	v.Value, err = ParseInterval(text, from, to)
	return v, err
}

// A Calendar is the interval that mixes months, days and time. It converts to and from columnar.CalendarInterval.
type Calendar struct {
	Months, Days int32
	Micros       int64
}

// Append writes the interval as CAST does, as in 1 years 2 days 3.5 seconds.
func (v Calendar) Append(dst []byte) []byte {
	if v == (Calendar{}) {
		return append(dst, "0 seconds"...)
	}
	part := func(count int64, unit string) {
		if count != 0 {
			dst = append(strconv.AppendInt(dst, count, 10), unit...)
		}
	}
	part(int64(v.Months/12), " years ")
	part(int64(v.Months%12), " months ")
	part(int64(v.Days), " days ")
	part(v.Micros/MicrosPerHour, " hours ")
	part(v.Micros%MicrosPerHour/MicrosPerMinute, " minutes ")
	if rest := v.Micros % MicrosPerMinute; rest != 0 {
		if rest < 0 {
			dst = append(dst, '-')
		}
		dst = strconv.AppendUint(dst, magnitude(rest)/MicrosPerSecond, 10)
		dst = append(appendFraction(dst, magnitude(rest)%MicrosPerSecond), " seconds "...)
	}
	return dst[:len(dst)-1]
}
