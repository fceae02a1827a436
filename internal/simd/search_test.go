package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/cpu"
)

func randomText(random *rand.Rand, alphabet string, n int) []byte {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return text
}

func TestOccurrences(t *testing.T) {
	cpu.Each(func(level cpu.Level) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 300 {
			text := randomText(random, "ab\xe9", round*round/8)
			needle := randomText(random, "ab\xe9", 1+round%7)
			var want []int
			for i := range text {
				if bytes.HasPrefix(text[i:], needle) {
					want = append(want, i)
				}
			}
			if got := Occurrences(nil, text, needle); !slices.Equal(got, want) {
				t.Fatalf("level %d: %q in %q at %v, want %v", level, needle, text, got, want)
			}
		}
	})
}

func TestIsASCII(t *testing.T) {
	for n := range 100 {
		text := bytes.Repeat([]byte{0x7f}, n)
		if !IsASCII(text) {
			t.Fatalf("%d ASCII bytes were refused", n)
		}
		for i := range text {
			text[i] = 0x80
			if IsASCII(text) {
				t.Fatalf("byte %d of %d was missed", i, n)
			}
			text[i] = 0x7f
		}
	}
}

func TestFlipCase(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for n := range 200 {
		text := randomText(random, "@AZ[`az{\xc1\xe1", n)
		got := make([]byte, n)
		FlipCase(got, text, 'a')
		for i, c := range text {
			if c >= 'a' && c <= 'z' {
				c -= 'a' - 'A'
			}
			if got[i] != c {
				t.Fatalf("%q became %q", text, got)
			}
		}
	}
}

func TestCharIndex(t *testing.T) {
	cpu.Each(func(level cpu.Level) {
		random := rand.New(rand.NewPCG(5, 6))
		pieces := []string{"a", "é", "€", "😀", "abcdefgh", "\x80", "\xe2"}
		var index CharIndex
		for round := range 200 {
			var text []byte
			for range round * round / 16 {
				text = append(text, pieces[random.IntN(len(pieces)-round%2*2)]...)
			}
			if built := index.Build(text); built != (level != cpu.Portable) {
				t.Fatalf("level %d: built is %v", level, built)
			} else if !built {
				return
			}
			for from := range text {
				part := text[from:min(len(text), from+random.IntN(90))]
				got := index.Count(from, from+len(part))
				valid := utf8.Valid(part)
				if valid && got >= 0 && got != utf8.RuneCount(part) || got < 0 && round%2 == 1 && utf8.RuneStart(text[from]) {
					t.Fatalf("level %d: %q has %d characters", level, part, got)
				}
			}
		}
	})
}
