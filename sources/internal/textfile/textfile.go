// Package textfile is what the formats made of text share. It presents a file as UTF-8, whatever its
// compression, encoding and byte order mark; cuts it into splits; reads it a [Window] or some
// [Lines] at a time; and finds the line of an offset when there is an error to report.
//
// All offsets count bytes of that UTF-8 text.
package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gosql/gosql/internal/compression"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// byteOrderMark is the mark that some programs put before UTF-8.
const byteOrderMark = "\uFEFF"

// End is an offset past the end of any text.
const End = math.MaxInt64

// Encoding reads the option encoding, or its other name charset. UTF-8 is nil.
func Encoding(options *sources.Options) encoding.Encoding {
	option := "charset"
	if _, given := options.Lookup("encoding"); given {
		option = "encoding"
	}
	name := options.String(option, "UTF-8")
	found, err := ianaindex.IANA.Encoding(name)
	if err != nil || found == nil {
		found, err = htmlindex.Get(name)
	}
	if err != nil {
		options.Reject(option, "the name of an encoding, such as UTF-8, UTF-16LE or windows-1252")
	}
	if err != nil || found == unicode.UTF8 {
		return nil
	}
	return found
}

// A Text is the text of one file. It is safe for concurrent use.
type Text struct {
	// Path names the file in errors.
	Path string

	file     sources.File
	encoding encoding.Encoding
	// plain tells that the text is the file's own bytes, after skip of them.
	plain bool
	skip  int64
	// keep tells that the next reading of all the text is to leave a copy in kept.
	keep atomic.Bool
	kept atomic.Pointer[spool]
}

// Open returns the text of a file. A byte order mark overrides the encoding, which is nil for UTF-8.
func Open(ctx context.Context, file sources.File, encoding encoding.Encoding) (*Text, error) {
	t := &Text{Path: file.Path, file: file, encoding: encoding}
	if encoding != nil || compression.Decompressor(file.Path) != nil {
		return t, nil
	}
	opened, err := file.Open(ctx)
	if err != nil {
		return nil, t.failed(err)
	}
	defer func() { _ = opened.Close() }() // nothing was written
	var mark [len(byteOrderMark)]byte
	if _, err := opened.ReadAt(mark[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, t.failed(err)
	}
	t.plain = mark[0] < 0xFE // 0xFE and 0xFF begin the marks of UTF-16
	if string(mark[:]) == byteOrderMark {
		t.skip = int64(len(mark))
	}
	return t, nil
}

// Size returns the length of the text, and whether it can be entered at any offset.
// If it cannot, the length is a guess.
func (t *Text) Size() (size int64, seekable bool) {
	if t.plain {
		return t.file.Size - t.skip, true
	}
	if kept := t.kept.Load(); kept != nil {
		return kept.size, true
	}
	const usualRatio = 4
	return t.file.Size * usualRatio, false
}

// Keep announces that the text will be read twice, as it is to infer a schema and then to scan.
// A large text that has to be decoded then leaves a temporary copy when it is first read to its end,
// if there is room, and is seekable from then on.
func (t *Text) Keep() {
	const worthKeeping = 1 << 20
	t.keep.Store(!t.plain && t.file.Size >= worthKeeping)
}

// Reader returns the text from an offset. Reaching the end of a file that has changed is an error.
func (t *Text) Reader(ctx context.Context, from int64) (io.ReadCloser, error) {
	if kept := t.kept.Load(); kept != nil {
		return io.NopCloser(io.NewSectionReader(kept, from, max(kept.size-from, 0))), nil
	}
	opened, err := t.file.Open(ctx)
	if err != nil {
		return nil, t.failed(err)
	}
	closeFile := func() error {
		_ = opened.Close() // nothing was written
		// Opening it again proves that it did not change while it was being read.
		again, err := t.file.Open(context.WithoutCancel(ctx))
		if err != nil {
			return t.failed(err)
		}
		return again.Close()
	}
	if t.plain {
		return readCloser{io.NewSectionReader(opened, t.skip+from, max(t.file.Size-t.skip-from, 0)), closeFile}, nil
	}
	decoded, err := t.decode(io.NewSectionReader(opened, 0, t.file.Size))
	if err != nil {
		return nil, errors.Join(t.failed(err), closeFile())
	}
	ahead := readAhead(decoded)
	stream := readCloser{ahead, func() error {
		ahead.stop()
		_ = decoded.Close() // it can only repeat an error of reading
		return closeFile()
	}}
	var text io.ReadCloser = stream
	if t.keep.Load() {
		text = newSpooler(t, stream)
	}
	if _, err := io.CopyN(io.Discard, text, from); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(t.failed(err), text.Close())
	}
	return text, nil
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error {
	return r.close()
}

func (t *Text) decode(file io.Reader) (raw io.ReadCloser, err error) {
	raw = io.NopCloser(file)
	if decompress := compression.Decompressor(t.Path); decompress != nil && t.file.Size > 0 {
		if raw, err = decompress(buffered(file)); err != nil {
			return nil, err
		}
	}
	var first strings.Builder
	if _, err := io.CopyN(&first, raw, 1); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, raw.Close())
	}
	text := io.MultiReader(strings.NewReader(first.String()), raw)
	switch {
	case t.encoding != nil:
		text = transform.NewReader(text, unicode.BOMOverride(t.encoding.NewDecoder()))
	case first.String() >= byteOrderMark[:1]: // others need not pay for the copying
		text = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	}
	return readCloser{text, raw.Close}, nil
}

// failed names the file in an error of reading it.
func (t *Text) failed(cause error) error {
	switch {
	case sqlerr.ClassOf(cause) != "" || errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded):
		return cause
	case errors.Is(cause, io.ErrUnexpectedEOF):
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "cannot read %s: it is cut short", t.Path)
	default:
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "cannot read %s: %w", t.Path, cause)
	}
}

// Position returns the line of an offset, and how many bytes of that line are before it, plus one.
// Lines end with newline and count from 1. It reads all the text up to there, so it is only for errors.
func (t *Text) Position(ctx context.Context, offset int64, newline byte) (line, column int64, err error) {
	var w Window
	err = w.Open(ctx, t, 0)
	defer func() { _ = w.Close() }() // the error that the caller is reporting matters more
	var lineStart int64
	for line = 1; err == nil; err = w.Advance(len(w.Data)) {
		before := w.Data[:min(int64(len(w.Data)), offset-w.Offset)]
		line += int64(bytes.Count(before, []byte{newline}))
		if last := bytes.LastIndexByte(before, newline); last >= 0 {
			lineStart = w.Offset + int64(last) + 1
		}
		if w.EOF || w.Offset+int64(len(before)) == offset {
			return line, offset - lineStart + 1, nil
		}
	}
	return 0, 0, err
}
