//go:build !windows

package fs

import (
	"errors"
	"os"
	"syscall"
)

// CreateTemporary returns a private file in a folder, or in the system's temporary one if that is empty.
// It goes when it is closed, or its process ends in any way.
func CreateTemporary(folder, prefix string) (*os.File, error) {
	file, err := os.CreateTemp(folder, prefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// openShared opens a file that others may move or remove while it is read.
func openShared(path string) (*os.File, error) {
	// The flag means nothing for a regular file, but without it Go sets and clears it, in four system calls.
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
