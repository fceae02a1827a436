package rdd

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func FuzzWords(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "word", " ", " ", "\t", "\r", "\x00", "\x08", "\x0e", "!", "\x7f", strings.Repeat("x", 31), "é", "\u00a0", "\xff"}
	for i := range 500 {
		var line strings.Builder
		for range random.IntN(70) {
			line.WriteString(pieces[random.IntN(len(pieces)-i%5)])
		}
		f.Add(line.String())
	}
	f.Fuzz(func(t *testing.T, line string) {
		if got, want := slices.Collect(Words(line)), strings.Fields(line); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
