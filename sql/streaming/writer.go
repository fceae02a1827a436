package streaming

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A Writer describes how a stream runs and where its rows go. It is immutable: each method returns a changed copy.
// Formats and options are those of CREATE STREAMING TABLE.
//
// Start, ToTable and ForEachBatch check the query and start it. It then runs until it is stopped, fails or
// finishes, or until their context ends or the session is closed.
type Writer struct {
	df           *sql.DataFrame
	name, format string
	options      engine.Properties
	partitionBy  []string
}

// Write starts the description of how df, which reads a stream, runs.
func Write(df *sql.DataFrame) Writer {
	return Writer{df: df}
}

// Format names a format of files, or another sink, such as "console". The default is Parquet.
func (w Writer) Format(name string) Writer {
	w.format = strings.ToLower(name)
	return w
}

// Option sets an option. The value is a string, a number, a bool or a [time.Duration].
func (w Writer) Option(key string, value any) Writer {
	w.options = w.options.With(key, value)
	return w
}

// Options sets several options.
func (w Writer) Options(options map[string]string) Writer {
	w.options = w.options.WithAll(options)
	return w
}

// OutputMode says which rows each batch gives the sink.
func (w Writer) OutputMode(mode OutputMode) Writer {
	return w.Option("outputMode", mode)
}

// Trigger says when batches run.
func (w Writer) Trigger(trigger Trigger) Writer {
	if trigger.availableNow {
		return w.Option("trigger", trigger)
	}
	return w.Option("trigger", trigger.interval)
}

// Checkpoint names the folder from which the stream resumes. For files and tables the default is _checkpoint
// in their folder. The console and a function start afresh each time without one.
func (w Writer) Checkpoint(folder string) Writer {
	return w.Option("checkpoint", folder)
}

// Name names the stream for SHOW STREAMS and STOP STREAM. The default is its table's name, or else its ID.
func (w Writer) Name(name string) Writer {
	w.name = name
	return w
}

// PartitionBy puts the rows in a folder for each value of the columns.
func (w Writer) PartitionBy(columns ...string) Writer {
	w.partitionBy = slices.Concat(columns)
	return w
}

func (w Writer) start(ctx context.Context, finish func(*engine.Statement, *definition) error) (q *Query, err error) {
	defer sqlerr.Recover(&err)
	statement, tree, err := engine.Public.Begin(ctx, w.df)
	if err != nil {
		return nil, err
	}
	d := &definition{name: w.name, tree: tree, format: w.format, partitionBy: w.partitionBy}
	if err = d.takeOptions(statement, w.options); err == nil {
		err = finish(statement, d)
	}
	if err == nil {
		q, err = start(ctx, statement, d)
	}
	return q, sqlerr.Locate(err, tree.Position())
}

// Start writes to the sink that Format names, at a location, such as a folder. Some sinks need none.
func (w Writer) Start(ctx context.Context, location ...string) (*Query, error) {
	return w.start(ctx, func(_ *engine.Statement, d *definition) error {
		d.location = cmp.Or(location...)
		if len(location) > 1 {
			return sqlerr.New(invalidArgument, "a sink has one location")
		}
		return nil
	})
}

// ToTable writes to a table, whose columns are matched by name. It makes the table if there is none.
func (w Writer) ToTable(ctx context.Context, name string) (*Query, error) {
	return w.start(ctx, func(s *engine.Statement, d *definition) error {
		if connector.SinkNamed(d.format) != nil {
			return sqlerr.New("INVALID_OPTIONS", "the format %s makes no table; use Start", d.format)
		}
		parts, err := parser.Name(name, s.ParserOptions())
		d.table = &ast.CreateTable{Name: parts, IfNotExists: true}
		return err
	})
}

// ForEachBatch calls a function with the rows of each batch, which are good until it returns, and the batch's
// number. Its error stops the stream. After a crash or an error the last batch comes again with the same number,
// so a function that records the number with its own effects has them exactly once.
func (w Writer) ForEachBatch(ctx context.Context, f func(ctx context.Context, batch *sql.DataFrame, id int64) error) (*Query, error) {
	return w.start(ctx, func(_ *engine.Statement, d *definition) error {
		if f == nil || d.format != "" || d.partitionBy != nil {
			return sqlerr.New(invalidArgument, "ForEachBatch takes a function, and neither a format nor partitions")
		}
		d.function = &functionSink{session: w.df.Session(), call: f}
		return nil
	})
}

// A functionSink is the sink of [Writer.ForEachBatch]. The stream counts its rows for it.
type functionSink struct {
	session *sql.Session
	call    func(context.Context, *sql.DataFrame, int64) error
}

func (s *functionSink) Write(ctx context.Context, batch connector.Batch) (int64, error) {
	return 0, s.call(ctx, engine.Public.Result(s.session, batch.Statement, batch.Rows).(*sql.DataFrame), batch.ID)
}

func (*functionSink) Close() error {
	return nil
}
