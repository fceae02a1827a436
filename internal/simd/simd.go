// Package simd holds the small loops that most queries spend their time in. Each has a portable
// version, and assembly that does the bulk of a slice where the processor allows.
package simd

// An Integer is a physical type of integer vectors.
type Integer interface{ int32 | int64 }

// Gather sets out[i] = in[rows[i]]. Every row must be within in, and T must hold no pointers.
// out may be rows itself, or in itself if the rows ascend.
func Gather[T any](out, in []T, rows []int32) {
	done := gatherBulk(out[:len(rows)], in, rows)
	rows = rows[done:]
	out = out[done:][:len(rows)]
	for i, row := range rows {
		out[i] = in[row]
	}
}

// MinMax returns the least and the greatest of values, which must not be empty.
func MinMax[T Integer](values []T) (lo, hi T) {
	lo, hi, done := minMaxBulk(values)
	for _, x := range values[done:] {
		lo, hi = min(lo, x), max(hi, x)
	}
	return lo, hi
}

// Select writes the positions of the true flags to rows, which must be as long as flags, and returns them.
func Select(rows []int32, flags []bool) []int32 {
	n, done := selectBulk(rows[:len(flags)], flags)
	for i := done; i < len(flags); i++ {
		rows[n] = int32(i)
		n += Bit(flags[i])
	}
	return rows[:n]
}

// Bit returns 1 for true and 0 for false. It compiles without a branch.
func Bit(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

// Fill sets every element of out to value.
func Fill[T any](out []T, value T) {
	if len(out) == 0 {
		return
	}
	out[0] = value
	for n := 1; n < len(out); n *= 2 {
		copy(out[n:], out[:n])
	}
}
