package decimal

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAppendInt64(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []int64{0, 1, -1, 1e8 - 1, 1e8, 1e16 - 1, 1e16, math.MinInt64, math.MaxInt64}
	for range 20000 {
		values = append(values, int64(random.Uint64())>>random.IntN(64))
	}
	for _, x := range values {
		for scale := range 10 {
			if got, want := string(AppendInt64([]byte("x"), x, scale)), "x"+Format(FromInt64(x), scale); got != want {
				t.Fatalf("%d at scale %d is %s, want %s", x, scale, got, want)
			}
		}
	}
}
