package sql

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A DataFrame is a lazy, immutable table. Each action computes its rows afresh.
type DataFrame struct {
	query *engine.Query
	// description names its jobs.
	description string
}

// Schema returns the names and types of the columns.
func (df *DataFrame) Schema() types.Schema {
	return df.query.Schema()
}

// TimeZone returns the zone in which its timestamps are shown: the session's, when it was made.
func (df *DataFrame) TimeZone() *time.Location {
	return df.query.Settings.Zone
}

var errStopped = errors.New("the caller wants no more rows")

// Batches yields the rows in order, as they are computed, in flat batches that the caller may keep.
// An error is the last thing yielded. Leaving the loop cancels the query.
func (df *DataFrame) Batches(ctx context.Context) iter.Seq2[*columnar.Batch, error] {
	return func(yield func(*columnar.Batch, error) bool) {
		err := df.query.Batches(rdd.WithDescription(ctx, df.description), func(batch *columnar.Batch) error {
			if !yield(batch, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// Stream computes the rows of df and encodes them on all cores. Each task calls newEncoder once, and
// passes its batches, which are good only during the call, to the result. consume is given what
// the encoders return, in row order and on the caller's goroutine. Its error cancels the query.
func Stream[R any](ctx context.Context, df *DataFrame, newEncoder func() func(*columnar.Batch) (R, error), consume func(R) error) error {
	return engine.Stream(rdd.WithDescription(ctx, df.description), df.query, newEncoder, consume)
}
