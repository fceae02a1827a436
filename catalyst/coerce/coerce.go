// Package coerce holds Spark's rules on which types convert to which, with ANSI mode on and off.
package coerce

import (
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Rules are the conversion rules under one session's settings.
type Rules struct {
	expr.Settings
	CaseSensitive bool
	// KeepPlaces makes decimals meet in a type with all their places, even if their whole digits may then overflow.
	KeepPlaces bool
	// Now is when the statement began, which 'now' and 'today' refer to. If it is zero they refer to the present.
	Now time.Time
	// CastsNull, if not nil, is told of each NULL literal that is given a type.
	CastsNull func(null *expr.Literal, to *types.Type)
}

// Implicit reports whether a function's argument of type from is cast, unasked, to a parameter of type to.
func (r Rules) Implicit(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindString && r.Mode != expr.Legacy:
		return isAtomic(to)
	case from.Kind == types.KindString:
		return to.IsNumeric() || to.IsDatetime() || to.Kind == types.KindString || to.Kind == types.KindBinary
	case r.Mode == expr.Legacy && from.IsNested():
		return eachMember(from, to, r.Implicit)
	default:
		return r.Assignable(from, to)
	}
}

// Assignable reports whether INSERT may store a value of type from in a column of type to.
// The fields of structs are matched by position.
func (r Rules) Assignable(from, to *types.Type) bool {
	switch {
	case from.IsNested():
		return eachMember(from, to, r.Assignable)
	case from.Kind == to.Kind, from.Kind == types.KindNull, to.Kind == types.KindString, withFullInterval(from, to):
		return true
	default:
		return from.IsNumeric() && to.IsNumeric() || from.IsDatetime() && to.IsDatetime()
	}
}

// Cast returns e converted to t, or e itself if it has that type. It does not ask whether it may.
// A cast to CHAR or VARCHAR checks the length as INSERT does; in SQL text, CAST to those means STRING.
func (r Rules) Cast(e expr.Expr, t *types.Type, pos sqlerr.Pos) expr.Expr {
	from := e.Type()
	if from.Equal(t) && !leavesDomain(from.Innermost(), t.Innermost()) {
		return e
	}
	switch literal, ok := e.(*expr.Literal); {
	case ok && literal.Value.Null:
		if r.CastsNull != nil {
			r.CastsNull(literal, t)
		}
		return expr.Null(t)
	case ok && from.Kind == types.KindString && t.IsDatetime():
		if special := r.specialDatetime(literal.Value.Text, t); special != nil {
			return special
		}
	}
	settings := r.Settings
	if !from.Contains(types.KindTimestamp, types.KindVariant) && !t.Contains(types.KindTimestamp) {
		settings.Zone = ""
	}
	return &expr.Cast{Arg: e, To: t, Settings: settings, Pos: pos}
}

// leavesDomain reports whether text of a domain becomes other text, which no longer passes for, say, JSON.
func leavesDomain(from, to *types.Type) bool {
	return from.Kind == types.KindString && from.Domain != "" && from.Domain != to.Domain
}

// withFullInterval reports whether both types are intervals, and one of them holds any other.
func withFullInterval(a, b *types.Type) bool {
	return a.IsAnyInterval() && b.IsAnyInterval() && (a.IsFullInterval() || b.IsFullInterval())
}

// isAtomic reports whether t is one of what Spark calls the atomic types.
func isAtomic(t *types.Type) bool {
	return !t.IsNested() && t.Kind != types.KindNull && t.Kind != types.KindCalendarInterval
}

// eachMember reports whether the nested type from has the shape of to, and test holds for each pair of members.
func eachMember(from, to *types.Type, test func(from, to *types.Type) bool) bool {
	if from.Kind != to.Kind || len(from.Fields) != len(to.Fields) {
		return false
	}
	targets := to.Children()
	for i, member := range from.Children() {
		if !test(member, targets[i]) {
			return false
		}
	}
	return true
}
