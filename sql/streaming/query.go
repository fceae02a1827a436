package streaming

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A Query is a stream that has been started. It is safe for concurrent use.
type Query struct {
	cancel context.CancelFunc
	done   chan struct{}
	// wake cuts short the pause after a trigger that found nothing.
	wake chan struct{}

	mu     sync.Mutex
	status Status
	// waiting is closed by the first trigger to find nothing among those that begin from now on. It is nil if no one waits.
	waiting chan struct{}
}

// Streams returns the streams of a session and of those that share its cores, in the order in which they started.
// It has those that have ended too, until another takes their name.
func Streams(session *sql.Session) []*Query {
	return streamsOf(engine.Public.Session(session).Engine)
}

func streamsOf(e *engine.Engine) []*Query {
	var queries []*Query
	for _, started := range e.Streams.List() {
		queries = append(queries, started.Handle.(*Query))
	}
	return queries
}

// Status describes the stream as it is now.
func (q *Query) Status() Status {
	q.mu.Lock()
	defer q.mu.Unlock()
	status := q.status
	status.Recent = slices.Clone(status.Recent)
	return status
}

// Done returns a channel that is closed when the stream has ended, and has let go of its checkpoint.
func (q *Query) Done() <-chan struct{} {
	return q.done
}

// Wait waits for the stream to end, and returns its error if it has failed. If ctx ends first, the stream goes on.
func (q *Query) Wait(ctx context.Context) error {
	select {
	case <-q.done:
		return q.Status().Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Stop ends the stream, and returns its error if it had failed. A batch that it cuts short runs again when the
// stream resumes. It waits for the sink, so a ForEachBatch function must return an error instead.
func (q *Query) Stop() error {
	q.cancel()
	return q.Wait(context.Background())
}

// CatchUp waits until a trigger finds nothing new, and so until the sink has all that was there at the call.
// It is for input that pauses, as in tests.
func (q *Query) CatchUp(ctx context.Context) error {
	q.mu.Lock()
	if q.waiting == nil {
		q.waiting = make(chan struct{})
	}
	waiting := q.waiting
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
	select {
	case <-waiting:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-q.done:
	}
	status := q.Status()
	if status.State == Stopped {
		return sqlerr.New("OPERATION_CANCELED", "the stream %s was stopped", status.Name)
	}
	return status.Err
}

// takeWaiting returns what to close for those who have called CatchUp so far, or nil.
func (q *Query) takeWaiting() (waiting chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting, q.waiting = q.waiting, nil
	return waiting
}

func (q *Query) report(p Progress) {
	const kept = 100
	q.mu.Lock()
	defer q.mu.Unlock()
	s := &q.status
	s.Batches++
	s.InputRows += p.InputRows
	s.OutputRows += p.OutputRows
	s.LateRows += p.LateRows
	if len(s.Recent) == kept {
		s.Recent = slices.Delete(s.Recent, 0, 1)
	}
	s.Recent = append(s.Recent, p)
}

func (q *Query) end(state State, err error) {
	q.mu.Lock()
	q.status.State, q.status.Err = state, err
	q.mu.Unlock()
	q.cancel()
	close(q.done)
}
