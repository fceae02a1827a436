package analyzer

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// withCharacters returns rel with its CHAR and VARCHAR columns in their domains, or with none in those.
func (s *statement) withCharacters(rel *relation, wanted bool) *relation {
	var items []expr.Named
	for i, attr := range rel.attrs {
		t, declared := attr.column.T, s.declared[attr.column.ID]
		domain := ""
		if wanted && declared != nil {
			domain = coerce.CharacterDomain(declared)
		}
		if domain == "" && (wanted || !coerce.IsCharacter(t.Innermost())) {
			continue
		}
		if items == nil {
			rel = rel.separated()
			items = expr.PassThrough(rel.node.Output())
		}
		items[i].Column = expr.NewColumn(attr.name, t.WithDomain(domain))
		s.declared[items[i].Column.ID] = declared
	}
	if items == nil {
		return rel
	}
	return rel.withColumns(project(rel.node, items), expr.Defined(items))
}

// declaredType returns the type of column if it has a CHAR or a VARCHAR in it, or else nil.
func (s *statement) declaredType(column *expr.Column) *types.Type {
	if length := coerce.PaddedLength(column.T); length > 0 {
		return types.Char(length)
	}
	return s.declared[column.ID]
}

// unpadded returns e without the spaces at its end if it is in a domain of CHAR.
func (s *statement) unpadded(e expr.Expr, pos sqlerr.Pos) expr.Expr {
	if is[*catalyst.OpenLambda](e) || !coerce.IsPadded(e.Type()) {
		return e
	}
	return s.apply("rtrim", pos, s.rules.Cast(e, types.String, pos))
}

// isRagged reports whether equal values of e may differ in their padding, so that they are grouped without it.
func isRagged(e expr.Expr) bool {
	return e.Type().Domain == coerce.Ragged
}
