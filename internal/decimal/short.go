package decimal

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// AppendInt64 is like [Append] for a value of 64 bits. It writes most of them eight digits at a time.
func AppendInt64(dst []byte, x int64, scale int) []byte {
	const zeros = 0x3030303030303030
	size := uint64(max(x, -x))
	if size >= 1e16 || scale > 7 {
		return Append(dst, FromInt64(x), scale)
	}
	const room = 32
	dst = slices.Grow(dst, room)
	out, n := (*[room]byte)(dst[len(dst):cap(dst)]), uint(uint64(x)>>63)
	out[0] = '-'
	low := digitBytes(size % 1e8)
	skip := uint(0)
	if size >= 1e8 {
		high := digitBytes(size / 1e8)
		leading := uint(bits.TrailingZeros64(high)) / 8
		binary.LittleEndian.PutUint64(out[n:], (high|zeros)>>(8*leading))
		n += 8 - leading
	} else {
		skip = min(uint(bits.TrailingZeros64(low))/8, uint(7-scale))
	}
	binary.LittleEndian.PutUint64(out[n:], (low|zeros)>>(8*skip))
	n += 8 - skip
	if scale > 0 {
		point := n - uint(scale)
		out[point] = '.'
		binary.LittleEndian.PutUint64(out[point+1:], (low|zeros)>>(64-8*uint(scale)))
		n++
	}
	return dst[:len(dst)+int(n)]
}

// digitBytes returns the eight digits of x as bytes, the first lowest. Each step halves every group at once.
func digitBytes(x uint64) uint64 {
	fours := x/10000 | x%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007F0000007F
	pairs := hundreds | (fours-hundreds*100)<<16
	tens := pairs * 103 >> 10 & 0x000F000F000F000F
	return tens | (pairs-tens*10)<<8
}
