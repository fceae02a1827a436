package coerce

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Castable reports whether CAST from one type to the other is allowed in the rules' mode.
func (r Rules) Castable(from, to *types.Type) bool {
	switch {
	case from.Equal(to), from.Kind == types.KindNull, to.Kind == types.KindString:
		return true
	case from.Kind == types.KindVariant:
		return fitsVariant(to, true)
	case to.Kind == types.KindVariant:
		return fitsVariant(from, false)
	case from.IsNested():
		return r.castableMembers(from, to)
	default:
		return castableInANSI(from, to) || r.Mode == expr.Legacy && castableOnlyInLegacy(from, to)
	}
}

// checkCast is [Rules.Castable] with Spark's error for a cast that is not allowed.
func (r Rules) checkCast(from, to *types.Type) error {
	if r.Castable(from, to) {
		return nil
	}
	refuse := func(subclass sqlerr.Class) *sqlerr.Error {
		return sqlerr.New("DATATYPE_MISMATCH."+subclass, "cannot cast %s to %s", from.SQL(), to.SQL())
	}
	legacy := Rules{Settings: expr.Settings{Mode: expr.Legacy}}
	switch {
	case from.IsNumeric() && to.Kind == types.KindDate:
		return refuse("CAST_WITH_FUNC_SUGGESTION").WithHint("use date_from_unix_date")
	case from.Kind == types.KindDate && to.IsNumeric():
		return refuse("CAST_WITH_FUNC_SUGGESTION").WithHint("use unix_date")
	case r.Mode == expr.ANSI && legacy.Castable(from, to):
		return refuse("CAST_WITH_CONF_SUGGESTION").WithHint("it is allowed after SET spark.sql.ansi.enabled = false")
	default:
		return refuse("CAST_WITHOUT_SUGGESTION")
	}
}

func (r Rules) castableMembers(from, to *types.Type) bool {
	if r.Mode == expr.ANSI {
		return eachMember(from, to, r.Castable)
	}
	r.Mode = expr.Legacy // try_cast is as lenient inside nested types
	return eachMember(from, to, r.Castable) && (from.Kind != types.KindMap || !mayBecomeNull(from.Key, to.Key))
}

func castableInANSI(from, to *types.Type) bool {
	switch {
	case from.Kind == to.Kind, withFullInterval(from, to):
		return true
	case from.Kind == types.KindString:
		return !to.IsNested() && to.Kind != types.KindNull
	case from.IsInterval():
		return isExact(to)
	case to.IsInterval():
		return isExact(from)
	case from.IsNumeric():
		return to.IsNumeric() || to.Kind == types.KindBoolean || to.Kind == types.KindTimestamp
	case to.IsNumeric():
		return from.Kind == types.KindBoolean || from.Kind == types.KindTimestamp
	default:
		return from.IsDatetime() && to.IsDatetime()
	}
}

func castableOnlyInLegacy(from, to *types.Type) bool {
	switch from.Kind {
	case types.KindDate:
		return to.IsNumeric() || to.Kind == types.KindBoolean
	case types.KindTimestamp:
		return to.Kind == types.KindBoolean
	case types.KindBoolean:
		return to.Kind == types.KindTimestamp
	default:
		return from.IsIntegral() && to.Kind == types.KindBinary
	}
}

func isExact(t *types.Type) bool {
	return t.IsIntegral() || t.Kind == types.KindDecimal
}

// mayBecomeNull reports whether a lenient cast can turn a value into NULL, which a map's key must not be.
func mayBecomeNull(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull, from.Equal(to):
		return false
	case from.Kind == types.KindVariant:
		return true
	case to.Kind == types.KindString:
		return false
	case from.Kind == types.KindString:
		return to.Kind != types.KindBinary
	case from.Kind == types.KindDate:
		return to.Kind != types.KindTimestamp
	case to.Kind == types.KindDate:
		return from.Kind != types.KindTimestamp
	case to.Kind == types.KindDecimal:
		return !isExact(from) || !holdsDecimal(to, DecimalFor(from))
	case to.Kind == types.KindTimestamp:
		return from.IsFloating()
	default:
		return to.IsIntegral() && from.IsNumeric() && !from.IsIntegral()
	}
}

// fitsVariant reports whether a variant has a form for the values of t. Objects are read from a variant,
// but a cast does not make them.
func fitsVariant(t *types.Type, objects bool) bool {
	if t.Kind == types.KindMap && t.Key.Kind != types.KindString || !objects && (t.Kind == types.KindMap || t.Kind == types.KindStruct) {
		return false
	}
	for _, member := range t.Children() {
		if !fitsVariant(member, objects) {
			return false
		}
	}
	return t.IsNested() || isAtomic(t) && !t.IsInterval()
}

// Explicit is a CAST that the user wrote: [Rules.Cast] after [Rules.checkCast]. Its result never passes
// for an integer literal, which would count fewer digits beside a decimal.
func (r Rules) Explicit(e expr.Expr, t *types.Type, pos sqlerr.Pos) (expr.Expr, error) {
	if _, literal := e.(*expr.Literal); literal && t.IsIntegral() && e.Type().Equal(t) {
		return &expr.Cast{Arg: e, To: t, Settings: expr.Settings{Mode: r.Mode}, Pos: pos}, nil
	}
	return r.Cast(e, t, pos), r.checkCast(e.Type(), t)
}
