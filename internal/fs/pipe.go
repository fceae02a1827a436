package fs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

// StandardInput is the path of standard input, on every system.
const StandardInput = "/dev/stdin"

// pipes has the copy of each pipe that has been read, for the life of the process:
// a pipe gives its content once, and a query may need it many times.
var pipes struct {
	sync.Mutex
	copies []*pipeCopy
}

// A pipeCopy is a file system that opens one temporary file, whatever the path.
type pipeCopy struct {
	Local
	source os.FileInfo
	once   sync.Once
	file   *os.File
	entry  Entry
	err    error
}

// ForReading returns a file system in which a path can be read at any offset. That is system itself,
// unless the path is standard input or a shell's <(command), which is read to its end when it is first used.
// A named pipe is not: it could be written again, and the copy would be stale.
func ForReading(system FileSystem, path string) FileSystem {
	if _, local := system.(Local); !local {
		return system
	}
	info, err := os.Stat(path)
	if path == StandardInput {
		info, err = os.Stdin.Stat()
	}
	if err != nil || path != StandardInput && (info.Mode()&os.ModeNamedPipe == 0 || !strings.HasPrefix(path, "/dev/fd/")) {
		return system
	}
	pipes.Lock()
	defer pipes.Unlock()
	for _, known := range pipes.copies {
		if os.SameFile(known.source, info) {
			return known
		}
	}
	pipes.copies = append(pipes.copies, &pipeCopy{source: info})
	return pipes.copies[len(pipes.copies)-1]
}

func (p *pipeCopy) Stat(ctx context.Context, path string) (Entry, error) {
	if err := CheckRead(ctx, path); err != nil {
		return Entry{}, err
	}
	p.once.Do(func() {
		if err := p.fill(path); err != nil {
			p.err = fmt.Errorf("cannot copy %s to a temporary file: %w", path, err)
		}
	})
	return p.entry, p.err
}

func (p *pipeCopy) fill(path string) (err error) {
	source := os.Stdin
	if path != StandardInput {
		if source, err = os.Open(path); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, source.Close()) }()
	}
	if p.file, err = CreateTemporary("", "gosql-pipe-"); err != nil {
		return err
	}
	p.entry = EntryOf(p.source)
	p.entry.Size, err = io.Copy(p.file, source)
	return err
}

func (p *pipeCopy) Open(ctx context.Context, path string) (Reader, Entry, error) {
	entry, err := p.Stat(ctx, path)
	return keptOpen{p.file}, entry, err
}

type keptOpen struct {
	io.ReaderAt
}

func (keptOpen) Close() error {
	return nil
}
