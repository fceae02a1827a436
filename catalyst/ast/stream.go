package ast

import "github.com/gosql/gosql/columnar/types"

// A Stream is the rows that arrive at a source. It has a Name, or else a Format or a Location or both.
type Stream struct {
	At
	// Name is a table, a format alone, or a format and a location as in json.`in`.
	Name             Name
	Format, Location string
	Options          []Property
	// Schema is nil unless it is given apart from the options.
	Schema types.Schema
}

// A Watermark makes a column the event time of a stream, and says how late its rows may be.
// Rows that are not a stream's pass unchanged.
type Watermark struct {
	At
	Input Query
	// Time is a column, or an expression with an alias, which adds one.
	Time Expr
	// Delay is a constant interval.
	Delay Expr
}

// A Deduplicate keeps the first row of a stream that has each value of some keys.
type Deduplicate struct {
	At
	Input Query
	// Keys is empty for all columns.
	Keys []Expr
	// WithinWatermark forgets a key once the watermark is the delay past its first row.
	WithinWatermark bool
}

// A CreateStream is CREATE STREAMING TABLE. Its table has a query.
type CreateStream struct {
	At
	Table *CreateTable
}

// A ShowStreams lists the streams.
type ShowStreams struct {
	At
}

// A StopStream stops a stream.
type StopStream struct {
	At
	Name     Name
	IfExists bool
}

func (*Stream) query()      {}
func (*Watermark) query()   {}
func (*Deduplicate) query() {}

func (*CreateStream) statement() {}
func (*ShowStreams) statement()  {}
func (*StopStream) statement()   {}
