package files

import (
	"context"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/commit"
)

func init() {
	codec.Substitute(func(_ context.Context, w *Write) (codec.StandIn, error) { return remoteWrite{w.Target, w.staging}, nil })
}

// A remoteWrite stands in for a write in an executor, which only runs its tasks.
type remoteWrite struct {
	target  Target
	staging *commit.Write
}

func (r remoteWrite) Arrive(ctx context.Context) (any, error) {
	w := &Write{Target: r.target, staging: r.staging}
	return w, w.prepare(ctx)
}
