package pgwire

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	// bufferBytes is the usual size of a connection's input, and how much output waits for more.
	bufferBytes = 32 << 10
	headerBytes = 5
)

var wire = binary.BigEndian

// A decoder cuts a client's bytes into messages. Its buffer grows as bytes arrive, never by what a
// header claims.
type decoder struct {
	source io.Reader
	limit  int
	// buffer[start:] is unread.
	buffer []byte
	start  int

	bind     pgproto3.Bind
	describe pgproto3.Describe
	execute  pgproto3.Execute
	data     pgproto3.CopyData
}

func (d *decoder) unread() []byte {
	return d.buffer[d.start:]
}

// fill reads more. It moves no bytes that a message may refer to.
func (d *decoder) fill() error {
	if len(d.buffer) == cap(d.buffer) {
		d.buffer = slices.Grow(d.buffer, max(len(d.buffer), bufferBytes))
	}
	n, err := d.source.Read(d.buffer[len(d.buffer):cap(d.buffer)])
	d.buffer = d.buffer[:len(d.buffer)+n]
	if n > 0 {
		return nil
	}
	return err
}

// take returns the next n bytes, which are good until it is called again.
func (d *decoder) take(n int) ([]byte, error) {
	if len(d.unread()) < n {
		if cap(d.buffer) > 32*bufferBytes && n < bufferBytes {
			d.buffer = append(make([]byte, 0, bufferBytes), d.unread()...)
		} else {
			d.buffer = append(d.buffer[:0], d.unread()...)
		}
		d.start = 0
	}
	for len(d.unread()) < n {
		if err := d.fill(); err != nil {
			return nil, err
		}
	}
	d.start += n
	return d.buffer[d.start-n : d.start : d.start], nil
}

// body returns what follows a length, which counts itself.
func (d *decoder) body(length uint32) ([]byte, error) {
	if length < 4 {
		return nil, violation("a message cannot have the length %d", length)
	}
	if int64(length)-4 > int64(d.limit) {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "a message of %d bytes is over the limit of %d", length, d.limit)
	}
	return d.take(int(length) - 4)
}

// opening returns the body of a message without a type, as a connection's first are.
func (d *decoder) opening() ([]byte, error) {
	header, err := d.take(4)
	if err != nil {
		return nil, err
	}
	body, err := d.body(wire.Uint32(header))
	if err == nil && len(body) < 4 {
		err = violation("the first message is too short")
	}
	return body, err
}

func (d *decoder) frame() (kind byte, body []byte, err error) {
	header, err := d.take(headerBytes)
	if err != nil {
		return 0, nil, err
	}
	kind = header[0]
	body, err = d.body(wire.Uint32(header[1:]))
	return kind, body, err
}

// next returns a message of a client that has logged in. It is good until the next call.
func (d *decoder) next() (pgproto3.FrontendMessage, error) {
	kind, body, err := d.frame()
	if err != nil {
		return nil, err
	}
	var message pgproto3.FrontendMessage
	switch kind {
	case 'B':
		message = &d.bind
	case 'C':
		message = &pgproto3.Close{}
	case 'D':
		message = &d.describe
	case 'E':
		message = &d.execute
	case 'F':
		return &pgproto3.FunctionCall{}, nil // which is refused, whatever it holds
	case 'H':
		message = &pgproto3.Flush{}
	case 'P':
		message = &pgproto3.Parse{}
	case 'Q':
		message = &pgproto3.Query{}
	case 'S':
		message = &pgproto3.Sync{}
	case 'X':
		message = &pgproto3.Terminate{}
	case 'c':
		message = &pgproto3.CopyDone{}
	case 'd':
		message = &d.data
	case 'f':
		message = &pgproto3.CopyFail{}
	default:
		return nil, violation("there is no message of type %q", kind)
	}
	return message, decode(message, body)
}

func decode(message pgproto3.FrontendMessage, body []byte) error {
	if err := message.Decode(body); err != nil {
		return violation("a message is malformed: %v", err)
	}
	return nil
}

// syncFollows reports whether the next message has arrived, and is a Sync.
func (d *decoder) syncFollows() bool {
	return len(d.unread()) > 0 && d.unread()[0] == 'S'
}

// An encoder gathers messages, and writes them to a client. After a write fails it does nothing.
type encoder struct {
	sink   io.Writer
	buffer []byte
	err    error
}

func (e *encoder) send(message pgproto3.BackendMessage) {
	encoded, err := message.Encode(e.buffer)
	if err != nil {
		e.err = errors.Join(e.err, err)
		return
	}
	e.buffer = encoded
	if len(e.buffer) > bufferBytes {
		_ = e.flush() // the error is kept
	}
}

// write sends whole messages. It waits while the client is slow, which is what holds a query back.
func (e *encoder) write(messages []byte) error {
	if len(e.buffer)+len(messages) <= bufferBytes {
		e.buffer = append(e.buffer, messages...)
	} else if e.flush() == nil {
		_, e.err = e.sink.Write(messages)
	}
	return e.err
}

func (e *encoder) flush() error {
	if e.err == nil && len(e.buffer) > 0 {
		_, e.err = e.sink.Write(e.buffer)
	}
	e.buffer = e.buffer[:0]
	if cap(e.buffer) > 4*bufferBytes {
		e.buffer = nil
	}
	return e.err
}

// watchDelay is how long a message is worked on before its client is watched. Quick ones pay for no goroutine.
const watchDelay = 20 * time.Millisecond

// A watcher reads ahead while a message is worked on, to notice a client that has gone.
type watcher struct {
	socket net.Conn
	input  *decoder
	gone   func(error)
	timer  *time.Timer

	mu    sync.Mutex
	armed bool
	// reading is closed when the reading ahead stops. It is nil if that has not begun.
	reading chan struct{}
}

// start gives the input to the watcher.
func (w *watcher) start() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.armed = true
	if w.timer == nil {
		w.timer = time.AfterFunc(watchDelay, w.readAhead)
	} else {
		w.timer.Reset(watchDelay)
	}
}

func (w *watcher) readAhead() {
	w.mu.Lock()
	if !w.armed || w.reading != nil {
		w.mu.Unlock()
		return
	}
	w.reading = make(chan struct{})
	defer close(w.reading)
	w.mu.Unlock()
	var err error
	for err == nil && len(w.input.unread()) < w.input.limit {
		err = w.input.fill()
	}
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		w.gone(err)
	}
}

// stop takes the input back.
func (w *watcher) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.armed {
		w.armed = false
		w.timer.Stop()
	}
	if w.reading != nil {
		_ = w.socket.SetReadDeadline(time.Now()) // it fails only on a closed socket, whose read ends too
		<-w.reading
		_ = w.socket.SetReadDeadline(time.Time{})
		w.reading = nil
	}
}
