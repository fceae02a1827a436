package numeric

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// finiteOperators declares the floating-point arithmetic of the dialects in which an overflow is an
// error. Each is named "finite" and then the operator that it stands in for.
func finiteOperators() []function.Def {
	var defs []function.Def
	for _, op := range []string{"+", "-", "*", "/", "try_divide"} {
		defs = append(defs, function.Def{Name: "finite " + op, Hidden: true, Overloads: []function.Overload{
			{Params: function.Takes(types.Float, types.Float), Result: types.Float, Kernel: finiteKernel[float32](op)},
			{Params: function.Takes(types.Double, types.Double), Result: types.Double, Kernel: finiteKernel[float64](op)},
		}})
	}
	return defs
}

func finiteKernel[T float32 | float64](op string) function.Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		results := columnar.Values[T](out)
		x := columnar.Values[T](args[0])
		y := columnar.Values[T](args[1])
		applyOperator(op, results, x, y)
		for i, result := range results {
			if math.Abs(float64(result)) <= math.MaxFloat64 || out.IsNull(i) {
				continue
			}
			switch {
			case y[i] == 0 && op == "try_divide":
				out.SetNull(i)
			case math.IsNaN(float64(x[i])):
			case y[i] == 0 && op == "/":
				return sqlerr.New("DIVIDE_BY_ZERO", "division by zero")
			case math.IsInf(float64(result), 0) && !math.IsInf(float64(x[i]), 0) && !math.IsInf(float64(y[i]), 0):
				return sqlerr.New("ARITHMETIC_OVERFLOW", "the result for %v and %v is too large for %s", x[i], y[i], out.Type.SQL())
			}
		}
		return nil
	}
}

func applyOperator[T float32 | float64](op string, out, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case "+":
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case "-":
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case "*":
		for i := range out {
			out[i] = x[i] * y[i]
		}
	default:
		for i := range out {
			out[i] = x[i] / y[i]
		}
	}
}
