package simd

import "github.com/gosql/gosql/internal/memory"

// eightTrue is eight flags that are all set.
const eightTrue = 0x0101010101010101

// KeepIf clears each flag whose value differs from want.
func KeepIf(flags, values []bool, want bool) {
	flip := uint64(Bit(!want)) * eightTrue
	words := memory.As[uint64](memory.Bytes(flags))
	for i, word := range memory.As[uint64](memory.Bytes(values[:len(flags)])) {
		words[i] &= word ^ flip
	}
	for i := len(words) * 8; i < len(flags); i++ {
		flags[i] = flags[i] && values[i] == want
	}
}

// KeepIfSet clears each flag whose bit in the bitmap is clear.
func KeepIfSet(flags []bool, bitmap []uint64) {
	words := memory.As[uint64](memory.Bytes(flags))
	for i, bits := range memory.Bytes(bitmap)[:len(words)] {
		// Each byte keeps its own bit of a copy of the eight, and the addition moves that to the top.
		words[i] &= (uint64(bits)*eightTrue&0x8040201008040201 + 0x7F*eightTrue) >> 7
	}
	for i := len(words) * 8; i < len(flags); i++ {
		flags[i] = flags[i] && bitmap[i>>6]>>(i&63)&1 != 0
	}
}

// Iota returns the numbers from 0 up to n, in the memory of rows.
func Iota(rows []int32, n int) []int32 {
	rows = memory.Reuse(rows, n)
	pairs := memory.As[uint64](memory.Bytes(rows))
	pair := uint64(1) << 32
	for i := range pairs {
		pairs[i] = pair
		pair += 2<<32 | 2
	}
	if n > 0 {
		rows[n-1] = int32(n - 1)
	}
	return rows
}

// MarkChanges sets the flag of each value that differs from the one before it.
func MarkChanges[T Integer](flags []bool, values []T) {
	marks := memory.Bytes(flags)[:len(values)]
	previous := values[0]
	for i, x := range values {
		marks[i] |= byte(Bit(x != previous))
		previous = x
	}
}

// SetUnless sets each bit of the bitmap whose flag is clear.
func SetUnless(bitmap []uint64, flags []bool) {
	words := memory.As[uint64](memory.Bytes(flags))
	bits := memory.Bytes(bitmap)
	for i, word := range words {
		bits[i] |= ^byte(word * 0x0102040810204080 >> 56) // the product gathers the eight flags in its top byte
	}
	for i := len(words) * 8; i < len(flags); i++ {
		bitmap[i>>6] |= uint64(Bit(!flags[i])) << (i & 63)
	}
}
