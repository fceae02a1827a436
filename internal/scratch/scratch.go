// Package scratch holds data that does not fit in memory, in private, checksummed files.
package scratch

import (
	"errors"
	"hash/crc32"
	"os"
	"sync/atomic"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A File is disk space that tasks append to and read from at the same time.
type File struct {
	file *os.File
	end  atomic.Int64
}

// An Extent is some bytes of a file.
type Extent struct {
	File     *File
	Length   int
	offset   int64
	checksum uint32
}

// ErrClosed is the result of appending to a file whose owner has been freed meanwhile.
var ErrClosed = os.ErrClosed

// An UnreadableError says that an extent is gone or damaged.
type UnreadableError struct {
	File  *File
	cause error
}

func (e *UnreadableError) Error() string {
	return "cannot read scratch file " + e.File.file.Name() + ": " + e.cause.Error()
}

// Create returns an empty file in dir, or in the system's temporary folder if dir is empty.
func Create(dir string) (*File, error) {
	file, err := fs.CreateTemporary(dir, "gosql-scratch-")
	if err != nil {
		return nil, errWriting(err)
	}
	return &File{file: file}, nil
}

func errWriting(cause error) error {
	return sqlerr.New("SPILL_FAILED", "cannot write to local disk: %w", cause).
		WithHint("Free some space, or set spark.local.dir or TMPDIR to another folder.")
}

func checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}

// Append writes data, and returns an extent for each piece of it, given the place where each ends.
func (f *File) Append(data []byte, ends ...int) ([]Extent, error) {
	offset := f.end.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return nil, errWriting(err)
	}
	extents := make([]Extent, len(ends))
	start := 0
	for i, end := range ends {
		extents[i] = Extent{File: f, Length: end - start, offset: offset + int64(start), checksum: checksum(data[start:end])}
		start = end
	}
	return extents, nil
}

// Read returns the bytes of neighbouring extents of one [File.Append], in the memory of buffer if it has room.
func Read(buffer []byte, extents ...Extent) ([]byte, error) {
	first, last := extents[0], extents[len(extents)-1]
	data := memory.Reuse(buffer, int(last.offset-first.offset)+last.Length)
	if _, err := first.File.file.ReadAt(data, first.offset); err != nil {
		return nil, &UnreadableError{first.File, err}
	}
	for _, e := range extents {
		if checksum(data[e.offset-first.offset:][:e.Length]) != e.checksum {
			return nil, &UnreadableError{e.File, errors.New("its checksum is wrong")}
		}
	}
	return data, nil
}

// Overwrite replaces bytes of f and leaves their checksum as it was, as a failing disk would. It is for tests.
func (f *File) Overwrite(data []byte, offset int64) error {
	_, err := f.file.WriteAt(data, offset)
	return err
}

// Close deletes the file. A nil file is closed already.
func (f *File) Close() error {
	if f == nil {
		return nil
	}
	return f.file.Close()
}
