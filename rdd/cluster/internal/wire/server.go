package wire

import (
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/experimental"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A Server answers calls on the connections that it is given.
type Server struct {
	grpc  *grpc.Server
	queue queue
}

// NewServer returns a server that gives each call to handle, on a goroutine of its own.
func NewServer(handle link.Handler) *Server {
	s := &Server{queue: queue{conns: make(chan net.Conn), closed: make(chan struct{})}}
	s.grpc = grpc.NewServer(
		grpc.ForceServerCodecV2(codec{}),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		grpc.WriteBufferSize(pieceSize),
		grpc.ReadBufferSize(0), // the socket has one
		experimental.BufferPool(buffers),
	)
	answer := func(call grpc.ServerStream, request []byte, err error) (failure error) {
		if err != nil {
			return err
		}
		defer sqlerr.Recover(&failure)
		return handle(call.Context(), request, func(frame []byte) error { return sendFrame(call, frame) })
	}
	s.grpc.RegisterService(&grpc.ServiceDesc{ServiceName: flightService, Streams: []grpc.StreamDesc{
		{StreamName: doGet, ServerStreams: true, Handler: func(_ any, call grpc.ServerStream) error {
			var request ticket
			err := call.RecvMsg(&request)
			return answer(call, request, err)
		}},
		{StreamName: doExchange, ServerStreams: true, ClientStreams: true, Handler: func(_ any, call grpc.ServerStream) error {
			request, err := receiveFrame(call)
			return answer(call, request, err)
		}},
		{StreamName: doAction, ServerStreams: true, Handler: func(_ any, call grpc.ServerStream) error {
			return call.RecvMsg(new(ticket)) // the only action is the heartbeat
		}},
	}}, nil)
	go func() { _ = s.grpc.Serve(s.queue) }() // it ends only by Close
	return s
}

// Serve answers the calls that come over conn, from now on.
func (s *Server) Serve(conn *Conn) {
	select {
	case s.queue.conns <- conn:
	case <-s.queue.closed:
		conn.Drop(net.ErrClosed)
	}
}

// Close ends all connections and the contexts of their calls.
func (s *Server) Close() {
	s.grpc.Stop()
}

// A queue is a listener whose connections come from elsewhere. gRPC closes it once.
type queue struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (q queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.closed:
		return nil, net.ErrClosed
	}
}

func (q queue) Close() error {
	close(q.closed)
	return nil
}

func (queue) Addr() net.Addr {
	return &net.TCPAddr{}
}
