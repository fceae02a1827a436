package functions

import (
	"math"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func mathematics() []function.Def {
	return []function.Def{
		define("round", "n|l", rounding("round")),
		define("truncate", "nl", rounding("truncate")),
		define("floor", "n", directed("floor")),
		define("ceil,ceiling", "n", directed("ceil")),
		computed("round double", "fl", types.Double, scaled(math.RoundToEven)),
		computed("truncate double", "fl", types.Double, scaled(math.Trunc)),
		computed("floor double", "f", types.Double, func(r *row) { r.setDouble(math.Floor(r.double(0))) }),
		computed("ceil double", "f", types.Double, func(r *row) { r.setDouble(math.Ceil(r.double(0))) }),
		define("sign", "f", func(b binder, x []expr.Expr) expr.Expr { return b.Converted(b.Apply("sign", x[0]), types.Int) }),
		same("pi", ""), same("sin", "f"), same("cos", "f"), same("tan", "f"), same("degrees", "f"), same("radians", "f"),
		same("ln", "f"), same("log2", "f"), same("log10", "f"), same("rand", ""),
		define("sqrt", "f", nullIfUndefined("sqrt")),
		define("asin", "f", nullIfUndefined("asin")),
		define("acos", "f", nullIfUndefined("acos")),
		define("exp", "f", finite("exp")),
		define("cot", "f", finite("cot")),
		define("pow,power", "ff", finite("pow")),
		define("atan,atan2", "f|f", func(b binder, x []expr.Expr) expr.Expr { return b.Apply([]string{"atan", "atan2"}[len(x)-1], x...) }),
		define("log", "f|f", func(b binder, x []expr.Expr) expr.Expr {
			if len(x) == 1 {
				return b.Apply("ln", x[0])
			}
			return b.divide(b.Apply("ln", x[1]), b.Apply("ln", x[0]))
		}),
		fallible(computed("finite double", "f", types.Double, func(r *row) {
			x := r.double(0)
			r.setDouble(x)
			if math.IsNaN(x) || math.IsInf(x, 0) {
				r.err = sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "the result is outside the range of DOUBLE")
			}
		})),
		define("format", "nl", bindFormat),
		computed("grouped digits", "u", types.String, groupDigits),
	}
}

func nullIfUndefined(builtIn string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		return b.Apply("nanvl", b.Apply(builtIn, x...), expr.Null(types.Double))
	}
}

func finite(builtIn string) binding {
	return func(b binder, x []expr.Expr) expr.Expr { return b.own("finite double", b.Apply(builtIn, x...)) }
}

// rounding binds ROUND or TRUNCATE. An exact number's tie goes away from zero, and a DOUBLE's to the even digit.
func rounding(name string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		value := b.widened(exact(x[0]))
		digits := bigint(0)
		if len(x) == 2 {
			digits = x[1]
		}
		if value.Type().Kind == types.KindDouble {
			return b.own(name+" double", value, digits)
		}
		given := b.required(digits, "rounding an exact number to a scale")
		if given.Null {
			return expr.Null(value.Type())
		}
		scale := int(min(max(given.Int, -types.MaxPrecision), int64(exactSeconds(x[0]).Type().Scale)))
		var rounded expr.Expr
		if name == "round" {
			rounded = b.Apply("round", value, integer(scale))
		} else {
			rounded = b.Once(value, func(value expr.Expr) expr.Expr {
				return expr.If(b.Apply("<", value, integer(0)), b.Apply("ceil", value, integer(scale)), b.Apply("floor", value, integer(scale)))
			})
		}
		if value.Type().IsIntegral() {
			return b.Converted(rounded, types.BigInt)
		}
		t := rounded.Type()
		return b.Converted(rounded, decimalOf(t.Precision-t.Scale, max(scale, 0)))
	}
}

// scaled returns the kernel that applies toWhole at a number of digits after the point.
func scaled(toWhole func(float64) float64) func(r *row) {
	return func(r *row) {
		const beyondDouble = 400
		x := r.double(0)
		digits := int(min(max(r.long(1), -beyondDouble), beyondDouble))
		unit := math.Pow10(max(digits, -digits))
		switch {
		case digits < 0 && math.IsInf(unit, 0):
			x = 0
		case digits < 0:
			x = toWhole(x/unit) * unit
		case !math.IsInf(unit, 0) && !math.IsInf(x*unit, 0):
			x = toWhole(x*unit) / unit
		}
		r.setDouble(x)
	}
}

func directed(name string) binding {
	return func(b binder, x []expr.Expr) expr.Expr {
		if x[0].Type().Kind == types.KindDouble {
			return b.own(name+" double", x[0])
		}
		return b.Apply(name, exact(x[0]))
	}
}

func bindFormat(b binder, x []expr.Expr) expr.Expr {
	given := b.required(x[1], "a number of digits")
	if given.Null {
		return expr.Null(types.String)
	}
	scale := integer(int(min(max(given.Int, 0), maxScale)))
	if x[0].Type().Kind == types.KindDouble {
		x[0] = b.own("round", x[0], scale)
	}
	return b.own("grouped digits", b.own("as decimal", x[0], integer(types.MaxPrecision), scale))
}

// groupDigits puts commas between the thousands of a decimal's text.
func groupDigits(r *row) {
	text := r.text(0)
	whole, _, _ := strings.Cut(text, ".")
	out := r.scratch[:0]
	for i := range len(whole) {
		if i > signEnd(whole, 0) && (len(whole)-i)%3 == 0 {
			out = append(out, ',')
		}
		out = append(out, whole[i])
	}
	r.setBuilt(append(out, text[len(whole):]...))
}
