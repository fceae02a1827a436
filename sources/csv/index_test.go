package csv

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/cpu"
)

func TestSpansMatchTheirTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		rows := 1 + random.IntN(40)
		width := 1 + random.IntN(5)
		ends := []int32{-1}
		var text []byte
		for range rows * width {
			text = append(text, "abc"[:random.IntN(4)]...)
			ends = append(ends, int32(len(text)))
			text = append(text, ',')
		}
		text[random.IntN(len(text))] = '"'
		ends = ends[random.IntN(width):]
		for _, quote := range []byte{0, '"'} {
			want := make([]columnar.Span, rows)
			wantQuoted := spansPortable(want, ends, width, text, quote)
			cpu.Each(func(level cpu.Level) {
				got := make([]columnar.Span, rows)
				if quoted := spans(got, ends, width, text, quote); quoted != wantQuoted || !slices.Equal(got, want) {
					t.Fatalf("level %d, %q: got %v %v, want %v %v", level, text, got, quoted, want, wantQuoted)
				}
			})
		}
	}
}
