// Package murmur3 is the 32-bit MurmurHash3 as Spark has it.
package murmur3

import (
	"encoding/binary"
	"math/bits"
)

// Uint32 hashes the four bytes of x, lowest first.
func Uint32(x, seed uint32) uint32 {
	return finish(mix(seed, x), 4)
}

// Uint64 hashes the eight bytes of x, lowest first.
func Uint64(x uint64, seed uint32) uint32 {
	return finish(mix(mix(seed, uint32(x)), uint32(x>>32)), 8)
}

// Bytes hashes data. Unlike the standard hash, it takes each byte after the last whole word as a signed word.
func Bytes(data []byte, seed uint32) uint32 {
	h, rest := seed, data
	for ; len(rest) >= 4; rest = rest[4:] {
		h = mix(h, binary.LittleEndian.Uint32(rest))
	}
	for _, c := range rest {
		h = mix(h, uint32(int8(c)))
	}
	return finish(h, uint32(len(data)))
}

func mix(h, word uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

func finish(h, length uint32) uint32 {
	h ^= length
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}
