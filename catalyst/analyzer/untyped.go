package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An Inference finds the types of the positional parameters of a statement that has no values yet.
// A parameter without a type is bound as an untyped NULL, and gets the first type that this is cast to.
type Inference struct {
	// Types has the type of each parameter, or nil while it is unknown.
	Types []*types.Type

	standIns map[*expr.Literal]int
}

// Describing returns a copy of a that takes the types of parameters from inference, and adds to
// them. Its plans tell their schemas, and must not be run.
func (a *Analyzer) Describing(inference *Inference) *Analyzer {
	inference.standIns = map[*expr.Literal]int{}
	describing, session := *a, *a.Session
	session.CastsNull = inference.observe
	describing.Session, describing.inference = &session, inference
	return &describing
}

func (in *Inference) standIn(index int) *expr.Literal {
	for len(in.Types) <= index {
		in.Types = append(in.Types, nil)
	}
	if t := in.Types[index]; t != nil {
		return expr.Null(t)
	}
	null := expr.Null(types.Null)
	in.standIns[null] = index
	return null
}

func (in *Inference) observe(null *expr.Literal, t *types.Type) {
	if index, ok := in.standIns[null]; ok && in.Types[index] == nil && !t.Contains(types.KindNull) {
		in.Types[index] = t
	}
}

// parameterValue binds a parameter of the statement.
func (e *env) parameterValue(p *ast.Parameter) *expr.Literal {
	if e.inference != nil && p.Index > 0 && e.depth == 0 {
		return e.inference.standIn(p.Index - 1)
	}
	return expr.Constant(e.placeholder(p))
}

// constantOf binds a literal, and notes it if its type is left to its context.
func (s *statement) constantOf(l *ast.Literal) *expr.Literal {
	bound := expr.Constant(s.literal(l))
	if l.Reader != "" {
		if s.readers == nil {
			s.readers = map[expr.Expr]string{}
		}
		s.readers[bound] = l.Reader
	}
	return bound
}

// readAs returns e read as a value of type t if it is a literal without a type, and otherwise e.
func (s *statement) readAs(e expr.Expr, t *types.Type, pos sqlerr.Pos) expr.Expr {
	if !expr.IsLiteral(e) || s.readers[e] == "" || isPlainText(t) || t.Kind == types.KindNull {
		return e
	}
	return s.apply(s.readers[e], pos, e, expr.Null(t))
}

func isPlainText(t *types.Type) bool {
	return t.Kind == types.KindString && t.Domain == ""
}

// alike gives the literals without a type among operands the common type of the others, in place.
func (s *statement) alike(operands []expr.Expr, pos sqlerr.Pos) []expr.Expr {
	if s.readers == nil {
		return operands
	}
	typed := slices.DeleteFunc(slices.Clone(operands), func(e expr.Expr) bool { return s.readers[e] != "" })
	if common, ok := s.rules.Common(expr.Types(typed)...); ok {
		if common.Kind == types.KindDouble && !slices.ContainsFunc(expr.Types(typed), types.Double.Equal) &&
			slices.ContainsFunc(expr.Types(typed), types.Float.Equal) {
			common = types.Float // the dialects that have such literals do not widen a FLOAT for exact numbers
		}
		for i, operand := range operands {
			operands[i] = s.readAs(operand, common, pos)
		}
	}
	return operands
}

// unifying lists the functions whose arguments are all of one type.
var unifying = []string{"coalesce", "nullif", "greatest", "least", "array"}

// typedFor gives value the type of the column that it is stored in, if it has none of its own.
func (in *insertion) typedFor(value ast.Expr, at int) ast.Expr {
	t := plainType(in.Target.Columns[at].Type)
	item := value
	if alias, ok := value.(*ast.Alias); ok {
		item = alias.Expr
	}
	name := ""
	switch item := item.(type) {
	case *ast.Literal:
		// Anything can be stored as text, so the rows of VALUES need not agree on a type for it.
		name = item.Reader
		if t.Kind == types.KindString {
			name = expr.TextIf(name == "", in.Converter)
		}
	case *ast.Parameter:
		if in.inference != nil {
			in.inference.observe(in.parameterValue(item), t)
		}
	default:
		return value
	}
	if t.Domain != "" && in.Converter != "" {
		name = in.Converter // a domain may be stricter with what was written than with what is computed
	}
	if name == "" {
		return value
	}
	return conversion(name, item, t)
}

// conversion returns the call by which a dialect's function converts value to the type t.
func conversion(function string, value ast.Expr, t *types.Type) ast.Expr {
	where := ast.At{Pos: value.Position()}
	like := &ast.Cast{At: where, Expr: ast.NullLiteral(where), Type: t}
	return &ast.Call{At: where, Name: function, Syntax: ast.Operator, Args: []ast.Expr{value, like}}
}

// convertedNumbers converts, in place, the calls in a row of VALUES that go to decimals with a domain.
// Once they are evaluated, nothing tells that one was a quotient.
func (in *insertion) convertedNumbers(row []ast.Expr, positions []int) []ast.Expr {
	for i, value := range row[:min(len(row), len(positions))] {
		t := in.Target.Columns[positions[i]].Type
		if _, computed := value.(*ast.Call); computed && in.Converter != "" && t.Kind == types.KindDecimal && t.Domain != "" {
			row[i] = conversion(in.Converter, value, t)
		}
	}
	return row
}

// readColumns gives the literals without a type in each column of rows the type of the other values there.
func (s *statement) readColumns(rows [][]expr.Expr, pos sqlerr.Pos) {
	if s.readers == nil {
		return
	}
	column := make([]expr.Expr, len(rows))
	for k := range rows[0] {
		for i, row := range rows {
			column[i] = row[k]
		}
		for i, value := range s.alike(column, pos) {
			rows[i][k] = s.inlineValue(value, pos)
		}
	}
}
