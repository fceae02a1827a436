package streaming

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/checkpoint"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/folder"
	"github.com/gosql/gosql/sql/streaming/internal/incremental"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A runner is the loop of one stream, and all that it has open.
type runner struct {
	*definition
	query *Query
	// ctx ends when the stream is stopped.
	ctx        context.Context
	session    *engine.Session
	resolution resolution
	madeTable  bool

	store   *checkpoint.Store
	inputs  []*connector.Input
	sources []connector.Source
	sink    connector.Sink
	// tables are those of the operators, which have the shapes, and then those of sources.
	tables []*state.Table
	shapes []state.Shape
	evicts bool
	// lastStart is when the batch before began.
	lastStart time.Time
}

func (r *runner) begin(now time.Time) *engine.Statement {
	return r.session.BeginAt(r.ctx, r.parameters, now)
}

// plan analyzes the query. Each batch does, so that it sees its own time, and tables as they are then.
func (r *runner) plan(statement *engine.Statement) (*engine.Query, *incremental.Plan, error) {
	query, err := statement.Analyze(r.tree)
	if err != nil {
		return nil, nil, err
	}
	plan, err := incremental.Cut(statement, query, r.mode)
	return query, plan, err
}

// written returns the last batch that the sink has a record of.
func (r *runner) written() int64 {
	if sink, ok := r.sink.(*folder.Sink); ok {
		return sink.Last()
	}
	return checkpoint.NoBatch
}

func (r *runner) run() {
	// This stands if a sink's function ends the goroutine, as a test's Fatal does.
	err := error(sqlerr.New("STREAM_FAILED", "the function of the stream %s did not return", r.name))
	defer func() {
		stopped := r.ctx.Err() != nil
		closeErr := r.close()
		switch {
		case err != nil && stopped:
			r.query.end(Stopped, nil)
		case err != nil || closeErr != nil:
			r.query.end(Failed, cmp.Or(err, closeErr))
		default:
			r.query.end(Finished, nil)
		}
	}()
	err = r.loop()
}

func (r *runner) loop() (err error) {
	defer sqlerr.Recover(&err)
	var waiting []chan struct{}
	for r.ctx.Err() == nil {
		if more := r.query.takeWaiting(); more != nil {
			waiting = append(waiting, more)
		}
		started := time.Now()
		ran, err := r.step(started)
		if err != nil || !ran && r.trigger.availableNow {
			return err
		}
		if !ran {
			for _, caughtUp := range waiting {
				close(caughtUp)
			}
			waiting = nil
		}
		r.pause(r.trigger.pause(started, !ran))
	}
	return r.ctx.Err()
}

func (r *runner) pause(length time.Duration) {
	if length <= 0 {
		return
	}
	wake := r.query.wake
	if r.trigger.interval > 0 {
		wake = nil
	}
	select {
	case <-time.After(length):
	case <-wake:
	case <-r.ctx.Done():
	}
}

// watermark returns the one for the next batch: that of the slowest stream, and never less than before.
func (r *runner) watermark() int64 {
	if last := r.store.Last; len(last.Marks) > 0 {
		return max(last.Watermark, slices.Min(last.Marks))
	}
	return 0
}

// step runs the next batch, and reports whether there was one.
func (r *runner) step(started time.Time) (bool, error) {
	if last := r.store.Last; r.store.Pending == nil {
		next := checkpoint.Plan{Batch: last.Batch + 1, Time: started.UnixMicro()}
		for i, source := range r.sources {
			end, err := source.Next(r.ctx, last.Ends[i])
			if err != nil {
				return false, err
			}
			next.Ends = append(next.Ends, end)
		}
		if closes := r.evicts && r.watermark() > last.Watermark; !closes && slices.Equal(next.Ends, last.Ends) {
			return false, nil
		}
		if err := r.store.Begin(r.ctx, next); err != nil {
			return false, err
		}
	}
	from := r.store.Last.Ends
	progress, err := r.batch(*r.store.Pending)
	if err != nil {
		return false, err
	}
	for i, source := range r.sources {
		if err := source.Commit(r.ctx, r.store.Last.Ends[i]); err != nil {
			return false, err
		}
	}
	r.report(progress, from, started)
	return true, nil
}

