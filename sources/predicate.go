package sources

import (
	"slices"

	"github.com/gosql/gosql/columnar"
)

// An Op is the test of a [Predicate].
type Op uint8

// The tests. They order values as [columnar.Compare] does, and only IsNull holds for NULL.
const (
	In Op = iota // equal to one of the values
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	StartsWith
	IsNull
	IsNotNull
)

// A Predicate compares a column with constants.
type Predicate struct {
	// Column is a position in the relation's schema.
	Column int
	Op     Op
	// Values are of the column's type and not NULL. In has any number, the NULL tests none, the others one.
	Values []columnar.Value
}

// MayMatchRange reports whether p can hold for some value, not NULL, from lo to hi.
func (p Predicate) MayMatchRange(lo, hi columnar.Value) bool {
	switch p.Op {
	case In:
		return slices.ContainsFunc(p.Values, func(x columnar.Value) bool { return lo.Compare(x) <= 0 && x.Compare(hi) <= 0 })
	case NotEqual:
		return lo.Compare(p.Values[0]) != 0 || hi.Compare(p.Values[0]) != 0
	case Less:
		return lo.Compare(p.Values[0]) < 0
	case LessOrEqual:
		return lo.Compare(p.Values[0]) <= 0
	case Greater:
		return hi.Compare(p.Values[0]) > 0
	case GreaterOrEqual:
		return hi.Compare(p.Values[0]) >= 0
	case StartsWith:
		prefix := p.Values[0].Text
		return lo.Text[:min(len(lo.Text), len(prefix))] <= prefix && prefix <= hi.Text
	default:
		return p.Op == IsNotNull
	}
}

// Matches reports whether p holds for x.
func (p Predicate) Matches(x columnar.Value) bool {
	if x.Null {
		return p.Op == IsNull
	}
	return p.MayMatchRange(x, x)
}
