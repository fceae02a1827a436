//go:build !amd64 || purego

package simd

func arithmeticBulk[T Number](Operator, []T, []T, []T) int {
	return 0
}

func affineBulk(_, _ []int64, _, _ int64) int {
	return 0
}

func sumBulk[T Integer]([]T) (sum int64, done int) {
	return 0, 0
}

func sumByGroupBulk[T Integer](*[FewGroups]int64, int, []int32, []T) int {
	return 0
}
