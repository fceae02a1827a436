package analyzer

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// notNull returns e, or fails with its name where it is NULL.
func (s *statement) notNull(e expr.Expr, name string, pos sqlerr.Pos) expr.Expr {
	return s.apply(expr.OpCoalesce, pos, e, s.apply("refuse_null", pos, expr.Text(name)))
}

// requireFields returns e, or fails where a field within it that t declares NOT NULL is NULL. path leads to e.
func (s *statement) requireFields(e expr.Expr, t *types.Type, path string, pos sqlerr.Pos) expr.Expr {
	switch {
	case !t.HasNotNull():
		return e
	case t.Kind != types.KindStruct:
		return s.mapElements(e, t, pos, func(element expr.Expr, t *types.Type) expr.Expr { return s.requireFields(element, t, path, pos) })
	}
	return s.mapFields(e, pos, func(value expr.Expr, i int) expr.Expr {
		field := t.Fields[i]
		value = s.requireFields(value, field.Type, path+field.Name+".", pos)
		if field.NotNull {
			return s.notNull(value, path+field.Name, pos)
		}
		return value
	})
}
