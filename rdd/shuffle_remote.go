package rdd

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/scratch"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A remoteOutput is the driver's record of a map output that an executor holds.
type remoteOutput struct {
	holder *member
	run    int64
	volume int64
}

func (o *remoteOutput) release() {
	o.holder.release(release{outputs: []int64{o.run}})
}

// writeRemotely has an executor run a map task.
func (d *driver) writeRemotely(s *stage, t *Task) (*mapOutput, error) {
	r, err := d.dispatch(s, t, nil)
	if err != nil {
		return nil, err
	}
	output := &mapOutput{remote: &remoteOutput{r.executor, r.id, r.report.volume}}
	runtime.AddCleanup(output, (*remoteOutput).release, output.remote)
	return output, nil
}

// dropRemote forgets the outputs for which lost is true.
func (s *shuffle) dropRemote(lost func(*remoteOutput) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLocked(func(partition int) bool { return lost(s.outputs[partition].remote) })
}

// A heldOutput is a map output in its executor.
type heldOutput struct {
	*mapOutput
	shuffle *shuffle
}

// writeOutput runs a map task, and keeps its output unless the driver has given the task up.
func (w *worker) writeOutput(t *Task, s *shuffle) error {
	run := t.assigned.id
	w.mu.Lock()
	w.outputs[run] = nil
	w.users[s]++
	w.mu.Unlock()
	var output *mapOutput
	kept := false
	defer func() {
		if !kept {
			w.dropOutput(run)
			w.leave(s, output)
		}
	}()
	written, err := s.write(t)
	if err != nil {
		return err
	}
	if err := s.openedAccount().grow(written.size); err != nil {
		written.release()
		return err
	}
	output = written
	t.assigned.report.volume = written.volume()
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, wanted := w.outputs[run]; wanted && t.Err() == nil {
		w.outputs[run] = &heldOutput{output, s}
		kept = true
	}
	return t.Err()
}

func (w *worker) dropOutput(run int64) {
	w.mu.Lock()
	held := w.outputs[run]
	delete(w.outputs, run)
	w.mu.Unlock()
	if held != nil {
		w.leave(held.shuffle, held.mapOutput)
	}
}

// leave frees an output, which may be nil, and the file of its shuffle if it was the last.
func (w *worker) leave(s *shuffle, output *mapOutput) {
	if output != nil {
		output.release()
		s.openedAccount().shrink(output.size)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.users[s]--
	if w.users[s] == 0 {
		delete(w.users, s)
		s.free()
	}
}

func (w *worker) output(run int64) *heldOutput {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.outputs[run]
}

// located is where the outputs of a shuffle were when a task with some view last asked.
type located struct {
	view      view
	locations []location
}

func (w *worker) locate(t *Task, s *shuffle) ([]location, error) {
	if known := s.located.Load(); known != nil && known.view == t.assigned.view {
		return known.locations, nil
	}
	locations, err := receiveOne[[]location](t.ctx, w.context, w.Driver, locationRequest(s.reader.id))
	if err == nil {
		s.located.Store(&located{t.assigned.view, locations})
	}
	return locations, err
}

// A blockRequest asks for one reducer's block of each of some map outputs. The reply is pieces.
type blockRequest struct {
	runs    []int64
	reducer int
}

// A piece is a block or a part of one, or else marks the end of a map output's.
type piece struct {
	block any
	end   bool
}

func (r blockRequest) serve(ctx context.Context, c *Context, out *reply) error {
	err := sendEach(ctx, out, func(emit func(piece) error) error {
		for _, run := range r.runs {
			held := c.worker.output(run)
			if held == nil {
				return &lostError{}
			}
			if err := held.shuffle.split(held.block(r.reducer), func(block any) error { return emit(piece{block: block}) }); err != nil {
				return err
			}
			if err := emit(piece{end: true}); err != nil {
				return err
			}
		}
		return nil
	})
	return lostIfUnreadable(err)
}

// lostIfUnreadable turns the error of reading what an executor holds into its loss.
func lostIfUnreadable(err error) error {
	if _, unreadable := errors.AsType[*scratch.UnreadableError](err); unreadable || errors.Is(err, scratch.ErrClosed) {
		return &lostError{}
	}
	return err
}

// fetchAhead is how many frames may wait from each executor.
const fetchAhead = 16

// A fetch is the blocks that one other executor has for a task, in map order.
type fetch struct {
	request blockRequest
	frames  chan []byte
	// err is set before frames is closed.
	err    error
	pieces []piece
}

// readShuffle pushes a reducer's blocks to emit, in map order. It asks all their holders at once.
func (w *worker) readShuffle(t *Task, s *shuffle, reducer int, emit func(block any) error) error {
	locations, err := w.locate(t, s)
	if err != nil {
		return err
	}
	fetches := map[string]*fetch{}
	for _, at := range locations {
		if at.address == w.Address {
			continue
		}
		if fetches[at.address] == nil {
			fetches[at.address] = &fetch{request: blockRequest{reducer: reducer}, frames: make(chan []byte, fetchAhead)}
		}
		fetches[at.address].request.runs = append(fetches[at.address].request.runs, at.run)
	}
	var group sync.WaitGroup
	defer group.Wait()
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	for address, f := range fetches {
		group.Go(func() { f.receive(ctx, w, address, s) })
	}
	for _, at := range locations {
		if err := t.Err(); err != nil {
			return err
		}
		if f := fetches[at.address]; f != nil {
			err = f.next(t, emit)
		} else if held := w.output(at.run); held != nil {
			err = emit(held.block(reducer))
		} else {
			err = &lostError{shuffle: s}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fetch) receive(ctx context.Context, w *worker, address string, s *shuffle) {
	defer close(f.frames)
	_, err := w.context.call(ctx, w.Dial(address), f.request, func(data []byte) error {
		select {
		case f.frames <- data:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	f.err = asLoss(err, loss{shuffle: s.reader.id, holder: address})
}

// asLoss returns the error of a call to a holder as a loss, if that is what it means.
func asLoss(err error, l loss) error {
	_, missing := errors.AsType[*lostError](err)
	l.unreachable = errors.Is(err, link.ErrUnreachable)
	if missing || l.unreachable {
		return &lostError{remote: &l}
	}
	return err
}

// next pushes the block of the next map output to emit.
func (f *fetch) next(t *Task, emit func(block any) error) error {
	for {
		for len(f.pieces) == 0 {
			data, ok := <-f.frames
			if !ok {
				return f.err
			}
			err := codec.UnpackAll(t.ctx, data, func(p piece) error {
				f.pieces = append(f.pieces, p)
				return nil
			})
			if err != nil {
				return err
			}
		}
		p := f.pieces[0]
		f.pieces = f.pieces[1:]
		if p.end {
			return nil
		}
		if err := emit(p.block); err != nil {
			return err
		}
	}
}
