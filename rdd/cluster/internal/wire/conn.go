package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

const readBuffer = 128 << 10

// A Conn is an authenticated connection. It closes itself when it fails, or has been silent for too long.
type Conn struct {
	*tls.Conn
	socket *socket
}

func newConn(raw net.Conn, timeout time.Duration, secure func(net.Conn) *tls.Conn) *Conn {
	s := &socket{Conn: raw, timeout: timeout}
	s.open, s.end = context.WithCancelCause(context.Background())
	s.reader = bufio.NewReaderSize(watchedReader{s}, readBuffer)
	return &Conn{Conn: secure(s), socket: s}
}

func (c *Conn) handshake(ctx context.Context) error {
	err := c.HandshakeContext(ctx)
	if err != nil {
		c.Drop(err)
	}
	return err
}

// Open returns a context that ends with the connection, and has the reason as its cause.
func (c *Conn) Open() context.Context {
	return c.socket.open
}

// Protocol returns what the connection was dialled for.
func (c *Conn) Protocol() string {
	return c.ConnectionState().NegotiatedProtocol
}

// Drop closes the connection at once. TLS's own farewell could wait for a peer that has stopped.
func (c *Conn) Drop(reason error) {
	c.socket.drop(reason)
}

// Close drops the connection.
func (c *Conn) Close() error {
	c.Drop(net.ErrClosed)
	return nil
}

// Write sends data in one system call, where TLS would make one for each 16 KB.
func (c *Conn) Write(data []byte) (int, error) {
	c.socket.hold()
	written, err := c.Conn.Write(data)
	return written, errors.Join(err, c.socket.flush())
}

// Send writes a message as JSON.
func (c *Conn) Send(message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...))
	return err
}

// Receive reads what [Conn.Send] wrote, and nothing beyond it.
func (c *Conn) Receive(message any) error {
	var length uint32
	if err := binary.Read(c, binary.BigEndian, &length); err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(c, int64(length)))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

// A socket is what lies under TLS.
type socket struct {
	net.Conn
	timeout time.Duration
	open    context.Context
	end     context.CancelCauseFunc
	reader  *bufio.Reader

	mu sync.Mutex
	// held gathers what is written between hold and flush.
	held *[]byte
}

var heldBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (s *socket) drop(reason error) {
	s.end(reason)
	_ = s.Close() // it may be closed already
}

func (s *socket) Read(data []byte) (int, error) {
	return s.reader.Read(data)
}

func (s *socket) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return s.Conn.Write(data)
	}
	*s.held = append(*s.held, data...)
	return len(data), nil
}

func (s *socket) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		s.held = heldBuffers.Get().(*[]byte)
	}
}

func (s *socket) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		return nil
	}
	_, err := s.Conn.Write(*s.held)
	*s.held = (*s.held)[:0]
	heldBuffers.Put(s.held)
	s.held = nil
	return err
}

// A watchedReader ends its socket when nothing arrives in time. Heartbeats keep a sound one busy.
type watchedReader struct {
	socket *socket
}

func (w watchedReader) Read(data []byte) (read int, err error) {
	s := w.socket
	if err = s.SetReadDeadline(time.Now().Add(s.timeout)); err == nil {
		read, err = s.Conn.Read(data)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("%s was silent for %s", s.RemoteAddr(), s.timeout)
		s.drop(err)
	case err != nil:
		s.drop(fmt.Errorf("the connection with %s ended: %w", s.RemoteAddr(), err))
	}
	return read, err
}
