// Package connector defines where the rows of a stream come from, and where they go.
//
// Each source and sink registers its format when its package is initialized.
package connector

import (
	"context"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/internal/engine"
)

// An Offset is a place in a source, as text of the source's own making. The checkpoint stores it, so
// later releases must read it, and progress reports show it. Equal places have equal text.
type Offset string

// A SourceSpec is a source as a query names it: STREAM format.`location` WITH (options), or a reader in Go.
type SourceSpec struct {
	// Statement has the settings. Its Session.Client is not nil for a server's client, who is not trusted.
	Statement *engine.Statement
	// Location may be empty.
	Location string
	// Options are checked by the caller afterwards, so the format must have asked for all that it knows.
	Options *sources.Options
	// Schema is nil unless the user gave one. A source with fixed columns refuses it.
	Schema types.Schema
}

// A SourceFormat checks a spec, when a query is analyzed. It connects to nothing.
type SourceFormat func(SourceSpec) (*Input, error)

// An Input is a source that has not been opened.
type Input struct {
	Schema types.Schema
	// Name says what is read, such as "kafka orders". A checkpoint is refused if it changes, so it leaves
	// out rate limits. It is shown, so it holds no secret.
	Name string
	// Place, if not empty, says the same in absolute terms. It is then enough that one of the two stays the same.
	Place string
	// Open starts one run of a stream. The context ends when the stream does.
	Open func(ctx context.Context) (Source, error)
}

// A Source is read by one stream, whose loop calls one method at a time.
type Source interface {
	// Start is called first, with the end of the last batch that the checkpoint has planned, and returns it.
	// For a new stream that is empty, and Start returns where to begin, which is stored before any batch.
	Start(ctx context.Context, planned Offset) (Offset, error)
	// Freeze makes Next stop at what is there now. The trigger available-now calls it once, after Start.
	Freeze(ctx context.Context) error
	// Next returns the end of the batch that starts at from, within the rate limits. It returns from if
	// nothing is new, and does not wait.
	Next(ctx context.Context, from Offset) (Offset, error)
	// Rows returns the rows between two offsets, which differ: the same each time, after a restart too.
	// The relation may be scanned several times, and on a cluster by other processes.
	Rows(ctx context.Context, from, to Offset) (sources.Relation, error)
	// Commit tells that no rows before an offset will be asked for again.
	Commit(ctx context.Context, to Offset) error
	Close() error
}

var sourceFormats = map[string]SourceFormat{}

// RegisterSource adds a format, whose name is in lower case. It is for a package's initialization only.
func RegisterSource(name string, format SourceFormat) {
	sourceFormats[name] = format
}

// SourceNamed returns a registered format, or nil.
func SourceNamed(name string) SourceFormat {
	return sourceFormats[name]
}
