//go:build !amd64 || purego

package bitpack

func unpackGroups([]int32, []byte, int) (done int, greatest uint32) {
	return 0, 0
}

func decodeRuns([]int32, []byte, int) (done, used int, greatest uint32) {
	return 0, 0, 0
}

func lookupBulk[T int32 | int64]([]T, *Table, []int32) int {
	return 0
}

func ranksBulk([]int32, []uint64) (done int, rank int32) {
	return 0, 0
}
