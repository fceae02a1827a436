package simd

import (
	"slices"
	"testing"

	"github.com/gosql/gosql/internal/cpu"
)

func TestWiden(t *testing.T) {
	var in []int32
	var want []int64
	for i := range int32(40) {
		in, want = append(in, i*123_456_789), append(want, int64(i*123_456_789))
		cpu.Each(func(level cpu.Level) {
			got := make([]int64, len(in))
			Widen(got, in)
			if !slices.Equal(got, want) {
				t.Fatalf("level %d: got %v, want %v", level, got, want)
			}
		})
	}
}
