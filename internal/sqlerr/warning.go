package sqlerr

import "context"

type warningsKey struct{}

// WithWarnings returns a context under which [Warn] calls report.
func WithWarnings(ctx context.Context, report func(*Error)) context.Context {
	return context.WithValue(ctx, warningsKey{}, report)
}

// Warn tells the user of something that does not fail a statement. It is for the statement's own goroutine.
func Warn(ctx context.Context, warning *Error) {
	if report, ok := ctx.Value(warningsKey{}).(func(*Error)); ok {
		report(warning)
	}
}
