package rdd

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"

	"github.com/gosql/gosql/internal/memory"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// Words yields the words of line, for [FlatMapSeq]. They are exactly those of [strings.FieldsSeq],
// found faster: ASCII text is classified 64 bytes at a time, with no branch on the length of a word.
func Words(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := line; rest != ""; {
			letters, ascii := letterMask(rest)
			if !ascii || letters == 1<<64-1 {
				strings.FieldsSeq(rest)(yield)
				return
			}
			// Each word has one bit in starts, and one in ends unless it reaches the end of the window.
			starts, ends := letters&^(letters<<1), ^letters&(letters<<1)
			for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
				if !yield(rest[bits.TrailingZeros64(starts):bits.TrailingZeros64(ends)]) {
					return
				}
			}
			rest = rest[min(bits.TrailingZeros64(starts), len(rest)):]
		}
	}
}

// letterMask has a bit for each of the first 64 bytes of s that is not white space, if all are ASCII.
func letterMask(s string) (mask uint64, ascii bool) {
	window := memory.StringBytes(s[:min(len(s), 64)])
	var seen uint64
	at := 0
	for ; at+8 <= len(window); at += 8 {
		word := binary.LittleEndian.Uint64(window[at:])
		seen |= word
		mask |= letterBits(word) << at
	}
	if at < len(window) {
		var word uint64
		if len(window) >= 8 {
			word = binary.LittleEndian.Uint64(window[len(window)-8:]) >> (8 * (at + 8 - len(window)))
		} else {
			for i, b := range window {
				word |= uint64(b) << (8 * i)
			}
		}
		seen |= word
		mask |= letterBits(word) << at
		mask &= 1<<len(window) - 1
	}
	return mask, seen&highBits == 0
}

// letterBits has a bit for each of eight ASCII bytes that is neither a space nor from tab to carriage return.
func letterBits(word uint64) uint64 {
	atLeast := func(b uint64) uint64 { return word + (0x80-b)*lowBits }
	spaces := atLeast('\t')&^atLeast('\r'+1) | atLeast(' ')&^atLeast(' '+1)
	const gather = 0x0002040810204081 // moves the high bit of each byte into the top byte
	return (^spaces & highBits) * gather >> 56
}
