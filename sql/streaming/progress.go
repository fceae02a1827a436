package streaming

import "time"

// Progress describes one finished micro-batch.
type Progress struct {
	// Batch counts from 0, across restarts.
	Batch   int64
	Started time.Time
	// Duration is from looking for new input to the commit.
	Duration time.Duration
	// InputRows were read from all sources, and OutputRows were given to the sink.
	InputRows, OutputRows int64
	// InputRate is InputRows a second since the batch before started, and ProcessRate a second of Duration.
	InputRate, ProcessRate float64
	// Watermark is the one that the batch evicted state by. It is zero if there is none yet.
	Watermark time.Time
	// LateRows were dropped for being behind the watermark.
	LateRows int64
	// StateRows and StateBytes are what the stateful operators hold after the batch.
	StateRows, StateBytes int64
	Sources               []SourceProgress
}

// SourceProgress is one source's part in a micro-batch.
type SourceProgress struct {
	Name string
	// From and To are offsets, in the source's own notation.
	From, To  string
	InputRows int64
}

// A State says whether a stream runs.
type State string

// The states.
const (
	Running  State = "running"
	Finished State = "finished" // it took all that was available
	Stopped  State = "stopped"
	Failed   State = "failed"
)

// Status describes a stream at one moment.
type Status struct {
	// ID belongs to the checkpoint, and stays the same across restarts.
	ID, Name string
	State    State
	// Err is what a stream that has Failed ended with.
	Err error
	// Sink, Mode, Trigger and Checkpoint are as the stream was started.
	Sink, Mode, Trigger, Checkpoint string
	Started                         time.Time
	// Batches, InputRows, OutputRows and LateRows are totals since Started.
	Batches, InputRows, OutputRows, LateRows int64
	// Recent has the last 100 batches, oldest first.
	Recent []Progress
}
