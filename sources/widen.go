package sources

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
)

// Widen returns the type for a column that is a in one file and b in another, and whether there is
// one. A value that the wider type cannot hold exactly is an error when [Convert] meets it.
func Widen(a, b *types.Type) (*types.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == types.KindNull || a.Equal(b) || a.IsIntegral() && b.IsIntegral():
		return b, true
	case a.IsNumeric() && b.IsFloating():
		return types.Double, true
	case a.IsNumeric() && b.Kind == types.KindDecimal:
		scale := max(a.Scale, b.Scale)
		return types.Decimal(min(max(wholeDigits(a), wholeDigits(b))+scale, types.MaxPrecision), scale), true
	case a.Kind == types.KindString && b.Kind == types.KindBinary, a.Kind == types.KindDate && b.Kind == types.KindTimestampNTZ:
		return b, true
	case a.Kind != b.Kind:
		return nil, false
	case a.IsInterval():
		return types.Interval(min(a.From, b.From), max(a.To, b.To)), true
	case a.Kind == types.KindCalendarInterval:
		return types.FullInterval, true
	case a.IsNested():
		return widenNested(a, b)
	default: // strings of different lengths
		return types.String, true
	}
}

func wholeDigits(t *types.Type) int {
	switch t.Kind {
	case types.KindTinyInt:
		return 3
	case types.KindSmallInt:
		return 5
	case types.KindInt:
		return 10
	case types.KindBigInt:
		return 20
	default:
		return t.Precision - t.Scale
	}
}

func widenNested(a, b *types.Type) (*types.Type, bool) {
	if a.Kind == types.KindStruct {
		fields, err := MergeSchemas(a.Fields, b.Fields)
		return types.Struct(fields...), err == nil
	}
	elem, ok := Widen(a.Elem, b.Elem)
	if a.Kind == types.KindArray || !ok {
		return types.Array(elem), ok
	}
	key, ok := Widen(a.Key, b.Key)
	return types.Map(key, elem), ok
}

// MergeSchemas returns the columns of a, widened to hold those of the same name in b, and then the rest of b.
func MergeSchemas(a, b types.Schema) (types.Schema, error) {
	merged := slices.Clone(a)
	for i, at := range MatchFields(b, a) {
		if at < 0 {
			merged = append(merged, b[i])
			continue
		}
		wider, ok := Widen(a[at].Type, b[i].Type)
		if !ok {
			return nil, fmt.Errorf("column %s is %s there, and %s in the files before it", b[i].Name, b[i].Type.SQL(), a[at].Type.SQL())
		}
		merged[at].Type = wider
	}
	return merged, nil
}

// MatchFields returns, for each wanted field, the position of its namesake among those available,
// or -1. The same spelling comes before one in another letter case, and none is matched twice.
func MatchFields(wanted, available types.Schema) []int {
	matches := slices.Repeat([]int{-1}, len(wanted))
	taken := make([]bool, len(available))
	for _, spell := range []func(string) string{strings.Clone, strings.ToLower} {
		free := map[string][]int{}
		for at, field := range available {
			if name := spell(field.Name); !taken[at] {
				free[name] = append(free[name], at)
			}
		}
		for i, field := range wanted {
			if name := spell(field.Name); matches[i] < 0 && len(free[name]) > 0 {
				matches[i], free[name] = free[name][0], free[name][1:]
				taken[matches[i]] = true
			}
		}
	}
	return matches
}
