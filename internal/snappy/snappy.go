// Package snappy compresses and decompresses Snappy's raw format. Its decoder is several times as
// fast as a general one on what Snappy's usual encoders write, and leaves the rest to klauspost's.
package snappy

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/s2"
)

// blockSize is how much the usual encoders compress at a time. No copy reaches into another block.
const blockSize = 64 << 10

// errDamaged tells that the data is not Snappy, or is not of the expected size.
var errDamaged = errors.New("it does not decompress to its declared size")

// Decode fills dst exactly from src.
func Decode(dst, src []byte) error {
	size, header := binary.Uvarint(src)
	if header <= 0 || size != uint64(len(dst)) {
		return errDamaged
	}
	if decodeBlocks(dst, src[header:]) {
		return nil
	}
	if _, err := s2.Decode(dst, src); err != nil {
		return errDamaged
	}
	return nil
}

// DecodeStart fills dst with the first bytes that src stands for, and reports whether it could.
// src may be cut short. It goes byte by byte, and so suits only a small part of the whole.
func DecodeStart(dst, src []byte) bool {
	total, header := binary.Uvarint(src)
	if header <= 0 || total < uint64(len(dst)) {
		return false
	}
	src = src[header:]
	for at := 0; at < len(dst); {
		length, offset, size := readTag(src)
		length = min(length, len(dst)-at)
		src = src[size:]
		switch {
		case size == 0 || offset > at || offset == 0 && length > len(src):
			return false
		case offset == 0:
			src = src[copy(dst[at:], src[:length]):]
		default:
			for i := at; i < at+length; i++ {
				dst[i] = dst[i-offset]
			}
		}
		at += length
	}
	return true
}

// readTag parses the tag at the start of src. The offset is 0 for a literal, which follows it.
// The size is 0 if the tag is cut short or damaged.
func readTag(src []byte) (length, offset, size int) {
	if len(src) == 0 {
		return 0, 0, 0
	}
	var operand [4]byte
	copy(operand[:], src[1:])
	tag, word := int(src[0]), int(binary.LittleEndian.Uint32(operand[:]))
	length, size = tag>>2+1, 1
	switch tag & 3 {
	case 0:
		if length > 60 {
			size = length - 59
			length = word&(1<<(8*(size-1))-1) + 1
		}
	case 1:
		length, offset, size = tag>>2&7+4, tag>>5<<8|word&0xff, 2
	case 2:
		offset, size = word&0xffff, 3
	default:
		offset, size = word, 5
	}
	if size > len(src) || offset == 0 && tag&3 != 0 {
		return 0, 0, 0
	}
	return length, offset, size
}

// Append appends the compressed form of src, in independent blocks.
func Append(dst, src []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(src)))
	for block := range slices.Chunk(src, blockSize) {
		dst = slices.Grow(dst, s2.MaxEncodedLen(len(block)))
		packed := s2.EncodeSnappy(dst[len(dst):cap(dst)], block)
		_, header := binary.Uvarint(packed)
		dst = append(dst, packed[header:]...)
	}
	return dst
}
