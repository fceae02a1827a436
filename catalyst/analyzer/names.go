package analyzer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst"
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

// columnName returns the name that Spark gives the column of e, which has been bound.
func (s *scope) columnName(e ast.Expr) string {
	if _, ok := e.(*ast.Alias); ok {
		return label(e)
	}
	if c, ok := e.(*ast.Column); ok && len(c.Name) == 1 && s.find(s.input, c.Name).attrs == nil {
		if name := strings.ToLower(c.Name[0]); slices.Contains(niladic, name) {
			return name + "()"
		} else if name == "grouping__id" {
			return "grouping_id()"
		}
	}
	if cast, ok := e.(*ast.Cast); ok {
		if c, ok := cast.Expr.(*ast.Column); ok && s.qualifierLength[c] == len(c.Name)-1 {
			return c.Name.Last()
		}
	}
	if name := label(e); name != "" {
		return name
	}
	n := namer{scope: s}
	n.expr(e)
	return n.String()
}

// A namer writes an expression the way Spark does in the name of a column.
type namer struct {
	*scope
	strings.Builder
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
				n.print(when(i > 0, ", "), e)
			}
		case []ast.SortItem:
			for i, item := range part {
				n.print(when(i > 0, ", "), item.Expr, when(item.Descending, " DESC"), when(!item.Descending, " ASC"))
				n.print(" NULLS ", when(item.NullsFirst, "FIRST"), when(!item.NullsFirst, "LAST"))
			}
		}
	}
}

// when returns text if cond holds.
func when(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

func (n *namer) expr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.Literal, *ast.Interval, *ast.Parameter:
		n.constant(n.perRow().bind(e).(*expr.Literal), e.Position())
	case *ast.Column:
		n.print(e.Name[n.qualifierLength[e]:].String())
	case *ast.Call:
		n.call(e)
	case *ast.Cast:
		n.print(when(e.Try, "TRY_"), "CAST(", e.Expr, " AS ", plainType(e.Type).SQL(), ")")
	case *ast.Case:
		n.caseWhen(e)
	case *ast.In:
		n.print("(", e.Expr, " IN (", e.List, "))")
	case *ast.InQuery:
		n.print("(", e.Expr, " IN (listquery()))")
	case *ast.LikeAny:
		n.print(when(e.Not, "not"), "like", when(e.All, "all"), when(!e.All, "any"), "(", e.Expr, ")")
	case *ast.Exists:
		n.print("exists()")
	case *ast.Subquery:
		n.print("scalarsubquery()")
	case *ast.Row:
		n.row(e)
	case *ast.Field:
		n.print(e.Expr, ".", e.Name)
	case *ast.Subscript:
		n.print(e.Expr, "[", e.Index, "]")
	case *ast.Alias:
		n.print(e.Expr, " AS ", types.QuoteIfNeeded(e.Name))
	case *ast.NamedArg:
		n.print(e.Value)
	case *ast.Lambda:
		n.print("lambdafunction(", e.Body, ", ", strings.Join(e.Params, ", "), ")")
	case *ast.Star:
		for i, it := range n.star(e) {
			n.print(when(i > 0, ", "), it.name)
		}
	default:
		n.print(label(e))
	}
}

func (n *namer) constant(literal *expr.Literal, pos sqlerr.Pos) {
	switch value := literal.Value; {
	case value.Null:
		n.print("NULL")
	case value.Type.IsIntegral():
		n.print(strconv.FormatInt(value.Int, 10))
	case value.Type.IsNumeric(), value.Type.Kind == types.KindString:
		n.print(n.text(value, pos))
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
		n.print(when(i > 0, ", "), cmp.Or(label(item), "col"+strconv.Itoa(i+1)), ", ", item)
	}
	n.print(")")
}

// infix has the spelling of the operators that Spark writes between their operands, in parentheses.
var infix = []string{"+", "-", "*", "/", "%", "div", "&", "|", "^", "<<", ">>", ">>>", "=", "<=>", "<", "<=", ">", ">=", "and", "or"}

