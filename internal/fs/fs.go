// Package fs is the little that gosql needs of a file system, so that a local disk and an object
// store can stand behind the same readers and the same commit protocol.
//
// Paths are separated by slashes. A missing path is an error that matches [ErrNotExist].
package fs

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
)

// The errors that callers tell apart.
var (
	ErrNotExist = os.ErrNotExist
	ErrExist    = os.ErrExist
	// ErrLocked is the error of a [Locker] whose lock is held.
	ErrLocked = errors.New("locked by a running process")
)

// An Entry describes a file or a folder.
type Entry struct {
	Name     string
	Folder   bool
	Size     int64
	Modified time.Time
}

// A Reader reads any part of a file. It is safe for concurrent use.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// A FileSystem holds files. It is safe for concurrent use. Methods that make a file make its folders too.
type FileSystem interface {
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns the entries of a folder, sorted by name.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Open opens a file, and describes it as it is now.
	Open(ctx context.Context, path string) (Reader, Entry, error)
	// Create starts or replaces a file, whose content is durable once it is closed.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	// CreateIfAbsent makes a whole, durable file in one step, or fails with [ErrExist].
	CreateIfAbsent(ctx context.Context, path string, data []byte) error
	// Rename moves a file, in place of any at the new path. The file is at one of the two paths throughout.
	Rename(ctx context.Context, from, to string) error
	// Remove removes a file or an empty folder.
	Remove(ctx context.Context, path string) error
	// RemoveAll removes a folder with all that it holds. It need not exist.
	RemoveAll(ctx context.Context, folder string) error
	// SyncFolder makes the names in a folder durable.
	SyncFolder(ctx context.Context, folder string) error
}

// A Locker is a [FileSystem] with locks that end with their process, and so can tell a running
// writer from one that crashed.
type Locker interface {
	// Lock makes a folder if need be and locks it, or fails with [ErrLocked].
	Lock(folder string) (unlock func(), err error)
}

// Buffering is a file being written that holds much of its content in memory.
type Buffering interface {
	// Buffered returns the bytes of its buffers.
	Buffered() int64
}

// An Opener returns the file system of a URL, and the path within it.
type Opener func(url string) (FileSystem, string, error)

var (
	openers   sync.Map
	hasScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://`) })
)

// Register makes [Resolve] know the URLs of a scheme, such as "s3".
func Register(scheme string, open Opener) {
	openers.Store(scheme, open)
}

// Resolve returns the file system of a local path or a URL, and the clean path within it.
func Resolve(location string) (FileSystem, string, error) {
	scheme, path := split(location)
	if scheme == "" {
		if path == "" {
			return nil, "", sqlerr.New("INVALID_EMPTY_LOCATION", "the path is empty")
		}
		return Local{}, Slashed(filepath.Clean(path)), nil
	}
	open, known := openers.Load(scheme)
	if name := map[string]string{"s3": "s3", "s3a": "s3", "hdfs": "hdfs"}[scheme]; !known && name != "" {
		return nil, "", sqlerr.New(sqlerr.Unsupported, "this program has no client for %s:// paths", scheme).
			WithHint(`Add import _ "github.com/gosql/gosql/sources/` + name + `".`)
	}
	if !known {
		return nil, "", sqlerr.New(sqlerr.Unsupported, "%s:// paths are not supported", scheme)
	}
	return open.(Opener)(location)
}

// Absolute returns a location that means the same from any working folder.
func Absolute(location string) (string, error) {
	if scheme, _ := split(location); scheme != "" {
		return strings.TrimRight(location, "/"), nil
	}
	_, path, err := Resolve(location)
	if err != nil {
		return "", err
	}
	path, err = filepath.Abs(path)
	return Slashed(path), err
}

// split returns the scheme of a URL, or the path of a local file.
func split(location string) (scheme, path string) {
	if rest, ok := strings.CutPrefix(location, "file:"); ok {
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
		if rooted := strings.TrimPrefix(rest, "/"); filepath.VolumeName(rooted) != "" {
			return "", rooted // file:///C:/data
		}
		return "", rest
	}
	if strings.Contains(location, "://") {
		if match := hasScheme().FindStringSubmatch(location); match != nil {
			return strings.ToLower(match[1]), ""
		}
	}
	if location == "-" {
		return "", StandardInput
	}
	return "", location
}

// ReadFile returns the content of a small file.
func ReadFile(ctx context.Context, system FileSystem, path string) ([]byte, error) {
	reader, entry, err := system.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.NewSectionReader(reader, 0, entry.Size))
	return data, errors.Join(err, reader.Close())
}

// Names returns the names in a folder, in any order. On a local disk that is much cheaper than a listing.
func Names(ctx context.Context, system FileSystem, folder string) ([]string, error) {
	if local, ok := system.(Local); ok {
		return local.names(ctx, folder)
	}
	entries, err := system.List(ctx, folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names, err
}

// IgnoreMissing returns err, unless it says that a path does not exist.
func IgnoreMissing(err error) error {
	if errors.Is(err, ErrNotExist) {
		return nil
	}
	return err
}
