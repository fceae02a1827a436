//go:build !purego

package kernel

import "github.com/gosql/gosql/internal/cpu"

// Each function here does all the work or none, and reports which.

func nearestBulk(nearest []int64, distances, x, centers []float64, width int) bool {
	switch cpu.Active {
	case cpu.AVX512:
		nearestAVX512(&nearest[0], &distances[0], &x[0], &centers[0], len(distances), width, len(centers)/width)
	case cpu.AVX2:
		nearestAVX2(&nearest[0], &distances[0], &x[0], &centers[0], len(distances), width, len(centers)/width)
	}
	return cpu.Active != cpu.Portable
}

func combineBulk(out, x, weights []float64, bias float64) bool {
	if cpu.Active == cpu.Portable {
		return false
	}
	combineAVX2(&out[0], &x[0], &weights[0], len(out), len(weights), bias)
	return true
}

func addOuterBulk(sum, left, right []float64, width int) bool {
	if cpu.Active == cpu.Portable {
		return false
	}
	addOuterAVX2(&sum[0], &left[0], &right[0], len(left), width)
	return true
}

//go:noescape
func nearestAVX2(nearest *int64, distances, x, centers *float64, stride, width, count int)

//go:noescape
func nearestAVX512(nearest *int64, distances, x, centers *float64, stride, width, count int)

//go:noescape
func combineAVX2(out, x, weights *float64, stride, width int, bias float64)

//go:noescape
func addOuterAVX2(sum, left, right *float64, length, width int)

// expBulk does some leading values, and returns how many.
func expBulk(values []float64) int {
	n := len(values) &^ 15
	if n == 0 || cpu.Active == cpu.Portable {
		return 0
	}
	expAVX2(&values[0], n, &expConstants[0], len(expConstants))
	return n
}

//go:noescape
func expAVX2(values *float64, n int, constants *float64, count int)
