package streaming

import (
	"github.com/gosql/gosql/rdd/ui"
	"github.com/gosql/gosql/sql/internal/engine"
)

func init() {
	engine.ListStreams = func(e *engine.Engine) (all []ui.Stream) {
		for _, q := range streamsOf(e) {
			all = append(all, q.Status().shown())
		}
		return all
	}
}

// shown returns the stream as the web UI takes it.
func (s Status) shown() ui.Stream {
	stream := ui.Stream{
		ID: s.ID, Name: s.Name, State: string(s.State), Err: s.Err,
		Sink: s.Sink, Mode: s.Mode, Trigger: s.Trigger, Checkpoint: s.Checkpoint, Started: s.Started,
		Totals: ui.StreamTotals{Batches: s.Batches, InputRows: s.InputRows, OutputRows: s.OutputRows, LateRows: s.LateRows},
	}
	for _, p := range s.Recent {
		batch := ui.MicroBatch{
			ID: p.Batch, Started: p.Started, Time: p.Duration, InputRows: p.InputRows, OutputRows: p.OutputRows, LateRows: p.LateRows,
			InputRate: p.InputRate, ProcessRate: p.ProcessRate, StateRows: p.StateRows, StateBytes: p.StateBytes,
		}
		if !p.Watermark.IsZero() {
			batch.Watermark = new(p.Watermark.UnixMilli())
		}
		stream.Recent = append(stream.Recent, batch)
	}
	if len(s.Recent) > 0 {
		for _, source := range s.Recent[len(s.Recent)-1].Sources {
			stream.Sources = append(stream.Sources, ui.StreamSource(source))
		}
	}
	return stream
}
