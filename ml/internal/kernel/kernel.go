// Package kernel has the inner loops of training that gonum lacks, or that are too short for its calls.
//
// The assembly adds and multiplies in the order of its portable twin and never fuses the two, so
// the processor does not change a result.
package kernel

import "math"

// RowStep is how many rows a kernel takes at a time. The stride of a matrix by columns is a multiple of it.
const RowStep = 32

// Nearest finds for each row of x the first of the closest centers, and its squared distance.
// x has width columns of len(distances) rows, a multiple of [RowStep]. The centers lie one after another.
func Nearest(nearest []int64, distances, x, centers []float64, width int) {
	stride := len(distances)
	nearest, x = nearest[:stride], x[:stride*width]
	if nearestBulk(nearest, distances, x, centers, width) {
		return
	}
	for row := 0; row < stride; row += 4 {
		best := distances[row : row+4]
		for i := range best {
			nearest[row+i], best[i] = 0, math.Inf(1)
		}
		for c := range len(centers) / width {
			var s0, s1, s2, s3 float64
			for j, at := range centers[c*width:][:width] {
				v := x[j*stride+row:][:4]
				d0 := at - v[0]
				d1 := at - v[1]
				d2 := at - v[2]
				d3 := at - v[3]
				s0 += float64(d0 * d0)
				s1 += float64(d1 * d1)
				s2 += float64(d2 * d2)
				s3 += float64(d3 * d3)
			}
			for i, sum := range [4]float64{s0, s1, s2, s3} {
				if sum < best[i] {
					nearest[row+i], best[i] = int64(c), sum
				}
			}
		}
	}
}

// Combine sets out to bias plus the columns of x, each times its weight.
// The columns have len(out) rows, a multiple of [RowStep], and there is at least one.
func Combine(out, x, weights []float64, bias float64) {
	stride := len(out)
	x = x[:stride*len(weights)]
	if combineBulk(out, x, weights, bias) {
		return
	}
	for row := range out {
		out[row] = bias
	}
	for j, weight := range weights {
		for row, value := range x[j*stride:][:stride] {
			out[row] += float64(weight * value)
		}
	}
}

// Tile is the side of the squares in which [AddOuter] works. Its width is a multiple of it.
const Tile = 4

// AddOuter adds to the square sum the outer product of each row of left with the same row of right.
// All have rows of the given width. Only the lower triangle of sum is of use afterwards.
func AddOuter(sum, left, right []float64, width int) {
	sum, right = sum[:width*width], right[:len(left)]
	if len(left) == 0 || addOuterBulk(sum, left, right, width) {
		return
	}
	for start := 0; start < len(left); start += width {
		for i, a := range left[start:][:width] {
			row := sum[i*width:][:i+1]
			for j, b := range right[start:][:len(row)] {
				row[j] += float64(a * b)
			}
		}
	}
}

// Solve solves Ax = b by Cholesky's method, and reports whether A is positive definite. The first
// len(x) rows of system are the lower triangle of A, and the next is b. It overwrites them.
func Solve(x, system []float64, width int) bool {
	const leastPivot = 1e-14
	n := len(x)
	// By columns, so that the sums of different rows overlap. The diagonal holds its inverse.
	for j := range n {
		above := system[j*width:][:j]
		diagonal := system[j*width+j]
		pivot := diagonal
		for _, v := range above {
			pivot -= v * v
		}
		if !(pivot > leastPivot*diagonal) {
			return false
		}
		inverse := 1 / math.Sqrt(pivot)
		system[j*width+j] = inverse
		for i := j + 1; i <= n; i++ {
			row := system[i*width:][:j+1]
			sum := row[j]
			for k, v := range above {
				sum -= v * row[k]
			}
			row[j] = sum * inverse
		}
	}
	copy(x, system[n*width:])
	for i := n - 1; i >= 0; i-- {
		solved := x[i] * system[i*width+i]
		x[i] = solved
		for k, v := range system[i*width:][:i] {
			x[k] -= v * solved
		}
	}
	return true
}
