//go:build !amd64 || purego

package kernel

func nearestBulk(_ []int64, _, _, _ []float64, _ int) bool {
	return false
}

func combineBulk(_, _, _ []float64, _ float64) bool {
	return false
}

func addOuterBulk(_, _, _ []float64, _ int) bool {
	return false
}

func expBulk([]float64) int {
	return 0
}
