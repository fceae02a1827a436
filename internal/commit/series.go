package commit

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	// retiredFolder, within the metadata folder, has the files that a series has replaced, for the
	// queries that listed them before that.
	retiredFolder = "retired"
	// A replaced file is kept for keptFor, or for keptCommits more commits if those come sooner.
	keptFor     = time.Minute
	keptCommits = 256
	// trimEvery is after how many commits a series lists the log, to trim it.
	trimEvery = 4096
)

// NoBatch is the last batch of a series that has committed none.
const NoBatch = -1

// A Series is the commits of one stream to a folder. Each records the number of its batch, and every later
// manifest carries that on, so that a stream which has crashed knows what it wrote.
//
// While no other writer commits, a commit lists nothing, so its time does not grow with their number.
type Series struct {
	folder Folder
	name   string
	// number, batches and files are the last manifest's number, its Batches, and the data files after it,
	// as of when they were known. files is nil unless a commit has needed it.
	number  int64
	batches map[string]int64
	files   []string
	known   time.Time
	retired []retirement
}

type retirement struct {
	names []string
	at    time.Time
}

// Series opens the series with a name, after finishing or undoing what crashed writers left.
func (f Folder) Series(ctx context.Context, name string) (*Series, error) {
	s := &Series{folder: f, name: name}
	if err := f.sweep(ctx); err != nil {
		return nil, err
	}
	return s, s.catchUp(ctx)
}

func (s *Series) catchUp(ctx context.Context) (err error) {
	s.files = nil
	s.known = time.Now()
	if s.number, err = s.folder.settle(ctx); err == nil {
		s.batches, err = s.folder.batches(ctx, s.number)
	}
	return err
}

// batches returns the Batches of the last manifest, which was the given one a moment ago.
func (f Folder) batches(ctx context.Context, last int64) (map[string]int64, error) {
	var m manifest
	if last == 0 || f.log().read(ctx, last, &m) == nil {
		return m.Batches, nil
	}
	_, err := f.log().ReadLast(ctx, &m)
	return m.Batches, err
}

// Last returns the last batch that the series has committed, or [NoBatch].
func (s *Series) Last() int64 {
	if batch, ok := s.batches[s.name]; ok {
		return batch
	}
	return NoBatch
}

// Begin starts the write of one batch. Close it in any case.
func (s *Series) Begin(ctx context.Context) (*Write, error) {
	return (&Write{folder: s.folder, unlock: func() {}}).start(ctx)
}

// Commit adds the parts of w as a batch. With replace they take the place of all data files.
func (s *Series) Commit(ctx context.Context, w *Write, parts []Part, batch int64, replace bool) error {
	if err := w.checkStaged(ctx, parts); err != nil {
		return err
	}
	log := s.folder.log()
	last := s.Last()
	// The next number is free only if no one has committed, as long as the log is neither trimmed nor removed.
	_, err := log.System.Stat(ctx, log.path(s.number))
	for stale := err != nil || time.Since(s.known) > stallLimit/2; ; stale = true {
		if stale {
			if err := s.catchUp(ctx); err != nil {
				return err
			}
		}
		if s.Last() != last {
			return sqlerr.New("CONCURRENT_WRITE", "%s was removed, or another run of the stream has written to it", s.folder.Path)
		}
		m, err := s.manifest(ctx, w, parts, batch, replace)
		if err != nil {
			return err
		}
		steady := context.WithoutCancel(ctx)
		if err = log.put(steady, s.number+1, m); errors.Is(err, fs.ErrExist) {
			continue
		}
		w.kept = true
		if err != nil {
			return err
		}
		return s.finish(steady, m)
	}
}

func (s *Series) manifest(ctx context.Context, w *Write, parts []Part, batch int64, replace bool) (*manifest, error) {
	if replace && s.files == nil {
		now, err := s.folder.Snapshot(ctx)
		if err == nil {
			s.files, err = (&Replacement{}).Names(now)
		}
		if err != nil {
			return nil, err
		}
	}
	var removed []string
	if replace {
		removed = s.files
	}
	m := w.changes(s.number+1, parts, removed)
	m.Whole = replace
	m.Batches = map[string]int64{}
	maps.Copy(m.Batches, s.batches)
	m.Batches[s.name] = batch
	return m, ctx.Err()
}

func (s *Series) finish(ctx context.Context, m *manifest) error {
	s.number++
	s.batches = m.Batches
	s.known = time.Now()
	s.files = nil
	if m.Whole {
		s.files = []string{}
		s.retired = append(s.retired, retirement{m.Remove, s.known})
		for _, file := range m.Add {
			s.files = append(s.files, file.To)
		}
	}
	for len(s.retired) > keptCommits || len(s.retired) > 0 && time.Since(s.retired[0].at) > keptFor {
		for _, name := range s.retired[0].names {
			_ = s.folder.System.Remove(ctx, retiredPath(s.folder.join(name))) // Close tries again
		}
		s.retired = slices.Delete(s.retired, 0, 1)
	}
	if s.number%trimEvery == 0 {
		s.folder.log().trim(ctx, s.number)
	}
	return s.folder.finish(ctx, m)
}

// Close removes the files that were kept for readers.
func (s *Series) Close(ctx context.Context) error {
	if len(s.retired) == 0 {
		return nil
	}
	return s.folder.System.RemoveAll(context.WithoutCancel(ctx), s.folder.join(metadataFolder, retiredFolder))
}

// retiredPath returns where a data file lies once a series has replaced it.
func retiredPath(file string) string {
	folder := path.Dir(file)
	for strings.Contains(path.Base(folder), "=") {
		folder = path.Dir(folder)
	}
	return path.Join(folder, metadataFolder, retiredFolder, path.Base(file)+".old")
}

// remove takes a data file away.
func (f Folder) remove(ctx context.Context, name string, retire bool) error {
	if retire && path.Dir(retiredPath(f.join(name))) == f.join(metadataFolder, retiredFolder) {
		return f.System.Rename(ctx, f.join(name), retiredPath(f.join(name)))
	}
	return f.System.Remove(ctx, f.join(name))
}

// reconcile mends a listing that the commits after before, up to after, have overtaken. Listing again might
// never end, since a stream may commit faster than that. It reports false if it cannot.
func (l *lister) reconcile(files []File, listed bool, owner Folder, before, after int64, prefix, folder string) ([]File, bool) {
	later := map[string]bool{}
	for number := after; number > before; number-- {
		var m manifest
		if owner.log().read(l.ctx, number, &m) != nil || !m.staysInside() {
			return nil, false
		}
		if m.Whole {
			files, err := l.apply(nil, owner, &m, prefix, folder)
			return files, err == nil
		}
		if len(m.Remove) > 0 {
			return nil, false
		}
		for _, file := range m.Add {
			later[path.Base(file.To)] = true
		}
	}
	return slices.DeleteFunc(files, func(f File) bool { return later[path.Base(f.Name)] }), listed && after > before
}
