package commit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	stagingPrefix = "staging-"
	partPrefix    = "part-"
	// overwriteMark ends the stem of a file whose commit removed others.
	overwriteMark = "-overwrite"
	// markerName is a file that makes a staging folder exist on stores that have no empty folders.
	markerName = "started"
)

func isStaging(name string) bool {
	return strings.HasPrefix(name, stagingPrefix)
}

func isPart(name string) bool {
	return strings.HasPrefix(path.Base(name), partPrefix)
}

// Overwrites reports whether the file was committed in the place of others.
func (f File) Overwrites() bool {
	stem, _, _ := strings.Cut(path.Base(f.Name), ".")
	return isPart(stem) && strings.HasSuffix(stem, overwriteMark)
}

// OfFirstCommit reports whether the file is of those that its folder began with.
func (f File) OfFirstCommit() bool {
	return strings.HasPrefix(path.Base(f.Name), commitPrefix(1))
}

// commitPrefix starts the names of a commit's files. The letter sorts them after the part-00000 files of other engines.
func commitPrefix(number int64) string {
	return fmt.Sprintf("%sc%010d-", partPrefix, number)
}

// NewID returns a random name that is unique for all practical purposes.
func NewID() string {
	return strings.ToLower(rand.Text()[:16])
}

// A Snapshot is the data files of a folder at one time.
type Snapshot []File

// Snapshot lists the folder for a writer that will replace files. Take it before reading anything
// that the new files depend on.
func (f Folder) Snapshot(ctx context.Context) (Snapshot, error) {
	return f.List(ctx, IsData)
}

// A Replacement says which files a commit removes.
type Replacement struct {
	// Seen is what the writer knows of. If another has since changed the files to remove, the commit
	// fails, because it would drop that writer's rows.
	Seen Snapshot
	// Covers picks the files by their path below the folder. If it is nil, all go.
	Covers func(name string) bool
}

// Names returns the files of now that r removes. It refuses to remove any that is not named part-*.
func (r *Replacement) Names(now Snapshot) ([]string, error) {
	var names []string
	for _, file := range now {
		if r.Covers != nil && !r.Covers(file.Name) {
			continue
		}
		if !isPart(file.Name) {
			return nil, sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "refusing to remove %s, which is not a part-* file", file.Path).
				WithHint("Move the file away, or write to another folder.")
		}
		names = append(names, file.Name)
	}
	return names, nil
}

// A Part is a staged file.
type Part struct {
	// Partition is the folder that the file goes to, such as "year=2024/month=1", or empty.
	Partition string `json:"partition,omitempty"`
	Extension string `json:"extension"`
	// Staged is the file's name in the staging folder.
	Staged string `json:"staged"`
}

// A Write is one change to a folder. Tasks may call [Write.Create] concurrently.
type Write struct {
	folder Folder
	id     string
	unlock func() `travel:"no"`
	// made is set if the folder did not exist.
	made bool
	// kept is set once the staged files may belong to a commit.
	kept bool
	// promised is set for the write of a [Promise], which others may commit too.
	promised bool
}

// Begin starts a write, after finishing or undoing what crashed writers left. Close it in any case.
func (f Folder) Begin(ctx context.Context) (*Write, error) {
	entry, err := f.System.Stat(ctx, f.Path)
	if fs.IgnoreMissing(err) != nil {
		return nil, err
	}
	if err == nil && !entry.Folder {
		return nil, sqlerr.New("PATH_ALREADY_EXISTS", "%s is a file, and this writes a folder", f.Path)
	}
	w := &Write{folder: f, unlock: func() {}, made: err != nil}
	if err := f.sweep(ctx); err != nil {
		return nil, err
	}
	return w.start(ctx)
}

// start makes the staging folder.
func (w *Write) start(ctx context.Context) (*Write, error) {
	if err := w.claimStaging(); err != nil {
		return nil, err
	}
	marker, err := w.folder.System.Create(ctx, w.staging(markerName))
	if err == nil {
		err = marker.Close()
	}
	if err != nil {
		w.Close(ctx)
		return nil, err
	}
	return w, nil
}

func (w *Write) staging(name string) string {
	return w.folder.join(metadataFolder, stagingPrefix+w.id, name)
}

// claimStaging picks and locks a staging folder. Another writer may sweep one away before it is locked.
func (w *Write) claimStaging() error {
	const attempts = 20
	locker, locks := w.folder.System.(fs.Locker)
	for attempt := 1; ; attempt++ {
		w.id = NewID()
		if !locks {
			return nil
		}
		unlock, err := locker.Lock(w.staging(""))
		if err == nil {
			w.unlock = unlock
			return nil
		}
		if swept := errors.Is(err, fs.ErrLocked) || errors.Is(err, fs.ErrNotExist); !swept || attempt == attempts {
			return err
		}
	}
}

