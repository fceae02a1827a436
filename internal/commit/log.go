package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// stallLimit is longer than any writer pauses between two steps. What has been idle for this long is abandoned.
const stallLimit = 24 * time.Hour

// A Log is a series of numbered JSON files of which only the last counts. Each is created only if
// it is absent, so of two writers that read the same last entry, one appends and the other learns of it.
type Log struct {
	System fs.FileSystem
	Folder string
	// Version is the newest format that this program reads. Each entry has its own in a field "version".
	Version int
}

func (l Log) path(number int64) string {
	return path.Join(l.Folder, fmt.Sprintf("%010d.json", number))
}

func numberOf(name string) int64 {
	digits, ok := strings.CutSuffix(name, ".json")
	number, err := strconv.ParseInt(digits, 10, 64)
	if !ok || err != nil {
		return 0
	}
	return number
}

// A Stamp tells one state of a log from another, even if the log was removed and begun again.
type Stamp struct {
	// Number is that of the last entry, or 0 if there is none.
	Number   int64
	modified int64
}

// Stamp returns the state of the log.
func (l Log) Stamp(ctx context.Context) (Stamp, error) {
	number, err := l.last(ctx)
	if number == 0 || err != nil {
		return Stamp{}, err
	}
	entry, err := l.System.Stat(ctx, l.path(number))
	if err != nil {
		return Stamp{}, fs.IgnoreMissing(err)
	}
	return Stamp{number, entry.Modified.UnixNano()}, nil
}

// last returns the number of the last entry, or 0 if there is none.
func (l Log) last(ctx context.Context) (number int64, err error) {
	names, err := fs.Names(ctx, l.System, l.Folder)
	for _, name := range names {
		number = max(number, numberOf(name))
	}
	return number, fs.IgnoreMissing(err)
}

// ReadLast decodes the last entry into the value that target points to, and returns its number.
// If there is none it returns 0 and leaves the value alone.
func (l Log) ReadLast(ctx context.Context, target any) (int64, error) {
	number, err := l.last(ctx)
	for err == nil && number > 0 {
		failure := l.read(ctx, number, target)
		if failure == nil {
			break
		}
		// An entry is emptied once there is a later one.
		tried := number
		if number, err = l.last(ctx); number == tried {
			return 0, failure
		}
	}
	return number, err
}

func (l Log) read(ctx context.Context, number int64, target any) error {
	data, err := fs.ReadFile(ctx, l.System, l.path(number))
	if err != nil {
		return err
	}
	var header struct {
		Version int `json:"version"`
	}
	err = json.Unmarshal(data, &header)
	switch {
	case err == nil && header.Version > l.Version:
		return sqlerr.New("UNSUPPORTED_FORMAT_VERSION", "%s has format version %d, and this gosql reads up to %d",
			l.path(number), header.Version, l.Version).WithHint("Upgrade gosql.")
	case err == nil && header.Version < 1:
		err = errors.New("it has no version")
	case err == nil:
		err = json.Unmarshal(data, target)
	}
	if err != nil {
		return sqlerr.New("CORRUPTED_METADATA", "%s is damaged: %w", l.path(number), err)
	}
	return nil
}

// Append writes entry with the given number, or fails with [fs.ErrExist] if another writer has.
func (l Log) Append(ctx context.Context, number int64, entry any) error {
	if err := l.put(ctx, number, entry); err != nil {
		return err
	}
	l.trim(ctx, number)
	return nil
}

func (l Log) put(ctx context.Context, number int64, entry any) error {
	data, err := json.MarshalIndent(entry, "", " ")
	if err != nil {
		return err
	}
	return l.System.CreateIfAbsent(ctx, l.path(number), append(data, '\n'))
}

// trim frees the space of old entries, as far as it can. It keeps their numbers taken for as long
// as a slow writer might try one, and the entry before the last whole, to repair damage from.
func (l Log) trim(ctx context.Context, last int64) {
	const worthEmptying, removeEvery = 8 << 10, 16
	if last <= 2 {
		return
	}
	if entry, err := l.System.Stat(ctx, l.path(last-2)); err == nil && entry.Size > worthEmptying {
		if file, err := l.System.Create(ctx, l.path(last-2)); err == nil {
			_ = file.Close()
		}
	}
	if last%removeEvery != 0 {
		return
	}
	entries, _ := l.System.List(ctx, l.Folder)
	for _, entry := range entries {
		if number := numberOf(entry.Name); number > 0 && number < last-1 && time.Since(entry.Modified) > stallLimit {
			_ = l.System.Remove(ctx, l.path(number))
		}
	}
}
