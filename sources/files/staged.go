package files

import (
	"context"

	"github.com/gosql/gosql/internal/commit"
)

// Join returns a write of more rows to the folder of w. Its parts are for the commit of w, and it needs no closing.
func (w *Write) Join(ctx context.Context, target Target) (*Write, error) {
	joined := &Write{Target: target, staging: w.staging}
	return joined, writeFailure(joined.prepare(ctx))
}

// Files returns parts that are not committed, for [Source.Staged].
func (w *Write) Files(ctx context.Context, parts []commit.Part) ([]commit.File, error) {
	files, err := w.staging.Files(ctx, parts)
	return files, writeFailure(err)
}

// Promise is [commit.Write.Promise].
func (w *Write) Promise(ctx context.Context, parts []commit.Part, log string) (commit.Promise, error) {
	promise, err := w.staging.Promise(ctx, parts, log)
	return promise, writeFailure(err)
}

// Revoke is [commit.Write.Revoke].
func (w *Write) Revoke() {
	w.staging.Revoke()
}
