package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/internal/cpu"
)

// eachShape runs check at every level, on lengths around the steps of the kernels.
func eachShape(check func(random *rand.Rand, n int)) {
	cpu.Each(func(cpu.Level) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			check(random, 1+random.IntN(300))
		}
	})
}

func drawn[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func checkGather[T byte | int32 | int64](t *testing.T) {
	eachShape(func(random *rand.Rand, n int) {
		in := drawn(1+random.IntN(1<<random.IntN(10)), func() T { return T(random.Uint64()) })
		rows := drawn(n, func() int32 { return random.Int32N(int32(len(in))) })
		if n%2 == 0 {
			slices.Sort(rows)
		}
		out := make([]T, n)
		Gather(out, in, rows)
		for i, row := range rows {
			if out[i] != in[row] {
				t.Fatalf("level %d: element %d is %v, want %v", cpu.Active, i, out[i], in[row])
			}
		}
	})
}

func TestGather(t *testing.T) {
	checkGather[byte](t)
	checkGather[int32](t)
	checkGather[int64](t)
}

func TestGatherRefusesRowOutOfRange(t *testing.T) {
	cpu.Each(func(level cpu.Level) {
		defer func() {
			if recover() == nil {
				t.Errorf("level %d: no panic", level)
			}
		}()
		rows := make([]int32, 64)
		rows[20] = 100
		Gather(make([]int64, 64), make([]int64, 100), rows)
	})
}

func checkIntegerKernels[T Integer](t *testing.T) {
	eachShape(func(random *rand.Rand, n int) {
		values := drawn(n, func() T { return T(random.Uint64()) })
		if lo, hi := MinMax(values); lo != slices.Min(values) || hi != slices.Max(values) {
			t.Fatalf("level %d: MinMax of %v is %d, %d", cpu.Active, values, lo, hi)
		}
		const lo = -50
		size := 1 + random.IntN(1<<random.IntN(13))
		bitmap, ranks := make([]uint64, size/64+1), make([]int32, size/64+1)
		want := map[T]int32{}
		for bit := range size {
			if bit%64 == 0 {
				ranks[bit/64] = int32(len(want))
			}
			if random.IntN(2) == 0 {
				bitmap[bit/64] |= 1 << (bit % 64)
				want[T(lo+bit)] = int32(len(want)) + 1
			}
		}
		values = append(drawn(n, func() T { return T(lo - 5 + random.IntN(size+10)) }), values[0])
		if n%2 == 0 {
			slices.Sort(values)
		}
		flags, ids := make([]bool, n+1), make([]int32, n+1)
		InBitmap(flags, values, bitmap, lo, uint64(size))
		Rank(ids, values, bitmap, ranks, lo, uint64(size))
		for i, x := range values {
			if flags[i] != (want[x] > 0) || ids[i] != want[x]-1 {
				t.Fatalf("level %d: %d gives %v and rank %d, want rank %d", cpu.Active, x, flags[i], ids[i], want[x]-1)
			}
		}
	})
}

func TestMinMaxAndBitmaps(t *testing.T) {
	checkIntegerKernels[int32](t)
	checkIntegerKernels[int64](t)
}

func TestSelectAndKeep(t *testing.T) {
	eachShape(func(random *rand.Rand, n int) {
		share := random.Float64()
		draw := func() bool { return random.Float64() < share }
		flags := drawn(n, draw)
		others := drawn(n, draw)
		bitmap := drawn(n/64+1, random.Uint64)
		var want []int32
		for i := range n {
			if flags[i] && !others[i] && bitmap[i/64]>>(i%64)&1 != 0 {
				want = append(want, int32(i))
			}
		}
		KeepIf(flags, others, false)
		KeepIfSet(flags, bitmap)
		if got := Select(make([]int32, n), flags); !slices.Equal(got, want) {
			t.Fatalf("level %d: got %v, want %v", cpu.Active, got, want)
		}
	})
}

func TestNarrowAndAddScaled(t *testing.T) {
	eachShape(func(random *rand.Rand, n int) {
		wide := drawn(n, random.Int64)
		narrow := make([]int32, n)
		sums := Iota(nil, n)
		Narrow(narrow, wide)
		AddScaled(sums, narrow, 7, -3)
		for i, sum := range sums {
			if want := int32(i) + int32(wide[i])*7 - 3; sum != want {
				t.Fatalf("level %d: element %d is %d, want %d", cpu.Active, i, sum, want)
			}
		}
	})
}
