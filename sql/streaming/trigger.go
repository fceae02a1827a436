package streaming

import (
	"strings"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A Trigger says when batches run. The zero Trigger runs one as soon as there is input.
type Trigger struct {
	interval     time.Duration
	availableNow bool
}

// Every looks for input at each multiple of an interval, or at once if the last batch took longer.
func Every(interval time.Duration) Trigger {
	return Trigger{interval: interval}
}

// AvailableNow takes the input that is there, in batches within the rate limits, and then finishes.
func AvailableNow() Trigger {
	return Trigger{availableNow: true}
}

func (t Trigger) String() string {
	if t.availableNow {
		return "available-now"
	}
	return "every " + t.interval.String()
}

func parseTrigger(text string) (Trigger, error) {
	if strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(text)) == "availablenow" {
		return AvailableNow(), nil
	}
	interval, ok := connector.ParseDuration(text)
	if !ok {
		return Trigger{}, sqlerr.New("INVALID_OPTIONS", "option trigger is %q; it must be an interval, such as '5 seconds', or 'available-now'", text)
	}
	return Every(interval), nil
}

// pause returns how long to wait after a trigger that began at started.
func (t Trigger) pause(started time.Time, idle bool) time.Duration {
	// Looking for input takes at most a tenth of a core, within these bounds.
	const shortest, longest = 5 * time.Millisecond, time.Second
	wait := time.Until(started.Truncate(t.interval).Add(t.interval))
	if idle {
		return max(wait, min(max(10*time.Since(started), shortest), longest))
	}
	return wait
}

// An OutputMode says which rows of the result each batch gives the sink.
type OutputMode uint8

// The modes.
const (
	// Append, the default, gives the rows that are new and will not change.
	Append = OutputMode(connector.Append)
	// Update gives the rows that are new or have changed.
	Update = OutputMode(connector.Update)
	// Complete gives the whole result of an aggregate.
	Complete = OutputMode(connector.Complete)
)

func (m OutputMode) String() string {
	if m > Complete {
		return "unknown"
	}
	return connector.Mode(m).String()
}

func parseMode(text string) (connector.Mode, error) {
	for mode := range connector.Complete + 1 {
		if strings.EqualFold(strings.TrimSpace(text), mode.String()) {
			return mode, nil
		}
	}
	return 0, sqlerr.New("STREAMING_OUTPUT_MODE.INVALID", "the output mode is %q; it must be append, update or complete", text)
}
