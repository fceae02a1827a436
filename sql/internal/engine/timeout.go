package engine

import (
	"context"
	"errors"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
)

// WithTimeout applies gosql.statementTimeout, which is 0 for none. Defer finish on the work's error.
func WithTimeout(ctx context.Context, limit time.Duration) (_ context.Context, finish func(*error)) {
	if limit <= 0 {
		return ctx, func(*error) {}
	}
	late := sqlerr.New("STATEMENT_TIMEOUT", "the query ran for longer than gosql.statementTimeout, which is %s", limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, late)
	return ctx, func(err *error) {
		if *err != nil && errors.Is(context.Cause(ctx), late) {
			*err = late
		}
		cancel()
	}
}
