//go:build !purego

package simd

import "github.com/gosql/gosql/internal/cpu"

func widenBulk(out []int64, in []int32) int {
	n := len(in) &^ 7
	if n == 0 || cpu.Active < cpu.AVX2 {
		return 0
	}
	widenAVX2(&out[0], &in[0], n)
	return n
}

//go:noescape
func widenAVX2(out *int64, in *int32, n int)
