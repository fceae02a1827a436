package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/internal/cpu"
)

var arithmeticLengths = []int{0, 1, 15, 16, 17, 100, 2048}

func randomNumbers[T Number](r *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(int64(r.Uint64()) | 1)
	}
	return values
}

func checkArithmetic[T Number](t *testing.T, last Operator) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range arithmeticLengths {
		a, b := randomNumbers[T](r, n), randomNumbers[T](r, n)
		for op := Add; op <= last; op++ {
			want := make([]T, n)
			for i := range want {
				want[i] = [...]T{a[i] + b[i], a[i] - b[i], a[i] * b[i], a[i] / b[i]}[op]
			}
			cpu.Each(func(level cpu.Level) {
				got := make([]T, n)
				Arithmetic(op, got, a, b)
				if !slices.Equal(got, want) {
					t.Errorf("operator %d on %d of %T is wrong at level %d", op, n, a, level)
				}
			})
		}
	}
}

func TestArithmetic(t *testing.T) {
	checkArithmetic[int32](t, Multiply)
	checkArithmetic[int64](t, Multiply)
	checkArithmetic[float32](t, Divide)
	checkArithmetic[float64](t, Divide)
}

func TestAffine(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	cpu.Each(func(level cpu.Level) {
		for _, n := range arithmeticLengths {
			in := randomNumbers[int64](r, n)
			out := make([]int64, n)
			factor, offset := int64(r.Uint64()), int64(r.Uint64())
			Affine(out, in, factor, offset)
			for i, x := range in {
				if out[i] != x*factor+offset {
					t.Fatalf("element %d of %d is wrong at level %d", i, n, level)
				}
			}
		}
	})
}

func checkSums[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, n := range arithmeticLengths {
		for count := 1; count <= FewGroups; count++ {
			values := randomNumbers[T](r, n)
			groups := make([]int32, n)
			var want [FewGroups]int64
			var total int64
			for i, x := range values {
				groups[i] = int32(r.IntN(count))
				want[groups[i]] += int64(x)
				total += int64(x)
			}
			cpu.Each(func(level cpu.Level) {
				var got [FewGroups]int64
				SumByGroup(&got, count, groups, values)
				if got != want || Sum(values) != total {
					t.Errorf("sums of %d of %T in %d groups are wrong at level %d", n, values, count, level)
				}
			})
		}
	}
}

func TestSums(t *testing.T) {
	checkSums[int32](t)
	checkSums[int64](t)
}
