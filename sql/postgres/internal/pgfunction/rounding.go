package pgfunction

import (
	"math"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/sql/parser"
)

// A conversion or a product refuses a number that has more places than its type. Under a rounding, as in
// round(x::numeric * 100, 1), those places mostly cannot show. There the call is given one more argument, its weight:
// how much its last place counts in what is rounded, where 1 is the most that passes unseen.

// guardDigits lie between the place that is rounded to and an error that passes unseen.
const guardDigits = 5

// toBeRounded returns e for a caller that rounds it to so many places.
func toBeRounded(b *function.Binder, e expr.Expr, places int) expr.Expr {
	weight := math.Pow10(places + guardDigits - parser.AnyNumeric.Scale)
	if refusesPlaces(e) && places < e.Type().Scale && !slices.ContainsFunc(e.Children(), mayRefusePlaces) {
		weight = 0 // a nudged number rounds as the exact one does
	}
	return weighted(b, e, double(weight))
}

// toBeCut is [toBeRounded] for a caller to which the sign of a tiny number matters. Two errors may turn that, so it allows one.
func toBeCut(b *function.Binder, e expr.Expr, places int) expr.Expr {
	if losses(e) > 1 {
		return e
	}
	return toBeRounded(b, e, places)
}

// losses counts the calls in e that may lose places, and the aggregates, which repeat them.
func losses(e expr.Expr) (count int) {
	expr.Walk(e, func(node expr.Expr) {
		switch node.(type) {
		case *expr.Aggregate, *expr.Window:
			count++
		case *expr.Call:
			count += simd.Bit(refusesPlaces(node))
		}
	})
	return count
}

// toBeCompared readies the operands of a comparison, each for the places of the others.
func toBeCompared(b *function.Binder) {
	for i, arg := range b.Args {
		places := 0
		for k := range b.Args {
			if k != i {
				places = max(places, b.Type(k).Scale)
			}
		}
		b.Args[i] = toBeCut(b, arg, places)
	}
}

// toBeShown returns e for to_char, which rounds it to the places of a template.
func toBeShown(b *function.Binder, e, template expr.Expr) expr.Expr {
	text, known := quotedText(template)
	if !known {
		return e
	}
	_, fraction, _ := strings.Cut(strings.ReplaceAll(strings.ToUpper(text), "D", "."), ".")
	return toBeRounded(b, e, len(fraction))
}

func double(x float64) expr.Expr {
	return expr.Constant(columnar.DoubleValue(x))
}

func ownName(call *expr.Call) string {
	return strings.TrimPrefix(call.Name, parser.PostgresPrefix)
}

func refusesPlaces(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	return ok && (ownName(call) == "as numeric" ||
		ownName(call) == "decimal product" && call.Args[0].Type().Scale+call.Args[1].Type().Scale > call.T.Scale)
}

func mayRefusePlaces(e expr.Expr) bool {
	return expr.Any(e, refusesPlaces)
}

// weighted passes the weight of e on to the calls within it.
func weighted(b *function.Binder, e, weight expr.Expr) expr.Expr {
	if !mayRefusePlaces(e) {
		return e
	}
	passes := false
	switch e := e.(type) {
	case *expr.Case:
		passes = true
	case *expr.Cast:
		passes = e.To.Kind == types.KindDecimal
	case *expr.Window:
		window := *e
		window.Func = weighted(b, e.Func, weight).(*expr.Aggregate)
		return &window
	case *expr.Aggregate:
		if e.Name == "count" {
			weight = double(0)
		}
		passes = slices.Contains([]string{"sum", "count", "min", "max"}, e.Name) && asArgument(b, weight).Foldable(0)
	case *expr.Call:
		switch name := ownName(e); {
		case name == "as numeric":
			return e.WithChildren([]expr.Expr{e.Args[0], weight})
		case e.T.Kind == types.KindDecimal && slices.Contains([]string{"*", "decimal product", "decimal quotient"}, name):
			return weightedOperands(b, e, weight)
		case name == expr.OpEqual: // as in nullif
			passes = e.Args[1].Type().Kind == types.KindDecimal && asArgument(b, e.Args[1]).Foldable(0)
		default:
			passes = slices.Contains([]string{"+", "-", "negative", "abs", "coalesce", "greatest", "least"}, name)
		}
	}
	if !passes {
		return e
	}
	return expr.MapChildren(e, func(child expr.Expr) expr.Expr { return weighted(b, child, weight) })
}

// weightedOperands weighs each operand of a product or a quotient by how much the result changes with it.
func weightedOperands(b *function.Binder, call *expr.Call, weight expr.Expr) expr.Expr {
	const mostLosses = 64 // each weight repeats the other operand
	if losses(call) > mostLosses {
		return call
	}
	x, y := call.Args[0], call.Args[1]
	scaled := func(op string, w, by expr.Expr) expr.Expr {
		if literal, ok := w.(*expr.Literal); ok && literal.Value.Float == 0 {
			return w
		}
		return expr.Coalesce(b.Apply(op, w, b.Converted(weighted(b, by, double(0)), types.Double)), double(0))
	}
	if isQuotient(call) {
		xWeight := weight
		if y.Type().Scale > 0 { // a whole divisor, such as a count, only lessens it
			xWeight = scaled("try_divide", weight, y)
		}
		yWeight := scaled("*", scaled("try_divide", xWeight, y), x)
		return call.WithChildren([]expr.Expr{weighted(b, x, xWeight), weighted(b, y, yWeight), call.Args[2], weight})
	}
	x, y = weighted(b, x, scaled("*", weight, y)), weighted(b, y, scaled("*", weight, x))
	if call.Name == "*" {
		return call.WithChildren([]expr.Expr{x, y})
	}
	return call.WithChildren([]expr.Expr{x, y, weight})
}

// unseen reports whether there is a weight, by which the last place of row i cannot show.
func unseen(weight []*columnar.Vector, i int) bool {
	return len(weight) > 0 && math.Abs(columnar.Values[float64](weight[0])[i]) <= 1
}

// nudged moves x one unit towards the number that it was rounded from, if it ends in 0 or 5.
// Rounded to fewer places, in any way, it then gives what that number would.
func nudged(x decimal.Int128, towards int) decimal.Int128 {
	if size := x.Abs(); (uint64(size.Hi)%5+size.Lo%5)%5 != 0 { // 2^64 leaves 1
		return x
	}
	return x.Add(decimal.FromInt64(int64(towards)))
}
