package simd

import "math/bits"

// AddScaled adds in[i]*scale + offset to out[i], wrapping around.
func AddScaled(out, in []int32, scale, offset int32) {
	in = in[:len(out)]
	for i := addScaledBulk(out, in, scale, offset); i < len(out); i++ {
		out[i] += in[i]*scale + offset
	}
}

// Narrow sets out[i] to the low 32 bits of in[i].
func Narrow(out []int32, in []int64) {
	in = in[:len(out)]
	for i := narrowBulk(out, in); i < len(out); i++ {
		out[i] = int32(in[i])
	}
}

// InBitmap sets flags[i] to bit values[i]-lo of bitmap, or to bit size, which must be there, if that is not below size.
func InBitmap[T Integer](flags []bool, values []T, bitmap []uint64, lo int64, size uint64) {
	done := inBitmapBulk(flags[:len(values)], values, bitmap, lo, size)
	values = values[done:]
	flags = flags[done:][:len(values)]
	for i, x := range values {
		bit := min(uint64(int64(x)-lo), size)
		flags[i] = bitmap[bit>>6]>>(bit&63)&1 != 0
	}
}

// Rank is like [InBitmap], but sets ids[i] to the number of set bits before the value's, or to -1 if
// its own is clear. ranks has the number of set bits before each word.
func Rank[T Integer](ids []int32, values []T, bitmap []uint64, ranks []int32, lo int64, size uint64) {
	ids, ranks = ids[:len(values)], ranks[:len(bitmap)]
	for i, x := range values {
		bit := min(uint64(int64(x)-lo), size)
		upTo := bitmap[bit>>6] << (^bit & 63)
		ids[i] = (ranks[bit>>6]+int32(bits.OnesCount64(upTo)))&int32(int64(upTo)>>63) - 1
	}
}
