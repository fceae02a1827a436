package simd

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// probes are three bytes of a needle: its first, and those at middle and at last.
// Text seldom has all three in place without having the needle.
type probes struct {
	middle, last int
	bytes        [3]byte
}

// Occurrences appends to starts every position of needle in text, overlapping ones too, in order.
// The needle must not be empty.
func Occurrences(starts []int, text, needle []byte) []int {
	p := probes{middle: len(needle) / 2, last: len(needle) - 1}
	p.bytes = [3]byte{needle[0], needle[p.middle], needle[p.last]}
	var masks [128]uint64
	at := 0
	for {
		blocks := min((len(text)-at-p.last)/64, len(masks))
		if blocks <= 0 || !probeBlocks(masks[:blocks], text[at:], &p) {
			break
		}
		for block, mask := range masks[:blocks] {
			for ; mask != 0; mask &= mask - 1 {
				if start := at + block*64 + bits.TrailingZeros64(mask); bytes.HasPrefix(text[start:], needle) {
					starts = append(starts, start)
				}
			}
		}
		at += blocks * 64
	}
	for {
		skipped := bytes.Index(text[at:], needle)
		if skipped < 0 {
			return starts
		}
		starts = append(starts, at+skipped)
		at += skipped + 1
	}
}

// IsASCII reports whether every byte of text is below 128.
func IsASCII(text []byte) bool {
	const high = 0x8080808080808080
	word := binary.LittleEndian.Uint64
	var seen uint64
	if len(text) < 8 {
		for _, c := range text {
			seen |= uint64(c)
		}
		return seen&high == 0
	}
	seen = word(text[len(text)-8:])
	for ; len(text) >= 32 && seen&high == 0; text = text[32:] {
		seen |= word(text) | word(text[8:]) | word(text[16:]) | word(text[24:])
	}
	for ; len(text) >= 8 && seen&high == 0; text = text[8:] {
		seen |= word(text)
	}
	return seen&high == 0
}

// FlipCase copies text to out, changing the case of the 26 ASCII letters from first, which is 'a' or 'A'.
func FlipCase(out, text []byte, first byte) {
	const ones = 0x0101010101010101
	out = out[:len(text)]
	fromFirst, pastLast := ones*uint64(128-first), ones*uint64(128-26-first)
	for len(text) >= 8 && len(out) >= 8 {
		word := binary.LittleEndian.Uint64(text)
		low := word & (ones * 0x7f)
		letters := (low + fromFirst) &^ (low + pastLast) &^ word & (ones * 0x80)
		binary.LittleEndian.PutUint64(out, word^letters>>2)
		out, text = out[8:], text[8:]
	}
	for i, c := range text {
		out[i] = c ^ byte(Bit(c-first < 26))<<5
	}
}
