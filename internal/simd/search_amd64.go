//go:build !purego

package simd

import "github.com/gosql/gosql/internal/cpu"

// probeBlocks sets a bit for each position, in len(masks) blocks of 64, where text has the probes.
// It reports false if the processor cannot.
func probeBlocks(masks []uint64, text []byte, p *probes) bool {
	switch cpu.Active {
	case cpu.AVX512:
		probeAVX512(&masks[0], len(masks), &text[0], p.middle, p.last, &p.bytes)
	case cpu.AVX2:
		probeAVX2(&masks[0], len(masks), &text[0], p.middle, p.last, &p.bytes)
	default:
		return false
	}
	return true
}

//go:noescape
func probeAVX512(masks *uint64, blocks int, text *byte, middle, last int, wanted *[3]byte)

//go:noescape
func probeAVX2(masks *uint64, blocks int, text *byte, middle, last int, wanted *[3]byte)

// classifyBlocks classifies len(classes) blocks of 64 bytes. It reports false if the processor cannot.
func classifyBlocks(classes []byteClasses, text []byte) bool {
	limits := [len(byteClasses{})]byte{0xc0, 0xc2, 0xe0, 0xf0, 0xf5}
	switch cpu.Active {
	case cpu.AVX512:
		classifyAVX512(&classes[0], len(classes), &text[0], &limits)
	case cpu.AVX2:
		classifyAVX2(&classes[0], len(classes), &text[0], &limits)
	default:
		return false
	}
	return true
}

//go:noescape
func classifyAVX512(classes *byteClasses, blocks int, text *byte, limits *[5]byte)

//go:noescape
func classifyAVX2(classes *byteClasses, blocks int, text *byte, limits *[5]byte)