// sweep removes the staging folders of writers that died.
func (f Folder) sweep(ctx context.Context) error {
	names, err := fs.Names(ctx, f.System, f.join(metadataFolder))
	if err != nil {
		return fs.IgnoreMissing(err)
	}
	for _, name := range names {
		if !isStaging(name) {
			continue
		}
		staging := f.join(metadataFolder, name)
		unlock, dead := f.claimAbandoned(ctx, staging)
		if !dead {
			continue
		}
		// Only now is it certain whether that writer committed.
		_, err := f.settle(ctx)
		if err == nil && !f.owed(ctx, staging) {
			err = f.System.RemoveAll(ctx, staging)
		}
		unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) claimAbandoned(ctx context.Context, staging string) (unlock func(), dead bool) {
	if locker, ok := f.System.(fs.Locker); ok {
		unlock, err := locker.Lock(staging)
		return unlock, err == nil
	}
	entries, err := f.System.List(ctx, staging)
	recent := slices.ContainsFunc(entries, func(e fs.Entry) bool { return time.Since(e.Modified) < stallLimit })
	return func() {}, err == nil && !recent
}

// Create starts a hidden file. It counts only if its part is passed to [Write.Commit].
func (w *Write) Create(ctx context.Context, partition, extension string) (io.WriteCloser, Part, error) {
	part := Part{Partition: partition, Extension: extension, Staged: NewID() + ".tmp"}
	file, err := w.folder.System.Create(ctx, w.staging(part.Staged))
	return file, part, err
}

// Commit adds the parts, which are closed and in row order, and removes what replaced says if it is not nil.
func (w *Write) Commit(ctx context.Context, parts []Part, replaced *Replacement) error {
	if err := w.checkStaged(ctx, parts); err != nil {
		return err
	}
	return w.publish(ctx, parts, replaced)
}

func (w *Write) publish(ctx context.Context, parts []Part, replaced *Replacement) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		last, err := w.folder.settle(ctx)
		if err == nil {
			err = w.checkPromise(ctx)
		}
		if err != nil {
			return err
		}
		m, err := w.manifest(ctx, last+1, parts, replaced)
		if err != nil {
			return err
		}
		// From here on, giving up half-way would leave the outcome unknown to the caller.
		steady := context.WithoutCancel(ctx)
		err = w.folder.log().Append(steady, last+1, m)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		w.kept = true
		if err != nil {
			return err
		}
		if err := w.folder.finish(steady, m); err != nil {
			return fmt.Errorf("the write is committed, but other engines will not see it until the next: %w", err)
		}
		return nil
	}
}

// checkStaged makes sure that a commit names only files that are there, and stay there.
func (w *Write) checkStaged(ctx context.Context, parts []Part) error {
	for _, part := range parts {
		if _, err := w.folder.System.Stat(ctx, w.staging(part.Staged)); err != nil {
			return err
		}
	}
	if err := w.checkSpelling(ctx, parts); err != nil {
		return err
	}
	return w.folder.System.SyncFolder(ctx, w.staging(""))
}

// changes returns the manifest that adds parts, and removes the named files.
func (w *Write) changes(number int64, parts []Part, removed []string) *manifest {
	m := &manifest{Version: manifestVersion, Staging: stagingPrefix + w.id, Remove: removed}
	suffix := w.id
	if len(removed) > 0 {
		suffix += overwriteMark
	}
	digits := max(5, len(strconv.Itoa(len(parts))))
	for i, part := range parts {
		name := fmt.Sprintf("%s%0*d-%s%s", commitPrefix(number), digits, i, suffix, part.Extension)
		m.Add = append(m.Add, move{From: part.Staged, To: path.Join(part.Partition, name)})
	}
	return m
}

func (w *Write) manifest(ctx context.Context, number int64, parts []Part, replaced *Replacement) (*manifest, error) {
	batches, err := w.folder.batches(ctx, number-1)
	if err != nil {
		return nil, err
	}
	removed, err := w.removals(ctx, replaced)
	if err != nil {
		return nil, err
	}
	m := w.changes(number, parts, removed)
	m.Batches = batches
	return m, nil
}

func (w *Write) removals(ctx context.Context, replaced *Replacement) ([]string, error) {
	if replaced == nil {
		return nil, nil
	}
	now, err := w.folder.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	removed, err := replaced.Names(now)
	if err != nil {
		return nil, err
	}
	if seen, err := replaced.Names(replaced.Seen); err != nil || !slices.Equal(seen, removed) {
		return nil, sqlerr.New("CONCURRENT_WRITE", "another writer changed %s meanwhile, so nothing was written", w.folder.Path).
			WithHint("Run the statement again.")
	}
	return removed, nil
}

// Close ends the write, and removes its files unless it committed. What it cannot remove, the next writer will.
func (w *Write) Close(ctx context.Context) {
	defer w.unlock()
	if w.kept {
		return
	}
	ctx = context.WithoutCancel(ctx)
	system := w.folder.System
	if system.RemoveAll(ctx, w.staging("")) == nil && system.Remove(ctx, w.folder.join(metadataFolder)) == nil && w.made {
		_ = system.Remove(ctx, w.folder.Path)
	}
}
