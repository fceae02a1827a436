//go:build unix

package fs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Lock implements [Locker].
func (Local) Lock(folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	file, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	unlock = func() {
		// Closing is not enough while a process that this one is starting has a copy of the descriptor.
		_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
		_ = file.Close() // nothing was written through it
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = ErrLocked
	}
	if err == nil {
		err = stillAt(file, folder)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// stillAt checks that the last holder of a lock has not removed the folder since it was opened.
func stillAt(file *os.File, path string) error {
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	named, err := os.Stat(path)
	if err == nil && !os.SameFile(opened, named) {
		return ErrNotExist
	}
	return err
}
