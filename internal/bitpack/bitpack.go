// Package bitpack reads and writes integers that are packed into few bits, lowest bit first, and
// the run-length and delta encodings that Parquet builds on them.
package bitpack

import (
	"encoding/binary"
	"errors"
)

// errDamaged tells that encoded data ends early or contradicts itself.
var errDamaged = errors.New("its packed values are cut short or malformed")

// unpack fills dst with the values of width bits, at most 32, that start at value first of src.
// It returns the greatest. The caller has checked that src holds them all.
func unpack(dst []int32, src []byte, width, first int) uint32 {
	head := min(-first&7, len(dst))
	greatest := unpackPortable(dst[:head], src, width, first)
	dst, first = dst[head:], first+head
	if len(dst) == 0 {
		return greatest
	}
	done, bulk := unpackGroups(dst, src[first>>3*width:], width)
	return max(greatest, bulk, unpackPortable(dst[done:], src, width, first+done))
}

func unpackPortable(dst []int32, src []byte, width, first int) (greatest uint32) {
	mask := uint64(1)<<(width&63) - 1
	bit, step := first*width, uint(width)&63
	// One load serves four values of up to 14 bits.
	for ; width <= 14 && len(dst) >= 4 && bit>>3+8 <= len(src); dst = dst[4:] {
		word := binary.LittleEndian.Uint64(src[bit>>3:]) >> (bit & 7)
		a, b := uint32(word&mask), uint32(word>>step&mask)
		word = word >> step >> step
		c, d := uint32(word&mask), uint32(word>>step&mask)
		dst[0], dst[1], dst[2], dst[3] = int32(a), int32(b), int32(c), int32(d)
		greatest = max(greatest, max(a, b), max(c, d))
		bit += 4 * width
	}
	for i := range dst {
		x := uint32(load(src, bit>>3) >> (bit & 7) & mask)
		dst[i], greatest = int32(x), max(greatest, x)
		bit += width
	}
	return greatest
}

// load returns the eight bytes at src[at], with zeros for those past its end.
func load(src []byte, at int) uint64 {
	if at+8 <= len(src) {
		return binary.LittleEndian.Uint64(src[at:])
	}
	var word [8]byte
	copy(word[:], src[at:])
	return binary.LittleEndian.Uint64(word[:])
}

// pack appends values, which fit width bits, padded with zeros to a multiple of eight values.
func pack(dst []byte, values []int32, width int) []byte {
	end := len(dst) + (len(values)+7)>>3*width
	var pending uint64
	bits := 0
	for _, x := range values {
		pending |= uint64(uint32(x)) << (bits & 63)
		bits += width
		if bits >= 32 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(pending))
			pending >>= 32
			bits -= 32
		}
	}
	for ; len(dst) < end; pending >>= 8 {
		dst = append(dst, byte(pending))
	}
	return dst
}
