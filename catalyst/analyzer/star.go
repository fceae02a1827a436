package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// star returns an item for each column that * stands for.
func (s *scope) star(star *ast.Star) []*item {
	items, ok := s.starOf(s.input, star)
	if !ok && s.outer != nil {
		items, ok = s.starOf(s.outer.scope.input, star)
	}
	if !ok {
		fail(star.Pos, "CANNOT_RESOLVE_STAR_EXPAND", "no table or struct named %s", quoted(star.Qualifier))
	}
	if star.Except != nil {
		return s.except(items, star.Except)
	}
	return items
}

func (s *scope) starOf(r *relation, star *ast.Star) ([]*item, bool) {
	if star.Qualifier == nil {
		starred := slices.DeleteFunc(slices.Clone(r.attrs), func(a attribute) bool { return a.unstarred })
		return itemsOf(starred, star.Pos), true
	}
	var attrs []attribute
	hidden := expr.Set{}
	for _, attr := range r.hidden {
		if s.qualifies(star.Qualifier, attr.qualifier) {
			attrs = append(attrs, attr)
			hidden[attr.column.ID] = attr.column
		}
	}
	for _, attr := range r.attrs {
		if s.qualifies(star.Qualifier, attr.qualifier) && !hidden.Has(attr.column) {
			attrs = append(attrs, attr)
		}
	}
	if attrs != nil {
		return itemsOf(attrs, star.Pos), true
	}
	if s.find(r, star.Qualifier).attrs == nil {
		return nil, false
	}
	whole := s.column(&ast.Column{At: star.At, Name: star.Qualifier}).value
	if whole.Type().Kind != types.KindStruct {
		fail(star.Pos, "CANNOT_RESOLVE_STAR_EXPAND", "only a struct can be expanded, and %s is %s", quoted(star.Qualifier), whole.Type().SQL())
	}
	var items []*item
	for i, field := range whole.Type().Fields {
		items = append(items, newItem(field.Name, &expr.Field{Arg: whole, Index: i}, star.Pos))
	}
	return items, true
}

// itemsOf returns the items that pass attrs on.
func itemsOf(attrs []attribute, pos sqlerr.Pos) []*item {
	items := make([]*item, len(attrs))
	for i, attr := range attrs {
		items[i] = &item{attribute: attr, value: attr.column, passes: true, pos: pos}
	}
	return items
}

// except removes columns, and fields of columns, from items.
func (s *statement) except(items []*item, columns []*ast.Column) []*item {
	candidates := &relation{attrs: make([]attribute, len(items))}
	for i, item := range items {
		candidates.attrs[i] = item.attribute
	}
	paths := map[expr.ID][]*ast.Column{}
	for _, c := range columns {
		attr, fields := s.mustFind(candidates, c.Name, c.Pos)
		paths[attr.column.ID] = append(paths[attr.column.ID], &ast.Column{At: c.At, Name: fields})
	}
	var kept []*item
	for _, item := range items {
		value := s.without(item.value, paths[item.column.ID])
		if value == item.value {
			kept = append(kept, item)
		} else if value != nil {
			kept = append(kept, newItem(item.name, value, item.pos))
		}
	}
	return kept
}

// mustFind returns the one attribute that name starts with, and the fields that follow it.
func (s *statement) mustFind(r *relation, name ast.Name, pos sqlerr.Pos) (attribute, ast.Name) {
	m := s.find(r, name)
	if m.attrs == nil {
		failUnresolved(name, r.attrs, pos)
	}
	if !m.unique() {
		fail(pos, "AMBIGUOUS_REFERENCE", "%s is ambiguous: it could be %s", quoted(name), expr.Join(m.attrs))
	}
	return m.attrs[0], name[m.at+1:]
}

// without returns e less the fields that paths lead to, or nil if a path is empty.
func (s *statement) without(e expr.Expr, paths []*ast.Column) expr.Expr {
	if paths == nil {
		return e
	}
	t := e.Type()
	pos := paths[len(paths)-1].Pos
	inner := map[int][]*ast.Column{}
	for _, path := range paths {
		switch {
		case len(path.Name) == 0 && len(paths) > 1:
			fail(pos, "EXCEPT_OVERLAPPING_COLUMNS", "this is removed twice")
		case len(path.Name) == 0:
			return nil
		case t.Kind != types.KindStruct:
			fail(path.Pos, "INVALID_EXTRACT_BASE_FIELD_TYPE", "a field can only be removed from a struct, and this is %s", t.SQL())
		}
		at := s.fieldIndex(t, path.Name[0], path.Pos)
		inner[at] = append(inner[at], &ast.Column{At: path.At, Name: path.Name[1:]})
	}
	var names []string
	var values []expr.Expr
	for i, field := range t.Fields {
		if value := s.without(&expr.Field{Arg: e, Index: i}, inner[i]); value != nil {
			names, values = append(names, field.Name), append(values, value)
		}
	}
	return s.invoke(&catalyst.Invocation{Name: "struct", Args: values, Labels: names, Pos: pos})
}