// replan returns the plan of a batch.
func (r *runner) replan(now time.Time) (*engine.Statement, *incremental.Plan, error) {
	statement := r.begin(now)
	_, plan, err := r.plan(statement)
	if err != nil {
		return nil, nil, err
	}
	sameShape := func(a, b state.Shape) bool {
		return slices.EqualFunc(a.Keys, b.Keys, (*types.Type).Equal) && slices.EqualFunc(a.Values, b.Values, (*types.Type).Equal)
	}
	if !slices.Equal(plan.Inputs, r.inputs) || !slices.EqualFunc(plan.Shapes, r.shapes, sameShape) || plan.Marks != r.store.Identity.Marks ||
		r.writesFiles() && r.outputOf(plan) != r.store.Identity.Output {
		return nil, nil, sqlerr.New("STREAM_FAILED", "a table or a view that the stream %s uses has changed its sources, its state or its columns", r.name)
	}
	return statement, plan, nil
}

func (r *runner) outputOf(plan *incremental.Plan) string {
	return r.format + " " + schemaText(plan.Schema())
}

// batch runs a batch that has been planned, and commits it.
func (r *runner) batch(planned checkpoint.Plan) (p Progress, err error) {
	last := r.store.Last
	statement, plan, err := r.replan(time.UnixMicro(planned.Time))
	if err != nil {
		return p, err
	}
	batch := incremental.Batch{Rows: make([]sources.Relation, len(r.sources)), Tables: r.tables, Watermark: r.watermark(), Previous: last.Watermark}
	for i, source := range r.sources {
		if planned.Ends[i] == last.Ends[i] {
			continue
		}
		if batch.Rows[i], err = source.Rows(r.ctx, last.Ends[i], planned.Ends[i]); err != nil {
			return p, err
		}
	}
	run, err := plan.Run(batch)
	if err != nil {
		return p, err
	}
	defer run.Close()
	outputRows := func() int64 { return p.OutputRows }
	if r.function != nil {
		if outputRows, err = run.CountResult(); err != nil {
			return p, err
		}
	}
	if p.OutputRows, err = r.sink.Write(r.ctx, connector.Batch{ID: planned.Batch, Statement: statement, Rows: run.Result}); err != nil {
		return p, err
	}
	done := checkpoint.Commit{Watermark: batch.Watermark, Marks: slices.Clone(last.Marks), Written: r.written()}
	inputRows, err := run.Observed(done.Marks)
	if err != nil {
		return p, err
	}
	p.OutputRows = outputRows()
	p.LateRows = run.LateRows
	for _, rows := range inputRows {
		p.Sources = append(p.Sources, SourceProgress{InputRows: rows})
		p.InputRows += rows
	}
	// The sink has the batch, so a stop should not make it come again.
	return p, r.store.Commit(context.WithoutCancel(r.ctx), done, r.tables)
}

// report completes the progress of the batch that has just been committed.
func (r *runner) report(p Progress, from []connector.Offset, started time.Time) {
	last := r.store.Last
	p.Batch = last.Batch
	p.Started = started
	p.Duration = max(time.Since(started), 1)
	p.ProcessRate = float64(p.InputRows) / p.Duration.Seconds()
	if !r.lastStart.IsZero() && started.After(r.lastStart) {
		p.InputRate = float64(p.InputRows) / started.Sub(r.lastStart).Seconds()
	}
	if last.Watermark > 0 {
		p.Watermark = time.UnixMicro(last.Watermark).UTC()
	}
	for _, table := range r.tables[:len(r.shapes)] {
		p.StateRows, p.StateBytes = p.StateRows+int64(table.Len()), p.StateBytes+table.Size()
	}
	for i, input := range r.inputs {
		p.Sources[i].Name = input.Name
		p.Sources[i].From = abridged(from[i])
		p.Sources[i].To = abridged(last.Ends[i])
	}
	r.lastStart = started
	r.query.report(p)
}

func abridged(offset connector.Offset) string {
	const longest = 1000
	if len(offset) <= longest {
		return string(offset)
	}
	return strings.ToValidUTF8(string(offset[:longest]), "") + "..."
}
