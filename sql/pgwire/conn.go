package pgwire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A conn is one client. Its own goroutine uses it, apart from the fields under mu.
type conn struct {
	server   *Server
	socket   net.Conn
	id       uint32
	secret   [4]byte
	admitted bool

	in      decoder
	out     encoder
	watcher watcher
	// ctx ends with the connection.
	ctx context.Context
	end context.CancelCauseFunc

	session       *engine.Session
	block         block
	derived       derived
	prepared      map[string]*prepared
	preparedBytes int
	portals       map[string]*portal
	portalsMade   int
	// text is the SQL that is being worked on, for the positions of errors.
	text string
	// skipping is set from an error in an extended query until its Sync.
	skipping bool
	// resting is set from a ReadyForQuery outside a transaction until the next message.
	resting bool

	mu sync.Mutex
	// work is the context of statements. It is replaced once it has been cancelled.
	work       context.Context
	cancelWork context.CancelCauseFunc
	// busy is set while a request to cancel counts, and idle while the server may hang up.
	busy, idle bool
}

func newConn(s *Server, socket net.Conn, id uint32) *conn {
	c := &conn{server: s, socket: socket, id: id, prepared: map[string]*prepared{}, portals: map[string]*portal{}, idle: true}
	c.in = decoder{source: socket, limit: maxLoginBytes}
	c.out = encoder{sink: socket}
	c.ctx, c.end = context.WithCancelCause(s.ctx)
	c.work, c.cancelWork = context.WithCancelCause(c.ctx)
	c.watcher = watcher{socket: socket, input: &c.in, gone: c.end}
	_ = socket.SetDeadline(time.Now().Add(s.config.LoginTimeout)) // it fails only on a closed socket, as will the next read
	return c
}

// farewell is how long a client has to take its last message.
const farewell = time.Second

func (c *conn) serve() {
	context.AfterFunc(c.ctx, func() {
		_ = c.socket.SetReadDeadline(time.Now())
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewell))
	})
	err := c.converse()
	if errors.Is(err, os.ErrDeadlineExceeded) && c.server.draining.Load() {
		err = errShutdown()
	}
	c.end(err)
	c.watcher.stop()
	c.closeSession()
	if err = context.Cause(c.ctx); sqlerr.ClassOf(err) != "" {
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewell))
		c.out.send(c.describeError(err, "FATAL"))
		_ = c.out.flush() // the client may be gone
	}
	_ = c.socket.Close()
}

func (c *conn) closeSession() {
	if c.session != nil {
		c.closePortals(func(*portal) bool { return true })
		c.rollback()
		c.dropTemporaries()
	}
}

// converse returns why the connection ended.
func (c *conn) converse() (err error) {
	defer sqlerr.Recover(&err)
	if err := c.login(); err != nil {
		return err
	}
	if err := c.socket.SetDeadline(time.Time{}); err != nil {
		return err
	}
	for {
		message, err := c.await()
		if err != nil {
			return err
		}
		if _, done := message.(*pgproto3.Terminate); done {
			return io.EOF
		}
		if err := c.handle(message); err != nil {
			return err
		}
	}
}

// await returns the next message, between statements.
func (c *conn) await() (pgproto3.FrontendMessage, error) {
	waits := len(c.in.unread()) == 0
	c.setState(!waits, c.resting)
	limited := waits && c.block.open && c.derived.idleTimeout > 0
	if limited {
		_ = c.socket.SetReadDeadline(time.Now().Add(c.derived.idleTimeout))
	}
	if c.resting && c.server.draining.Load() {
		return nil, errShutdown()
	}
	if c.ctx.Err() != nil {
		return nil, context.Cause(c.ctx)
	}
	message, err := c.in.next()
	if limited {
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, sqlerr.New("IDLE_IN_TRANSACTION", "terminating connection due to idle-in-transaction timeout")
		}
		_ = c.socket.SetReadDeadline(time.Time{})
	}
	if waits || c.resting {
		c.renew()
	}
	c.resting = false
	c.setState(true, false)
	return message, err
}

func (c *conn) setState(busy, idle bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy, c.idle = busy, idle
}

// renew forgets a cancellation, whose statement has ended.
func (c *conn) renew() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.work.Err() != nil {
		c.work, c.cancelWork = context.WithCancelCause(c.ctx)
	}
}

// interrupt cancels what the connection is working on, if anything.
func (c *conn) interrupt(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy {
		c.cancelWork(cause)
	}
}

func (c *conn) wakeIfIdle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle {
		_ = c.socket.SetReadDeadline(time.Now())
	}
}

// handle answers a message. Its error ends the connection.
func (c *conn) handle(message pgproto3.FrontendMessage) error {
	if _, sync := message.(*pgproto3.Sync); sync {
		c.skipping = false
		c.report(c.endImplicit())
		return c.ready()
	}
	if c.skipping {
		return nil
	}
	switch message := message.(type) {
	case *pgproto3.Flush:
		return c.out.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		return nil // the rest of a COPY that failed
	case *pgproto3.FunctionCall:
		c.report(sqlerr.New(sqlerr.Unsupported, "functions cannot be called by OID"))
		return c.ready()
	case *pgproto3.Query:
		c.report(c.watching(func() error { return c.query(message.String) }))
		return c.ready()
	}
	alone := c.in.syncFollows()
	if err := c.watching(func() error { return c.extended(message, alone) }); err != nil {
		c.report(err)
		c.skipping = true
		return c.out.flush()
	}
	return c.out.err
}

// watching does some work, and cancels it if the client goes.
func (c *conn) watching(work func() error) (err error) {
	c.watcher.start()
	defer c.watcher.stop()
	defer sqlerr.Recover(&err)
	return work()
}

// timed does the work of one statement within statement_timeout.
func (c *conn) timed(work func() error) error {
	if limit := c.settings().timeout; limit > 0 {
		cancel := c.cancelWork
		defer time.AfterFunc(limit, func() { cancel(sqlerr.New(canceled, "canceling statement due to statement timeout")) }).Stop()
	}
	return work()
}

// report tells the client of an error, if there is one, and fails its transaction.
func (c *conn) report(err error) {
	if err == nil {
		return
	}
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(context.Cause(c.work), err)
	}
	if c.ctx.Err() == nil {
		c.out.send(c.describeError(err, "ERROR"))
	}
	c.fail()
	c.renew()
}

func (c *conn) ready() error {
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	c.reportSettings()
	c.resting = !c.block.open
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: c.block.status()})
	return c.out.flush()
}

// query runs the statements of a simple query, as one transaction unless they say otherwise.
func (c *conn) query(text string) error {
	c.text = text
	c.forget("")
	c.closePortal("")
	source := &sqlerr.Source{Text: text}
	offset := 0
	if err := checkText(text); err != nil {
		return err
	}
	if c.blankFrom(source, 0) {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return c.endImplicit()
	}
	for last := false; !last; {
		first := offset == 0
		s, next, err := c.parse(source, offset)
		if err != nil {
			return err
		}
		offset = next
		last = c.blankFrom(source, next)
		if err := c.timed(func() error { return c.simple(s, first && last, last) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) simple(s *statement, alone, last bool) error {
	result, err := c.perform(s, nil, alone)
	if err != nil {
		return err
	}
	p := &portal{result: result}
	if schema := result.schema(); schema != nil {
		c.sendColumns(schema, nil)
	}
	tag, err := c.deliver(p, 0)
	if err == nil && last {
		err = c.endImplicit()
	}
	if err == nil {
		c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
	return err
}
