package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/status"

	"github.com/gosql/gosql/rdd/internal/link"
)

// beatsPerTimeout is how many heartbeats cross a connection in the time that it may be silent.
const beatsPerTimeout = 5

// A client makes calls over one connection.
type client struct {
	conn *Conn
	grpc *grpc.ClientConn
}

// NewClient returns the process at the other end of conn, which can be called for as long as conn is open.
func NewClient(conn *Conn) (link.Peer, error) {
	var taken atomic.Bool
	channel, err := grpc.NewClient("passthrough:///"+serverName,
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if taken.Swap(true) {
				conn.Drop(net.ErrClosed)
				return nil, net.ErrClosed
			}
			return conn, nil
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()), // conn is TLS already
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: conn.socket.timeout}),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{})),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithWriteBufferSize(pieceSize),
		grpc.WithReadBufferSize(0), // the socket has one
		grpc.WithIdleTimeout(0),
		grpc.WithDisableRetry(),
		experimental.WithBufferPool(buffers),
	)
	if err != nil {
		conn.Drop(err)
		return nil, err
	}
	c := &client{conn: conn, grpc: channel}
	go c.beat()
	return c, nil
}

// beat keeps both directions from falling silent, until the connection ends.
func (c *client) beat() {
	defer func() { _ = c.grpc.Close() }() // fails only if it is closed already
	open := c.conn.Open()
	for {
		// A heartbeat that fails shows as silence.
		_ = c.call(open, doAction, []byte("heartbeat"), func([]byte) error { return nil })
		select {
		case <-open.Done():
			return
		case <-time.After(c.conn.socket.timeout / beatsPerTimeout):
		}
	}
}

func (c *client) Call(ctx context.Context, request []byte, receive func([]byte) error) error {
	if len(request) > pieceSize {
		return c.call(ctx, doExchange, request, receive)
	}
	return c.call(ctx, doGet, request, receive)
}

func (c *client) call(caller context.Context, method string, request []byte, receive func([]byte) error) error {
	ctx, cancel := context.WithCancel(withoutDeadline{caller})
	defer cancel()
	description := &grpc.StreamDesc{ServerStreams: true, ClientStreams: method == doExchange}
	call, err := c.grpc.NewStream(ctx, description, "/"+flightService+"/"+method)
	if err != nil {
		return c.failure(caller, err)
	}
	// If sending fails, receiving tells why.
	if method == doExchange {
		_ = sendFrame(call, request)
		_ = call.CloseSend()
	} else {
		_ = call.SendMsg(ticket(request))
	}
	for {
		frame, err := receiveFrame(call)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return c.failure(caller, err)
		}
		if err := receive(frame); err != nil {
			return err
		}
	}
}

func (c *client) failure(caller context.Context, err error) error {
	if caller.Err() != nil {
		return caller.Err()
	}
	return unreachable(cmp.Or(context.Cause(c.conn.Open()), errors.New(status.Convert(err).Message())))
}

// unreachable keeps only the text of cause, lest it be taken for an error of the caller's context or for io.EOF.
func unreachable(cause error) error {
	return fmt.Errorf("%w: %s", link.ErrUnreachable, cause.Error())
}

// withoutDeadline keeps gRPC from passing a deadline on: the peer could meet it first, and seem to have failed.
type withoutDeadline struct {
	context.Context
}

func (withoutDeadline) Deadline() (time.Time, bool) {
	return time.Time{}, false
}

// A remote is a process that is dialled when it is called and there is no connection to it.
type remote struct {
	network *Network
	address string

	mu     sync.Mutex
	latest *attempt
}

// An attempt is one dialling, shared by the calls that wait for it.
type attempt struct {
	done chan struct{}
	conn *Conn
	peer link.Peer
	err  error
}

// Peer returns the process at address. Its connection lasts until either process ends or falls silent.
func (n *Network) Peer(address string) link.Peer {
	return &remote{network: n, address: address}
}

func (r *remote) Call(ctx context.Context, request []byte, receive func([]byte) error) error {
	a := r.connect()
	select {
	case <-a.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	if a.err != nil {
		return unreachable(a.err)
	}
	return a.peer.Call(ctx, request, receive)
}

func (r *remote) connect() *attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.latest != nil && !r.latest.over() {
		return r.latest
	}
	a := &attempt{done: make(chan struct{})}
	r.latest = a
	go func() {
		defer close(a.done)
		if a.conn, a.err = r.network.Dial(context.Background(), r.address, Calling); a.err == nil {
			a.peer, a.err = NewClient(a.conn)
		}
	}()
	return a
}

func (a *attempt) over() bool {
	select {
	case <-a.done:
		return a.err != nil || a.conn.Open().Err() != nil
	default:
		return false
	}
}
