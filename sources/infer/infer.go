// Package infer gives types to text and reads text as those types, a column at a time.
//
// A guessed type never changes a value: [Numbers] and [Profile] choose one that holds everything they
// were shown, and fall back on STRING. A [Parser] then fills vectors. Both take the cells of a column
// as spans of a buffer, read the common spellings eight bytes at a time, and are exact about the rest.
package infer

import (
	"time"

	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/sources"
)

// A Notation says how the values of a column are spelled. The zero value reads what CAST does, in UTC.
type Notation struct {
	// Zone is that of a timestamp that names none.
	Zone *time.Location
	// Date, Timestamp and Local, where not nil, are the only spellings of DATE, TIMESTAMP and TIMESTAMP_NTZ.
	Date, Timestamp, Local *datetime.Pattern
	// NaN, Infinity and NegativeInfinity are further spellings of those values.
	NaN, Infinity, NegativeInfinity string
	// Informal admits what people type: spaces around a value, yes and no, 31/01/2024 and 31 Jan 2024.
	Informal bool
	Marks    Marks
	Order    DateOrder
	Dress    Dress
}

// Marks says what the points and commas in a number mean.
type Marks uint8

// The meanings.
const (
	Plain        Marks = iota // 1234.5
	DecimalPoint              // 1,234.5
	DecimalComma              // 1.234,5
	UnsureMarks               // a number with either is an error
)

// A DateOrder says how to read 01/02/2024.
type DateOrder uint8

// The orders.
const (
	UnsureOrder DateOrder = iota // a date that can be read in two ways is an error
	DayFirst
	MonthFirst
)

// NotationOf reads the options timeZone, dateFormat, timestampFormat and timestampNTZFormat.
// compile is [datetime.ParsePattern] for reading, and [datetime.FormatPattern] for writing.
func NotationOf(options *sources.Options, compile func(string) (*datetime.Pattern, error)) (n Notation, err error) {
	n.Zone = options.Zone
	if name, given := options.Lookup("timeZone"); given {
		if n.Zone, err = datetime.Zone(name); err != nil {
			return n, err
		}
	}
	patterns := []**datetime.Pattern{&n.Date, &n.Timestamp, &n.Local}
	for i, option := range []string{"dateFormat", "timestampFormat", "timestampNTZFormat"} {
		if written, given := options.Lookup(option); given {
			if *patterns[i], err = compile(written); err != nil {
				return n, err
			}
		}
	}
	return n, nil
}
