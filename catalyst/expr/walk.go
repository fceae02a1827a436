package expr

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/columnar/types"
)

// Any reports whether test holds for some node of e, which may be nil.
func Any(e Expr, test func(Expr) bool) bool {
	if e == nil {
		return false
	}
	return test(e) || slices.ContainsFunc(e.Children(), func(child Expr) bool { return Any(child, test) })
}

// Walk calls visit on each node of e, parents first.
func Walk(e Expr, visit func(Expr)) {
	Any(e, func(node Expr) bool {
		visit(node)
		return false
	})
}

// MapList applies f to each of list. It returns list itself, and false, if f changed none.
func MapList(list []Expr, f func(Expr) Expr) ([]Expr, bool) {
	changed := false
	for i, e := range list {
		mapped := f(e)
		if mapped == e {
			continue
		}
		if !changed {
			list = slices.Clone(list)
			changed = true
		}
		list[i] = mapped
	}
	return list, changed
}

// MapChildren applies f to the operands of e. It returns e itself if f changed none.
func MapChildren(e Expr, f func(Expr) Expr) Expr {
	if children, changed := MapList(e.Children(), f); changed {
		return e.WithChildren(children)
	}
	return e
}

// Transform rewrites e from the leaves up.
func Transform(e Expr, rewrite func(Expr) Expr) Expr {
	if _, leaf := e.(*Column); leaf { // as most expressions of a wide plan are
		return rewrite(e)
	}
	return rewrite(MapChildren(e, func(child Expr) Expr { return Transform(child, rewrite) }))
}

// Substitute replaces columns by their definitions.
func Substitute(e Expr, definitions map[ID]Expr) Expr {
	return Transform(e, func(node Expr) Expr {
		if column, ok := node.(*Column); ok && definitions[column.ID] != nil {
			return definitions[column.ID]
		}
		return node
	})
}

// A Set is a set of columns.
type Set map[ID]*Column

// SetOf returns the set of the given columns.
func SetOf(columns []*Column) Set {
	set := make(Set, len(columns))
	for _, column := range columns {
		set[column.ID] = column
	}
	return set
}

// References returns the columns that the expressions use, lambda parameters aside.
func References(list ...Expr) Set {
	set := Set{}
	set.AddReferences(list...)
	return set
}

// AddReferences adds the columns that the expressions use, lambda parameters aside. It skips nil.
func (s Set) AddReferences(list ...Expr) {
	for _, e := range list {
		switch e := e.(type) {
		case nil:
		case *Column:
			s[e.ID] = e
		case *Lambda:
			s.AddReferences(e.Body)
			for _, param := range e.Params {
				delete(s, param.ID)
			}
		default:
			s.AddReferences(e.Children()...)
		}
	}
}

// Has reports whether column is in s.
func (s Set) Has(column *Column) bool {
	return s[column.ID] != nil
}

// Covers reports whether s has every column that e uses.
func (s Set) Covers(e Expr) bool {
	for id := range References(e) {
		if s[id] == nil {
			return false
		}
	}
	return true
}

// Sorted returns the columns in the order in which they were made, so that plans are repeatable.
func (s Set) Sorted() []*Column {
	return slices.SortedFunc(maps.Values(s), func(a, b *Column) int { return int(a.ID - b.ID) })
}

// Deterministic reports whether e always gives the same result for the same row.
func Deterministic(e Expr) bool {
	return !Any(e, func(node Expr) bool {
		call, ok := node.(*Call)
		return ok && call.Volatile
	})
}

// CanFail reports whether evaluating e may raise an error. Such an expression must never be moved
// to where it meets rows that it would not have met.
func CanFail(e Expr) bool {
	return Any(e, func(node Expr) bool {
		switch node := node.(type) {
		case *Column, *Literal, *Case, *Field, *Lambda:
			return false
		case *Call:
			return !node.Infallible
		case *Cast:
			return node.Mode != Try && !alwaysConverts(node.Arg.Type(), node.To)
		default:
			return true
		}
	})
}

// integerDigits is how many digits the values of each integer type can have.
var integerDigits = [...]int{types.KindTinyInt: 3, types.KindSmallInt: 5, types.KindInt: 10, types.KindBigInt: 19}

func alwaysConverts(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull, to.Equal(types.String), from.IsDatetime() && to.Kind == types.KindDate:
		return true
	case from.IsIntegral() && to.Kind == types.KindDecimal:
		return to.Precision-to.Scale >= integerDigits[from.Kind]
	case from.Kind == types.KindDecimal && to.Kind == types.KindDecimal:
		return to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	default:
		return from.IsNumeric() && to.IsNumeric() && from.Kind <= to.Kind
	}
}

// Uses reports whether e uses one of columns.
func Uses(e Expr, columns Set) bool {
	return Any(e, func(node Expr) bool {
		column, ok := node.(*Column)
		return ok && columns.Has(column)
	})
}
