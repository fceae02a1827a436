package analyzer

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

func isConnective(c *ast.Call) bool {
	return c.Syntax == ast.Operator && (c.Name == expr.OpAnd || c.Name == expr.OpOr || c.Name == expr.OpNot)
}

// comparedInQuery matches an IN subquery = TRUE or FALSE.
func comparedInQuery(c *ast.Call) (in *ast.InQuery, truth bool) {
	if c.Name != expr.OpEqual || len(c.Args) != 2 {
		return nil, false
	}
	for i, arg := range c.Args {
		in, isIn := arg.(*ast.InQuery)
		if literal, ok := c.Args[1-i].(*ast.Literal); ok && isIn && literal.Type.Kind == types.KindBoolean {
			return in, literal.Text == "true"
		}
	}
	return nil, false
}

// logic binds e, following AND, OR and NOT down to IN subqueries. Where the standard makes IN or
// NOT IN over a subquery NULL, Spark makes it false, except for a literal NULL and for an
// uncorrelated subquery in a join. A condition cannot tell the difference.
func (s *scope) logic(e ast.Expr, negated, isCondition bool) expr.Expr {
	switch e := e.(type) {
	case *ast.InQuery:
		in := s.subquery(e)
		literal, _ := e.Expr.(*ast.Literal)
		if isCondition || e.ThreeValued || s.clause == inJoin && s.correlations[e] == nil || literal != nil && literal.Type.Kind == types.KindNull {
			return in
		}
		return expr.Coalesce(in, expr.Constant(columnar.BoolValue(negated)))
	case *ast.Call:
		if isConnective(e) {
			args := make([]expr.Expr, len(e.Args))
			for i, arg := range e.Args {
				args[i] = s.readAs(s.logic(arg, negated != (e.Name == expr.OpNot), isCondition), types.Boolean, e.Pos)
			}
			return s.apply(e.Name, e.Pos, args...)
		}
		in, truth := comparedInQuery(e)
		if in != nil && truth {
			return s.logic(in, negated, isCondition)
		}
		if in != nil {
			return expr.Not(s.logic(in, !negated, isCondition))
		}
	}
	return s.bind(e)
}
