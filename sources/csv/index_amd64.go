//go:build !purego

package csv

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/cpu"
)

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

func hideQuoted(blocks []masks, returns uint64) (stray, doubled uint64) {
	if cpu.Active >= cpu.AVX2 {
		return hideQuotedCLMUL(&blocks[0], len(blocks), returns)
	}
	return hideQuotedPortable(blocks, returns)
}

func spans(out []columnar.Span, ends []int32, width int, text []byte, quote byte) bool {
	n := len(out) &^ 7
	if cpu.Active < cpu.AVX2 || n == 0 {
		return spansPortable(out, ends, width, text, quote)
	}
	var quoted bool
	if cpu.Active == cpu.AVX512 {
		quoted = spansAVX512(&out[0], n, &ends[0], width, &text[0], uint64(quote))
	} else {
		quoted = spansAVX2(&out[0], n, &ends[0], width, &text[0], uint64(quote))
	}
	return n < len(out) && spansPortable(out[n:], ends[n*width:], width, text, quote) || quoted
}

//go:noescape
func classifyAVX512(out *masks, blocks int, text *byte, chars *[4]byte)

//go:noescape
func classifyAVX2(out *masks, blocks int, text *byte, chars *[4]byte)

//go:noescape
func positionsAVX512(out *int32, blocks *masks, n int)

//go:noescape
func positionsBMI(out *int32, blocks *masks, n int)

//go:noescape
func hideQuotedCLMUL(blocks *masks, n int, returns uint64) (stray, doubled uint64)

//go:noescape
func spansAVX2(out *columnar.Span, n int, ends *int32, width int, text *byte, quote uint64) (quoted bool)

//go:noescape
func spansAVX512(out *columnar.Span, n int, ends *int32, width int, text *byte, quote uint64) (quoted bool)
