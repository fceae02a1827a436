package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// plainType returns t with STRING in place of CHAR and VARCHAR.
func plainType(t *types.Type) *types.Type {
	switch {
	case !hasBound(t, types.Fixed, types.Varying):
		return t
	case t.Kind == types.KindArray:
		return types.Array(plainType(t.Elem))
	case t.Kind == types.KindMap:
		return types.Map(plainType(t.Key), plainType(t.Elem))
	case t.Kind == types.KindStruct:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = plainType(fields[i].Type)
		}
		return types.Struct(fields...)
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
		if !hasBound(field.Type, types.Fixed) {
			continue
		}
		items[i] = expr.Name(field.Name, s.padFixed(scan.Columns[i], field.Type, pos))
		s.charLength[items[i].Column.ID] = field.Type.Length
	}
	return project(scan, items)
}

// padded brings the operands of a comparison to one length, if they are CHAR columns and constant strings.
func (s *statement) padded(operands []expr.Expr, pos sqlerr.Pos) []expr.Expr {
	operands = s.alike(operands, pos)
	lengthOf := func(e expr.Expr) int {
		if column, ok := e.(*expr.Column); ok {
			return s.charLength[column.ID]
		}
		return 0
	}
	if len(s.charLength) == 0 || !slices.ContainsFunc(operands, func(e expr.Expr) bool { return lengthOf(e) > 0 }) {
		return operands
	}
	longest := 0
	for _, operand := range operands {
		switch kind := operand.Type().Kind; {
		case lengthOf(operand) > 0:
			longest = max(longest, lengthOf(operand))
		case (kind == types.KindString || kind == types.KindNull) && foldable(operand):
			longest = max(longest, len([]rune(s.evaluate(operand, pos).Text)))
		default:
			return operands
		}
	}
	for i, operand := range operands {
		if lengthOf(operand) < longest {
			operands[i] = s.pad(operand, longest, pos)
		}
	}
	return operands
}

// keepCharLengths notes that each of columns is CHAR if the attribute that it stands for is.
func (s *statement) keepCharLengths(attrs []attribute, columns []*expr.Column) {
	for i, attr := range attrs {
		if length := s.charLength[attr.column.ID]; length > 0 {
			s.charLength[columns[i].ID] = length
		}
	}
}