func (n *namer) call(c *ast.Call) {
	args, name := c.Args, c.Name
	operator := c.Syntax == ast.Operator
	switch {
	case slices.Contains(infix, name) && len(args) > 1:
		if name == "and" || name == "or" {
			name = strings.ToUpper(name)
		}
		n.print(strings.Repeat("(", len(args)-1), args[0])
		for _, arg := range args[1:] {
			n.print(" ", name, " ", arg, ")")
		}
	case operator && name == "negative":
		n.print("(- ", args, ")")
	case name == "positive":
		n.print("(+ ", args, ")")
	case name == "~":
		n.print("~", args)
	case name == "not":
		n.print("(NOT ", args, ")")
	case name == "isnull":
		n.print("(", args, " IS NULL)")
	case name == "isnotnull":
		n.print("(", args, " IS NOT NULL)")
	case operator && name == "like":
		n.print(args[0], " LIKE ", args[1])
	case name == "if":
		n.print("(IF(", args, "))")
	case name == "rlike":
		n.print("RLIKE(", args, ")")
	case name == "extract" && len(args) == 2:
		n.print("extract(", args[0], " FROM ", args[1], ")")
	case countsRows(c):
		n.print("count(1)")
	default:
		n.print(name, "(", when(c.Distinct, "DISTINCT "), args, omittedArguments(name, len(args)), ")")
	}
	if c.WithinGroup != nil {
		n.print(" WITHIN GROUP (ORDER BY ")
		for i, item := range c.WithinGroup {
			n.print(when(i > 0, ", "), item.Expr, when(item.Descending, " DESC"))
		}
		n.print(")")
	}
	if c.Filter != nil {
		n.print(" FILTER (WHERE ", c.Filter, ")")
	}
	if c.Over != nil {
		n.window(c, n.namedWindow(c.Over))
	}
}

// omittedArguments returns the defaults that Spark shows in the name of a call with the given number of arguments.
func omittedArguments(name string, given int) string {
	var required int
	var defaults []string
	switch name {
	case "round", "bround":
		required, defaults = 1, []string{"0"}
	case "substr", "substring":
		required, defaults = 2, []string{"2147483647"}
	case "split":
		required, defaults = 2, []string{"-1"}
	case "lag", "lead":
		required, defaults = 1, []string{"1", "NULL"}
	case "lpad", "rpad":
		required, defaults = 2, []string{" "}
	case "locate", "position", "regexp_extract", "regexp_extract_all", "percentile":
		required, defaults = 2, []string{"1"}
	case "regexp_replace":
		required, defaults = 3, []string{"1"}
	case "replace":
		required, defaults = 2, []string{""}
	case "sort_array":
		required, defaults = 1, []string{"true"}
	case "from_unixtime", "unix_timestamp", "to_unix_timestamp":
		required, defaults = 1, []string{"yyyy-MM-dd HH:mm:ss"}
	case "months_between":
		required, defaults = 2, []string{"true"}
	case "percentile_approx", "approx_percentile":
		required, defaults = 2, []string{"10000"}
	}
	if given < required || given >= required+len(defaults) {
		return ""
	}
	return ", " + strings.Join(defaults[given-required:], ", ")
}

func (n *namer) window(c *ast.Call, w *ast.Window) {
	n.print(" OVER (")
	if w.PartitionBy != nil {
		n.print("PARTITION BY ", w.PartitionBy, " ")
	}
	if w.OrderBy != nil {
		n.print("ORDER BY ", w.OrderBy, " ")
	}
	kind, _ := n.Functions.Kind(c.Name)
	switch {
	case w.Frame != nil:
		n.print(when(w.Frame.Range, "RANGE"), when(!w.Frame.Range, "ROWS"), " BETWEEN ")
		n.bound(w.Frame.Start)
		n.print(" AND ")
		n.bound(w.Frame.End)
	case c.Name == "lag" || c.Name == "lead":
		var offset any = "1"
		if len(c.Args) > 1 {
			offset = c.Args[1]
		}
		sign := when(c.Name == "lag", "-")
		n.print("ROWS BETWEEN ", sign, offset, " FOLLOWING AND ", sign, offset, " FOLLOWING")
	case w.OrderBy == nil:
		n.print("ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
	case kind == catalyst.WindowFunction && c.Name != "cume_dist" && c.Name != "nth_value":
		n.print("ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW")
	default:
		n.print("RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW")
	}
	n.print(")")
}

func (n *namer) bound(b ast.Bound) {
	n.print(b.Offset, [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind])
}
