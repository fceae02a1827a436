package columnar

import (
	"math/bits"

	"github.com/gosql/gosql/internal/simd"
)

// A Bitmap holds one bit a row, lowest bit first, as in Arrow. Bits past the last row hold anything.
type Bitmap []uint64

// BitmapWords returns the length of a bitmap of n rows.
func BitmapWords(n int) int {
	return (n + 63) >> 6
}

// Get reports whether bit i is set.
func (b Bitmap) Get(i int) bool {
	return b[i>>6]>>(i&63)&1 != 0
}

// Set sets bit i.
func (b Bitmap) Set(i int) {
	b[i>>6] |= 1 << (i & 63)
}

// Clear clears bit i.
func (b Bitmap) Clear(i int) {
	b[i>>6] &^= 1 << (i & 63)
}

// Put sets bit i to value.
func (b Bitmap) Put(i int, value bool) {
	b[i>>6] = b[i>>6]&^(1<<(i&63)) | uint64(simd.Bit(value))<<(i&63)
}

// Count returns how many of the first n bits are set.
func (b Bitmap) Count(n int) int {
	count := 0
	for _, word := range b[:n>>6] {
		count += bits.OnesCount64(word)
	}
	if n&63 != 0 {
		count += bits.OnesCount64(b[n>>6] << (64 - n&63))
	}
	return count
}

// Rows appends to rows the positions, below n, of the bits that equal value.
func (b Bitmap) Rows(rows []int32, n int, value bool) []int32 {
	flip := uint64(simd.Bit(value)) - 1
	for w, word := range b[:BitmapWords(n)] {
		word ^= flip
		if left := n - w<<6; left < 64 {
			word &= 1<<left - 1
		}
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(w<<6+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// CopyRange copies n bits of src, starting at bit from, to bit at. A nil src is all ones.
func (b Bitmap) CopyRange(at int, src Bitmap, from, n int) {
	for n > 0 {
		step := min(n, 64-at&63, 64-from&63)
		mask := ^uint64(0) >> (64 - step)
		piece := mask
		if src != nil {
			piece &= src[from>>6] >> (from & 63)
		}
		b[at>>6] = b[at>>6]&^(mask<<(at&63)) | piece<<(at&63)
		at += step
		from += step
		n -= step
	}
}

// gather sets the bits from at onwards to the given bits of src.
func (b Bitmap) gather(at int, src Bitmap, rows []int32) {
	for len(rows) > 0 {
		step := min(len(rows), 64)
		var word [1]uint64
		for i, row := range rows[:step] {
			word[0] |= src[row>>6] >> (row & 63) & 1 << (i & 63)
		}
		b.CopyRange(at, word[:], 0, step)
		at += step
		rows = rows[step:]
	}
}
