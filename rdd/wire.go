package rdd

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A request is what one process of an application asks of another. Its reply is data frames, and then
// a frame that says how it ended.
type request interface {
	serve(ctx context.Context, c *Context, out *reply) error
}

// A frame has a header of 8 bytes, which keeps the rest aligned. The first is its kind.
const (
	headerSize = 8
	// frameSize is about how many bytes of elements are sent at a time.
	frameSize = 512 << 10
)

const (
	dataFrame = iota
	endFrame
)

func newFrame(kind byte) []byte {
	return []byte{headerSize - 1: 0, 0: kind}
}

// A reply is the way back to a caller.
type reply struct {
	send func(frame []byte) error
	// report is set for a task, and goes with the end.
	report *report
}

// An ending is the last frame of a reply.
type ending struct {
	failure *failure
	report  *report
}

// handle is the [link.Handler] of a driver or an executor.
func (c *Context) handle(ctx context.Context, packed []byte, send func([]byte) error) error {
	ctx = c.party(ctx)
	out := &reply{send: send}
	err := func() (err error) {
		defer sqlerr.Recover(&err)
		r, err := codec.Unpack[request](ctx, append([]byte(nil), packed...))
		if err != nil {
			return err
		}
		return r.serve(ctx, c, out)
	}()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	frame, err := codec.Pack(ctx, newFrame(endFrame), &ending{failureOf(err), out.report})
	if err != nil {
		frame, _ = codec.Pack(ctx, newFrame(endFrame), &ending{failure: failureOf(errNotPortable("an accumulator", err))})
	}
	return send(frame)
}

// call makes a request of peer, and passes the data of its reply to receive.
func (c *Context) call(ctx context.Context, peer link.Peer, r request, receive func(data []byte) error) (*report, error) {
	ctx = c.party(ctx)
	packed, err := codec.Pack(ctx, nil, r)
	if err != nil {
		return nil, err
	}
	var end *ending
	err = peer.Call(ctx, packed, func(frame []byte) (err error) {
		if frame[0] == dataFrame {
			return receive(frame[headerSize:])
		}
		end, err = codec.Unpack[*ending](ctx, frame[headerSize:])
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case end == nil:
		return nil, fmt.Errorf("a reply was cut short: %w", link.ErrUnreachable)
	}
	return end.report, end.failure.error()
}

// sendEach packs each element at once, since its maker may reuse it.
func sendEach[T any](ctx context.Context, out *reply, in Input[T]) error {
	packer := codec.NewPacker[T](ctx, newFrame(dataFrame))
	flush := func() error {
		defer packer.Truncate(headerSize)
		return out.send(packer.Bytes())
	}
	err := in(func(item T) error {
		if err := packer.Add(item); err != nil {
			return errNotPortable("the result of a task", err)
		}
		if len(packer.Bytes()) < frameSize {
			return nil
		}
		return flush()
	})
	if err != nil || len(packer.Bytes()) == headerSize {
		return err
	}
	return flush()
}

// receiveEach makes a request that is answered by [sendEach].
func receiveEach[T any](ctx context.Context, c *Context, peer link.Peer, r request, emit func(T) error) error {
	_, err := c.call(ctx, peer, r, func(data []byte) error { return codec.UnpackAll(c.party(ctx), data, emit) })
	return err
}

// receiveOne is like [receiveEach] for one value.
func receiveOne[T any](ctx context.Context, c *Context, peer link.Peer, r request) (value T, err error) {
	err = receiveEach(ctx, c, peer, r, func(received T) error {
		value = received
		return nil
	})
	return value, err
}

// A failure is an error from another process. It keeps the text, gosql's class and place, and the
// package-level errors that it wrapped.
type failure struct {
	text       string
	classified *sqlerr.Error
	known      []codec.Global
	lost       *loss
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{text: err.Error()}
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		f.classified = &sqlerr.Error{Class: e.Class, Msg: e.Msg, Pos: e.Pos, Hint: e.Hint}
	}
	if lost, ok := errors.AsType[*lostError](err); ok {
		f.lost = lost.describe()
	}
	for causes := []error{err}; len(causes) > 0; causes = causes[1:] {
		if global, ok := codec.GlobalOf(causes[0]); ok {
			f.known = append(f.known, global)
		}
		switch wrapper := causes[0].(type) {
		case interface{ Unwrap() error }:
			causes = append(causes, wrapper.Unwrap())
		case interface{ Unwrap() []error }:
			causes = append(causes, wrapper.Unwrap()...)
		}
	}
	return f
}

func (f *failure) error() error {
	if f == nil {
		return nil
	}
	if f.lost != nil {
		return &lostError{remote: f.lost}
	}
	remote := &remoteError{text: f.text}
	for _, global := range f.known {
		remote.causes = append(remote.causes, global.Value().(error))
	}
	if f.classified == nil {
		return remote
	}
	if len(remote.causes) > 0 {
		f.classified.Cause = remote
	}
	return f.classified
}

type remoteError struct {
	text   string
	causes []error
}

func (e *remoteError) Error() string {
	return e.text
}

func (e *remoteError) Unwrap() []error {
	return e.causes
}
