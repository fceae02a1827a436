package commit

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

var errCrashed = errors.New("crashed")

// crashing is a disk on which every change fails from some point on, as for a process that has died.
type crashing struct {
	fs.Local
	changesLeft *int
}

func (c crashing) change(do func() error) error {
	*c.changesLeft--
	if *c.changesLeft < 0 {
		return errCrashed
	}
	return do()
}

func (c crashing) Create(ctx context.Context, path string) (file io.WriteCloser, err error) {
	err = c.change(func() error {
		file, err = c.Local.Create(ctx, path)
		return err
	})
	return file, err
}

func (c crashing) CreateIfAbsent(ctx context.Context, path string, data []byte) error {
	return c.change(func() error { return c.Local.CreateIfAbsent(ctx, path, data) })
}

func (c crashing) Rename(ctx context.Context, from, to string) error {
	return c.change(func() error { return c.Local.Rename(ctx, from, to) })
}

func (c crashing) Remove(ctx context.Context, path string) error {
	return c.change(func() error { return c.Local.Remove(ctx, path) })
}

func (c crashing) RemoveAll(ctx context.Context, path string) error {
	return c.change(func() error { return c.Local.RemoveAll(ctx, path) })
}

// put commits a file with the given content to each partition.
func put(ctx context.Context, folder Folder, replace bool, content string, partitions ...string) error {
	seen, err := folder.Snapshot(ctx)
	if err != nil {
		return err
	}
	w, err := folder.Begin(ctx)
	if err != nil {
		return err
	}
	defer w.Close(ctx)
	var parts []Part
	for _, partition := range partitions {
		file, part, err := w.Create(ctx, partition, ".txt")
		if err != nil {
			return err
		}
		_, err = io.WriteString(file, content)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		parts = append(parts, part)
	}
	if !replace {
		return w.Commit(ctx, parts, nil)
	}
	return w.Commit(ctx, parts, &Replacement{Seen: seen})
}

// contents returns what a reader finds at a location.
func contents(t *testing.T, location string) string {
	t.Helper()
	files, err := Find(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, file := range files {
		reader, err := file.Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(io.NewSectionReader(reader, 0, file.Size))
		if err := errors.Join(err, reader.Close()); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	return strings.Join(texts, " ")
}

func TestCrashAtEveryStep(t *testing.T) {
	outcomes := map[string]bool{}
	for step, crashed := 0, true; crashed; step++ {
		parent := t.TempDir()
		folder := Folder{fs.Local{}, parent + "/t"}
		if err := put(t.Context(), folder, false, "old", "p=1", "p=2"); err != nil {
			t.Fatal(err)
		}
		changesLeft := step
		crashed = put(t.Context(), Folder{crashing{changesLeft: &changesLeft}, folder.Path}, true, "new", "p=2", "p=3", "p=3") != nil
		got := contents(t, folder.Path)
		outcomes[got] = true
		if got != "new new new" && (got != "old old" || !crashed) {
			t.Fatalf("after %d changes a reader sees %q", step, got)
		}
		for location, want := range map[string]string{parent: got, parent + "/*/p=*/*.txt": got, folder.Path + "/p=[2]": got[:3]} {
			if through := contents(t, location); through != want {
				t.Errorf("after %d changes %s has %q, not %q", step, location, through, want)
			}
		}
		if err := put(t.Context(), folder, false, "next", "p=4"); err != nil {
			t.Fatal(err)
		}
		if plain := plainContents(t, folder.Path); plain != got+" next" {
			t.Errorf("after %d changes and another write, other engines see %q, not %q", step, plain, got+" next")
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the crashes gave only %v", outcomes)
	}
}

// plainContents returns the text of every file but the manifests.
func plainContents(t *testing.T, folder string) string {
	t.Helper()
	paths, err := filepath.Glob(folder + "/*/*")
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".json") }) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	return strings.Join(texts, " ")
}

// caseless is a disk that seems to find a file by any letter case of its name.
type caseless struct {
	fs.Local
}

func (c caseless) Stat(ctx context.Context, path string) (fs.Entry, error) {
	folder, name := filepath.Split(path)
	return c.Local.Stat(ctx, folder+strings.Replace(name, strings.ToUpper(markerName), markerName, 1))
}

func TestPartitionsThatWouldShareAFolder(t *testing.T) {
	folder := Folder{caseless{}, filepath.ToSlash(t.TempDir()) + "/t"}
	if err := put(t.Context(), folder, false, "old", "p=é/q=a", "p=b/q=A"); err != nil {
		t.Fatal(err)
	}
	for _, partitions := range [][]string{{"p=c/q=1", "p=C/q=2"}, {"p=é/q=A"}, {"p=e\u0301/q=a"}} {
		if err := put(t.Context(), folder, false, "new", partitions...); sqlerr.ClassOf(err) != "INVALID_PARTITION_VALUE" {
			t.Errorf("%q gave %v", partitions, err)
		}
	}
	if got := contents(t, folder.Path); got != "old old" {
		t.Errorf("the folder has %q", got)
	}
}
