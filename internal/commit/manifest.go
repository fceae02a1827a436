// Package commit changes the files of a folder all at once, or not at all.
//
// A writer stages its files in a folder of its own under _gosql. It commits by appending one
// manifest to the [Log] there, which names the files that come and those that go. It then moves
// and removes them, and last removes its staging folder: while that exists the manifest is pending.
// Readers apply a pending manifest to what they list, and a writer finishes it before it appends
// the next. So whenever a process dies, readers see the old files or the new.
package commit

import (
	"context"
	"errors"
	"path"
	"path/filepath"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	metadataFolder  = "_gosql"
	manifestVersion = 1
)

// A Folder is a folder of data files.
type Folder struct {
	System fs.FileSystem
	Path   string
}

// A manifest is one commit. Its paths are relative to the folder.
type manifest struct {
	Version int `json:"version"`
	// Staging names the writer's folder within the metadata folder.
	Staging string   `json:"staging"`
	Add     []move   `json:"add,omitempty"`
	Remove  []string `json:"remove,omitempty"`
	// Whole tells that Add is all that the folder then holds. What it removes is retired, not deleted.
	Whole bool `json:"whole,omitempty"`
	// Batches has the last batch of each [Series].
	Batches map[string]int64 `json:"batches,omitempty"`
}

// A move takes the file From of the staging folder to its place.
type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (f Folder) log() Log {
	return Log{System: f.System, Folder: f.join(metadataFolder), Version: manifestVersion}
}

func (f Folder) join(parts ...string) string {
	return path.Join(f.Path, path.Join(parts...))
}

// pending returns the number of the last commit, and its manifest if that is not finished.
func (f Folder) pending(ctx context.Context) (int64, *manifest, error) {
	var m manifest
	number, err := f.log().ReadLast(ctx, &m)
	if number == 0 || err != nil {
		return 0, nil, err
	}
	if !m.staysInside() {
		return 0, nil, sqlerr.New("CORRUPTED_METADATA", "%s names a file outside its folder", f.log().path(number))
	}
	if _, err := f.System.Stat(ctx, f.join(metadataFolder, m.Staging)); err != nil {
		return number, nil, fs.IgnoreMissing(err)
	}
	return number, &m, nil
}

func (m *manifest) staysInside() bool {
	inside := isStaging(m.Staging) && path.Base(m.Staging) == m.Staging
	for _, file := range m.Add {
		inside = inside && filepath.IsLocal(file.From) && filepath.IsLocal(file.To) && isPart(file.To)
	}
	for _, name := range m.Remove {
		inside = inside && filepath.IsLocal(name) && isPart(name)
	}
	return inside
}

// settle finishes the last commit if it is pending, and returns its number.
func (f Folder) settle(ctx context.Context) (int64, error) {
	number, m, err := f.pending(ctx)
	if m != nil {
		err = f.finish(ctx, m)
	}
	return number, err
}

// finish carries out a manifest. Any number of processes may do so at once, or again.
func (f Folder) finish(ctx context.Context, m *manifest) error {
	touched := map[string]bool{".": true}
	touch := func(name string) {
		for folder := path.Dir(name); !touched[folder]; folder = path.Dir(folder) {
			touched[folder] = true
		}
	}
	for _, file := range m.Add {
		if err := f.place(ctx, f.join(metadataFolder, m.Staging, file.From), f.join(file.To)); err != nil {
			return err
		}
		touch(file.To)
	}
	for _, name := range m.Remove {
		if err := fs.IgnoreMissing(f.remove(ctx, name, m.Whole)); err != nil {
			return err
		}
		touch(name)
		// Partition folders go with their last file.
		folder := path.Dir(name)
		for folder != "." && f.System.Remove(ctx, f.join(folder)) == nil {
			folder = path.Dir(folder)
		}
	}
	for folder := range touched {
		if err := fs.IgnoreMissing(f.System.SyncFolder(ctx, f.join(folder))); err != nil {
			return err
		}
	}
	return f.System.RemoveAll(ctx, f.join(metadataFolder, m.Staging))
}

// place moves a staged file, unless another process has. It tries again if only the new folder
// was missing, which a process that is slow to finish an earlier commit may remove while it is empty.
func (f Folder) place(ctx context.Context, from, to string) error {
	const attempts = 10
	var err error
	for range attempts {
		if err = f.System.Rename(ctx, from, to); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if _, err := f.System.Stat(ctx, from); err != nil {
			return fs.IgnoreMissing(err)
		}
	}
	return err
}
