package ui

import "time"

// A Stream is a streaming query, running or ended.
type Stream struct {
	ID, Name string
	// State is running, finished, stopped or failed, and Err what a failed one ended with.
	State string
	Err   error
	// Sink, Mode, Trigger and Checkpoint are as the stream was started. The server hides secrets in them.
	Sink, Mode, Trigger, Checkpoint string
	Started                         time.Time
	Totals                          StreamTotals
	// Recent has the last micro-batches, oldest first, and Sources the parts of the very last.
	Recent  []MicroBatch
	Sources []StreamSource
}

// StreamTotals count what a [Stream] has done since it started.
type StreamTotals struct {
	Batches    int64 `json:"batches"`
	InputRows  int64 `json:"inputRows"`
	OutputRows int64 `json:"outputRows"`
	LateRows   int64 `json:"lateRows"`
}

// A MicroBatch is one step of a [Stream].
type MicroBatch struct {
	ID         int64         `json:"id"`
	Started    time.Time     `json:"started"`
	Time       time.Duration `json:"nanoseconds"`
	InputRows  int64         `json:"inputRows"`
	OutputRows int64         `json:"outputRows"`
	LateRows   int64         `json:"lateRows"`
	// InputRate is how many rows arrived a second, and ProcessRate how many the batch took a second of its Time.
	InputRate   float64 `json:"inputRate"`
	ProcessRate float64 `json:"processRate"`
	// Watermark is in milliseconds since 1970, or nil if there is none.
	Watermark  *int64 `json:"watermark,omitempty"`
	StateRows  int64  `json:"stateRows"`
	StateBytes int64  `json:"stateBytes"`
}

// A StreamSource is what one source gave to a [MicroBatch].
type StreamSource struct {
	Name, From, To string
	InputRows      int64
}

// A stream is a [Stream] as it is served.
type stream struct {
	StreamTotals
	ID         string         `json:"id"`
	Name       text           `json:"name"`
	Status     string         `json:"status"`
	Start      float64        `json:"start"`
	Error      text           `json:"error,omitzero"`
	Sink       text           `json:"sink"`
	Mode       string         `json:"mode"`
	Trigger    string         `json:"trigger"`
	Checkpoint text           `json:"checkpoint"`
	Recent     []MicroBatch   `json:"recent"`
	Sources    []streamSource `json:"sources"`
}

type streamSource struct {
	Name      text  `json:"name"`
	From      text  `json:"from"`
	To        text  `json:"to"`
	InputRows int64 `json:"inputRows"`
}

func (s *Server) streams() []stream {
	all := []stream{}
	if s.session == nil {
		return all
	}
	for _, given := range s.session.Streams() {
		shown := stream{
			StreamTotals: given.Totals, ID: given.ID, Name: newText(given.Name, maxText), Status: given.State, Start: milliseconds(given.Started),
			Sink: newText(given.Sink, maxText), Mode: given.Mode, Trigger: given.Trigger, Checkpoint: newText(given.Checkpoint, maxText),
			Recent: append([]MicroBatch{}, given.Recent...), Sources: []streamSource{},
		}
		if given.Err != nil {
			shown.Error = errorText(given.Err)
		}
		for _, source := range given.Sources {
			shown.Sources = append(shown.Sources, streamSource{newText(source.Name, maxText), newText(source.From, maxText), newText(source.To, maxText), source.InputRows})
		}
		all = append(all, shown)
	}
	return all
}
