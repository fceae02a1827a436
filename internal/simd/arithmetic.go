package simd

// A Number is a physical type of numeric vectors.
type Number interface {
	int32 | int64 | float32 | float64
}

// An Operator is an arithmetic operation on two slices.
type Operator uint8

// The operators. Integers wrap around, and are never divided.
const (
	Add Operator = iota
	Subtract
	Multiply
	Divide
)

// Arithmetic sets out[i] = a[i] op b[i]. out may be a or b.
func Arithmetic[T Number](op Operator, out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	done := arithmeticBulk(op, out, a, b)
	switch op {
	case Add:
		for i := done; i < len(out); i++ {
			out[i] = a[i] + b[i]
		}
	case Subtract:
		for i := done; i < len(out); i++ {
			out[i] = a[i] - b[i]
		}
	case Multiply:
		for i := done; i < len(out); i++ {
			out[i] = a[i] * b[i]
		}
	case Divide:
		for i := done; i < len(out); i++ {
			out[i] = a[i] / b[i]
		}
	}
}

// Affine sets out[i] = in[i]*factor + offset, wrapping around. out may be in.
func Affine(out, in []int64, factor, offset int64) {
	in = in[:len(out)]
	for i := affineBulk(out, in, factor, offset); i < len(out); i++ {
		out[i] = in[i]*factor + offset
	}
}

// Sum returns the sum of values, wrapping around.
func Sum[T Integer](values []T) int64 {
	sum, done := sumBulk(values)
	for _, x := range values[done:] {
		sum += int64(x)
	}
	return sum
}

// FewGroups is the most groups that [SumByGroup] takes.
const FewGroups = 16

// SumByGroup adds each of values to sums[groups[i]], wrapping around. Every group must be below count.
// Unlike the plain loop, it does not wait for one row's store before the next row's load.
func SumByGroup[T Integer](sums *[FewGroups]int64, count int, groups []int32, values []T) {
	values = values[:len(groups)]
	i := sumByGroupBulk(sums, count, groups, values)
	if len(groups)-i >= FewGroups {
		var partial [4][FewGroups]int64
		for ; i+4 <= len(groups); i += 4 {
			g, x := groups[i:i+4:i+4], values[i:i+4:i+4]
			partial[0][g[0]&(FewGroups-1)] += int64(x[0])
			partial[1][g[1]&(FewGroups-1)] += int64(x[1])
			partial[2][g[2]&(FewGroups-1)] += int64(x[2])
			partial[3][g[3]&(FewGroups-1)] += int64(x[3])
		}
		for g := range sums {
			sums[g] += partial[0][g] + partial[1][g] + partial[2][g] + partial[3][g]
		}
	}
	for ; i < len(groups); i++ {
		sums[groups[i]] += int64(values[i])
	}
}
