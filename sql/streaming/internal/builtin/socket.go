package builtin

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/inmemory"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

const (
	maxLineBytes = 16 << 20
	// backlogBytes is how much is read ahead of the commits. Past it the sender has to wait.
	backlogBytes = 16 << 20
	// lineOverhead is the size of a line without its text.
	lineOverhead = 24
	dialTimeout  = 30 * time.Second
	socketFailed = "STREAM_SOCKET_FAILED"
)

// A socket reads lines from a server. An offset counts them.
type socket struct {
	address string
	columns types.Schema
	conn    net.Conn
	held    *memory.Reservation
	reading sync.WaitGroup

	mu sync.Mutex
	// room is signalled when lines are dropped, and when the socket is closed.
	room sync.Cond
	// lines are those that are not committed, from number first on.
	lines []line
	first int64
	size  int
	// ended tells why no more will come.
	ended error
}

type line struct {
	text    string
	arrived int64
}

func newSocket(spec connector.SourceSpec) (*connector.Input, error) {
	host, port := spec.Options.String("host", ""), spec.Options.String("port", "")
	address := cmp.Or(spec.Location, net.JoinHostPort(host, port))
	twice := spec.Location != "" && host+port != ""
	host, port, _ = net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || twice {
		return nil, sqlerr.New("INVALID_OPTIONS", "a socket needs either the options host and port, or a location such as localhost:9999")
	}
	columns := types.Schema{{Name: "value", Type: types.String}}
	if spec.Options.Bool("includeTimestamp", false) {
		columns = append(columns, types.Field{Name: "timestamp", Type: types.Timestamp})
	}
	budget := spec.Statement.Session.Memory
	open := func(ctx context.Context) (connector.Source, error) {
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, sqlerr.New(socketFailed, "cannot connect to %s: %w", address, err)
		}
		s := &socket{address: address, columns: columns, conn: conn, held: budget.Reserve("socket " + address)}
		s.room.L = &s.mu
		return s, nil
	}
	input := &connector.Input{Schema: columns, Name: "socket " + address, Open: open}
	return input, cmp.Or(spec.RefuseSchema("socket"), fs.CheckRemote(spec.Statement.Context))
}

func parseCount(offset connector.Offset) (int64, error) {
	n, err := strconv.ParseInt(string(offset), 10, 64)
	if err != nil {
		return 0, offset.Damaged("socket")
	}
	return n, nil
}

func (s *socket) Start(_ context.Context, planned connector.Offset) (start connector.Offset, err error) {
	start = cmp.Or(planned, "0")
	if s.first, err = parseCount(start); err == nil {
		s.reading.Go(s.read)
	}
	return start, err
}

func (s *socket) read() {
	scanner := bufio.NewScanner(s.conn)
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	for scanner.Scan() && s.add(line{scanner.Text(), time.Now().UnixMicro()}) {
	}
	s.end(cmp.Or(scanner.Err(), io.EOF))
}

// add waits for room, and reports whether the socket is still open.
func (s *socket) add(l line) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.size > backlogBytes && s.ended == nil {
		s.room.Wait()
	}
	s.lines = append(s.lines, l)
	s.size += len(l.text) + lineOverhead
	return s.ended == nil
}

func (s *socket) end(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = cmp.Or(s.ended, why)
	s.room.Signal()
}

func (s *socket) Freeze(context.Context) error {
	return sqlerr.New(sqlerr.Unsupported, "a socket keeps nothing for the trigger available-now to take").WithHint("Give an interval.")
}

func (s *socket) Next(_ context.Context, from connector.Offset) (connector.Offset, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := s.first + int64(len(s.lines))
	switch to := connector.Offset(strconv.FormatInt(count, 10)); {
	case to != from || s.ended == nil:
		return to, s.held.Resize(2 * int64(s.size)) // the lines, and their copy in a batch
	case errors.Is(s.ended, io.EOF):
		return from, sqlerr.New(socketFailed, "%s closed the connection after line %d", s.address, count)
	case errors.Is(s.ended, bufio.ErrTooLong):
		return from, sqlerr.New(socketFailed, "line %d from %s is longer than %d MB", count+1, s.address, maxLineBytes>>20)
	}
	return from, sqlerr.New(socketFailed, "cannot read line %d from %s: %w", count+1, s.address, s.ended)
}

// between returns the positions in lines of two offsets. The lines of an earlier run are gone.
func (s *socket) between(from, to connector.Offset) (start, end int, err error) {
	first, err := parseCount(from)
	if err != nil {
		return 0, 0, err
	}
	last, err := parseCount(to)
	return int(max(0, first-s.first)), int(max(0, last-s.first)), err
}

func (s *socket) Rows(_ context.Context, from, to connector.Offset) (sources.Relation, error) {
	s.mu.Lock()
	start, end, err := s.between(from, to)
	lines := s.lines
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	var batches []*columnar.Batch
	for chunk := range slices.Chunk(lines[start:end], 16*columnar.BatchSize) {
		batch := columnar.NewBatch(s.columns.Types())
		for _, l := range chunk {
			batch.Columns[0].AppendText(l.text)
			if len(batch.Columns) > 1 {
				columnar.Append(batch.Columns[1], l.arrived)
			}
		}
		batch.Rows = len(chunk)
		batches = append(batches, batch)
	}
	return inmemory.New(s.columns, batches), nil
}

func (s *socket) Commit(_ context.Context, to connector.Offset) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	done, _, err := s.between(to, to)
	for _, l := range s.lines[:done] {
		s.size -= len(l.text) + lineOverhead
	}
	s.lines = slices.Clone(s.lines[done:])
	s.first += int64(done)
	s.room.Signal()
	return err
}

func (s *socket) Close() error {
	s.end(net.ErrClosed)
	err := s.conn.Close()
	s.reading.Wait()
	s.held.Release()
	return err
}
