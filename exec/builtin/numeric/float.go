package numeric

import (
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/simd"
)

type float interface{ float32 | float64 }

type floatArithmetic[T float] arithmetic

func (k floatArithmetic[T]) run(out *columnar.Vector, args []*columnar.Vector) error {
	result := columnar.Values[T](out)
	a := columnar.Values[T](args[0])
	b := columnar.Values[T](args[1])
	if k.op >= divide && (!args[1].Const || b[0] == 0) {
		for i, y := range b {
			if y == 0 && !tolerate(k.mode, out, i) {
				return k.op.byZero()
			}
		}
	}
	if k.op <= divide {
		simd.Arithmetic(simd.Operator(k.op), result, a, b)
		return nil
	}
	for i, y := range b {
		r := T(floatRemainder(float64(a[i]), float64(y)))
		if k.op == modulo && r < 0 {
			r = T(floatRemainder(float64(r+y), float64(y)))
		}
		result[i] = r
	}
	return nil
}

// floatRemainder is [math.Mod], which loops over the bits of the quotient, with a shortcut.
func floatRemainder(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	if a < b {
		return x
	}
	q := math.Trunc(a / b)
	if !(q < 1<<52) {
		return math.Mod(x, y)
	}
	r := math.FMA(-q, b, a) // exact, but q may have been rounded up
	if r < 0 {
		r += b
	}
	return math.Copysign(r, x)
}
