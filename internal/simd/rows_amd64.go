//go:build !purego

package simd

import (
	"math"
	"unsafe"

	"github.com/gosql/gosql/internal/cpu"
)

// Each function here does a multiple of rowStep leading elements, and returns how many.
const rowStep = 16

func rowSteps(n int) int {
	if cpu.Active == cpu.Portable {
		return 0
	}
	return n &^ (rowStep - 1)
}

// gatherBulk stops short of a row that is out of range, and so leaves the panic to the portable loop.
func gatherBulk[T any](out, in []T, rows []int32) int {
	n := rowSteps(len(rows))
	if n == 0 || len(in) == 0 || len(in) > math.MaxInt32 {
		return 0
	}
	to, from := unsafe.Pointer(&out[0]), unsafe.Pointer(&in[0])
	switch width, wide := unsafe.Sizeof(in[0]), cpu.Active == cpu.AVX512; {
	case width == 1 && wide:
		return gather8AVX512(to, from, len(in), &rows[0], n)
	case width == 1:
		return gather8AVX2(to, from, len(in), &rows[0], n)
	case width == 4 && wide:
		return gather32AVX512(to, from, len(in), &rows[0], n)
	case width == 4:
		return gather32AVX2(to, from, len(in), &rows[0], n)
	case width == 8 && wide:
		return gather64AVX512(to, from, len(in), &rows[0], n)
	case width == 8:
		return gather64AVX2(to, from, len(in), &rows[0], n)
	default:
		return 0
	}
}

func minMaxBulk[T Integer](values []T) (lo, hi T, done int) {
	lo, hi, done = values[0], values[0], rowSteps(len(values))
	if done == 0 {
		return lo, hi, 0
	}
	var lanes [2][4]int64
	switch start := unsafe.Pointer(&values[0]); {
	case unsafe.Sizeof(lo) == 4:
		minMax32AVX2(&lanes, start, done)
	case cpu.Active == cpu.AVX512:
		minMax64AVX512(&lanes, start, done)
	default:
		minMax64AVX2(&lanes, start, done)
	}
	for _, x := range unsafe.Slice((*T)(unsafe.Pointer(&lanes)), unsafe.Sizeof(lanes)/unsafe.Sizeof(lo)) {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi, done
}

func selectBulk(rows []int32, flags []bool) (count, done int) {
	done = len(flags) &^ 63
	switch {
	case done == 0, cpu.Active == cpu.Portable:
		return 0, 0
	case cpu.Active == cpu.AVX512:
		return selectAVX512(&rows[0], &flags[0], done), done
	default:
		return selectAVX2(&rows[0], &flags[0], done), done
	}
}

func addScaledBulk(out, in []int32, scale, offset int32) int {
	n := rowSteps(len(out))
	if n > 0 {
		addScaledAVX2(&out[0], &in[0], n, scale, offset)
	}
	return n
}

func narrowBulk(out []int32, in []int64) int {
	n := rowSteps(len(out))
	if n > 0 {
		narrowAVX2(&out[0], &in[0], n)
	}
	return n
}

func inBitmapBulk[T Integer](flags []bool, values []T, bitmap []uint64, lo int64, size uint64) int {
	n := rowSteps(len(values))
	if n == 0 || size > math.MaxUint32 || size>>6 >= uint64(len(bitmap)) {
		return 0
	}
	start, width := unsafe.Pointer(&values[0]), int(unsafe.Sizeof(values[0]))
	if cpu.Active == cpu.AVX512 {
		inBitmapAVX512(&flags[0], start, width, n, &bitmap[0], 2*len(bitmap), lo, size)
	} else {
		inBitmapAVX2(&flags[0], start, width, n, &bitmap[0], 2*len(bitmap), lo, size)
	}
	return n
}

//go:noescape
func gather8AVX2(out, in unsafe.Pointer, size int, rows *int32, n int) int

//go:noescape
func gather8AVX512(out, in unsafe.Pointer, size int, rows *int32, n int) int

//go:noescape
func gather32AVX2(out, in unsafe.Pointer, size int, rows *int32, n int) int

//go:noescape
func gather32AVX512(out, in unsafe.Pointer, size int, rows *int32, n int) int

//go:noescape
func gather64AVX2(out, in unsafe.Pointer, size int, rows *int32, n int) int

//go:noescape
func gather64AVX512(out, in unsafe.Pointer, size int, rows *int32, n int) int

//go:noescape
func minMax32AVX2(lanes *[2][4]int64, values unsafe.Pointer, n int)

//go:noescape
func minMax64AVX2(lanes *[2][4]int64, values unsafe.Pointer, n int)

//go:noescape
func minMax64AVX512(lanes *[2][4]int64, values unsafe.Pointer, n int)

//go:noescape
func selectAVX2(rows *int32, flags *bool, n int) int

//go:noescape
func selectAVX512(rows *int32, flags *bool, n int) int

//go:noescape
func addScaledAVX2(out, in *int32, n int, scale, offset int32)

//go:noescape
func narrowAVX2(out *int32, in *int64, n int)

//go:noescape
func inBitmapAVX2(flags *bool, values unsafe.Pointer, width, n int, bitmap *uint64, halfWords int, lo int64, size uint64)

//go:noescape
func inBitmapAVX512(flags *bool, values unsafe.Pointer, width, n int, bitmap *uint64, halfWords int, lo int64, size uint64)
