package simd

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gosql/gosql/internal/cpu"
)

// checkComparisons runs three kernels on columns drawn from edges, and checks each flag against order.
func checkComparisons[T cmp.Ordered](t *testing.T, edges []T, order func(x, y T) int,
	inRange func([]bool, []T, T, T, bool), greater, equal func([]bool, []T, []T, bool)) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() T { return edges[random.IntN(len(edges))] }
	cpu.Each(func(level cpu.Level) {
		for n := range 200 {
			a := make([]T, n)
			b := make([]T, n)
			out := make([]bool, n)
			for i := range n {
				a[i], b[i] = pick(), pick()
			}
			lo := pick()
			hi := pick()
			negate := random.IntN(2) == 0
			check := func(name string, want func(i int) bool) {
				for i, got := range out {
					if got != (want(i) != negate) {
						t.Fatalf("%s, level %d: got %v for %v, %v in [%v, %v], negate %v", name, level, got, a[i], b[i], lo, hi, negate)
					}
				}
			}
			inRange(out, a, lo, hi, negate)
			check("in range", func(i int) bool { return lo <= a[i] && a[i] <= hi })
			greater(out, a, b, negate)
			check("greater", func(i int) bool { return order(a[i], b[i]) > 0 })
			equal(out, a, b, negate)
			check("equal", func(i int) bool { return order(a[i], b[i]) == 0 })
		}
	})
}

func TestComparisons(t *testing.T) {
	checkComparisons(t, []int32{math.MinInt32, -7, -1, 0, 1, 9, math.MaxInt32}, cmp.Compare, InRange, Greater, Equal)
	checkComparisons(t, []int64{math.MinInt64, -1 << 32, -1, 0, 1, 1 << 32, math.MaxInt64}, cmp.Compare, InRange, Greater, Equal)
	floats := []float64{math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 5e-324, 2, math.Inf(1), math.NaN()}
	nanGreatest := func(x, y float64) int { return cmp.Compare(-y, -x) }
	checkComparisons(t, floats, nanGreatest, InRangeFloats, GreaterFloats, EqualFloats)
}
