package connector

import (
	"context"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A Mode says which rows of the result each batch hands to the sink.
type Mode uint8

// The output modes.
const (
	Append   Mode = iota // the rows that are new and will not change
	Update               // the rows that are new or have changed
	Complete             // all rows
)

func (m Mode) String() string {
	return [...]string{"append", "update", "complete"}[m]
}

// A SinkSpec is a sink as a stream names it: USING format LOCATION 'location' OPTIONS (options), or a writer in Go.
type SinkSpec struct {
	// Statement has the settings. Its Session.Client is not nil for a server's client, who is not trusted.
	Statement *engine.Statement
	// Location may be empty. A sink that has no use for one refuses it.
	Location string
	// Options lack those of the stream itself: trigger, checkpoint and outputMode. They are checked by
	// the caller afterwards, so the format must have asked for all that it knows.
	Options *sources.Options
	// Values are the same options by their lower-case names, for a sink that passes them on.
	Values map[string]string
	Schema types.Schema
	// Mode is refused by a sink that cannot honour it.
	Mode Mode
}

// A SinkFormat checks a spec when a stream starts, and returns the open sink. The context ends when the stream does.
type SinkFormat func(ctx context.Context, spec SinkSpec) (Sink, error)

// A Batch is the output of one micro-batch.
type Batch struct {
	// ID counts from 0. After a crash the last batch may come again, with the same ID and rows.
	ID int64
	// Statement is begun for this batch.
	Statement *engine.Statement
	// Rows is run by the sink, as by Rows.Batches(ctx, ...), and is good until Write returns. It may have no rows.
	Rows *engine.Query
}

// A Sink is written by one stream, whose loop calls one method at a time.
type Sink interface {
	// Write returns once the rows are durable, with their number. An error stops the stream.
	Write(ctx context.Context, batch Batch) (rows int64, err error)
	Close() error
}

var sinkFormats = map[string]SinkFormat{}

// RegisterSink adds a format, whose name is in lower case. It is for a package's initialization only.
func RegisterSink(name string, format SinkFormat) {
	sinkFormats[name] = format
}

// SinkNamed returns a registered format, or nil.
func SinkNamed(name string) SinkFormat {
	return sinkFormats[name]
}
