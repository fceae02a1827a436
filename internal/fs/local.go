package fs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// Local is this machine's file system. It follows symbolic links, and keeps to the [Limits] of a context.
type Local struct{}

// EntryOf returns the entry that info describes.
func EntryOf(info os.FileInfo) Entry {
	return Entry{Name: info.Name(), Folder: info.IsDir(), Size: info.Size(), Modified: info.ModTime()}
}

// Stat implements [FileSystem]. It refuses a pipe or a device, whose size says nothing of its content.
func (Local) Stat(ctx context.Context, path string) (Entry, error) {
	if err := CheckRead(ctx, path); err != nil {
		return Entry{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return Entry{}, fmt.Errorf("%s is neither a regular file nor a folder", path)
	}
	return EntryOf(info), nil
}

// List implements [FileSystem]. A link that leads nowhere is listed, so that opening it fails.
func (Local) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := CheckRead(ctx, folder); err != nil {
		return nil, err
	}
	if folder != "" && folder == filepath.VolumeName(folder) {
		folder += "/" // C: alone is that drive's current folder
	}
	names, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		info, err := os.Stat(filepath.Join(folder, name.Name()))
		if err != nil {
			info, err = name.Info()
		}
		switch {
		case errors.Is(err, ErrNotExist):
		case err != nil:
			return nil, err
		case info.Mode()&(os.ModeNamedPipe|os.ModeSocket|os.ModeDevice) == 0:
			entries = append(entries, EntryOf(info))
		}
	}
	return entries, nil
}

func (Local) names(ctx context.Context, folder string) ([]string, error) {
	if err := CheckRead(ctx, folder); err != nil {
		return nil, err
	}
	file, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	names, err := file.Readdirnames(0)
	return names, errors.Join(err, file.Close())
}

// Open implements [FileSystem].
func (Local) Open(ctx context.Context, path string) (Reader, Entry, error) {
	if err := CheckRead(ctx, path); err != nil {
		return nil, Entry{}, err
	}
	file, err := openShared(path)
	if err != nil {
		return nil, Entry{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, Entry{}, errors.Join(err, file.Close())
	}
	return file, EntryOf(info), nil
}

// Create implements [FileSystem].
func (Local) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	if err := CheckWrite(ctx, path); err != nil {
		return nil, err
	}
	if err := makeParent(path); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return durableFile{file}, nil
}

type durableFile struct {
	*os.File
}

func (f durableFile) Close() error {
	return errors.Join(f.Sync(), f.File.Close())
}

// CreateIfAbsent implements [FileSystem]. A hard link is the one call that both refuses to replace
// a file and shows the new one whole.
func (l Local) CreateIfAbsent(ctx context.Context, path string, data []byte) error {
	folder := filepath.Dir(path)
	hidden := filepath.Join(folder, "."+rand.Text()+".tmp")
	file, err := l.Create(ctx, hidden)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(hidden) }() // a leftover is hidden and harmless
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Link(hidden, path); err != nil {
		return err
	}
	return l.SyncFolder(ctx, folder)
}

// Rename implements [FileSystem]. A file that is replaced hands on its permissions.
func (Local) Rename(ctx context.Context, from, to string) error {
	if err := cmp.Or(CheckWrite(ctx, from), CheckWrite(ctx, to)); err != nil {
		return err
	}
	if _, err := os.Lstat(from); err != nil {
		return err
	}
	if err := makeParent(to); err != nil {
		return err
	}
	if old, err := os.Stat(to); err == nil && old.Mode().IsRegular() {
		if err := os.Chmod(from, old.Mode().Perm()); err != nil {
			return err
		}
	}
	return os.Rename(from, to)
}

// Remove implements [FileSystem]. It keeps a link to a folder, which may not be empty.
func (Local) Remove(ctx context.Context, path string) error {
	if err := CheckWrite(ctx, path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if link, err := os.Lstat(path); err == nil && !link.IsDir() {
			return fmt.Errorf("%s is a link to a folder", path)
		}
	}
	return os.Remove(path)
}

// RemoveAll implements [FileSystem].
func (Local) RemoveAll(ctx context.Context, folder string) error {
	if err := CheckWrite(ctx, folder); err != nil {
		return err
	}
	return os.RemoveAll(folder)
}

// SyncFolder implements [FileSystem].
func (Local) SyncFolder(_ context.Context, folder string) error {
	if runtime.GOOS == "windows" {
		return nil // which cannot sync a folder, and journals its names
	}
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func makeParent(path string) error {
	return os.MkdirAll(filepath.Dir(path), 0o777)
}
