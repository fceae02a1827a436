package rdd

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/compression"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	// Text is cut into two partitions for each core, as long as their sizes lie between these.
	minTextPartition, maxTextPartition = 64 << 10, 128 << 20
	// textBufferSize is how much is read at a time. The lines of one read share one allocation.
	textBufferSize = 64 << 10
	maxLineLength  = 256 << 20
)

// TextFile returns the lines of a file, of the files in a folder, or of those that match a glob, in
// order and without their endings (LF, CRLF or CR). Files that end in .gz, .zst or .bz2 are
// decompressed, and a byte order mark is honoured. The files are listed now, and reading one that has
// changed since is an error.
func TextFile(c *Context, location string) *RDD[string] {
	files, err := commit.Find(context.Background(), location)
	r := Build(textFiles{c, location, files, c.orParallelism(0)})
	r.node.fail(err)
	return r
}

type textFiles struct {
	context  *Context
	location string
	files    []commit.File
	cores    int
}

func (f textFiles) Build() *RDD[string] {
	files := f.files
	// Partitions are even parts of the files laid end to end.
	starts := make([]int64, len(files)+1)
	for i, file := range files {
		starts[i+1] = starts[i] + file.Size
	}
	total := starts[len(files)]
	partitions := int(max(min(int64(2*f.cores), total/minTextPartition), total/maxTextPartition+1))
	return source(f.context, "TextFile "+f.location, partitions, func(t *Task, partition int, emit func(string) error) error {
		low, high := slice(uint64(total), partition, partitions)
		from, to := int64(low), int64(high)
		first := sort.Search(len(files), func(i int) bool { return starts[i+1] > from })
		for i := first; i < len(files) && starts[i] < to; i++ {
			if err := readText(t, files[i], max(from-starts[i], 0), min(to-starts[i], files[i].Size), emit); err != nil {
				return err
			}
		}
		return nil
	})
}

// readText pushes the lines of file that begin between the offsets from and to.
func readText(t *Task, file commit.File, from, to int64, emit func(string) error) error {
	opened, err := file.Open(t.ctx)
	if err != nil {
		return errReading(file, err)
	}
	defer func() { _ = opened.Close() }() // nothing was written
	text, err := selectText(io.NewSectionReader(opened, 0, file.Size), file.Path, from, to)
	if err != nil {
		return errReading(file, err)
	}
	defer func() { _ = text.Close() }()

	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, min(textBufferSize, 4*file.Size+1)), maxLineLength)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		// After a failed read the last line is cut short, so it is not passed on.
		return wholeLines(data, atEOF && scanner.Err() == nil)
	})
	for scanner.Scan() {
		if err := emitLines(t, scanner.Text(), emit); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return sqlerr.New(sqlerr.LimitExceeded, "%s has a line of more than %d MB", file.Path, maxLineLength>>20)
	}
	if scanner.Err() != nil {
		return errReading(file, scanner.Err())
	}
	// Opening it again proves that it did not change while it was being read.
	again, err := file.Open(t.ctx)
	if err != nil {
		return errReading(file, err)
	}
	return again.Close()
}

func errReading(file commit.File, cause error) error {
	if sqlerr.ClassOf(cause) != "" {
		return cause
	}
	return sqlerr.New("FAILED_READ_FILE", "cannot read %s: %w", file.Path, cause)
}

// selectText returns as UTF-8 the whole lines that begin between from and to. A file that cannot be
// entered in the middle belongs to the part that has its first byte.
func selectText(file *io.SectionReader, name string, from, to int64) (io.ReadCloser, error) {
	var mark [3]byte
	if _, err := file.ReadAt(mark[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	decompress := compression.Decompressor(name)
	if decompress == nil && mark[0] < 0xFE { // 0xFE and 0xFF begin UTF-16's marks
		start, startErr := nextLine(file, from)
		end, endErr := nextLine(file, to)
		if start == 0 && end > 0 && string(mark[:]) == "\uFEFF" {
			start = int64(len(mark))
		}
		return io.NopCloser(io.NewSectionReader(file, start, end-start)), errors.Join(startErr, endErr)
	}
	if from > 0 || to == 0 {
		return io.NopCloser(strings.NewReader("")), nil
	}
	raw := io.NopCloser(file)
	if decompress != nil {
		var err error
		if raw, err = decompress(file); err != nil {
			return nil, err
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), raw}, nil
}

// nextLine returns the first offset from the given one that is 0, follows a line feed, or is the end.
func nextLine(file *io.SectionReader, offset int64) (int64, error) {
	if offset == 0 || offset == file.Size() {
		return offset, nil
	}
	buf := make([]byte, 4<<10)
	for at := offset - 1; ; at += int64(len(buf)) {
		n, err := file.ReadAt(buf, at)
		if i := bytes.IndexByte(buf[:n], '\n'); i >= 0 {
			return at + int64(i) + 1, nil
		}
		if errors.Is(err, io.EOF) {
			return file.Size(), nil
		}
		if err != nil {
			return 0, err
		}
	}
}

// wholeLines is a [bufio.SplitFunc] whose tokens are as many whole lines as there are.
func wholeLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := len(data)
	if !atEOF {
		// A final CR may be half of a CRLF.
		end = bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n") + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func emitLines(t *Task, text string, emit func(string) error) error {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	for n := 0; text != ""; n++ {
		if n%checkEvery == 0 && t.Err() != nil {
			return t.Err()
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if err := emit(line); err != nil {
			return err
		}
	}
	return nil
}
