package coerce

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// A merger returns the type that two types meet in, or nil.
type merger func(a, b *types.Type) *types.Type

// Common returns the type that values of all the given types are widened to, as in UNION, CASE,
// coalesce and array. It is VOID for no types.
func (r Rules) Common(list ...*types.Type) (*types.Type, bool) {
	if r.Mode == expr.Legacy {
		// Types that meet only in STRING must each meet a string first.
		list = slices.Clone(list)
		slices.SortStableFunc(list, func(a, b *types.Type) int { return stringsFirst(a) - stringsFirst(b) })
	}
	return fold(list, r.wider)
}

// CommonWithoutStrings is like [Rules.Common], but a string meets only other strings, as in greatest.
func (r Rules) CommonWithoutStrings(list ...*types.Type) (*types.Type, bool) {
	return fold(list, r.widerWithoutStrings)
}

// Legacy returns the rules with ANSI mode off, which some constructs follow in any mode.
func (r Rules) Legacy() Rules {
	r.Mode = expr.Legacy
	return r
}

func fold(list []*types.Type, merge merger) (*types.Type, bool) {
	common := types.Null
	for _, t := range list {
		common = merge(common, t)
		if common == nil {
			return nil, false
		}
	}
	return common, true
}

func stringsFirst(t *types.Type) int {
	if t.Innermost().Kind == types.KindString {
		return 0
	}
	return 1
}

func (r Rules) tightest(a, b *types.Type) *types.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case b.Kind == types.KindString && b.Domain != "" && (a.Domain == b.Domain || a.Kind == types.KindNull):
		return b
	case b.Kind == types.KindString && (a.Kind == types.KindString || a.Kind == types.KindNull):
		return types.String
	case a.Equal(b), a.Kind == types.KindNull:
		return b
	case a.IsIntegral() && b.Kind == types.KindDecimal && holdsDecimal(b, DecimalFor(a)):
		return b
	case a.Kind == types.KindDecimal, b.Kind == types.KindDecimal:
		return nil
	case a.IsIntegral() && b.Kind == types.KindFloat && r.Mode != expr.Legacy:
		return types.Double
	case a.IsNumeric() && b.IsNumeric():
		return b
	case a.Kind == types.KindTimestamp && b.Kind == types.KindTimestampNTZ:
		return a
	case a.IsDatetime() && b.IsDatetime():
		return b
	case withFullInterval(a, b):
		return types.FullInterval
	case a.IsInterval() && a.Kind == b.Kind:
		return types.Interval(min(a.From, b.From), max(a.To, b.To))
	default:
		return r.mergeMembers(a, b, r.tightest)
	}
}

func (r Rules) widerWithoutStrings(a, b *types.Type) *types.Type {
	if a.IsNested() && b.IsNested() {
		return r.mergeMembers(a, b, r.widerWithoutStrings)
	}
	switch common := r.tightest(a, b); {
	case common != nil, !a.IsNumeric(), !b.IsNumeric():
		return common
	case a.IsFloating(), b.IsFloating():
		return types.Double
	default:
		return r.widerDecimal(DecimalFor(a), DecimalFor(b))
	}
}

func (r Rules) wider(a, b *types.Type) *types.Type {
	if a.IsNested() && b.IsNested() {
		return r.mergeMembers(a, b, r.wider)
	}
	other, mixed := besideString(a, b)
	switch {
	case !mixed:
		return r.widerWithoutStrings(a, b)
	case r.Mode != expr.Legacy:
		return parsedAs(other)
	case isAtomic(other) && other.Kind != types.KindBoolean && other.Kind != types.KindBinary:
		return types.String
	default:
		return nil
	}
}

// besideString matches a string and a type that is neither a string nor VOID, and returns the latter.
func besideString(a, b *types.Type) (other *types.Type, ok bool) {
	if b.Kind == types.KindString {
		a, b = b, a
	}
	return b, a.Kind == types.KindString && b.Kind != types.KindString && b.Kind != types.KindNull
}

// parsedAs returns the type in which, in ANSI mode, a string meets a value of type other, or nil.
func parsedAs(other *types.Type) *types.Type {
	switch {
	case other.IsIntegral():
		return types.BigInt
	case other.IsNumeric():
		return types.Double
	case isAtomic(other) && !other.IsInterval():
		return other
	default:
		return nil
	}
}

// mergeMembers merges two nested types of one shape, member by member.
func (r Rules) mergeMembers(a, b *types.Type, merge merger) *types.Type {
	if !a.IsNested() || a.Kind != b.Kind || len(a.Fields) != len(b.Fields) {
		return nil
	}
	members, others := a.Children(), b.Children()
	for i, other := range others {
		members[i] = merge(members[i], other)
		if members[i] == nil {
			return nil
		}
	}
	switch a.Kind {
	case types.KindArray:
		return types.Array(members[0])
	case types.KindMap:
		if mayBecomeNull(a.Key, members[0]) || mayBecomeNull(b.Key, members[0]) {
			return nil
		}
		return types.Map(members[0], members[1])
	}
	fields := make([]types.Field, len(members))
	for i, field := range a.Fields {
		if name := b.Fields[i].Name; field.Name != name && (r.CaseSensitive || !strings.EqualFold(field.Name, name)) {
			return nil
		}
		fields[i] = types.Field{Name: field.Name, Type: members[i]}
	}
	return types.Struct(fields...)
}
