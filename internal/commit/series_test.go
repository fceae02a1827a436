package commit

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/fs"
)

func putBatch(ctx context.Context, s *Series, batch int64, replace bool, content string) error {
	w, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	defer w.Close(ctx)
	file, part, err := w.Create(ctx, "p=1", ".txt")
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return s.Commit(ctx, w, []Part{part}, batch, replace)
}

// watched is a disk that tells of each listing.
type watched struct {
	fs.Local
	listing func(folder string)
}

func (w watched) List(ctx context.Context, folder string) ([]fs.Entry, error) {
	w.listing(folder)
	return w.Local.List(ctx, folder)
}

func newSeries(t *testing.T, folder Folder) *Series {
	t.Helper()
	s, err := folder.Series(t.Context(), "stream")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSeriesListsNothing(t *testing.T) {
	for _, replace := range []bool{false, true} {
		listings := 0
		folder := Folder{watched{listing: func(string) { listings++ }}, filepath.ToSlash(t.TempDir())}
		s := newSeries(t, folder)
		for batch := range int64(4) {
			listings = 0
			if err := putBatch(t.Context(), s, batch, replace, "x"); err != nil || batch > 0 && listings > 0 {
				t.Errorf("batch %d made %d listings, %v", batch, listings, err)
			}
		}
	}
}

func TestSeriesBesideOtherWriters(t *testing.T) {
	ctx := t.Context()
	folder := Folder{fs.Local{}, filepath.ToSlash(t.TempDir())}
	s := newSeries(t, folder)
	err := errors.Join(putBatch(ctx, s, 0, false, "a"), put(ctx, folder, false, "b", "p=1"), putBatch(ctx, s, 7, false, "c"), put(ctx, folder, false, "d", "p=1"))
	twin := newSeries(t, folder)
	if got := contents(t, folder.Path); got != "a b c d" || twin.Last() != 7 || err != nil {
		t.Errorf("the folder has %q up to batch %d, %v", got, twin.Last(), err)
	}
	if err := putBatch(ctx, twin, 8, true, "e"); err != nil || putBatch(ctx, s, 8, false, "f") == nil || contents(t, folder.Path) != "e" {
		t.Errorf("two runs of one series left %q, %v", contents(t, folder.Path), err)
	}
}

// TestReaderOfAFasterSeries has a batch committed during each listing, and two more before the files are read.
func TestReaderOfAFasterSeries(t *testing.T) {
	for _, replace := range []bool{false, true} {
		ctx := t.Context()
		path := filepath.ToSlash(t.TempDir())
		s := newSeries(t, Folder{fs.Local{}, path})
		next := func(string) {
			if err := putBatch(ctx, s, s.Last()+1, replace, string(rune('a'+s.Last()+1))); err != nil || s.Last() > 20 {
				t.Fatalf("at batch %d: %v", s.Last(), err)
			}
		}
		files, err := Folder{watched{listing: next}, path}.List(ctx, IsData)
		next("")
		next("")
		var read string
		for _, file := range files {
			reader, err := file.Open(ctx)
			if err != nil {
				t.Fatal(err)
			}
			data, err := io.ReadAll(io.NewSectionReader(reader, 0, file.Size))
			read += string(data)
			if errors.Join(err, reader.Close()) != nil {
				t.Fatal(err)
			}
		}
		if err != nil || read == "" || replace && len(read) != 1 || !replace && !strings.HasPrefix("abcdefghij", read) {
			t.Errorf("the reader saw %q, %v", read, err)
		}
	}
}
