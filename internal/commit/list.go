package commit

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxDepth bounds the nesting of folders, and so a cycle of links.
const maxDepth = 32

// A File is a data file, as it was when it was listed.
type File struct {
	// Name is the path below the folder that was listed, and Path the whole path.
	Name, Path string
	Size       int64
	Modified   time.Time

	system fs.FileSystem
	// staged is where the file may still be, if its commit was pending.
	staged string
}

// fileAt returns the file that entry describes.
func fileAt(system fs.FileSystem, location string, entry fs.Entry) File {
	return File{Name: entry.Name, Path: location, Size: entry.Size, Modified: entry.Modified, system: system}
}

// Same reports whether f and other are one file with the same size and time.
func (f File) Same(other File) bool {
	return f.Path == other.Path && f.Size == other.Size && f.Modified.Equal(other.Modified)
}

// Open opens the file, and fails if it has changed.
func (f File) Open(ctx context.Context) (fs.Reader, error) {
	reader, entry, err := f.open(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST", "%s was removed after it was listed", f.Path).
			WithHint("Run the query again.")
	}
	if err != nil {
		return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT", "%w", err)
	}
	// Only a local file keeps its time when it is moved, and a file of ours never changes.
	if entry.Size != f.Size || f.staged == "" && !entry.Modified.Equal(f.Modified) {
		changed := sqlerr.New("FAILED_READ_FILE.NO_HINT", "%s changed after it was listed", f.Path).WithHint("Run the query again.")
		return nil, errors.Join(changed, reader.Close())
	}
	return reader, nil
}

// open looks in the order in which a file moves, so that it cannot miss one.
func (f File) open(ctx context.Context) (fs.Reader, fs.Entry, error) {
	if f.staged != "" {
		if reader, entry, err := f.system.Open(ctx, f.staged); !errors.Is(err, fs.ErrNotExist) {
			return reader, entry, err
		}
	}
	reader, entry, err := f.system.Open(ctx, f.Path)
	if errors.Is(err, fs.ErrNotExist) && isPart(f.Name) {
		if reader, entry, err := f.system.Open(ctx, retiredPath(f.Path)); err == nil {
			entry.Modified = f.Modified
			return reader, entry, nil
		}
	}
	return reader, entry, err
}

// A Filter says whether to list a file, or to enter a folder, by its path below the listed folder.
type Filter func(name string, folder bool) bool

// IsData is the [Filter] that leaves out hidden entries, and those that editors, downloads and
// other engines leave beside data.
func IsData(name string, folder bool) bool {
	base := path.Base(name)
	if folder {
		return base[0] != '.' && (base[0] != '_' || strings.Contains(base, "="))
	}
	for _, suffix := range []string{"._COPYING_", "_$folder$", ".crdownload", "~"} {
		if strings.HasSuffix(base, suffix) {
			return false
		}
	}
	return base[0] != '.' && base[0] != '_' && !strings.HasPrefix(base, "~$") &&
		!strings.EqualFold(base, "Thumbs.db") && !strings.EqualFold(base, "desktop.ini")
}

// List returns the files that keep admits, at any depth and sorted by name, as they were between two commits.
// A folder that does not exist has none.
func (f Folder) List(ctx context.Context, keep Filter) ([]File, error) {
	// The commits of a partition's folder are those of its table.
	top, prefix := f, ""
	for strings.Contains(path.Base(top.Path), "=") {
		top.Path, prefix = path.Dir(top.Path), path.Join(path.Base(top.Path), prefix)
	}
	l := &lister{ctx: ctx, root: f, keep: keep}
	if prefix != "" {
		if last, err := top.log().last(ctx); err == nil && last > 0 {
			return l.sorted(l.consistent(top, prefix+"/", ""))
		}
	}
	return l.sorted(l.consistent(f, "", ""))
}

type lister struct {
	ctx  context.Context
	root Folder
	keep Filter
}

func (l *lister) sorted(files []File, err error) ([]File, error) {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, err
}

// consistent lists the folder name of the root until no commit of owner intervenes. That folder's
// path within owner is prefix.
func (l *lister) consistent(owner Folder, prefix, name string) ([]File, error) {
	for {
		before, m, err := owner.pending(l.ctx)
		if err != nil {
			return nil, err
		}
		files, err := l.walk(name, nil, true)
		if err == nil && m != nil {
			files, err = l.apply(files, owner, m, prefix, name)
		}
		after, lastErr := owner.log().last(l.ctx)
		if after == before || lastErr != nil {
			return files, errors.Join(err, lastErr)
		}
		if files, ok := l.reconcile(files, err == nil, owner, before, after, prefix, name); ok {
			return files, nil
		}
	}
}

// walk appends the files of one folder. Unless it is the top, a folder with commits is listed by its own.
func (l *lister) walk(name string, files []File, top bool) ([]File, error) {
	if strings.Count(name, "/") >= maxDepth {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "%s has folders nested more than %d deep", l.root.Path, maxDepth)
	}
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := l.root.System.List(l.ctx, l.root.join(name))
	if err != nil {
		return files, fs.IgnoreMissing(err)
	}
	if !top && slices.ContainsFunc(entries, func(e fs.Entry) bool { return e.Name == metadataFolder }) {
		nested, err := l.consistent(Folder{l.root.System, l.root.join(name)}, "", name)
		return append(files, nested...), err
	}
	for _, entry := range entries {
		entry.Name = path.Join(name, entry.Name)
		switch {
		case !l.keep(entry.Name, entry.Folder):
		case entry.Folder:
			if files, err = l.walk(entry.Name, files, false); err != nil {
				return nil, err
			}
		default:
			files = append(files, fileAt(l.root.System, l.root.join(entry.Name), entry))
		}
	}
	return files, nil
}

// apply returns files as they will be once m is finished.
func (l *lister) apply(files []File, owner Folder, m *manifest, prefix, folder string) ([]File, error) {
	hidden := map[string]bool{}
	for _, removed := range m.Remove {
		if rest, inside := strings.CutPrefix(removed, prefix); inside {
			hidden[path.Join(folder, rest)] = true
		}
	}
	var added []File
	for _, file := range m.Add {
		rest, inside := strings.CutPrefix(file.To, prefix)
		name := path.Join(folder, rest)
		if !inside || !l.reaches(name) {
			continue
		}
		staged := owner.join(metadataFolder, m.Staging, file.From)
		entry, err := owner.System.Stat(l.ctx, staged)
		if errors.Is(err, fs.ErrNotExist) {
			entry, err = owner.System.Stat(l.ctx, l.root.join(name))
		}
		if errors.Is(err, fs.ErrNotExist) && m.Whole {
			entry, err = owner.System.Stat(l.ctx, retiredPath(l.root.join(name)))
		}
		if err != nil {
			return nil, fmt.Errorf("a committed file is missing: %w", err)
		}
		entry.Name, hidden[name] = name, true
		added = append(added, fileAt(owner.System, l.root.join(name), entry))
		added[len(added)-1].staged = staged
	}
	return append(slices.DeleteFunc(files, func(f File) bool { return hidden[f.Name] }), added...), nil
}

// reaches reports whether a walk would list the file.
func (l *lister) reaches(name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if !l.keep(folder, true) {
			return false
		}
	}
	return l.keep(name, false)
}
