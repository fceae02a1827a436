//go:build !purego

package csv

import "github.com/gosql/gosql/internal/cpu"

func classify(out []masks, text []byte, chars *[4]byte) {
	switch cpu.Active {
	case cpu.AVX512:
		classifyAVX512(&out[0], len(out), &text[0], chars)
	case cpu.AVX2:
		classifyAVX2(&out[0], len(out), &text[0], chars)
	default:
		classifyPortable(out, text, chars)
	}
}

func positions(out []int32, blocks []masks) {
	switch cpu.Active {
	case cpu.AVX512:
		positionsAVX512(&out[0], &blocks[0], len(blocks))
	case cpu.AVX2:
		positionsBMI(&out[0], &blocks[0], len(blocks))
	default:
		positionsPortable(out, blocks)
	}
}

//go:noescape
func classifyAVX512(out *masks, blocks int, text *byte, chars *[4]byte)

//go:noescape
func classifyAVX2(out *masks, blocks int, text *byte, chars *[4]byte)

//go:noescape
func positionsAVX512(out *int32, blocks *masks, n int)

//go:noescape
func positionsBMI(out *int32, blocks *masks, n int)
