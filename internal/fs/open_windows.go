package fs

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// CreateTemporary returns a private file in a folder, or in the system's temporary one if that is empty.
// It goes when it is closed, or its process ends in any way.
func CreateTemporary(folder, prefix string) (*os.File, error) {
	name := filepath.Join(cmp.Or(folder, os.TempDir()), prefix+rand.Text())
	return createFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, windows.CREATE_NEW, windows.FILE_FLAG_DELETE_ON_CLOSE)
}

// openShared opens a file that others may move or remove while it is read, which [os.Open] would prevent.
func openShared(path string) (*os.File, error) {
	const everyone = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return createFile(path, windows.GENERIC_READ, everyone, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL)
}

func createFile(path string, access, sharing, disposition, flags uint32) (*os.File, error) {
	var handle windows.Handle
	name, err := windows.UTF16PtrFromString(path)
	if err == nil {
		handle, err = windows.CreateFile(name, access, sharing, nil, disposition, flags, 0)
	}
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
