package streaming

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/redact"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/checkpoint"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/folder"
	"github.com/gosql/gosql/sql/streaming/internal/incremental"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// start checks a stream and starts it. It ends with life, and starting it also with the statement's context.
func start(life context.Context, statement *engine.Statement, d *definition) (*Query, error) {
	if d.name == "" && d.table != nil {
		var err error
		if d.name, err = streamName(statement, d.table.Name); err != nil {
			return nil, err
		}
	}
	life, cancel := context.WithCancel(life)
	defer context.AfterFunc(statement.Context, cancel)()
	r := &runner{definition: d, session: statement.Detach()}
	r.query = &Query{cancel: cancel, done: make(chan struct{}), wake: make(chan struct{}, 1)}
	r.ctx = r.session.Begin(r.resolution.within(life), engine.Parameters{}).Context
	if err := r.prepare(); err != nil {
		err = cmp.Or(err, r.close())
		if r.madeTable {
			undo := r.session.Begin(context.WithoutCancel(r.ctx), engine.Parameters{})
			_, _ = command.Run(undo, &ast.Drop{Object: ast.ObjectTable, Name: d.output.Qualified()}) // err says more
		}
		cancel()
		return nil, err
	}
	go r.run()
	return r.query, nil
}

// prepare does all that can refuse a stream.
func (r *runner) prepare() (err error) {
	defer sqlerr.Recover(&err)
	if err := r.locate(r.begin(time.Now())); err != nil {
		return err
	}
	if err := r.checkApart(""); err != nil {
		return err
	}
	if r.store, err = checkpoint.Open(r.ctx, r.checkpointFolder()); err != nil {
		return err
	}
	// The state is described as of one fixed time, since the query may use the current one.
	identity := &checkpoint.Identity{ID: commit.NewID(), Created: time.Now().UnixMicro()}
	if known := r.store.Identity; known != nil {
		identity.ID = known.ID
		identity.Created = known.Created
		r.resolution.recorded = known.Sources
	}
	statement := r.begin(time.UnixMicro(identity.Created))
	query, plan, err := r.plan(statement)
	if err == nil {
		err = r.identify(identity, plan)
	}
	if err == nil {
		err = r.prepareSink(statement, query, identity.ID)
	}
	if err == nil {
		err = r.prepareSources(plan, identity)
	}
	if err != nil {
		return err
	}
	return r.register(identity.ID)
}

// identify describes the query, and checks that it suits the checkpoint.
func (r *runner) identify(identity *checkpoint.Identity, plan *incremental.Plan) error {
	identity.Mode = r.mode.String()
	identity.Operators = plan.Operators
	identity.Marks = plan.Marks
	if r.writesFiles() {
		identity.Output = r.outputOf(plan)
	}
	for _, input := range plan.Inputs {
		source := r.resolution.of(input)
		if err := r.checkApart(source.folder); err != nil {
			return err
		}
		identity.Sources = append(identity.Sources, checkpoint.Source{Name: input.Name, Place: input.Place, Given: source.given, Schema: schemaText(input.Schema)})
	}
	if r.store.Identity == nil {
		return r.checkEmpty(r.ctx)
	}
	return r.store.Admit(identity)
}

func (r *runner) prepareSink(statement *engine.Statement, query *engine.Query, id string) (err error) {
	if r.writesFiles() && r.output == nil {
		unplaced := r.checkpointFolder() == ""
		if err := r.makeTable(statement, query); err != nil {
			return err
		}
		r.madeTable = true
		if unplaced {
			if r.store, err = checkpoint.Open(r.ctx, r.checkpointFolder()); err != nil {
				return err
			}
		}
	}
	if r.sink, err = r.openSink(statement, query, id); err != nil {
		return err
	}
	if r.store.Identity == nil {
		return nil
	}
	has := r.written()
	wrote := r.store.Last.Written
	if has == wrote || r.store.Pending != nil && has == r.store.Pending.Batch {
		return nil
	}
	return sqlerr.New("STREAMING_OUTPUT_MISMATCH", "the checkpoint %s has written up to batch %d, and %s has up to batch %d, where -1 is none",
		r.checkpointFolder(), wrote, r.location, has).
		WithHint("One of the two was removed, or restored from a copy. Remove both to start again.")
}

