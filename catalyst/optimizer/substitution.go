package optimizer

import "github.com/gosql/gosql/catalyst/expr"

// A substitution maps columns to the expressions that replace them.
type substitution map[expr.ID]expr.Expr

func substitutionOf(items []expr.Named) substitution {
	s := make(substitution, len(items))
	for _, item := range items {
		s[item.Column.ID] = item.Expr
	}
	return s
}

func (s substitution) apply(e expr.Expr) expr.Expr {
	return expr.Substitute(e, s)
}

func (s substitution) applyAll(list []expr.Expr) []expr.Expr {
	return mapSlice(list, s.apply)
}

// covers reports whether s replaces every column of e.
func (s substitution) covers(e expr.Expr) bool {
	for id := range expr.References(e) {
		if s[id] == nil {
			return false
		}
	}
	return true
}
