package streaming

import (
	"context"
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

func init() {
	engine.Streaming = extension{}
}

// extension is what the engine knows of this package.
type extension struct{}

// Run runs a statement about streams.
func (extension) Run(s *engine.Statement, node ast.Statement) (*engine.Query, error) {
	if _, shows := node.(*ast.ShowStreams); shows {
		return showStreams(s), nil
	}
	if client := s.Session.Client; client != nil && client.ReadOnly {
		return nil, sqlerr.New("READ_ONLY", "no stream can be started or stopped in a read-only transaction, or on a read-only server")
	}
	if create, ok := node.(*ast.CreateStream); ok {
		return s.Rows(nil, nil), createStream(s, create.Table)
	}
	return s.Rows(nil, nil), stopStream(s, node.(*ast.StopStream))
}

// createStream starts a stream that outlives the statement, or runs one that takes what is available to its end.
func createStream(s *engine.Statement, table *ast.CreateTable) error {
	d := &definition{tree: table.Query, format: table.Format, location: table.Location, table: table, exclusive: true}
	d.parameters = engine.Parameters{Positional: s.Analyzer.Positional, Named: s.Analyzer.Named}
	for _, column := range table.PartitionedBy {
		d.partitionBy = append(d.partitionBy, column.Name)
		if column.Type != nil {
			return sqlerr.New(sqlerr.Unsupported, "a streaming table takes its columns from its query, and partition columns by name alone")
		}
	}
	if err := d.takeOptions(s, table.Options); err != nil {
		return err
	}
	q, err := start(context.WithoutCancel(s.Context), s, d)
	if err != nil || !d.trigger.availableNow {
		return err
	}
	defer context.AfterFunc(s.Context, q.cancel)()
	<-q.done
	status := q.Status()
	if status.State == Stopped {
		if err := s.Context.Err(); err != nil {
			return err
		}
		return sqlerr.New("OPERATION_CANCELED", "the stream %s was stopped", status.Name)
	}
	return status.Err
}

func stopStream(s *engine.Statement, stop *ast.StopStream) error {
	name, err := streamName(s, stop.Name)
	if err != nil {
		return err
	}
	var names []string
	for _, started := range slices.Backward(s.Session.Streams.List()) {
		names = append(names, started.Name)
		if started.Name == name || started.Name == stop.Name.String() {
			started.Stop()
			return nil
		}
	}
	if stop.IfExists {
		return nil
	}
	return sqlerr.New("STREAM_NOT_FOUND", "there is no stream named %s", stop.Name).WithHint(sqlerr.DidYouMean(name, names))
}

func showStreams(s *engine.Statement) *engine.Query {
	var schema types.Schema
	for _, cell := range cellsOf(Status{}) {
		schema = append(schema, types.Field{Name: cell.name, Type: cell.value.Type})
	}
	var rows [][]columnar.Value
	for _, q := range streamsOf(s.Session.Engine) {
		var row []columnar.Value
		for _, cell := range cellsOf(q.Status()) {
			row = append(row, cell.value)
		}
		rows = append(rows, row)
	}
	return s.Rows(schema, rows)
}

type cell struct {
	name  string
	value columnar.Value
}

// cellsOf returns a row of SHOW STREAMS.
func cellsOf(status Status) []cell {
	var last Progress
	ran, failure := len(status.Recent) > 0, ""
	if ran {
		last = status.Recent[len(status.Recent)-1]
	}
	if status.Err != nil {
		failure = status.Err.Error()
	}
	when := func(known bool, value columnar.Value) columnar.Value {
		if !known {
			return columnar.NullValue(value.Type)
		}
		return value
	}
	text := func(text string) columnar.Value { return when(text != "", columnar.StringValue(text)) }
	count := func(n int64) columnar.Value { return columnar.IntValue(types.BigInt, n) }
	return []cell{
		{"name", text(status.Name)},
		{"state", text(string(status.State))},
		{"mode", text(status.Mode)},
		{"trigger", text(status.Trigger)},
		{"batch", when(ran, count(last.Batch))},
		{"input_rows", count(status.InputRows)},
		{"output_rows", count(status.OutputRows)},
		{"late_rows", count(status.LateRows)},
		{"state_rows", when(ran, count(last.StateRows))},
		{"watermark", when(!last.Watermark.IsZero(), columnar.IntValue(types.Timestamp, last.Watermark.UnixMicro()))},
		{"batch_ms", when(ran, count(last.Duration.Milliseconds()))},
		{"input_rate", when(ran, count(int64(last.InputRate)))},
		{"process_rate", when(ran, count(int64(last.ProcessRate)))},
		{"sink", text(status.Sink)},
		{"checkpoint", text(status.Checkpoint)},
		{"error", text(failure)},
	}
}
