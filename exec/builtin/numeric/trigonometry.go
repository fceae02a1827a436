package numeric

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

func trigonometry() []function.Def {
	return []function.Def{
		constant("pi", "Returns the ratio of a circle's circumference to its diameter.", math.Pi, "3.141592653589793"),
		ofDouble("sin", "Returns the sine of x radians.", function.Shows("sin(pi() / 2)", "1.0"), each(math.Sin)),
		ofDouble("cos", "Returns the cosine of x radians.", function.Shows("cos(pi())", "-1.0"), each(math.Cos)),
		ofDouble("tan", "Returns the tangent of x radians.", function.Shows("round(tan(1), 3)", "1.557"), each(math.Tan)),
		ofDouble("csc", "Returns 1 / sin(x).", function.Shows("csc(pi() / 2)", "1.0"), each(reciprocalOf(math.Sin))),
		ofDouble("sec", "Returns 1 / cos(x).", function.Shows("sec(pi())", "-1.0"), each(reciprocalOf(math.Cos))),
		ofDouble("cot", "Returns 1 / tan(x).", function.Shows("round(cot(2), 3)", "-0.458"), each(reciprocalOf(math.Tan))),
		ofDouble("asin", "Returns the angle, in radians, whose sine is x.", function.Shows("degrees(asin(-1))", "-90.0"), each(arcsine)),
		ofDouble("acos", "Returns the angle, in radians, whose cosine is x.", function.Shows("degrees(acos(-1))", "180.0"), each(arccosine)),
		ofDouble("atan", "Returns the angle, in radians, whose tangent is x.", function.Shows("degrees(atan(1))", "45.0"), each(math.Atan)),
		ofDouble("sinh", "Returns the hyperbolic sine of x.", function.Shows("round(sinh(1), 3)", "1.175"), each(hyperbolic(math.Sinh))),
		ofDouble("cosh", "Returns the hyperbolic cosine of x.", function.Shows("round(cosh(1), 3)", "1.543"), each(hyperbolic(math.Cosh))),
		ofDouble("tanh", "Returns the hyperbolic tangent of x.", function.Shows("tanh(100)", "1.0"), each(math.Tanh)),
		ofDouble("asinh", "Returns the inverse hyperbolic sine of x.", function.Shows("round(asinh(1), 3)", "0.881"), each(math.Asinh)),
		ofDouble("acosh", "Returns the inverse hyperbolic cosine of x.", function.Shows("round(acosh(2), 3)", "1.317"), each(math.Acosh)),
		ofDouble("atanh", "Returns the inverse hyperbolic tangent of x.", function.Shows("atanh(1)", "Infinity"), each(math.Atanh)),
		ofDouble("degrees", "Converts x radians to degrees.", function.Shows("degrees(pi() / 2)", "90.0"), times(180/math.Pi)),
		ofDouble("radians", "Converts x degrees to radians.", function.Shows("radians(90) / pi()", "0.5"), times(math.Pi/180)),
		ofTwoDoubles("atan2", "(y, x)", "Returns the angle, in radians, of the point (x, y).", function.Shows("degrees(atan2(1, -1))", "135.0"),
			func(y, x float64) float64 { return math.Atan2(y+0, x+0) }), // adding 0 turns -0 into 0
		ofTwoDoubles("hypot", "(x, y)", "Returns the distance of the point (x, y) from the origin.", function.Shows("hypot(5, 12)", "13.0"), hypotenuse),
	}
}

func constant(name, doc string, value float64, want string) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "()",
		Doc:      doc,
		Examples: function.Shows(name+"()", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(0, 0)
			return expr.Constant(columnar.DoubleValue(value)), nil
		},
	}
}

// total declares a function that has a result, if only NULL, for all arguments.
func total(name, params, doc string, examples []function.Example, overloads ...function.Overload) function.Def {
	return function.Def{Name: name, Usage: name + params, Doc: doc, Examples: examples, Infallible: true, Overloads: overloads}
}

func ofDouble(name, doc string, examples []function.Example, loop func(out, in []float64)) function.Def {
	return total(name, "(x)", doc, examples, function.Unary(types.Double, types.Double, loop))
}

func ofTwoDoubles(name, params, doc string, examples []function.Example, f func(a, b float64) float64) function.Def {
	return total(name, params, doc, examples, function.Binary(types.Double, types.Double, types.Double, func(out, a, b []float64) {
		for i := range out {
			out[i] = f(a[i], b[i])
		}
	}))
}

// each returns the loop over a function that is too large to inline anyway.
func each(f func(float64) float64) func(out, in []float64) {
	return func(out, in []float64) {
		for i, x := range in {
			out[i] = f(x)
		}
	}
}

func times(factor float64) func(out, in []float64) {
	return func(out, in []float64) {
		for i, x := range in {
			out[i] = x * factor
		}
	}
}

func reciprocalOf(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return 1 / f(x) }
}

// arcsine and arccosine keep the digits near 1 that those of package math lose.
func arcsine(x float64) float64 {
	return math.Atan(x / math.Sqrt((1-x)*(1+x)))
}

func arccosine(x float64) float64 {
	return math.Atan(math.Sqrt((1-x)*(1+x))/x) + math.Pi*float64(math.Float64bits(x)>>63)
}

// hypotenuse is exact for whole results, which [math.Hypot] is not.
func hypotenuse(x, y float64) float64 {
	if square := float64(x*x) + float64(y*y); square > 1e-280 && square < 1e280 {
		return math.Sqrt(square)
	}
	return math.Hypot(x, y)
}
