//go:build !purego

package jsontext

import "github.com/gosql/gosql/internal/cpu"

// classify indexes text, which is whole blocks of 64 bytes and not empty, and reports whether it is ASCII.
func classify(stops, nonDigits []uint64, text []byte) bool {
	wanted := [...]byte{2, ' ' + 1, '\\', '0', 10}
	switch cpu.Active {
	case cpu.AVX512:
		return classifyAVX512(&stops[0], &nonDigits[0], &text[0], len(text)/64, &wanted) == 0
	case cpu.AVX2:
		return classifyAVX2(&stops[0], &nonDigits[0], &text[0], len(text)/64, &wanted) == 0
	}
	return classifyWords(stops, nonDigits, text)
}

//go:noescape
func classifyAVX512(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte) (high uint64)

//go:noescape
func classifyAVX2(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte) (high uint64)
