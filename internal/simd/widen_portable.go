//go:build !amd64 || purego

package simd

func widenBulk([]int64, []int32) int {
	return 0
}
