package numeric

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A decimalArithmetic computes a batch in 64 bits where its bounds allow, and otherwise row by row in 128.
type decimalArithmetic struct {
	arithmetic
	left, right, result *types.Type
	// shifts are the digits that each operand gains before the operation, and drop those that its result loses.
	shifts [2]int
	drop   int
	scaled [2]columnar.Vector
}

func newDecimalArithmetic(call arithmetic, left, right, result *types.Type) *decimalArithmetic {
	k := &decimalArithmetic{arithmetic: call, left: left, right: right, result: result}
	switch common := max(left.Scale, right.Scale); call.op {
	case multiply:
		k.drop = left.Scale + right.Scale - result.Scale
	case divide, quotient:
		shift := result.Scale - left.Scale + right.Scale
		k.shifts = [2]int{max(shift, 0), max(-shift, 0)}
	default:
		k.shifts = [2]int{common - left.Scale, common - right.Scale}
		k.drop = common - result.Scale
	}
	return k
}

func (k *decimalArithmetic) run(out *columnar.Vector, args []*columnar.Vector) error {
	if done, err := k.runNarrow(out, args); done {
		return err
	}
	for i := range out.Len() {
		if out.IsNull(i) {
			continue
		}
		x, y := args[0].Decimal(i), args[1].Decimal(i)
		if k.op >= divide && y.IsZero() {
			if !tolerate(k.mode, out, i) {
				return k.op.byZero()
			}
			continue
		}
		switch r, ok := k.exact(x, y); {
		case ok && k.op == quotient:
			columnar.Values[int64](out)[i] = int64(r.Lo)
		case ok && r.FitsPrecision(k.result.Precision):
			out.SetDecimal(i, r)
		case !tolerate(k.mode, out, i):
			return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "%s %s %s does not fit %s",
				decimal.Format(x, k.left.Scale), k.op, decimal.Format(y, k.right.Scale), k.result.SQL()).WithHint(k.op.tryHint())
		}
	}
	return nil
}

func (k *decimalArithmetic) exact(x, y decimal.Int128) (decimal.Int128, bool) {
	switch k.op {
	case add:
		return decimal.Sum(x, k.left.Scale, y, k.right.Scale, k.result.Scale)
	case subtract:
		return decimal.Sum(x, k.left.Scale, y.Neg(), k.right.Scale, k.result.Scale)
	case multiply:
		return decimal.Multiply(x, y, k.drop)
	case divide:
		return decimal.Divide(x, y, k.shifts[0]-k.shifts[1], decimal.HalfUp)
	case quotient:
		return decimal.Divide(x, y, k.shifts[0]-k.shifts[1], decimal.Down)
	}
	r := decimal.Remainder(x, k.left.Scale, y, k.right.Scale)
	if k.op == modulo && r.Hi < 0 && y.Hi >= 0 {
		return decimal.Sum(r, k.result.Scale, y, k.right.Scale, k.result.Scale)
	}
	return r, true
}

// halfRange leaves room to add two values, or half a divisor to one.
var halfRange = bounds{math.MinInt64/2 + 1, math.MaxInt64 / 2}

// runNarrow computes the batch in 64 bits. It reports false if it cannot prove that they suffice.
func (k *decimalArithmetic) runNarrow(out *columnar.Vector, args []*columnar.Vector) (done bool, err error) {
	if max(k.shifts[0], k.shifts[1], k.drop) > decimal.MaxNarrowDigits || args[0].Wide() || args[1].Wide() {
		return false, nil
	}
	var ranges [2]bounds
	var factors [2]int64
	for i, arg := range args {
		var fits bool
		factors[i] = decimal.Pow10Int64(k.shifts[i])
		ranges[i], fits = multiply.bounds(boundsOf(arg), bounds{factors[i], factors[i]})
		if !fits || !ranges[i].within(halfRange) {
			return false, nil
		}
	}
	if k.op >= divide {
		return k.divideNarrow(out, args, ranges)
	}
	proved, fits := k.op.bounds(ranges[0], ranges[1])
	if !fits || !proved.within(limitsOf(k.result)) || k.drop > 0 && !proved.within(halfRange) {
		return false, nil
	}
	result := columnar.Values[int64](out)
	a := columnar.Values[int64](args[0])
	b := columnar.Values[int64](args[1])
	if k.op == subtract {
		factors[1] = -factors[1]
	}
	switch {
	case k.op != multiply && args[0].Const:
		simd.Affine(result, b, factors[1], a[0]*factors[0])
	case k.op != multiply && args[1].Const:
		simd.Affine(result, a, factors[0], b[0]*factors[1])
	default:
		simd.Arithmetic(simd.Operator(k.op), result, columnar.Values[int64](k.shifted(args, 0)), columnar.Values[int64](k.shifted(args, 1)))
	}
	if k.drop > 0 {
		unit := decimal.Pow10Int64(k.drop)
		divideHalfUp(result, result, unit)
		proved = bounds{decimal.DivideInt64(proved.lo, unit, decimal.HalfUp), decimal.DivideInt64(proved.hi, unit, decimal.HalfUp)}
	}
	out.SetBounds(proved.lo, proved.hi)
	return true, nil
}

