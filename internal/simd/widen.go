package simd

// Widen sets out[i] = int64(in[i]).
func Widen(out []int64, in []int32) {
	out = out[:len(in)]
	for i := widenBulk(out, in); i < len(in); i++ {
		out[i] = int64(in[i])
	}
}
