package folder

import (
	"context"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// An Output is the folder, or the table, that a stream writes.
type Output struct {
	Object *engine.Object
	// Options are added to the object's own.
	Options map[string]string
	// Mode is Append, or Complete, in which each batch replaces all rows.
	Mode connector.Mode
}

// A Sink commits each batch together with its number, and so can tell which it has.
type Sink struct {
	Output
	series *commit.Series
	ctx    context.Context
}

// target returns rows as the output stores them, and how.
func (o Output) target(s *engine.Statement, rows *engine.Query) (_ *engine.Query, target files.Target, err error) {
	if o.Object.Kind != engine.Files {
		if rows, err = command.RowsFor(s, o.Object, rows); err != nil {
			return nil, target, err
		}
	}
	target, err = s.Target(o.Object, rows.Schema(), o.Options)
	target.Mode = files.Append
	if o.Mode == connector.Complete {
		target.Mode = files.Overwrite
	}
	return rows, target, err
}

// Open checks that the output can take the rows of a query, and returns the sink of the stream with an ID.
func (o Output) Open(s *engine.Statement, rows *engine.Query, stream string) (*Sink, error) {
	_, target, err := o.target(s, rows)
	if err == nil {
		err = s.CheckWrite(target.Path, target.Owned)
	}
	if err != nil {
		return nil, err
	}
	series, err := files.OpenSeries(s.Context, target, stream)
	if err != nil {
		return nil, err
	}
	return &Sink{Output: o, series: series, ctx: s.Context}, nil
}

// Last returns the last batch that changed the output, or -1.
func (s *Sink) Last() int64 {
	return s.series.Last()
}

// Write implements [connector.Sink]. It skips a batch that it has.
func (s *Sink) Write(_ context.Context, batch connector.Batch) (int64, error) {
	if batch.ID <= s.Last() {
		return 0, nil
	}
	rows, target, err := s.target(batch.Statement, batch.Rows)
	if err == nil {
		err = batch.Statement.WriteBatch(rows, target, s.series, batch.ID)
	}
	return batch.Statement.Written, err
}

// Close implements [connector.Sink].
func (s *Sink) Close() error {
	return s.series.Close(s.ctx)
}
