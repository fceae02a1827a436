//go:build !purego

package jsontext

import "github.com/gosql/gosql/internal/cpu"

// classifyBlocks indexes len(stops) blocks of 64 bytes. It reports false if the processor cannot.
func classifyBlocks(stops, nonDigits []uint64, text []byte) bool {
	wanted := [...]byte{2, ' ' + 1, '\\', '0', 10}
	switch cpu.Active {
	case cpu.AVX512:
		classifyAVX512(&stops[0], &nonDigits[0], &text[0], len(stops), &wanted)
	case cpu.AVX2:
		classifyAVX2(&stops[0], &nonDigits[0], &text[0], len(stops), &wanted)
	default:
		return false
	}
	return true
}

//go:noescape
func classifyAVX512(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte)

//go:noescape
func classifyAVX2(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte)
