package numeric

import (
	"math"
	"math/big"
	"slices"
	"sync"
)

// powers raises each of xs to a power, nearly always correctly rounded. [math.Pow] is not: it misses
// whole results such as that of pow(100, 1.5), which floor and casts would then get wrong.
func powers(out, xs, ys []float64) {
	if !slices.ContainsFunc(ys, func(y float64) bool { return y != 2 }) {
		for i, x := range xs {
			out[i] = x * x
		}
		return
	}
	// Each step has its own loop, as the processor overlaps the rows only of a short one.
	var exponents [128]twofold
	table := logarithms()
	for len(out) > 0 {
		n := min(len(out), len(exponents))
		for i, y := range ys[:n] {
			logarithm := table.of(math.Abs(xs[i]))
			hi := float64(y * logarithm.hi)
			exponents[i] = twofold{hi, math.FMA(y, logarithm.hi, -hi) + y*logarithm.lo}
		}
		for i, exponent := range exponents[:n] {
			out[i] = math.Exp(exponent.hi)
		}
		// One step of Newton's method corrects the estimate, by how far its logarithm is off.
		for i, exponent := range exponents[:n] {
			reached := table.of(out[i])
			out[i] += out[i] * (exponent.hi - reached.hi + (exponent.lo - reached.lo))
		}
		for i, exponent := range exponents[:n] {
			out[i] = checkedPower(out[i], xs[i], ys[i], exponent.hi)
		}
		out, xs, ys = out[n:], xs[n:], ys[n:]
	}
}

// checkedPower returns x to the power y, given the size that was found for it by way of its logarithm.
func checkedPower(size, x, y, logarithm float64) float64 {
	const smallest, largest, largestLogarithm = 1e-300, 1e300, 660
	inRange := math.Abs(x) > smallest && math.Abs(x) < largest && math.Abs(logarithm) < largestLogarithm
	switch {
	case inRange && x > 0:
		return size
	case inRange && y == math.Trunc(y) && math.Abs(y) < 1<<53:
		return size * float64(1-2*(int64(y)&1))
	case y != y, math.IsInf(y, 0) && math.Abs(x) == 1:
		return math.NaN()
	case x > 0 && x < leastNormal:
		return math.Pow(x*(1<<normalizing), y) * math.Pow(1.0/(1<<normalizing), y)
	default:
		return math.Pow(x, y)
	}
}

// A twofold is a number with more digits than a float64, as a sum.
type twofold struct{ hi, lo float64 }

// exactSum returns a+b, with its rounding error.
func exactSum(a, b float64) twofold {
	hi := a + b
	fromB := hi - a
	return twofold{hi, a - (hi - fromB) + (b - fromB)}
}

// logSteps is the number of parts that a [logTable] cuts the range from 1 to 2 into.
const logSteps = 128

// A logTable has, for each step, about its reciprocal, and minus the logarithm of that. The high parts
// are multiples of 2^-40, so that multiples and sums of them are exact.
type logTable [logSteps + 1]struct {
	reciprocal float64
	logarithm  twofold
}

var logarithms = sync.OnceValue(func() *logTable {
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(100) }
	table := new(logTable)
	for step := range table {
		reciprocal := logSteps / float64(logSteps+step)
		// -ln(r) = 2 * (z + z^3/3 + z^5/5 + ...), where z = (1-r) / (1+r).
		z, sum := number(1-reciprocal), number(0)
		z.Quo(z, number(1).Add(number(1), number(reciprocal)))
		square := number(0).Mul(z, z)
		term := number(0).Add(z, z)
		for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > -85; n += 2 {
			sum.Add(sum, number(0).Quo(term, number(n)))
			term.Mul(term, square)
		}
		hi, _ := sum.Float64()
		hi = math.Round(hi*(1<<40)) / (1 << 40)
		lo, _ := sum.Sub(sum, number(hi)).Float64()
		table[step].reciprocal, table[step].logarithm = reciprocal, twofold{hi, lo}
	}
	return table
})

// of returns the natural logarithm of x, which is positive and normal, to about 70 bits.
func (t *logTable) of(x float64) twofold {
	const fractionBits, bias = 52, 1023
	raw := math.Float64bits(x)
	twos, fraction := float64(int(raw>>fractionBits)-bias), raw&(1<<fractionBits-1)
	mantissa := math.Float64frombits(bias<<fractionBits | fraction)
	step := &t[(fraction/(1<<fractionBits/logSteps/2)+1)/2]
	ln2 := t[logSteps].logarithm

	// The mantissa times the reciprocal is 1 + r + tail, with r so small that a short series does.
	near := float64(mantissa * step.reciprocal)
	r := near - 1
	tail := math.FMA(mantissa, step.reciprocal, -near)
	rr := r * r
	series := rr * (-1.0/2 + r*(1.0/3) + rr*(-1.0/4+r*(1.0/5)+rr*(-1.0/6+r*(1.0/7)-rr*(1.0/8))))
	sum := exactSum(twos*ln2.hi+step.logarithm.hi, r)
	return exactSum(sum.hi, sum.lo+(twos*ln2.lo+step.logarithm.lo)+tail*(1-r)+series)
}
