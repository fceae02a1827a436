package numeric

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

var registry = function.NewRegistry(Functions(), eval.NewEvaluator)

// call runs a function on columns, and on literals for those that are constant.
func call(name string, mode expr.Mode, args ...*columnar.Vector) (*columnar.Vector, error) {
	invocation := &catalyst.Invocation{Name: name, Session: &catalyst.Session{Settings: expr.Settings{Mode: mode}}}
	var columns []*expr.Column
	for _, arg := range args {
		columns = append(columns, expr.NewColumn("c", arg.Type))
		if arg.Const {
			invocation.Args = append(invocation.Args, expr.Constant(arg.Value(0)))
		} else {
			invocation.Args = append(invocation.Args, columns[len(columns)-1])
		}
	}
	bound, err := registry.Bind(invocation)
	if err != nil {
		return nil, err
	}
	program, err := eval.Env{Functions: registry}.CompileFlat([]expr.Expr{bound}, columns)
	if err != nil {
		return nil, err
	}
	out, err := program.Run(&columnar.Batch{Rows: args[0].Len(), Columns: args})
	if err != nil {
		return nil, err
	}
	return out[0], nil
}

func vectorOf[T columnar.Slot](t *types.Type, slots ...T) *columnar.Vector {
	v := new(columnar.Vector)
	columnar.Wrap(v, t, slots)
	return v
}

// randomExact returns a column of integers or decimals, all of about one size so that every path is taken.
func randomExact(r *rand.Rand, t *types.Type) *columnar.Vector {
	const rows = 20
	limit := decimal.Pow10(1 + r.IntN(max(t.Precision, 1))).Big()
	if t.IsIntegral() {
		limit = new(big.Int).Lsh(big.NewInt(1), uint(r.IntN(bitWidth(t))))
	}
	v := columnar.NewVector(t, 0)
	for range rows {
		x := decimal.Int128{Lo: r.Uint64(), Hi: int64(r.Uint64())}.Big()
		unscaled, _ := decimal.FromBig(x.Rem(x, limit))
		if t.IsIntegral() {
			v.AppendValue(columnar.IntValue(t, int64(unscaled.Lo)))
		} else {
			v.AppendValue(columnar.Value{Type: t, Decimal: unscaled})
		}
	}
	if r.IntN(4) == 0 {
		return v.Value(0).Repeat(rows)
	}
	return v
}

func randomType(r *rand.Rand, isDecimal bool) *types.Type {
	if precision := 1 + r.IntN(types.MaxPrecision); isDecimal {
		return types.Decimal(precision, r.IntN(precision+1))
	}
	return []*types.Type{types.TinyInt, types.SmallInt, types.Int, types.BigInt}[r.IntN(4)]
}

func ratioOf(x columnar.Value) *big.Rat {
	return new(big.Rat).SetFrac(x.Decimal.Add(decimal.FromInt64(x.Int)).Big(), decimal.Pow10(x.Type.Scale).Big())
}

// reference returns a op b exactly, or nil if there is no result.
func reference(op operator, a, b *big.Rat) *big.Rat {
	switch {
	case op == add:
		return a.Add(a, b)
	case op == subtract:
		return a.Sub(a, b)
	case op == multiply:
		return a.Mul(a, b)
	case b.Sign() == 0:
		return nil
	}
	q := new(big.Rat).Quo(a, b)
	if op == divide {
		return q
	}
	q.SetInt(new(big.Int).Quo(q.Num(), q.Denom()))
	if op == quotient {
		return q
	}
	a.Sub(a, q.Mul(q, b))
	if op == modulo && a.Sign() < 0 && b.Sign() > 0 {
		a.Add(a, b)
	}
	return a
}

// fitted returns x rounded half up to the type t, or nil if it does not fit.
func fitted(x *big.Rat, t *types.Type) *big.Rat {
	unscaled, err := decimal.Parse(x.FloatString(t.Scale), t.Scale)
	narrow, fits := unscaled.Int64()
	if err != nil || t.IsIntegral() && (!fits || wrapTo(narrow, bitWidth(t)) != narrow) || !t.IsIntegral() && !unscaled.FitsPrecision(t.Precision) {
		return nil
	}
	return ratioOf(columnar.Value{Type: t, Decimal: unscaled})
}

func checkBounds(t *testing.T, name string, v *columnar.Vector) {
	t.Helper()
	if v.Wide() {
		return
	}
	for i := range v.Len() {
		if x := v.Value(i); !x.Null && !(bounds{x.Int + int64(x.Decimal.Lo), x.Int + int64(x.Decimal.Lo)}).within(boundsOf(v)) {
			t.Fatalf("%s: row %d is outside the bounds %v", name, i, boundsOf(v))
		}
	}
}

func TestOperatorsMatchRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		op := operator(r.IntN(int(modulo) + 1))
		isDecimal := op == divide || r.IntN(3) > 0
		a := randomExact(r, randomType(r, isDecimal))
		b := randomExact(r, randomType(r, isDecimal))
		got, err := call(op.String(), expr.Try, a, b)
		if err != nil {
			t.Fatal(err)
		}
		checkBounds(t, op.String(), got)
		if _, err := call(op.String(), expr.ANSI, a, b); (err != nil) != (got.NullCount() > 0) {
			t.Fatalf("%s %s %s gives %d NULLs, but in ANSI mode %v", a.Type, op, b.Type, got.NullCount(), err)
		}
		for i := range got.Len() {
			exact := reference(op, ratioOf(a.Value(i)), ratioOf(b.Value(i)))
			want := exact
			if exact != nil {
				want = fitted(exact, got.Type)
			}
			if want == nil && exact != nil && op == quotient || op == modulo && !isDecimal && b.Value(i).Int < 0 {
				continue // Spark wraps these around
			}
			if (want == nil) != got.IsNull(i) || want != nil && want.Cmp(ratioOf(got.Value(i))) != 0 {
				t.Fatalf("%v %s %v as %s: got %v, want %v", ratioOf(a.Value(i)), op, ratioOf(b.Value(i)), got.Type, got.Value(i), want)
			}
		}
	}
}

