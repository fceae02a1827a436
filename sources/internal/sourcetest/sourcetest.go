// Package sourcetest makes files in memory, for the tests of formats.
package sourcetest

import (
	"bytes"
	"context"

	"github.com/gosql/gosql/sources"
)

// File returns a file with the given content.
func File(name string, content []byte) sources.File {
	return sources.File{Path: name, Size: int64(len(content)), Opener: memoryFile{bytes.NewReader(content)}}
}

type memoryFile struct {
	*bytes.Reader
}

func (f memoryFile) Open(context.Context) (sources.FileReader, error) {
	return f, nil
}

func (memoryFile) Close() error {
	return nil
}
