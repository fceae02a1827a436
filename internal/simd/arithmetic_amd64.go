//go:build !purego

package simd

import (
	"unsafe"

	"github.com/gosql/gosql/internal/cpu"
)

// Each function here does a multiple of arithmeticStep leading elements, and returns how many.
const arithmeticStep = 16

// The assembly picks its loop by an [Operator] plus one of these.
const (
	lanesInt32 = iota * 4
	lanesInt64
	lanesFloat32
	lanesFloat64
)

func arithmeticSteps(n int) int {
	if cpu.Active == cpu.Portable {
		return 0
	}
	return n &^ (arithmeticStep - 1)
}

func arithmeticBulk[T Number](op Operator, out, a, b []T) int {
	n := arithmeticSteps(len(out))
	if n == 0 {
		return 0
	}
	loop := int(op)
	switch any(out[0]).(type) {
	case int32:
		loop += lanesInt32
	case int64:
		loop += lanesInt64
	case float32:
		loop += lanesFloat32
	case float64:
		loop += lanesFloat64
	}
	size := n * int(unsafe.Sizeof(out[0]))
	if cpu.Active == cpu.AVX512 {
		arithmeticAVX512(loop, unsafe.Pointer(&out[0]), unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), size)
	} else {
		arithmeticAVX2(loop, unsafe.Pointer(&out[0]), unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), size)
	}
	return n
}

func affineBulk(out, in []int64, factor, offset int64) int {
	n := arithmeticSteps(len(out))
	switch {
	case n == 0:
	case cpu.Active == cpu.AVX512:
		affineAVX512(&out[0], &in[0], n, factor, offset)
	default:
		affineAVX2(&out[0], &in[0], n, factor, offset)
	}
	return n
}

func sumBulk[T Integer](values []T) (sum int64, done int) {
	n := arithmeticSteps(len(values))
	if n == 0 {
		return 0, 0
	}
	return sumAVX2(unsafe.Pointer(&values[0]), n, int(unsafe.Sizeof(values[0]))), n
}

func sumByGroupBulk[T Integer](sums *[FewGroups]int64, count int, groups []int32, values []T) int {
	// A pass takes four groups, and only so many passes beat the portable loop.
	n := arithmeticSteps(len(groups))
	if n == 0 || cpu.Active == cpu.AVX2 && count > 4 {
		return 0
	}
	for first := 0; first < count; first += 4 {
		if cpu.Active == cpu.AVX512 {
			sumFourGroupsAVX512(&sums[first], first, &groups[0], unsafe.Pointer(&values[0]), n, int(unsafe.Sizeof(values[0])))
		} else {
			sumFourGroupsAVX2(&sums[first], first, &groups[0], unsafe.Pointer(&values[0]), n, int(unsafe.Sizeof(values[0])))
		}
	}
	return n
}

//go:noescape
func arithmeticAVX2(loop int, out, a, b unsafe.Pointer, size int)

//go:noescape
func arithmeticAVX512(loop int, out, a, b unsafe.Pointer, size int)

//go:noescape
func affineAVX2(out, in *int64, n int, factor, offset int64)

//go:noescape
func affineAVX512(out, in *int64, n int, factor, offset int64)

//go:noescape
func sumAVX2(values unsafe.Pointer, n, width int) int64

//go:noescape
func sumFourGroupsAVX2(sums *int64, first int, groups *int32, values unsafe.Pointer, n, width int)

//go:noescape
func sumFourGroupsAVX512(sums *int64, first int, groups *int32, values unsafe.Pointer, n, width int)
