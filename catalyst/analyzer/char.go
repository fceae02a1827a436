package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// plainType returns t with STRING in place of CHAR and VARCHAR, and with no field that is NOT NULL.
func plainType(t *types.Type) *types.Type {
	switch {
	case !hasBound(t, types.Fixed, types.Varying):
		return t.Nullable()
	case t.IsNested():
		return t.MapChildren(plainType)
	default:
		return types.String
	}
}

// hasBound reports whether t has a string with one of the bounds in it.
func hasBound(t *types.Type, bounds ...types.StringBound) bool {
	return slices.Contains(bounds, t.Bound) ||
		t.IsNested() && slices.ContainsFunc(t.Children(), func(child *types.Type) bool { return hasBound(child, bounds...) })
}

// padFixed pads each string within e that t declares as CHAR.
func (s *statement) padFixed(e expr.Expr, t *types.Type, pos sqlerr.Pos) expr.Expr {
	switch {
	case !hasBound(t, types.Fixed):
		return e
	case t.Kind == types.KindString:
		return s.pad(e, t.Length, pos)
	case t.Kind == types.KindStruct:
		return s.mapFields(e, pos, func(field expr.Expr, i int) expr.Expr { return s.padFixed(field, t.Fields[i].Type, pos) })
	default:
		return s.mapElements(e, t, pos, func(element expr.Expr, t *types.Type) expr.Expr { return s.padFixed(element, t, pos) })
	}
}

// pad adds spaces to text up to the given length, and never shortens it.
func (s *statement) pad(text expr.Expr, length int, pos sqlerr.Pos) expr.Expr {
	padded := s.apply("greatest", pos, s.apply("length", pos, text), expr.Int(types.Int, int64(length)))
	return s.apply("rpad", pos, text, padded, expr.Text(" "))
}

// padOnRead pads the CHAR columns of a scan, whose files may hold shorter values.
func (s *statement) padOnRead(scan *plan.Scan, declared types.Schema, pos sqlerr.Pos) plan.Node {
	items := expr.PassThrough(scan.Columns)
	for i, field := range declared {
		if hasBound(field.Type, types.Fixed) {
			items[i] = expr.Name(field.Name, s.padFixed(scan.Columns[i], field.Type, pos))
		}
		if hasBound(field.Type, types.Fixed, types.Varying) {
			s.declared[items[i].Column.ID] = field.Type
		}
	}
	return project(scan, items)
}

// fixedLength returns the length of e if it is a CHAR column that is compared by Spark's rules, or else 0.
func (s *statement) fixedLength(e expr.Expr) int {
	if column, ok := e.(*expr.Column); ok && s.declared[column.ID] != nil && s.declared[column.ID].Bound == types.Fixed && !coerce.IsPadded(column.T) {
		return s.declared[column.ID].Length
	}
	return 0
}

// withoutPadding returns rel with a STRING that has no padding in place of each CHAR column.
func (s *statement) withoutPadding(rel *relation, pos sqlerr.Pos) *relation {
	attrs := slices.Clone(rel.attrs)
	var trimmed []expr.Named
	for i, attr := range attrs {
		if s.fixedLength(attr.column) > 0 {
			item := expr.Name(attr.name, s.apply("rtrim", pos, attr.column))
			trimmed = append(trimmed, item)
			attrs[i].column = item.Column
		}
	}
	rel = rel.over(plan.Extend(rel.node, trimmed...))
	rel.attrs = attrs
	return rel
}

// padded brings the operands of a comparison to one length, if they are CHAR columns and constant strings.
func (s *statement) padded(operands []expr.Expr, pos sqlerr.Pos) []expr.Expr {
	operands = s.alike(operands, pos)
	if len(s.declared) == 0 || !slices.ContainsFunc(operands, func(e expr.Expr) bool { return s.fixedLength(e) > 0 }) {
		return operands
	}
	longest := 0
	for _, operand := range operands {
		switch kind := operand.Type().Kind; {
		case s.fixedLength(operand) > 0:
			longest = max(longest, s.fixedLength(operand))
		case (kind == types.KindString || kind == types.KindNull) && foldable(operand):
			longest = max(longest, len([]rune(s.evaluate(operand, pos).Text)))
		default:
			return operands
		}
	}
	for i, operand := range operands {
		if s.fixedLength(operand) < longest {
			operands[i] = s.pad(operand, longest, pos)
		}
	}
	return operands
}

// keepDeclared gives each of columns the declared type of the attribute that it stands for, if their types are the same.
func (s *statement) keepDeclared(attrs []attribute, columns []*expr.Column) {
	for i, attr := range attrs {
		if declared := s.declared[attr.column.ID]; declared != nil && columns[i].T.Equal(attr.column.T) {
			s.declared[columns[i].ID] = declared
		}
	}
}
