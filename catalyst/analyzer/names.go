package analyzer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// label returns the name that e has by itself, as a column, a field or an alias does, or else "".
func label(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Alias:
		return e.Name
	case *ast.Column:
		return e.Name.Last()
	case *ast.ResolvedExpr:
		return e.Value.(*Column).name
	case *ast.Field:
		return e.Name
	default:
		return ""
	}
}

// resolvedLabel returns the name of e if it is a DataFrame's column, or else "".
func resolvedLabel(e ast.Expr) string {
	if _, ok := e.(*ast.ResolvedExpr); ok {
		return label(e)
	}
	return ""
}

// columnName returns the name that Spark gives the column of e, which has been bound.
func (s *scope) columnName(e ast.Expr) string {
	if _, ok := e.(*ast.Alias); ok {
		return label(e)
	}
	if c, ok := e.(*ast.Column); ok && s.callsNiladic(c) {
		return strings.ToLower(c.Name[0]) + "()"
	}
	if c, ok := converted(e).(*ast.Column); ok && s.qualifierLength[c] == len(c.Name)-1 {
		return c.Name.Last()
	}
	_, computed := e.(*ast.Field)
	if name := cmp.Or(label(e), resolvedLabel(converted(e))); name != "" && !computed {
		return name
	}
	n := namer{scope: s}
	n.expr(e)
	return n.String()
}

// callsNiladic reports whether c is a call without parentheses, such as current_date.
func (s *scope) callsNiladic(c *ast.Column) bool {
	return len(c.Name) == 1 && slices.Contains(niladic, strings.ToLower(c.Name[0])) && s.find(s.input, c.Name).attrs == nil
}

// converted returns the operand of e if e is a cast, or a function named for a type, and otherwise nil.
func converted(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.Cast:
		return e.Expr
	case *ast.Call:
		if len(e.Args) == 1 && slices.Contains(conversions, e.Name) {
			return e.Args[0]
		}
	}
	return nil
}

// A namer writes an expression the way Spark does in the name of a column.
type namer struct {
	*scope
	strings.Builder
	// params are those of the enclosing lambdas.
	params []string
}

// print writes strings as they are, and expressions and lists of them in their own form.
func (n *namer) print(parts ...any) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			n.WriteString(part)
		case ast.Expr:
			n.expr(part)
		case []ast.Expr:
			for i, e := range part {
				n.print(expr.TextIf(i > 0, ", "), e)
			}
		case []*expr.Column:
			for i, column := range part {
				n.print(expr.TextIf(i > 0, ", "), column.Name)
			}
		case []ast.SortItem:
			for i, item := range part {
				n.print(expr.TextIf(i > 0, ", "), item.Expr, expr.TextIf(item.Descending, " DESC"), expr.TextIf(!item.Descending, " ASC"))
				n.print(" NULLS ", expr.TextIf(item.NullsFirst, "FIRST"), expr.TextIf(!item.NullsFirst, "LAST"))
			}
		}
	}
}

// when returns text if cond holds.
func (n *namer) expr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Literal, *ast.Interval, *ast.Parameter:
		n.constant(n.perRow().bind(e).(*expr.Literal), e.Position())
	case *ast.Column:
		n.column(e)
	case *ast.ResolvedExpr:
		if literal, ok := e.Value.(*Column).value.(*expr.Literal); ok {
			n.constant(literal, e.Pos)
		} else {
			n.print(label(e))
		}
	case *ast.Call:
		n.call(e)
	case *ast.Cast:
		if e.Type.IsNested() {
			n.print(e.Expr)
		} else {
			n.print(expr.TextIf(e.Try, "TRY_"), "CAST(", e.Expr, " AS ", plainType(e.Type).SQL(), ")")
		}
	case *ast.Case:
		n.caseWhen(e)
	case *ast.In:
		n.print("(", e.Expr, " IN (", e.List, "))")
	case *ast.InQuery:
		n.print("(", e.Expr, " IN (listquery(", n.correlations[e], ")))")
	case *ast.LikeAny:
		n.print(expr.TextIf(e.Not, "not"), "like", expr.TextIf(e.All, "all"), expr.TextIf(!e.All, "any"), "(", e.Expr, ")")
	case *ast.Exists:
		n.print("exists(", n.correlations[e], ")")
	case *ast.Subquery:
		n.print("scalarsubquery(", n.correlations[e], ")")
	case *ast.Row:
		n.row(e)
	case *ast.Field:
		n.print(e.Expr, ".", e.Name)
	case *ast.Subscript:
		if n.picksField[e] {
			n.print(e.Expr, ".", e.Index)
		} else {
			n.print(e.Expr, "[", e.Index, "]")
		}
	case *ast.Alias:
		n.print(e.Expr, " AS ", types.QuoteIfNeeded(e.Name))
	case *ast.NamedArg:
		n.print(e.Value)
	case *ast.Lambda:
		n.params = append(n.params, e.Params...)
		n.print("lambdafunction(", e.Body, strings.Repeat(", "+lambdaVariable, len(e.Params)), ")")
		n.params = n.params[:len(n.params)-len(e.Params)]
	case *ast.Star:
		for i, it := range n.star(e) {
			n.print(expr.TextIf(i > 0, ", "), it.name)
		}
	default:
		n.print(label(e))
	}
}

const lambdaVariable = "namedlambdavariable()"

func (n *namer) column(c *ast.Column) {
	name := c.Name[n.qualifierLength[c]:]
	if slices.ContainsFunc(n.params, func(param string) bool { return n.sameName(param, c.Name[0]) }) {
		name = append(ast.Name{lambdaVariable}, c.Name[1:]...)
	}
	if n.callsNiladic(c) {
		name = ast.Name{strings.ToLower(c.Name[0]) + "()"}
	}
	n.print(name.String())
}

func (n *namer) constant(literal *expr.Literal, pos sqlerr.Pos) {
	switch value := literal.Value; {
	case value.Null:
		n.print("NULL")
	case value.Type.IsIntegral():
		n.print(strconv.FormatInt(value.Int, 10))
	case value.Type.IsNumeric(), value.Type.Kind == types.KindString:
		n.print(n.text(value, pos))
	case value.Type.Kind == types.KindTimestamp:
		n.print("TIMESTAMP '", n.text(value, pos), "'")
	default:
		n.print(literal.String())
	}
}

// text returns value cast to a string.
func (s *statement) text(value columnar.Value, pos sqlerr.Pos) string {
	return s.evaluate(s.rules.Cast(expr.Constant(value), types.String, pos), pos).Text
}

func (n *namer) caseWhen(c *ast.Case) {
	n.print("CASE")
	for _, branch := range c.Whens {
		if c.Operand != nil {
			n.print(" WHEN (", c.Operand, " = ", branch.Cond, ") THEN ", branch.Then)
		} else {
			n.print(" WHEN ", branch.Cond, " THEN ", branch.Then)
		}
	}
	if c.Else != nil {
		n.print(" ELSE ", c.Else)
	}
	n.print(" END")
}

func (n *namer) row(row *ast.Row) {
	n.print("named_struct(")
	for i, item := range row.Items {
		n.print(expr.TextIf(i > 0, ", "), cmp.Or(label(item), "col"+strconv.Itoa(i+1)), ", ", item)
	}
	n.print(")")
}
