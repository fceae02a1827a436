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
