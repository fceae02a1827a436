package textfile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/fs"
)

const streamBuffer = 256 << 10

func buffered(r io.Reader) io.Reader {
	return bufio.NewReaderSize(r, 64<<10)
}

// fill reads until buffer is full or there is an error. Unlike [io.ReadFull], it keeps the end of
// a stream apart from a decompressor's complaint that the stream was cut short.
func fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}

var streamBuffers = sync.Pool{New: func() any { return new([streamBuffer]byte) }}

// An aheadReader decodes on a goroutine of its own, while its user parses.
type aheadReader struct {
	filled  chan piece
	done    chan struct{}
	current piece
}

type piece struct {
	buffer *[streamBuffer]byte
	unread []byte
	err    error
}

func readAhead(r io.Reader) *aheadReader {
	a := &aheadReader{filled: make(chan piece, 4), done: make(chan struct{})}
	go func() {
		defer close(a.filled)
		for err := error(nil); err == nil; {
			buffer := streamBuffers.Get().(*[streamBuffer]byte)
			var n int
			n, err = fill(r, buffer[:])
			select {
			case a.filled <- piece{buffer, buffer[:n], err}:
			case <-a.done:
				return
			}
		}
	}()
	return a
}

func (a *aheadReader) Read(p []byte) (int, error) {
	for len(a.current.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.current.release()
		a.current = <-a.filled
	}
	n := copy(p, a.current.unread)
	a.current.unread = a.current.unread[n:]
	return n, nil
}

func (p piece) release() {
	if p.buffer != nil {
		streamBuffers.Put(p.buffer)
	}
}

// stop returns once the underlying reader is no longer in use.
func (a *aheadReader) stop() {
	close(a.done)
	a.current.release()
	for unread := range a.filled {
		unread.release()
	}
}

// maxSpooled bounds the temporary copies of the whole process. Past it, text is decoded again.
const maxSpooled = 2 << 30

var spooled atomic.Int64

// A spool is decoded text in a temporary file that has no name, and so goes when it is collected.
type spool struct {
	*os.File
	size int64
}

// A spooler copies what is read through it, and gives the copy to its text at the end.
// The copy only saves time, so any trouble with it just drops it.
type spooler struct {
	io.ReadCloser
	text *Text
	copy *spool
}

func newSpooler(t *Text, r io.ReadCloser) io.ReadCloser {
	file, err := fs.CreateTemporary("", "gosql-text-")
	if err != nil {
		return r
	}
	return &spooler{ReadCloser: r, text: t, copy: &spool{File: file}}
}

func (s *spooler) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if s.copy == nil {
		return n, err
	}
	s.copy.size += int64(n)
	if spooled.Add(int64(n)) > maxSpooled {
		s.drop()
	} else if _, writeErr := s.copy.Write(p[:n]); writeErr != nil {
		s.drop()
	} else if errors.Is(err, io.EOF) {
		runtime.AddCleanup(s.copy, func(size int64) { spooled.Add(-size) }, s.copy.size)
		s.text.kept.Store(s.copy)
		s.copy = nil
	}
	return n, err
}

func (s *spooler) drop() {
	spooled.Add(-s.copy.size)
	_ = s.copy.Close() // nothing in it is wanted
	s.copy = nil
	s.text.keep.Store(false)
}

func (s *spooler) Close() error {
	if s.copy != nil {
		s.drop()
	}
	return s.ReadCloser.Close()
}
