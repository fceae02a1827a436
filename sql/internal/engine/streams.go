package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/optimizer"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
)

// Streaming is nil unless the program imports sql/streaming, which sets it when it is initialized.
var Streaming interface {
	// Source finds what STREAM names.
	Source(s *Statement, stream *ast.Stream, from catalyst.Origin) (*catalyst.Table, error)
	// Run runs a statement about streams.
	Run(s *Statement, node ast.Statement) (*Query, error)
}

func errNoStreaming() error {
	return sqlerr.New(sqlerr.Unsupported, "this program has no streaming").
		WithHint(`Add import _ "github.com/gosql/gosql/sql/streaming".`)
}

// Stream implements [catalyst.StreamCatalog].
func (s *Statement) Stream(stream *ast.Stream, from catalyst.Origin) (*catalyst.Table, error) {
	if Streaming == nil {
		return nil, errNoStreaming()
	}
	return Streaming.Source(s, stream, from)
}

// RunStreaming runs a statement about streams.
func (s *Statement) RunStreaming(node ast.Statement) (*Query, error) {
	if Streaming == nil {
		return nil, errNoStreaming()
	}
	return Streaming.Run(s, node)
}

// A Started is a stream that was started, and may have ended.
type Started struct {
	Name string
	// Table is the key of the table that it writes, or empty.
	Table string
	// Done is closed when it has ended. Stop ends it, and waits for that.
	Done <-chan struct{}
	Stop func()
	// Handle is what sql/streaming knows it by.
	Handle any
}

// Running reports whether the stream has not ended.
func (s *Started) Running() bool {
	select {
	case <-s.Done:
		return false
	default:
		return true
	}
}

// Streams are the streams of an engine: those that run, and the last that ended.
type Streams struct {
	mu      sync.Mutex
	started []*Started
	closed  bool
}

// maxStreams is the most streams that run at once, and the most ended ones that are remembered.
const maxStreams = 256

// Add lists a stream, in place of one of the same name that has ended.
func (s *Streams) Add(stream *Started) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	running := slices.DeleteFunc(slices.Clone(s.started), func(other *Started) bool { return !other.Running() })
	namesake := func(other *Started) bool { return other.Name == stream.Name }
	switch {
	case s.closed:
		return sqlerr.New("INVALID_HANDLE.SESSION_CLOSED", "the session is closed")
	case slices.ContainsFunc(running, namesake):
		return sqlerr.New("CONCURRENT_QUERY", "a stream named %s is running already", stream.Name).WithHint("Stop it first.")
	case len(running) >= maxStreams:
		return sqlerr.New(sqlerr.LimitExceeded, "%d streams are running, which is the limit", maxStreams)
	case len(s.started)-len(running) >= maxStreams:
		oldest := slices.IndexFunc(s.started, func(other *Started) bool { return !other.Running() })
		s.started = slices.Delete(s.started, oldest, oldest+1)
	}
	s.started = append(slices.DeleteFunc(s.started, namesake), stream)
	return nil
}

// List returns the streams in the order in which they started.
func (s *Streams) List() []*Started {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.started)
}

// CheckUnwritten returns an error if a running stream writes to a table.
func (s *Streams) CheckUnwritten(o *Object) error {
	for _, stream := range s.List() {
		if stream.Table == o.Key() && stream.Running() {
			return sqlerr.New("CONCURRENT_QUERY", "the stream %s is writing to %s", stream.Name, o).WithHint("Run STOP STREAM first.")
		}
	}
	return nil
}

// Close stops all streams, and lets no more start.
func (s *Streams) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	for _, stream := range s.List() {
		stream.Stop()
	}
}

// Detach returns a session with the state that the statement has, for work that outlives it.
func (s *Statement) Detach() *Session {
	detached := s.Session.NewSession(s.Session.Initial)
	detached.State.value.Store(new(s.State))
	if client := s.Session.Client; client != nil {
		detached.Client = new(*client)
	}
	return detached
}

// BeginAt starts a statement for which the current time is now.
func (s *Session) BeginAt(ctx context.Context, parameters Parameters, now time.Time) *Statement {
	statement := s.Begin(ctx, parameters)
	statement.Analyzer.Session.Now = now
	return statement
}

// CheckRead returns an error if the statement may not read from a location.
func (s *Statement) CheckRead(location string) error {
	return s.checkRead(location)
}

// CheckWrite returns an error if the statement may not write to a location. owned marks one that the catalog chose.
func (s *Statement) CheckWrite(location string, owned bool) error {
	return s.checkWrite(location, owned)
}

// StreamPlan returns the plan of a query over streams, ready to be cut into the parts of a micro-batch.
func (q *Query) StreamPlan() (plan.Node, error) {
	env := optimizer.Env{Evaluator: q.registry.Evaluator(), Functions: q.registry, Session: q.binding, Validate: q.Settings.ValidatePlans}
	return optimizer.PrepareStream(q.Plan, env)
}

// Open runs the stages that the rows of q depend on. The rows, and about how many they are, are good for
// any number of jobs until release is called.
func (q *Query) Open(ctx context.Context) (rows *operator.Rows, estimate float64, release func(), err error) {
	optimized, chosen, err := q.Plans()
	if err != nil {
		return nil, 0, nil, err
	}
	execution := q.Execution(ctx, chosen)
	if rows, err = execution.Rows(); err != nil {
		execution.Close()
		return nil, 0, nil, err
	}
	release = func() {
		rows.FreeShuffles()
		execution.Close()
	}
	estimator := cost.NewEstimator()
	estimator.Declare(optimized)
	return rows, estimator.Rows(optimized), release, nil
}

// WriteBatch writes the rows of q as one numbered batch of a series: after the folder's rows, or in
// their place if the mode is Overwrite.
func (s *Statement) WriteBatch(q *Query, target files.Target, series *commit.Series, batch int64) error {
	write, err := files.BeginBatch(s.Context, target, series)
	if err != nil {
		return err
	}
	defer write.Close(s.Context)
	parts, err := s.writeParts(q, write)
	if err != nil {
		return err
	}
	defer s.Session.Cache.Invalidate(LocationKey(target.Path))
	return write.CommitBatch(s.Context, parts, series, batch)
}
