//go:build !purego

package bitpack

import (
	"unsafe"

	"github.com/gosql/gosql/internal/cpu"
)

// The functions here do the bulk of a slice, and return how far they got. Their callers do the rest.

const (
	// maxVectorWidth is the widest value that four bytes hold at any bit offset.
	maxVectorWidth = 25
	// overread is how far past the start of a group of eight values the kernels load.
	overread = 32
)

func unpackGroups(dst []int32, src []byte, width int) (done int, greatest uint32) {
	if cpu.Active < cpu.AVX2 || width == 0 || width > maxVectorWidth {
		return 0, 0
	}
	groups := len(dst) >> 3
	if groups*width+overread > len(src) {
		groups = (len(src) - overread) / width
	}
	if groups <= 0 {
		return 0, 0
	}
	return groups << 3, unpackAVX2(&dst[0], &src[0], groups, width)
}

// decodeRuns decodes the whole runs that fit dst.
func decodeRuns(dst []int32, src []byte, width int) (done, used int, greatest uint32) {
	if cpu.Active < cpu.AVX2 || width == 0 || width > maxVectorWidth || len(src) <= overread {
		return 0, 0, 0
	}
	return runsAVX2(&dst[0], &src[0], len(dst), width, len(src)-overread)
}

func lookupBulk[T int32 | int64](out []T, table *Table, codes []int32) int {
	n := len(codes) &^ 15
	wide := unsafe.Sizeof(T(0)) == 8
	switch {
	case n > 0 && cpu.Active >= cpu.AVX512:
		lookupAVX512(unsafe.Pointer(&out[0]), &table.Entries, &codes[0], n, wide)
	case n > 0 && cpu.Active >= cpu.AVX2 && table.Len <= 16:
		lookupAVX2(unsafe.Pointer(&out[0]), &table.Entries, &codes[0], n, wide)
	default:
		return 0
	}
	return n
}

func ranksBulk(out []int32, bitmap []uint64) (done int, rank int32) {
	n := len(out) &^ 15
	if n == 0 || cpu.Active < cpu.AVX2 {
		return 0, 0
	}
	_ = bitmap[(n-1)>>6]
	if cpu.Active >= cpu.AVX512 {
		return n, ranksAVX512(&out[0], &bitmap[0], n)
	}
	return n, ranksAVX2(&out[0], &bitmap[0], n)
}

//go:noescape
func unpackAVX2(dst *int32, src *byte, groups, width int) uint32

//go:noescape
func runsAVX2(dst *int32, src *byte, n, width, size int) (done, used int, greatest uint32)

//go:noescape
func lookupAVX512(out unsafe.Pointer, table *[TableSize]int32, codes *int32, n int, wide bool)

//go:noescape
func lookupAVX2(out unsafe.Pointer, table *[TableSize]int32, codes *int32, n int, wide bool)

//go:noescape
func ranksAVX512(out *int32, bitmap *uint64, n int) int32

//go:noescape
func ranksAVX2(out *int32, bitmap *uint64, n int) int32
