package rdd

import (
	"errors"
	"hash/crc32"
	"os"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A scratchFile is private disk space that tasks append to and read from at the same time.
type scratchFile struct {
	file *os.File
	end  atomic.Int64
	// named is set where an open file cannot be unlinked. Elsewhere not even a crash leaves it behind.
	named bool
}

// An extent is some bytes of a scratch file.
type extent struct {
	file     *scratchFile
	offset   int64
	length   int
	checksum uint32
}

// An unreadableError says that an extent is gone or damaged.
type unreadableError struct {
	file  *scratchFile
	cause error
}

func (e *unreadableError) Error() string {
	return "cannot read scratch file " + e.file.file.Name() + ": " + e.cause.Error()
}

func createScratch(dir string) (*scratchFile, error) {
	file, err := os.CreateTemp(dir, "gosql-rdd-*")
	if err != nil {
		return nil, errScratch(err)
	}
	return &scratchFile{file: file, named: os.Remove(file.Name()) != nil}, nil
}

func errScratch(cause error) error {
	return sqlerr.New("SPILL_FAILED", "cannot write to local disk: %w", cause).
		WithHint("Free some space, or set LocalDir or TMPDIR to another folder.")
}

func checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}

func (f *scratchFile) append(data []byte) (extent, error) {
	offset := f.end.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, offset); errors.Is(err, os.ErrClosed) {
		return extent{}, &lostError{} // its owner was freed meanwhile
	} else if err != nil {
		return extent{}, errScratch(err)
	}
	return extent{f, offset, len(data), checksum(data)}, nil
}

func (e extent) read() ([]byte, error) {
	data := make([]byte, e.length)
	if _, err := e.file.file.ReadAt(data, e.offset); err != nil {
		return nil, &unreadableError{e.file, err}
	}
	if checksum(data) != e.checksum {
		return nil, &unreadableError{e.file, errors.New("its checksum is wrong")}
	}
	return data, nil
}

func (f *scratchFile) close() error {
	if f == nil {
		return nil
	}
	err := f.file.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.file.Name()))
	}
	return err
}
