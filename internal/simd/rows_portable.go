//go:build !amd64 || purego

package simd

func gatherBulk[T any](_, _ []T, _ []int32) int { return 0 }

func minMaxBulk[T Integer](values []T) (lo, hi T, done int) { return values[0], values[0], 0 }

func selectBulk([]int32, []bool) (count, done int) { return 0, 0 }

func addScaledBulk(_, _ []int32, _, _ int32) int { return 0 }

func narrowBulk([]int32, []int64) int { return 0 }

func inBitmapBulk[T Integer]([]bool, []T, []uint64, int64, uint64) int { return 0 }
