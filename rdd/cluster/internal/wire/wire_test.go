package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/mem"

	"github.com/gosql/gosql/rdd/internal/link"
)

func check[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serve returns a network, and the address of a process in it.
func serve(t testing.TB, timeout time.Duration, handle link.Handler) (*Network, string) {
	network := check(NewNetwork("secret", timeout))
	listener := check(net.Listen("tcp", "127.0.0.1:0"))
	server := NewServer(handle)
	go network.Accept(listener, server.Serve)
	t.Cleanup(func() {
		server.Close()
		_ = listener.Close()
	})
	return network, listener.Addr().String()
}

// echoTwice spoils its frame between sendings, as a handler may.
func echoTwice(_ context.Context, request []byte, send func([]byte) error) error {
	frame := bytes.Clone(request)
	err := send(frame)
	clear(frame)
	return errors.Join(err, send(request))
}

func discard([]byte) error { return nil }

func TestFramesArriveWholeAndAligned(t *testing.T) {
	network, address := serve(t, time.Minute, echoTwice)
	peer := network.Peer(address)
	var calls sync.WaitGroup
	for _, size := range []int{0, 1, 7, 13, 1025, 16 << 10, pieceSize - 1, pieceSize, pieceSize + 1, 3 * pieceSize, 9<<20 + 3} {
		calls.Go(func() {
			request := make([]byte, size)
			check(rand.NewChaCha8([32]byte{}).Read(request))
			var frames [][]byte
			err := peer.Call(t.Context(), request, func(frame []byte) error {
				frames = append(frames, frame)
				return nil
			})
			if err != nil || len(frames) != 2 {
				t.Errorf("%d bytes: %d frames, %v", size, len(frames), err)
			}
			for _, frame := range frames {
				if !bytes.Equal(frame, request) || uintptr(unsafe.Pointer(unsafe.SliceData(frame)))%8 != 0 {
					t.Errorf("%d bytes: the frame differs, or is not aligned", size)
				}
			}
		})
	}
	calls.Wait()
}

func TestErrors(t *testing.T) {
	abandoned := make(chan struct{}, 2)
	network, address := serve(t, time.Minute, func(ctx context.Context, request []byte, send func([]byte) error) error {
		if string(request) == "panic" {
			panic("on purpose")
		}
		err := send(nil)
		<-ctx.Done()
		abandoned <- struct{}{}
		return err
	})
	peer := network.Peer(address)
	if err := peer.Call(t.Context(), nil, func([]byte) error { return io.ErrShortWrite }); err != io.ErrShortWrite {
		t.Errorf("an error of receive became %v", err)
	}
	<-abandoned
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := peer.Call(ctx, nil, func([]byte) error {
		cancel()
		return nil
	}); err != context.Canceled {
		t.Errorf("a cancellation became %v", err)
	}
	<-abandoned
	if err := peer.Call(t.Context(), []byte("panic"), discard); !errors.Is(err, link.ErrUnreachable) || !strings.Contains(err.Error(), "on purpose") {
		t.Errorf("a panic became %v", err)
	}
}

func TestACallerThatIsBehindBlocksOnlyItself(t *testing.T) {
	network, address := serve(t, time.Minute, func(_ context.Context, request []byte, send func([]byte) error) (err error) {
		for frame := make([]byte, 1<<20); err == nil && len(request) > 0; {
			err = send(frame)
		}
		return err
	})
	peer := network.Peer(address)
	err := peer.Call(t.Context(), []byte("endless"), func([]byte) error {
		for range 200 {
			if err := peer.Call(t.Context(), nil, discard); err != nil {
				return err
			}
		}
		return io.EOF
	})
	if err != io.EOF {
		t.Error(err)
	}
}

func TestBothEndsMustKnowTheSecret(t *testing.T) {
	network, address := serve(t, time.Minute, func(context.Context, []byte, func([]byte) error) error {
		t.Error("a stranger's call was answered")
		return nil
	})
	stranger := check(NewNetwork("another", time.Minute))
	trusting := check(NewNetwork("another", time.Minute))
	trusting.config.RootCAs = network.config.RootCAs
	nameless := &Network{timeout: time.Minute, config: &tls.Config{RootCAs: network.config.RootCAs, ServerName: serverName}}
	for _, caller := range []*Network{stranger, trusting, nameless} {
		if err := caller.Peer(address).Call(t.Context(), nil, discard); !errors.Is(err, link.ErrUnreachable) {
			t.Errorf("got %v", err)
		}
	}
}

func TestHeartbeatsOutlastTheTimeout(t *testing.T) {
	const timeout = 700 * time.Millisecond
	network, address := serve(t, timeout, func(context.Context, []byte, func([]byte) error) error {
		time.Sleep(2 * timeout)
		return nil
	})
	if err := network.Peer(address).Call(t.Context(), nil, discard); err != nil {
		t.Error(err)
	}
}

func TestArrowsOwnClientIsAnswered(t *testing.T) {
	network, address := serve(t, time.Minute, echoTwice)
	config := network.config.Clone()
	config.NextProtos = nil
	channel := check(grpc.NewClient(address, grpc.WithNoProxy(), grpc.WithTransportCredentials(credentials.NewTLS(config))))
	defer func() { _ = channel.Close() }()
	call := check(flight.NewFlightServiceClient(channel).DoGet(t.Context(), &flight.Ticket{Ticket: []byte("block")}))
	if body := check(call.Recv()).DataBody; string(body) != "block" {
		t.Errorf("got %q", body)
	}
}

func FuzzTicket(f *testing.F) {
	f.Add(check(codec{}.Marshal(ticket("request"))).Materialize())
	f.Add(append(check(codec{}.Marshal(piece{rest: 5})).Materialize()[:10], 10, 1, 0))
	f.Fuzz(func(t *testing.T, message []byte) {
		var got ticket
		if (codec{}).Unmarshal(mem.BufferSlice{mem.SliceBuffer(message)}, &got) == nil && !bytes.HasSuffix(message, got) {
			t.Errorf("%q is not the end of %q", got, message)
		}
	})
}

func BenchmarkCall(b *testing.B) {
	frame := make([]byte, 1<<20)
	network, address := serve(b, time.Minute, func(_ context.Context, request []byte, send func([]byte) error) (err error) {
		for rest := int(binary.LittleEndian.Uint32(request)); rest > 0 && err == nil; rest -= len(frame) {
			err = send(frame[:min(rest, len(frame))])
		}
		return err
	})
	peer := network.Peer(address)
	for name, size := range map[string]uint32{"100B": 100, "64KB": 64 << 10, "64MB": 64 << 20} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := peer.Call(b.Context(), binary.LittleEndian.AppendUint32(nil, size), discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