func TestRoundingMatchesRescale(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for name, rounding := range map[string]decimal.Rounding{"round": decimal.HalfUp, "bround": decimal.HalfEven, "floor": decimal.Floor, "ceil": decimal.Ceiling} {
		for range 500 {
			precision := 1 + r.IntN(30)
			in := randomExact(r, types.Decimal(precision, r.IntN(precision+1)))
			scale := in.Type.Scale + 1 - r.IntN(5)
			got, err := call(name, expr.ANSI, in, columnar.IntValue(types.Int, int64(scale)).Repeat(in.Len()))
			if err != nil {
				t.Fatal(err)
			}
			checkBounds(t, name, got)
			for i := range in.Len() {
				want, _ := in.Value(i).Decimal.Rescale(in.Type.Scale, scale, rounding)
				if want, _ = want.Rescale(scale, got.Type.Scale, decimal.Down); got.Value(i).Decimal != want {
					t.Fatalf("%s(%v, %d) = %v", name, ratioOf(in.Value(i)), scale, ratioOf(got.Value(i)))
				}
			}
		}
	}
}

func TestFloatShortcuts(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20000 {
		x := float64(r.IntN(2e6)-1e6) / math.Pow10(r.IntN(7))
		y := float64(1+r.IntN(1000)) / math.Pow10(r.IntN(4))
		if got := floatRemainder(x, y); got != math.Mod(x, y) {
			t.Fatalf("%v %% %v = %v", x, y, got)
		}
		k := rounder{rounding: decimal.Rounding(r.IntN(2)), scale: r.IntN(10) - 4}
		got := []float64{0}
		roundFloats(k, got, []float64{x})
		if got[0] != k.roundDigits(x) {
			t.Fatalf("%+v rounds %v to %v", k, x, got[0])
		}
	}
}

func TestNullSlotsRaiseNoError(t *testing.T) {
	for _, name := range []string{"+", "*", "/", "div", "%", "pmod", "negative", "abs", "round"} {
		args := []*columnar.Vector{vectorOf[int64](types.BigInt, math.MinInt64, math.MinInt64, 5), vectorOf[int64](types.BigInt, 0, -1, 2)}
		switch name {
		case "negative", "abs":
			args = args[:1]
		case "round":
			args[1] = columnar.IntValue(types.Int, -1).Repeat(3)
		}
		if _, err := call(name, expr.ANSI, args...); sqlerr.ClassOf(err) == "" || sqlerr.ClassOf(err) == sqlerr.Internal {
			t.Errorf("%s of extreme values fails with %v", name, err)
		}
		args[0].SetNull(0)
		args[0].SetNull(1)
		if got, err := call(name, expr.ANSI, args...); err != nil || got.NullCount() != 2 {
			t.Errorf("%s over the slots of NULLs: %v", name, err)
		}
	}
}

func TestHashesMatchSpark(t *testing.T) {
	for _, c := range []struct {
		value        *columnar.Vector
		murmur3, xxh int64
	}{
		{vectorOf[int32](types.TinyInt, 1), -559580957, -6698625589789238999},
		{vectorOf(types.Boolean, true), -559580957, -6698625589789238999},
		{vectorOf[int64](types.BigInt, 1), -1712319331, -7001672635703045582},
		{vectorOf[float32](types.Float, 1.5), -221251528, 6163473420726370430},
		{vectorOf(types.Double, math.Copysign(0, -1)), -1670924195, -5252525462095825812},
		{vectorOf[int64](types.Decimal(2, 1), 15), -18083236, 3132713209420183794},
		{vectorOf[int64](types.Decimal(30, 2), 150), -339019914, -194698251525976593},
		{vectorOf(types.CalendarInterval, columnar.CalendarInterval{Months: 14, Days: 25, Micros: 18367e6}), 827576014, 1783941561417559753},
		{columnar.NullValue(types.Int).Vector(), 42, 42},
	} {
		for name, want := range map[string]int64{"hash": c.murmur3, "xxhash64": c.xxh} {
			if got, err := call(name, expr.ANSI, c.value); err != nil || got.Value(0).Int != want {
				t.Errorf("%s of %s is not %d (%v)", name, c.value.Type, want, err)
			}
		}
	}
}

func power(x, y float64) float64 {
	out := make([]float64, 1)
	powers(out, []float64{x}, []float64{y})
	return out[0]
}

func TestPowerIsExactWhereItCanBe(t *testing.T) {
	for root := -30.0; root <= 30; root++ {
		for n, want := 1.0, root; math.Abs(want) < 1<<53 && n < 40; n, want = n+1, want*root {
			if got := power(root, n); got != want {
				t.Errorf("pow(%v, %v) = %v", root, n, got)
			}
			if got := power(root*root, n/2); got != math.Abs(want) {
				t.Errorf("pow(%v, %v) = %v", root*root, n/2, got)
			}
		}
	}
	r := rand.New(rand.NewPCG(7, 8))
	for range 10000 {
		x := math.Exp(r.NormFloat64() * 5)
		y := r.NormFloat64() * 5
		if got, want := power(x, y), math.Pow(x, y); math.Abs(got/want-1) > 1e-13 {
			t.Fatalf("pow(%v, %v) = %v, want about %v", x, y, got, want)
		}
	}
}
