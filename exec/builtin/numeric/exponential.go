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
		ofDouble("exp", "Returns e to the power x.", function.Shows("round(exp(2), 3)", "7.389"), each(math.Exp)),
		ofDouble("expm1", "Returns exp(x) - 1, accurately even if x is tiny.", function.Shows("expm1(1e-20)", "1.0E-20"), each(math.Expm1)),
		ofDouble("sqrt", "Returns the square root of x.", function.Shows("sqrt(6.25)", "2.5"), squareRoots),
		ofDouble("cbrt", "Returns the cube root of x.", function.Shows("cbrt(-125)", "-5.0"), each(math.Cbrt)),
		total("ln", "(x)", "Returns the natural logarithm of x, or NULL unless x is positive.", function.Shows("ln(e())", "1.0"),
			logarithm(0, math.Log)),
		total("log", "([base, ]x)", "Returns the logarithm of x, to base e by default, or NULL unless both are positive.", function.Shows("log(2, 32)", "5.0"),
			logarithm(0, math.Log), function.Overload{Params: function.Takes(types.Double, types.Double), Result: types.Double, Kernel: logarithmsToBase}),
		total("log2", "(x)", "Returns the logarithm of x to base 2, or NULL unless x is positive.", function.Shows("log2(0.25)", "-2.0"),
			logarithm(0, func(x float64) float64 { return math.Log(x) / math.Ln2 })),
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
			logOfBase = math.Log(bases[i])
		}
		result[i] = math.Log(x) / logOfBase
		if x <= 0 || bases[i] <= 0 {
			out.SetNull(i)
		}
	}
	return nil
}

// commonLogarithm is exact for powers of ten, which [math.Log10] is not.
func commonLogarithm(x float64) float64 {
	y := math.Log(x) * math.Log10E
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
