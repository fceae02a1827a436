package main

import (
	"bufio"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql/gosql/rdd"
)

func writeText(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "text.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRun(t *testing.T) {
	path := writeText(t, strings.Repeat("one fish  two fish\n\nred\tfish, one\n", 10000))
	var out strings.Builder
	if err := run(t.Context(), "local[2]", path, &out); err != nil {
		t.Fatal(err)
	}
	if want := "fish\t20000\none\t20000\nfish,\t10000\nred\t10000\ntwo\t10000\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestItCanRunElsewhere(t *testing.T) {
	c, err := rdd.NewContext(rdd.Config{})
	if err != nil {
		t.Fatal(err)
	}
	if err := countWords(rdd.TextFile(c, writeText(t, ""))).CheckPortable(); err != nil {
		t.Error(err)
	}
}

// zipfText returns lines of twelve words, drawn by Zipf's law from 100,000 words of 2 to 11 letters.
func zipfText(size int) string {
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := make([][]byte, 100_000)
	for i := range vocabulary {
		for range 2 + random.IntN(10) {
			vocabulary[i] = append(vocabulary[i], byte('a'+random.IntN(26)))
		}
	}
	zipf := rand.NewZipf(random, 1.05, 1, uint64(len(vocabulary)-1))
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		text.Write(vocabulary[zipf.Uint64()])
		text.WriteByte("           \n"[n%12])
	}
	return text.String()
}

// plainLoop is what a Go programmer would write without gosql.
func plainLoop(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	counts := map[string]int{}
	scanner := bufio.NewScanner(file)
	for scanner.Scan() {
		for word := range strings.FieldsSeq(scanner.Text()) {
			counts[word]++
		}
	}
	return scanner.Err()
}

func BenchmarkWordCount(b *testing.B) {
	const size = 1 << 30
	path := writeText(b, zipfText(size))
	measure := func(name string, count func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				if err := count(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("plain", func() error { return plainLoop(path) })
	measure("rdd", func() error { return run(b.Context(), "local[2]", path, io.Discard) })
}
