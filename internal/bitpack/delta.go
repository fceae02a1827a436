package bitpack

import "encoding/binary"

// maxDeltaBlock is the most values in one block of deltas. Writers use 128 to 2,048.
const maxDeltaBlock = 1 << 24

// DecodeDeltas fills dst from Parquet's DELTA_BINARY_PACKED encoding, which must hold exactly that
// many values, and returns the bytes that follow them.
func DecodeDeltas[T int32 | int64](dst []T, src []byte) ([]byte, error) {
	var header [3]uint64
	for i := range header {
		x, size := binary.Uvarint(src)
		if size <= 0 {
			return nil, errDamaged
		}
		header[i], src = x, src[size:]
	}
	block, parts, total := header[0], header[1], header[2]
	first, size := binary.Varint(src)
	if size <= 0 || block == 0 || block > maxDeltaBlock || parts == 0 || parts > block || block%(parts*8) != 0 || total != uint64(len(dst)) {
		return nil, errDamaged
	}
	src = src[size:]
	if total == 0 {
		return src, nil
	}
	last, partLength := T(first), int(block/parts)
	dst[0], dst = last, dst[1:]
	var scratch [256]int32
	for len(dst) > 0 {
		least, size := binary.Varint(src)
		if size <= 0 || size+int(parts) > len(src) {
			return nil, errDamaged
		}
		widths := src[size:][:parts]
		src = src[size+int(parts):]
		for i := 0; i < len(widths) && len(dst) > 0; i++ {
			width, part := int(widths[i]), dst[:min(partLength, len(dst))]
			if width > 64 || len(part)*width > len(src)*8 {
				return nil, errDamaged
			}
			if width <= 32 {
				last = addNarrow(part, src, width, last, T(least), scratch[:])
			} else {
				last = addWide(part, src, width, last, T(least))
			}
			dst, src = dst[len(part):], src[min(partLength/8*width, len(src)):]
		}
	}
	return src, nil
}

// addNarrow fills dst with the running sum of deltas of up to 32 bits, and returns the last.
func addNarrow[T int32 | int64](dst []T, src []byte, width int, last, least T, scratch []int32) T {
	for at := 0; at < len(dst); at += len(scratch) {
		deltas := scratch[:min(len(scratch), len(dst)-at)]
		unpack(deltas, src, width, at)
		out := dst[at:][:len(deltas)]
		for i, delta := range deltas {
			last += least + T(uint32(delta))
			out[i] = last
		}
	}
	return last
}

func addWide[T int32 | int64](dst []T, src []byte, width int, last, least T) T {
	mask := ^uint64(0) >> (64 - width)
	for i := range dst {
		at, shift := i*width>>3, uint(i*width)&7
		delta := load(src, at) >> shift
		if int(shift)+width > 64 {
			delta |= uint64(src[at+8]) << (64 - shift)
		}
		last += least + T(delta&mask)
		dst[i] = last
	}
	return last
}
