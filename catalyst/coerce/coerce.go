// Package coerce holds Spark's rules on which types convert to which, with ANSI mode on and off.
package coerce

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Rules are the conversion rules under one session's settings.
type Rules struct {
	expr.Settings
	CaseSensitive bool
}

// Implicit reports whether a function's argument of type from is cast, unasked, to a parameter of type to.
func (r Rules) Implicit(from, to *types.Type) bool {
	return from.Equal(to) || from.Kind == types.KindNull || from.IsNumeric() && to.IsNumeric()
}

// Common returns the type that values of all the given types are widened to, as in UNION, CASE,
// coalesce and array. It is VOID for no types.
func (r Rules) Common(list ...*types.Type) (*types.Type, bool) {
	common := types.Null
	for _, t := range list {
		if !r.Implicit(common, t) {
			return nil, false
		}
		common = t
	}
	return common, true
}

// Castable reports whether CAST from one type to the other is allowed in the rules' mode.
func (r Rules) Castable(from, to *types.Type) bool {
	return r.Implicit(from, to)
}

// Assignable reports whether INSERT may store a value of type from in a column of type to.
func (r Rules) Assignable(from, to *types.Type) bool {
	return r.Implicit(from, to)
}

// Cast returns e converted to t, or e itself if it has that type. It does not ask whether it may.
func (r Rules) Cast(e expr.Expr, t *types.Type, pos sqlerr.Pos) expr.Expr {
	if e.Type().Equal(t) {
		return e
	}
	if literal, ok := e.(*expr.Literal); ok && literal.Value.Null {
		return expr.Null(t)
	}
	settings := r.Settings
	if !e.Type().Contains(types.KindTimestamp, types.KindVariant) && !t.Contains(types.KindTimestamp) {
		settings.Zone = ""
	}
	return &expr.Cast{Arg: e, To: t, Settings: settings, Pos: pos}
}
