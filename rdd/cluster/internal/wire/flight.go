package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

// The parts of Arrow Flight that are used. A call is DoGet, with the request as its ticket. If the request
// is larger than a piece it is DoExchange, with the request as the caller's one frame.
const (
	flightService = "arrow.flight.protocol.FlightService"
	doGet         = "DoGet"
	doExchange    = "DoExchange"
	doAction      = "DoAction"

	ticketField   = 1    // Ticket.ticket, and Action.type
	metadataField = 3    // FlightData.app_metadata, here how many bytes of the frame are yet to come
	bodyField     = 1000 // FlightData.data_body
)

const (
	// pieceSize is the most bytes of a frame in one message. Pieces stay in the processor's cache.
	pieceSize = 256 << 10
	// maxHeader is the most bytes of a message that come before its body.
	maxHeader = 32
	// streamWindow is how far a sender can be ahead of its caller.
	streamWindow     = 8 << 20
	connectionWindow = 64 << 20
)

type (
	// A ticket is a Flight Ticket.
	ticket []byte
	// A piece is a FlightData to send.
	piece struct {
		body []byte
		rest int
	}
	// An assembly is the frame that FlightData are received into. It is whole when its length is its size.
	assembly struct {
		frame []byte
		size  int
	}
)

// A stream is either end of a call.
type stream interface {
	SendMsg(message any) error
	RecvMsg(message any) error
}

func sendFrame(s stream, frame []byte) error {
	for {
		size := min(len(frame), pieceSize)
		if err := s.SendMsg(piece{body: frame[:size], rest: len(frame) - size}); err != nil || size == len(frame) {
			return err
		}
		frame = frame[size:]
	}
}

// receiveFrame returns io.EOF after the last frame.
func receiveFrame(s stream) ([]byte, error) {
	var a assembly
	for {
		err := s.RecvMsg(&a)
		if errors.Is(err, io.EOF) && a.frame != nil {
			return nil, io.ErrUnexpectedEOF
		}
		if err != nil || len(a.frame) == a.size {
			return a.frame, err
		}
	}
}

// codec encodes Flight's messages itself, since generated code would copy each body twice more.
type codec struct{}

var errMalformed = errors.New("malformed Flight message")

func (codec) Name() string {
	return "proto"
}

// Marshal copies the body, because gRPC holds on to a message after it has been sent.
func (codec) Marshal(message any) (mem.BufferSlice, error) {
	var body []byte
	header := make([]byte, 0, maxHeader)
	switch m := message.(type) {
	case ticket:
		header = protowire.AppendTag(header, ticketField, protowire.BytesType)
		body = m
	case piece:
		header = protowire.AppendTag(header, metadataField, protowire.BytesType)
		header = protowire.AppendBytes(header, binary.LittleEndian.AppendUint64(nil, uint64(m.rest)))
		header = protowire.AppendTag(header, bodyField, protowire.BytesType)
		body = m.body
	default:
		return nil, fmt.Errorf("cannot send a %T", message)
	}
	header = protowire.AppendVarint(header, uint64(len(body)))
	return mem.BufferSlice{mem.SliceBuffer(header), mem.Copy(body, buffers)}, nil
}

func (codec) Unmarshal(data mem.BufferSlice, message any) error {
	switch m := message.(type) {
	case *ticket:
		var a assembly
		err := a.add(data, ticketField)
		*m = a.frame
		return err
	case *assembly:
		return m.add(data, bodyField)
	}
	return fmt.Errorf("cannot receive a %T", message)
}

// add appends the body of a message, which is its last field.
func (a *assembly) add(data mem.BufferSlice, field protowire.Number) error {
	var start [maxHeader]byte
	header := start[:data.CopyTo(start[:])]
	offset, rest := 0, 0
	if number, _, size := protowire.ConsumeField(header); field == bodyField && number == metadataField && size == 10 {
		offset = size
		rest = int(binary.LittleEndian.Uint64(header[2:]))
	}
	number, _, tagSize := protowire.ConsumeTag(header[offset:])
	if number != field || rest < 0 {
		return errMalformed
	}
	length, lengthSize := protowire.ConsumeVarint(header[offset+tagSize:])
	offset += tagSize + lengthSize
	if lengthSize < 0 || length != uint64(data.Len()-offset) {
		return errMalformed
	}
	if a.frame == nil {
		a.size = int(length) + rest
		a.frame = make([]byte, 0, (a.size+7)&^7) // the allocator aligns a multiple of 8 bytes to 8
	}
	if len(a.frame)+int(length)+rest != a.size {
		return errMalformed
	}
	for _, buffer := range data {
		part := buffer.ReadOnlyData()
		skipped := min(offset, len(part))
		a.frame = append(a.frame, part[skipped:]...)
		offset -= skipped
	}
	return nil
}

// buffers serves gRPC too, whose own pool clears every buffer.
var buffers = new(bufferPool)

// A bufferPool has buffers of two sizes: that of an HTTP/2 frame, and that of a piece.
type bufferPool struct {
	frames, pieces sync.Pool
}

func (p *bufferPool) tier(length int) (*sync.Pool, int) {
	const frameSize = 16 << 10
	switch {
	case length <= frameSize:
		return &p.frames, frameSize
	case length <= pieceSize:
		return &p.pieces, pieceSize
	}
	return nil, length
}

func (p *bufferPool) Get(length int) *[]byte {
	pool, size := p.tier(length)
	if pool != nil {
		if buffer, ok := pool.Get().(*[]byte); ok {
			*buffer = (*buffer)[:length]
			return buffer
		}
	}
	return new(make([]byte, length, size))
}

func (p *bufferPool) Put(buffer *[]byte) {
	if pool, size := p.tier(cap(*buffer)); pool != nil && size == cap(*buffer) {
		pool.Put(buffer)
	}
}