// shifted returns operand i after it has gained its digits.
func (k *decimalArithmetic) shifted(args []*columnar.Vector, i int) *columnar.Vector {
	if k.shifts[i] == 0 {
		return args[i]
	}
	scaled := &k.scaled[i]
	scaled.Reset(types.BigInt, args[i].Len())
	simd.Affine(columnar.Values[int64](scaled), columnar.Values[int64](args[i]), decimal.Pow10Int64(k.shifts[i]), 0)
	scaled.Const = args[i].Const
	return scaled
}

func (k *decimalArithmetic) divideNarrow(out *columnar.Vector, args []*columnar.Vector, ranges [2]bounds) (done bool, err error) {
	// A quotient is no greater than the dividend, a remainder always fits, and pmod is below the divisor.
	if k.op == divide && !ranges[0].within(limitsOf(k.result)) || k.op == modulo && !ranges[1].within(limitsOf(k.result)) {
		return false, nil
	}
	left, right := k.shifted(args, 0), k.shifted(args, 1)
	if k.op != divide {
		return true, integerArithmetic[int64](k.arithmetic).divide(out, []*columnar.Vector{left, right})
	}
	result := columnar.Values[int64](out)
	a := columnar.Values[int64](left)
	b := columnar.Values[int64](right)
	if right.Const && b[0] > 1 {
		divideHalfUp(result, a, b[0])
		return true, nil
	}
	for i, y := range b {
		if y != 0 {
			sign := a[i] >> 63
			result[i] = (a[i] + (max(y, -y)>>1 ^ sign - sign)) / y
		} else if !tolerate(k.mode, out, i) {
			return true, k.op.byZero()
		}
	}
	return true, nil
}

// divideHalfUp divides values within halfRange by a constant above 1, and rounds ties away from zero.
func divideHalfUp(out, in []int64, by int64) {
	out = out[:len(in)]
	d := newDivisor(by)
	half := by >> 1
	for i, x := range in {
		sign := x >> 63
		out[i] = d.into(x + (half ^ sign - sign))
	}
}

// averageDigits is how many more digits an average has than the values, all after the point.
const averageDigits = 4

// bindDecimalAverage binds the last step of avg. The arguments are the sum, the count, and a NULL of the values' type.
func bindDecimalAverage(b *function.Binder) (expr.Expr, error) {
	values := b.Type(2)
	b.Args = b.Args[:2]
	return b.Call(types.Decimal(min(values.Precision+averageDigits, types.MaxPrecision), min(values.Scale+averageDigits, types.MaxPrecision))), nil
}

func compileDecimalAverage(site *function.Site) (function.Kernel, error) {
	const doubleDigits = 15
	sum := site.Args[0].Type()
	result := site.T
	if result.Precision > doubleDigits {
		return newDecimalArithmetic(arithmetic{op: divide, mode: site.Mode}, sum, types.BigInt, result).run, nil
	}
	// Spark averages short decimals as doubles, which decides how a tie is rounded.
	unit := math.Pow10(sum.Scale)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		mean := args[0].Decimal(i).Float64(0) / float64(columnar.Values[int64](args[1])[i]) / unit
		x, _ := decimal.FromFloat64(mean, result.Scale)
		out.SetDecimal(i, x)
		return nil
	}), nil
}
