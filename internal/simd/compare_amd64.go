//go:build !purego

package simd

import (
	"math"
	"unsafe"

	"github.com/gosql/gosql/internal/cpu"
)

// compareStep is how many rows the comparison kernels take at a time.
const compareStep = 16

// A rangeKernel tests n rows against two constants, and a pairKernel against another column.
type (
	rangeKernel func(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)
	pairKernel  func(out *bool, n int, negate bool, a, b unsafe.Pointer)
)

// The bulk functions do as many whole steps as the processor allows, and return the rows done.

func inRangeBulk[T Integer](out []bool, in []T, lo, hi T, negate bool) int {
	// Moving lo to the least integer turns the test into one signed comparison.
	span := uint64(hi) - uint64(lo)
	if unsafe.Sizeof(lo) == 4 {
		return runRange(outside32AVX2, outside32AVX512, out, in, uint64(lo)+1<<31, span+1<<31, !negate)
	}
	return runRange(outside64AVX2, outside64AVX512, out, in, uint64(lo)+1<<63, span+1<<63, !negate)
}

func greaterBulk[T Integer](out []bool, a, b []T, negate bool) int {
	if unsafe.Sizeof(a[0]) == 4 {
		return runPair(greater32AVX2, greater32AVX512, out, a, b, negate)
	}
	return runPair(greater64AVX2, greater64AVX512, out, a, b, negate)
}

func equalBulk[T Integer](out []bool, a, b []T, negate bool) int {
	if unsafe.Sizeof(a[0]) == 4 {
		return runPair(equal32AVX2, equal32AVX512, out, a, b, negate)
	}
	return runPair(equal64AVX2, equal64AVX512, out, a, b, negate)
}

func inRangeFloatsBulk(out []bool, in []float64, lo, hi float64, negate bool) int {
	return runRange(withinFloatsAVX2, withinFloatsAVX512, out, in, math.Float64bits(lo), math.Float64bits(hi), negate)
}

func greaterFloatsBulk(out []bool, a, b []float64, negate bool) int {
	return runPair(greaterFloatsAVX2, greaterFloatsAVX512, out, a, b, negate)
}

func equalFloatsBulk(out []bool, a, b []float64, negate bool) int {
	return runPair(equalFloatsAVX2, equalFloatsAVX512, out, a, b, negate)
}

func runRange[T any](kernel, wide rangeKernel, out []bool, in []T, x, y uint64, negate bool) int {
	n := len(out) &^ (compareStep - 1)
	if n == 0 || cpu.Active == cpu.Portable {
		return 0
	}
	if cpu.Active == cpu.AVX512 {
		kernel = wide
	}
	kernel(&out[0], n, negate, unsafe.Pointer(&in[0]), x, y)
	return n
}

func runPair[T any](kernel, wide pairKernel, out []bool, a, b []T, negate bool) int {
	n := len(out) &^ (compareStep - 1)
	if n == 0 || cpu.Active == cpu.Portable {
		return 0
	}
	if cpu.Active == cpu.AVX512 {
		kernel = wide
	}
	kernel(&out[0], n, negate, unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]))
	return n
}

//go:noescape
func outside32AVX2(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)

//go:noescape
func outside32AVX512(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)

//go:noescape
func outside64AVX2(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)

//go:noescape
func outside64AVX512(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)

//go:noescape
func withinFloatsAVX2(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)

//go:noescape
func withinFloatsAVX512(out *bool, n int, negate bool, in unsafe.Pointer, x, y uint64)

//go:noescape
func greater32AVX2(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func greater32AVX512(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func greater64AVX2(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func greater64AVX512(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func greaterFloatsAVX2(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func greaterFloatsAVX512(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func equal32AVX2(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func equal32AVX512(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func equal64AVX2(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func equal64AVX512(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func equalFloatsAVX2(out *bool, n int, negate bool, a, b unsafe.Pointer)

//go:noescape
func equalFloatsAVX512(out *bool, n int, negate bool, a, b unsafe.Pointer)
