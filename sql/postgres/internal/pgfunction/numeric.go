package pgfunction

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// PostgreSQL's numeric without a precision keeps every digit, and gosql's a fixed number of places. So a number
// that was written with more is refused. One that was computed, such as a third, is rounded, but never to zero.
func numericChecks() []function.Def {
	check := func(name string, test func(text string) error) function.Def {
		kernel := function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
			out.SetText(i, args[0].Text(i))
			return test(args[0].Text(i))
		})
		return function.Def{Name: name, Overloads: []function.Overload{{Params: stringParams(1), Result: types.String, Kernel: kernel}}}
	}
	return []function.Def{
		check("written number", func(text string) error { return pgtypes.CheckPlaces(text, parser.AnyNumeric.Scale) }),
		check("computed number", func(text string) error {
			places := parser.AnyNumeric.Scale
			if rounded, err := decimal.Parse(text, places); err == nil && rounded.IsZero() && pgtypes.CheckPlaces(text, places) != nil {
				return vanishes(text, places)
			}
			return nil
		}),
	}
}

func vanishes(number string, places int) error {
	return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE", "%s is not zero, but would be at the %d places that numeric keeps here", number, places).
		WithHint("Compute in double precision, or cast to numeric(precision, scale).")
}

// checkedNumber returns what is cast to a numeric without a precision in place of e.
func checkedNumber(b *function.Binder, e expr.Expr) expr.Expr {
	_, written := e.(*expr.Literal)
	switch t := e.Type(); {
	case t.IsFloating():
		return Own(b, "computed number", Own(b, "float digits", e))
	case t.Kind == types.KindString, t.Scale > parser.AnyNumeric.Scale && written:
		return Own(b, "written number", b.Converted(e, types.String))
	case t.Scale > parser.AnyNumeric.Scale:
		return Own(b, "computed number", b.Converted(e, types.String))
	}
	return e
}

// mayVanish returns e without the check that it is not rounded to zero, for a caller that rounds it further.
func mayVanish(e expr.Expr) expr.Expr {
	if cast, ok := e.(*expr.Cast); ok {
		if checked, ok := expr.AsCall(cast.Arg, parser.PostgresPrefix+"computed number"); ok {
			return expr.MapChildren(cast, func(expr.Expr) expr.Expr { return checked.Args[0] })
		}
	}
	return e
}
