package numeric

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func exponentials() []function.Def {
	pow := total("pow", "(x, y)", "Returns x to the power y.", function.Shows("pow(1.05, 10)", "1.628894626777442"),
		function.Binary(types.Double, types.Double, types.Double, powers))
	pow.Aliases = []string{"power"}
	return []function.Def{
		pow,
		constant("e", "Returns the base of natural logarithms.", math.E, "2.718281828459045"),
		ofDouble("exp", "Returns e to the power x.", function.Shows("round(exp(2), 3)", "7.389"), each(exponential)),
		ofDouble("expm1", "Returns exp(x) - 1, accurately even if x is tiny.", function.Shows("expm1(1e-20)", "1.0E-20"), each(math.Expm1)),
		ofDouble("sqrt", "Returns the square root of x.", function.Shows("sqrt(6.25)", "2.5"), squareRoots),
		ofDouble("cbrt", "Returns the cube root of x.", function.Shows("cbrt(-125)", "-5.0"), each(math.Cbrt)),
		total("ln", "(x)", "Returns the natural logarithm of x, or NULL unless x is positive.", function.Shows("ln(e())", "1.0"),
			logarithm(0, naturalLogarithm)),
		total("log", "([base, ]x)", "Returns the logarithm of x, to base e by default, or NULL unless both are positive.", function.Shows("log(2, 32)", "5.0"),
			logarithm(0, naturalLogarithm), function.Overload{Params: function.Takes(types.Double, types.Double), Result: types.Double, Kernel: logarithmsToBase}),
		total("log2", "(x)", "Returns the logarithm of x to base 2, or NULL unless x is positive.", function.Shows("log2(0.25)", "-2.0"),
			logarithm(0, func(x float64) float64 { return naturalLogarithm(x) / math.Ln2 })),
		total("log10", "(x)", "Returns the logarithm of x to base 10, or NULL unless x is positive.", function.Shows("log10(1000)", "3.0"),
			logarithm(0, commonLogarithm)),
		total("log1p", "(x)", "Returns ln(1 + x), accurately even if x is tiny.", function.Shows("log1p(1e-20)", "1.0E-20"),
			logarithm(-1, math.Log1p)),
		total("factorial", "(n)", "Returns the product of 1 to n, or NULL unless n is from 0 to 20.", function.Shows("factorial(6)", "720"),
			function.Overload{Params: function.Takes(types.Int), Result: types.BigInt, Kernel: factorials}),
	}
}

func squareRoots(out, in []float64) {
	for i, x := range in {
		out[i] = math.Sqrt(x)
	}
}

// On amd64, [math.Exp] overflows too soon above nearOverflow, and [math.Log] is wrong below leastNormal.
// Multiplying by 2 to the power normalizing brings any double above that.
const (
	nearOverflow = 709
	leastNormal  = 0x1p-1022
	normalizing  = 54
)

func exponential(x float64) float64 {
	if x > nearOverflow {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// hyperbolic extends f, which is sinh or cosh, to where exp(x) overflows but half of it does not.
func hyperbolic(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if math.Abs(x) > nearOverflow {
			return f(x-math.Copysign(2, x)) * (math.E * math.E)
		}
		return f(x)
	}
}

func naturalLogarithm(x float64) float64 {
	if x < leastNormal {
		return math.Log(x*(1<<normalizing)) - normalizing*math.Ln2
	}
	return math.Log(x)
}

// logarithm declares f, which is NULL at the asymptote and below.
func logarithm(asymptote float64, f func(float64) float64) function.Overload {
	kernel := func(out *columnar.Vector, args []*columnar.Vector) error {
		result := columnar.Values[float64](out)
		for i, x := range columnar.Values[float64](args[0]) {
			result[i] = f(x)
			if x <= asymptote {
				out.SetNull(i)
			}
		}
		return nil
	}
	return function.Overload{Params: function.Takes(types.Double), Result: types.Double, Kernel: kernel}
}

func logarithmsToBase(out *columnar.Vector, args []*columnar.Vector) error {
	result := columnar.Values[float64](out)
	bases := columnar.Values[float64](args[0])
	var logOfBase float64
	for i, x := range columnar.Values[float64](args[1]) {
		if i == 0 || bases[i] != bases[i-1] {
			logOfBase = naturalLogarithm(bases[i])
		}
		result[i] = naturalLogarithm(x) / logOfBase
		if x <= 0 || bases[i] <= 0 {
			out.SetNull(i)
		}
	}
	return nil
}

// commonLogarithm is exact for powers of ten, which [math.Log10] is not.
func commonLogarithm(x float64) float64 {
	y := naturalLogarithm(x) * math.Log10E
	if whole := math.RoundToEven(y); math.Abs(y-whole) < 1e-12 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func factorials(out *columnar.Vector, args []*columnar.Vector) error {
	table := [21]int64{1}
	for n := 1; n < len(table); n++ {
		table[n] = table[n-1] * int64(n)
	}
	result := columnar.Values[int64](out)
	for i, n := range columnar.Values[int32](args[0]) {
		if n >= 0 && int(n) < len(table) {
			result[i] = table[n]
		} else {
			out.SetNull(i)
		}
	}
	return nil
}
