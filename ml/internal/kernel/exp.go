package kernel

import "math"

// expConstants are read by the assembly too, in this order.
var expConstants = [...]float64{
	-708, // the least argument, whose result is still a normal number
	math.Log2E,
	0x1.8p52 + 1023,                             // adding it leaves a whole number, plus the exponent's bias, in the low bits
	0x1.62e42feep-1, math.Ln2 - 0x1.62e42feep-1, // two parts of ln 2, the first with few bits
	// The Taylor series, from its last term.
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
	1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// Exp replaces each of values, none of which is positive, with its exponential. A result is within
// a few units of the last place, or else both it and the true one are below 1e-307.
func Exp(values []float64) {
	c := &expConstants
	for i := expBulk(values); i < len(values); i++ {
		x := max(values[i], c[0])
		shifted := float64(x*c[1]) + c[2]
		n := shifted - c[2]
		rest := x - float64(n*c[3]) - float64(n*c[4])
		sum := c[5]
		for _, term := range c[6:] {
			sum = float64(sum*rest) + term
		}
		values[i] = sum * math.Float64frombits(math.Float64bits(shifted)<<52)
	}
}
