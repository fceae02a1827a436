package pgfunction

import (
	"math/bits"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

func decimalOperators() []function.Def {
	product := Lowered("decimal product", 3, 3, bindWithResult)
	quotient := Lowered("decimal quotient", 4, 4, bindWithResult)
	product.Compile, quotient.Compile = compileProduct, compileQuotient
	return []function.Def{product, quotient}
}

// endsInZeros reports whether the last n digits of x are all zero.
func endsInZeros(x decimal.Int128, n int) bool {
	if n <= 0 {
		return true
	}
	kept, _ := x.Rescale(n, 0, decimal.Down)
	back, _ := kept.Rescale(0, n, decimal.Down)
	return back == x
}

// looksRounded reports whether x has as many significant digits as quotients and doubles have, and amounts do not.
func looksRounded(x decimal.Int128) bool {
	const amountDigits = 11
	return !endsInZeros(x, x.Digits()-amountDigits)
}

// wrappedProduct returns the low 128 bits of x*y.
func wrappedProduct(x, y decimal.Int128) decimal.Int128 {
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	return decimal.Int128{Lo: lo, Hi: int64(hi) + x.Hi*int64(y.Lo) + int64(x.Lo)*y.Hi}
}

// compileProduct makes the kernel of a product that is exact, unless a factor was not.
func compileProduct(site *function.Site) (function.Kernel, error) {
	drop := site.Args[0].Type().Scale + site.Args[1].Type().Scale - site.T.Scale
	unit := wrappedProduct(decimal.Pow10(drop/2), decimal.Pow10(drop-drop/2))
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		x, y := args[0].Decimal(i), args[1].Decimal(i)
		result, ok := decimal.Multiply(x, y, drop)
		switch lost := wrappedProduct(x, y).Sub(wrappedProduct(result, unit)).Sign(); {
		case !ok || lost == 0:
		case unseen(args[2:], i):
			result = nudged(result, lost)
		case result.IsZero() || !looksRounded(x) && !looksRounded(y):
			return tooManyPlaces("a product", site.T.Scale, "Round it, as in round(a * b, 12), or compute in double precision.")
		}
		return setDecimal(out, i, result, ok)
	}), nil
}

const (
	// significantDigits is the least number of digits that PostgreSQL gives a quotient.
	significantDigits = 16
	// groupDigits are the digits that PostgreSQL stores together.
	groupDigits = 4
)

// quotientScale returns the digits after the point of the type of a quotient that has up to that many before it.
func quotientScale(b *function.Binder, whole int) int {
	switch {
	case isConstant(b, b.Args[0]) && isConstant(b, b.Args[1]):
		x, y := b.Constant(0), b.Constant(1)
		return min(quotientPlaces(x.Decimal, x.Type.Scale, y.Decimal, y.Type.Scale), types.MaxPrecision)
	case whole+significantDigits+groupDigits <= types.MaxPrecision:
		return significantDigits + groupDigits
	}
	return significantDigits
}

// quotientPlaces returns the digits after the point that PostgreSQL gives x/y, by the leading group of each.
func quotientPlaces(x decimal.Int128, xScale int, y decimal.Int128, yScale int) int {
	xWeight, xFirst := leadingGroup(x, xScale)
	yWeight, yFirst := leadingGroup(y, yScale)
	weight := xWeight - yWeight
	if xFirst <= yFirst {
		weight--
	}
	return max(significantDigits-weight*groupDigits, 0)
}

func leadingGroup(x decimal.Int128, scale int) (weight int, group uint64) {
	if x.IsZero() {
		return 0, 0
	}
	weight = int(datetime.FloorDiv(int64(x.Digits()-scale-1), groupDigits))
	head, _ := x.Abs().Rescale(scale+weight*groupDigits, 0, decimal.Down) // it has four digits at most
	return weight, head.Lo
}

// shownPlaces returns the digits after the point that every value of type t has in PostgreSQL.
func shownPlaces(t *types.Type) int {
	if t.Domain != "" {
		return 0
	}
	return t.Scale
}

// quotient returns x/y, with at least so many places, in a type of that many digits before and after the point.
func quotient(b *function.Binder, x, y expr.Expr, places, whole, scale int) expr.Expr {
	return Own(b, "decimal quotient", x, y, integer(places), expr.Null(types.Decimal(min(max(whole+scale, 1), types.MaxPrecision), scale)))
}

// compileQuotient makes the kernel that rounds each quotient where PostgreSQL does, if its type has the places.
func compileQuotient(site *function.Site) (function.Kernel, error) {
	xScale, yScale, scale := site.Args[0].Type().Scale, site.Args[1].Type().Scale, site.T.Scale
	least, _ := site.Constant(2)
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		x, y := args[0].Decimal(i), args[1].Decimal(i)
		if y.IsZero() {
			return divisionByZero()
		}
		places := max(quotientPlaces(x, xScale, y, yScale), int(least.Int))
		if places > scale || !endsInZeros(x, xScale-places) || !endsInZeros(y, yScale-places) {
			places = scale
		}
		result, ok := decimal.Divide(x, y, places-xScale+yScale, decimal.HalfUp)
		if ok && result.IsZero() && !x.IsZero() {
			if !unseen(args[3:], i) {
				return vanishes(scale)
			}
			result = nudged(result, x.Sign()*y.Sign())
		}
		result, fits := result.Rescale(places, scale, decimal.Down)
		return setDecimal(out, i, result, ok && fits)
	}), nil
}