// prepareSources restores the state, and opens the sources where the checkpoint has them.
func (r *runner) prepareSources(plan *incremental.Plan, identity *checkpoint.Identity) error {
	r.inputs, r.shapes, r.evicts = plan.Inputs, plan.Shapes, plan.Evicts
	for _, shape := range plan.Shapes {
		r.tables = append(r.tables, state.NewTable(shape, r.session.Memory))
	}
	for i, input := range plan.Inputs {
		source, err := input.Open(r.ctx)
		if err != nil {
			return err
		}
		r.sources = append(r.sources, source)
		if files, ok := source.(*folder.Source); ok {
			r.tables = append(r.tables, state.NewTable(files.Shape(), r.session.Memory))
			files.Remember(r.tables[len(r.tables)-1])
		}
		if identity.Sources[i].Start, err = source.Start(r.ctx, r.planned(i)); err != nil {
			return err
		}
	}
	if r.store.Identity == nil {
		if err := r.store.Create(r.ctx, identity); err != nil {
			return err
		}
	}
	if err := r.store.Restore(r.ctx, r.tables); err != nil {
		return err
	}
	if err := r.reviewPending(); err != nil || !r.trigger.availableNow {
		return err
	}
	for _, source := range r.sources {
		if err := source.Freeze(r.ctx); err != nil {
			return err
		}
	}
	return nil
}

// planned returns the end of the last batch that was planned for a source, or "" for a new stream.
func (r *runner) planned(source int) connector.Offset {
	switch {
	case r.store.Identity == nil:
		return ""
	case r.store.Pending != nil:
		return r.store.Pending.Ends[source]
	}
	return r.store.Last.Ends[source]
}

// reviewPending drops the plan of an unfinished batch if one of its files has been taken away, which is one way
// to mend a malformed one, provided that the sink is known to have nothing of it.
func (r *runner) reviewPending() error {
	pending := r.store.Pending
	if pending == nil || !r.writesFiles() || r.written() == pending.Batch {
		return nil
	}
	for i, source := range r.sources {
		files, ok := source.(*folder.Source)
		if !ok || pending.Ends[i] == r.store.Last.Ends[i] {
			continue
		}
		if lacks, err := files.Lacks(r.ctx, pending.Ends[i]); err != nil {
			return err
		} else if lacks {
			return r.store.Abandon(r.ctx)
		}
	}
	return nil
}

func (r *runner) register(id string) error {
	q := r.query
	r.name = cmp.Or(r.name, id)
	r.ctx = rdd.WithDescription(r.ctx, "stream "+r.name)
	q.status = Status{
		ID: id, Name: r.name, State: Running, Started: time.Now(),
		Sink: r.sinkName(), Mode: r.mode.String(), Trigger: r.trigger.String(), Checkpoint: redact.Text(r.checkpointFolder()),
	}
	started := &engine.Started{Name: r.name, Done: q.done, Handle: q, Stop: func() { _ = q.Stop() }} // its status keeps the error
	if r.output != nil && r.output.Kind == engine.Stored {
		started.Table = r.output.Key()
	}
	return r.session.Streams.Add(started)
}

// close frees whatever prepare has opened.
func (r *runner) close() (err error) {
	defer func() {
		for _, table := range slices.Backward(r.tables) {
			table.Close()
		}
		if r.store != nil {
			r.store.Close(r.ctx)
		}
	}()
	defer sqlerr.Recover(&err)
	for _, source := range r.sources {
		err = errors.Join(err, source.Close())
	}
	if r.sink != nil {
		err = errors.Join(err, r.sink.Close())
	}
	return err
}
