package rdd

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/sqlerr"
)

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(t *testing.T, text string) string {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	must(w.Write([]byte(text)))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestTextFileReadsFilesAsPeopleSaveThem(t *testing.T) {
	c := newTestContext(t, Config{Master: "local[3]"})
	var lines []string
	for i := range 20000 {
		lines = append(lines, strings.Repeat("é"+strconv.Itoa(i), i%5))
	}
	lines[777] = strings.Repeat("long", 60000)
	text := strings.Join(lines, "\n")
	for name, content := range map[string]string{
		"plain":    text,
		"ended":    text + "\n",
		"windows":  "\uFEFF" + strings.ReplaceAll(text+"\n", "\n", "\r\n"),
		"mac":      strings.ReplaceAll(text+"\n", "\n", "\r"),
		"utf16":    must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"text.GZ":  gzipped(t, "\uFEFF"+text),
		"text.zst": string(must(zstd.NewWriter(nil)).EncodeAll([]byte(text), nil)),
	} {
		if got := collect(t, TextFile(c, writeFile(t, t.TempDir(), name, content))); !slices.Equal(got, lines) {
			t.Errorf("%s: got %d lines, which differ", name, len(got))
		}
	}
}

func TestEveryCutOfAFileKeepsEachLineOnce(t *testing.T) {
	c := newTestContext(t, Config{})
	const text = "\uFEFFa\n\nbc\r\nd\re\n"
	file := must(commit.Find(t.Context(), writeFile(t, t.TempDir(), "f", text)))[0]
	for cut := range int64(len(text) + 1) {
		bounds := []int64{0, cut, file.Size}
		halves := New(c, "halves", 2, func(task *Task, p int, emit func(string) error) error {
			return readText(task, file, bounds[p], bounds[p+1], emit)
		})
		wantEqual(t, collect(t, halves), []string{"a", "", "bc", "d", "e"})
	}
}

func TestTextFileOfSeveralFiles(t *testing.T) {
	c := newTestContext(t, Config{})
	dir := t.TempDir()
	for name, content := range map[string]string{"a.log": "1\n2", "b.log": "", "c.txt": "3\n", "_SUCCESS": "no"} {
		writeFile(t, dir, name, content)
	}
	wantEqual(t, collect(t, TextFile(c, dir)), []string{"1", "2", "3"})
	wantEqual(t, collect(t, TextFile(c, filepath.Join(dir, "*.log"))), []string{"1", "2"})
	wantEqual(t, collect(t, TextFile(c, filepath.Join(dir, "b.log"))), nil)
}

func TestBadTextFilesAreNamed(t *testing.T) {
	c := newTestContext(t, Config{})
	dir := t.TempDir()
	changed := TextFile(c, writeFile(t, dir, "changed", "a\n"))
	writeFile(t, dir, "changed", "a\nb\n")
	packed := gzipped(t, strings.Repeat("line\n", 1000))
	for name, r := range map[string]*RDD[string]{
		"changed": changed,
		"missing": TextFile(c, filepath.Join(dir, "missing")),
		"cut.gz":  TextFile(c, writeFile(t, dir, "cut.gz", packed[:len(packed)-10])),
		"a.zip":   TextFile(c, writeFile(t, dir, "a.zip", "PK")),
	} {
		if _, err := r.Count(t.Context()); !strings.Contains(fmt.Sprint(err), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSaveAsTextFileIsAllOrNothing(t *testing.T) {
	c := newTestContext(t, Config{})
	dir := filepath.Join(t.TempDir(), "out")
	failing := func(failure error) *RDD[int] {
		return Pipe(counting(c, 12, 3), "failing", func(task *Task, in Input[int], emit func(int) error) error {
			if err := in(emit); err != nil || task.Attempt() > 0 || task.Partition() != 5 {
				return err
			}
			return failure
		})
	}
	wantClass(t, failing(sqlerr.New("BROKEN", "broken")).SaveAsTextFile(t.Context(), dir), "BROKEN")
	wantEqual(t, must(filepath.Glob(filepath.Join(dir, "part-*"))), nil)
	wantEqual(t, failing(errFlaky).SaveAsTextFile(t.Context(), dir), nil)
	wantClass(t, counting(c, 1, 1).SaveAsTextFile(t.Context(), dir), "PATH_ALREADY_EXISTS")
	wantEqual(t, collect(t, TextFile(c, dir)), collect(t, Map(counting(c, 1, 36), strconv.Itoa)))
}
