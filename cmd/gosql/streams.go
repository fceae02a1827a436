package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/gosql/gosql/sql/streaming"
)

// awaitStreams keeps a script's streams running until one fails, or until the process is told to end.
func (s *shell) awaitStreams(ctx context.Context) (failure error) {
	var streams []*streaming.Query
	for _, q := range streaming.Streams(s.session) {
		// The statement of a stream that takes what is available has waited for it, and reported its error.
		if status := q.Status(); status.State != streaming.Stopped && status.Trigger != streaming.AvailableNow().String() {
			streams = append(streams, q)
		}
	}
	if len(streams) == 0 {
		return nil
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if isTerminal(s.stderr) {
		_, _ = fmt.Fprintln(s.stderr, "Streams are running. Ctrl-C stops them.") // they run all the same
	}
	ended := make(chan error, len(streams))
	for _, q := range streams {
		go func() { ended <- q.Wait(ctx) }()
	}
	for range streams {
		if err := <-ended; err != nil && ctx.Err() == nil {
			report(s.stderr, err)
			if failure = errReported; !s.keepGoing {
				break
			}
		}
	}
	return failure
}
