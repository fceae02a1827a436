package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	// windowSize is how much text is read at a time: with its index, it stays in the processor's cache.
	windowSize = 256 << 10
	// maxRecord is the size of the largest record.
	maxRecord = 256 << 20
	// Padding is the spare capacity after [Window.Data], which kernels may read and write.
	Padding = 128
)

// A Window shows a text a part at a time. The zero value is ready for Open, and can be opened again.
type Window struct {
	// Data is the text at Offset. Its user may change it.
	Data   []byte
	Offset int64
	// EOF tells that Data reaches the end of the text.
	EOF bool
	// Memory, if not nil, is charged for the buffer.
	Memory *memory.Reservation

	ctx    context.Context
	text   *Text
	reader io.ReadCloser
	buffer []byte
}

// Open shows the text at an offset.
func (w *Window) Open(ctx context.Context, t *Text, from int64) (err error) {
	if err := w.Close(); err != nil {
		return err
	}
	w.ctx = ctx
	w.text = t
	w.Data = nil
	w.Offset = from
	w.EOF = false
	if w.reader, err = t.Reader(ctx, from); err != nil {
		return err
	}
	return w.Advance(0)
}

// Advance drops the first n bytes of Data, and reads on. If n is 0 it makes Data longer,
// for a record that does not fit.
func (w *Window) Advance(n int) error {
	rest := w.Data[n:]
	w.Data, w.Offset = rest, w.Offset+int64(n)
	if err := w.ctx.Err(); err != nil || w.EOF {
		return err
	}
	if len(rest) >= maxRecord {
		return w.text.Errorf(w.ctx, sqlerr.LimitExceeded, w.Offset, '\n', "a record is longer than %d MB", maxRecord>>20).
			WithHint("A quote or a bracket that opens there may never close.")
	}
	size := min(max(windowSize, 2*len(rest)), maxRecord)
	if total, seekable := w.text.Size(); seekable {
		size = int(min(int64(size), max(total-w.Offset, 0)+1))
	}
	if size+Padding > len(w.buffer) {
		if w.Memory != nil {
			if err := w.Memory.Resize(int64(size)); err != nil {
				return err
			}
		}
		w.buffer = make([]byte, size+Padding)
	}
	kept := copy(w.buffer, rest)
	read, err := fill(w.reader, w.buffer[kept:size])
	w.Data = w.buffer[:kept+read]
	w.EOF = errors.Is(err, io.EOF)
	if err != nil && !w.EOF {
		return w.text.failed(err)
	}
	return nil
}

// Close closes the file, and fails if that has changed since it was listed.
func (w *Window) Close() error {
	reader := w.reader
	w.reader = nil
	if reader == nil {
		return nil
	}
	return reader.Close()
}

// Lines reads the lines of a split, many at a time. The zero value is ready for Start.
type Lines struct {
	Window
	to   int64
	used int
}

// Start moves to the first line that begins in the split. Lines end with a line feed.
func (l *Lines) Start(ctx context.Context, t *Text, split Split) error {
	l.to, l.used = split.To, 0
	if err := l.Open(ctx, t, max(split.From-1, 0)); err != nil || split.From == 0 {
		return err
	}
	for {
		l.used = bytes.IndexByte(l.Data, '\n') + 1
		if l.used > 0 {
			return nil
		}
		l.used = len(l.Data)
		if l.EOF || l.Offset+int64(l.used) >= l.to {
			return nil
		}
		if err := l.Advance(l.used); err != nil {
			return err
		}
	}
}

// Next returns whole lines with their endings, which the last line of a text may lack, or nothing
// at the end of the split. They begin at l.Offset, and are good until the next call.
func (l *Lines) Next() ([]byte, error) {
	for l.Offset+int64(l.used) < l.to {
		if err := l.Advance(l.used); err != nil {
			return nil, err
		}
		l.used = len(l.Data)
		if !l.EOF {
			l.used = bytes.LastIndexByte(l.Data, '\n') + 1
		}
		if last := l.to - 1 - l.Offset; last < int64(l.used) {
			if end := bytes.IndexByte(l.Data[last:], '\n'); end >= 0 {
				l.used = int(last) + end + 1
			}
		}
		if l.used > 0 || l.EOF {
			return l.Data[:l.used], nil
		}
	}
	return nil, nil
}

// Errorf returns an error that begins with the file, and the line of an offset.
func (t *Text) Errorf(ctx context.Context, class sqlerr.Class, offset int64, newline byte, format string, args ...any) *sqlerr.Error {
	line, _, err := t.Position(ctx, offset, newline)
	if err != nil {
		return sqlerr.New(class, "%s, byte %d: "+format, append([]any{t.Path, offset}, args...)...)
	}
	return sqlerr.New(class, "%s, line %d: "+format, append([]any{t.Path, line}, args...)...)
}

// CheckUTF8 returns an error if data, which is at an offset of the text, is not UTF-8.
func (t *Text) CheckUTF8(ctx context.Context, data []byte, offset int64, newline byte) error {
	if utf8.Valid(data) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return t.Errorf(ctx, "MALFORMED_CHARACTER_CODING", offset+int64(at), newline, "the byte 0x%X is not UTF-8", data[at]).
				WithHint("Name the file's encoding, as in FROM 'file.csv' WITH (encoding 'windows-1252').")
		}
		at += size
	}
}
