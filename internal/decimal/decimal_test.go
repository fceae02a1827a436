package decimal

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func random(r *rand.Rand) Int128 {
	b := Int128{Lo: r.Uint64(), Hi: r.Int64()}.Big()
	digits := 1 + r.IntN(MaxDigits)
	b.Mod(b, Pow10(digits).Big())
	if r.IntN(3) == 0 { // ends in 5 and zeros, to make ties
		unit := Pow10(r.IntN(digits)).Big()
		b.Sub(b, new(big.Int).Mod(b, new(big.Int).Mul(unit, big.NewInt(10))))
		b.Add(b, unit.Mul(unit, big.NewInt(5)))
	}
	x, _ := FromBig(b)
	return x.negatedIf(r.IntN(2) == 0)
}

func ratio(x Int128, scale int) *big.Rat {
	return new(big.Rat).SetFrac(x.Big(), Pow10(scale).Big())
}

// roundRatio is the reference: it picks between the floor of q and the next integer.
func roundRatio(q *big.Rat, scale int, mode Rounding) (Int128, bool) {
	q = new(big.Rat).Mul(q, new(big.Rat).SetInt(Pow10(scale).Big()))
	floor, rest := new(big.Int).DivMod(q.Num(), q.Denom(), new(big.Int))
	tie := new(big.Int).Lsh(rest, 1).Cmp(q.Denom())
	up := map[Rounding]bool{
		HalfUp:   tie > 0 || tie == 0 && q.Sign() > 0,
		HalfEven: tie > 0 || tie == 0 && floor.Bit(0) == 1,
		Down:     q.Sign() < 0,
		Ceiling:  true,
	}
	if rest.Sign() != 0 && up[mode] {
		floor.Add(floor, big.NewInt(1))
	}
	return FromBig(floor)
}

func TestArithmeticMatchesRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		x, y := random(r), random(r)
		xs := r.IntN(39)
		ys := r.IntN(39)
		scale := r.IntN(39)
		mode := Rounding(r.IntN(5))
		a, b := ratio(x, xs), ratio(y, ys)
		check := func(name string, exact *big.Rat, scale int, mode Rounding) func(Int128, bool) {
			return func(got Int128, ok bool) {
				if want, fits := roundRatio(exact, scale, mode); ok != fits || ok && got != want {
					t.Fatalf("%s of %s, %s at %d, mode %d: got %s %v, want %s %v", name, Format(x, xs), Format(y, ys), scale, mode, got.Big(), ok, want.Big(), fits)
				}
			}
		}
		check("rescale", a, scale, mode)(x.Rescale(xs, scale, mode))
		low := min(scale, max(xs, ys))
		check("sum", new(big.Rat).Add(a, b), low, HalfUp)(Sum(x, xs, y, ys, low))
		check("multiply", new(big.Rat).Mul(a, b), low, HalfUp)(Multiply(x, y, xs+ys-low))
		parsed, err := Parse(Format(x, xs), scale)
		check("parse", a, scale, HalfUp)(parsed, err == nil)
		f, _ := a.Float64()
		if got := x.Float64(xs); got != f {
			t.Fatalf("Float64(%s) = %v", Format(x, xs), got)
		}
		shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
		check("from float", shortest, scale, HalfUp)(FromFloat64(f, scale))
		if want := new(big.Int).Mul(big.NewInt(int64(x.Lo)), big.NewInt(int64(y.Lo))); Mul64(int64(x.Lo), int64(y.Lo)).Big().Cmp(want) != 0 {
			t.Fatalf("Mul64(%d, %d) is wrong", int64(x.Lo), int64(y.Lo))
		}
		if y.IsZero() {
			continue
		}
		q := new(big.Rat).Quo(a, b)
		check("divide", q, scale, mode)(Divide(x, y, scale-xs+ys, mode))
		whole := new(big.Rat).SetInt(new(big.Int).Quo(q.Num(), q.Denom()))
		check("remainder", whole.Sub(a, whole.Mul(whole, b)), max(xs, ys), Down)(Remainder(x, xs, y, ys), true)
	}
}

func TestParseExact(t *testing.T) {
	for text, want := range map[string]string{"1.50": "1.50 3", "-.05": "-0.05 2", "+1e3": "1000 4", "0.": "0 1", "12.5E-3": "0.0125 4", "007": "7 1"} {
		x, precision, scale, err := ParseExact(text)
		if got := Format(x, scale) + " " + strconv.Itoa(precision); err != nil || got != want {
			t.Errorf("ParseExact(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]error{"": ErrSyntax, ".": ErrSyntax, "1e": ErrSyntax, "1.2.3": ErrSyntax, "1 ": ErrSyntax, "NaN": ErrSyntax, "1e38": errRange, "1e-39": errRange} {
		if _, _, _, err := ParseExact(text); !errors.Is(err, want) {
			t.Errorf("ParseExact(%q) fails with %v; want %v", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-12.5e2", uint8(2))
	f.Fuzz(func(t *testing.T, text string, scale uint8) {
		scale %= MaxDigits + 1
		x, err := Parse(text, int(scale))
		if again, _ := Parse(Format(x, int(scale)), int(scale)); err == nil && again != x {
			t.Errorf("%q does not survive printing", text)
		}
	})
}
