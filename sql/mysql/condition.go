package mysql

import (
	"slices"
	"strconv"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/mysql/internal/functions"
)

// condition lowers node to a BOOLEAN. Any value that is not zero is true.
func (l *lowering) condition(node tidb.ExprNode) ast.Expr {
	if predicate := l.predicate(bare(node)); predicate != nil {
		return predicate
	}
	return own(l.at(node), "is nonzero", l.value(node))
}

// predicate lowers node to a BOOLEAN if it is a test of some kind, and otherwise returns nil.
func (l *lowering) predicate(node tidb.ExprNode) ast.Expr {
	defer l.leave(l.enter(node, nested/2))
	at := l.at(node)
	switch e := node.(type) {
	case *tidb.BinaryOperationExpr:
		return l.binaryPredicate(e)
	case *tidb.UnaryOperationExpr:
		if e.Op == opcode.Not || e.Op == opcode.Not2 {
			return operator(at, "not", l.condition(e.V))
		}
	case *tidb.IsNullExpr:
		if e.Not {
			return operator(at, "isnotnull", l.value(e.Expr))
		}
		return operator(at, "isnull", l.value(e.Expr))
	case *tidb.IsTruthExpr:
		return negatedIf(e.Not, operator(at, "<=>", l.condition(e.Expr), ast.BoolLiteral(at, e.True != 0)))
	case *tidb.BetweenExpr:
		return negatedIf(e.Not, own(at, "between", l.value(e.Expr), l.value(e.Left), l.value(e.Right)))
	case *tidb.PatternInExpr:
		return negatedIf(e.Not, l.in(e))
	case *tidb.PatternLikeOrIlikeExpr:
		name, escape := "like", ""
		if !e.IsLike {
			name = "ilike"
		}
		if e.Escape != 0 {
			escape = string(rune(e.Escape))
		}
		return negatedIf(e.Not, own(at, name, l.value(e.Expr), l.value(e.Pattern), ast.StringLiteral(at, escape)))
	case *tidb.PatternRegexpExpr:
		return negatedIf(e.Not, own(at, "rlike", l.value(e.Expr), l.value(e.Pattern)))
	case *tidb.ExistsSubqueryExpr:
		return negatedIf(e.Not, &ast.Exists{At: l.start(e), Query: l.query(e.Sel)})
	case *tidb.CompareSubqueryExpr:
		return l.quantified(e)
	}
	return nil
}

func (l *lowering) binaryPredicate(e *tidb.BinaryOperationExpr) ast.Expr {
	switch e.Op {
	case opcode.LogicAnd:
		return operator(l.at(e), "and", l.terms(e)...)
	case opcode.LogicOr:
		return operator(l.at(e), "or", l.terms(e)...)
	case opcode.LogicXor:
		return operator(l.at(e), "!=", l.condition(e.L), l.condition(e.R))
	}
	if name := comparisonName(e.Op); name != "" {
		return l.compare(name, e.L, e.R)
	}
	return nil
}

// terms lowers the operands of a chain of AND or of OR, which may be of any length.
func (l *lowering) terms(chain *tidb.BinaryOperationExpr) []ast.Expr {
	var terms []ast.Expr
	for {
		terms = append(terms, l.condition(chain.R))
		left, ok := chain.L.(*tidb.BinaryOperationExpr)
		if !ok || left.Op != chain.Op {
			terms = append(terms, l.condition(chain.L))
			slices.Reverse(terms)
			return terms
		}
		chain = left
	}
}

func comparisonName(op opcode.Op) string {
	switch op {
	case opcode.EQ:
		return "="
	case opcode.NE:
		return "!="
	case opcode.NullEQ:
		return "<=>"
	case opcode.LT:
		return "<"
	case opcode.LE:
		return "<="
	case opcode.GT:
		return ">"
	case opcode.GE:
		return ">="
	default:
		return ""
	}
}

// operands lowers the values of a row, or a lone value.
func (l *lowering) operands(node tidb.ExprNode) []ast.Expr {
	if row, ok := bare(node).(*tidb.RowExpr); ok {
		return l.values(row.Values)
	}
	return []ast.Expr{l.value(node)}
}

func (l *lowering) compare(op string, left, right tidb.ExprNode) ast.Expr {
	return l.compareRows(op, l.operands(left), right)
}

// compareRows compares member by member. The first pair that differs decides an order.
func (l *lowering) compareRows(op string, left []ast.Expr, node tidb.ExprNode) ast.Expr {
	at := ast.At{Pos: left[0].Position()}
	right := l.operands(node)
	if subquery, isQuery := right[0].(*ast.Subquery); isQuery && len(right) == 1 && len(left) > 1 {
		if op != "=" && op != "!=" {
			panic(l.refuse(node, op+" between a row and a subquery"))
		}
		return negatedIf(op == "!=", own(at, "equals row", append([]ast.Expr{asStruct(subquery, len(left))}, left...)...))
	}
	if len(left) != len(right) {
		panic(sqlerr.New("DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES", "%d values are compared with %d", len(left), len(right)).At(l.at(node).Pos))
	}
	defer l.leave(l.enter(node, 2*len(left)*chained))
	last := len(left) - 1
	var result ast.Expr = own(at, op, left[last], right[last])
	for i := last - 1; i >= 0; i-- {
		switch op {
		case "=", "<=>":
			result = operator(at, "and", own(at, op, left[i], right[i]), result)
		case "!=":
			result = operator(at, "or", own(at, op, left[i], right[i]), result)
		default:
			tied := operator(at, "and", own(at, "=", left[i], right[i]), result)
			result = operator(at, "or", own(at, op[:1], left[i], right[i]), tied)
		}
	}
	return result
}

// asStruct makes one value of the row of a subquery that must have so many columns.
func asStruct(subquery *ast.Subquery, columns int) ast.Expr {
	at := subquery.At
	row := &ast.Row{At: at}
	from := &ast.Aliased{At: at, Input: subquery.Query, Name: "subquery"}
	for i := range columns {
		name := strconv.Itoa(i + 1)
		from.Columns = append(from.Columns, name)
		row.Items = append(row.Items, &ast.Column{At: at, Name: ast.Name{name}})
	}
	return &ast.Subquery{At: at, Query: &ast.Select{At: at, Items: []ast.Expr{row}, From: from}}
}

func (l *lowering) in(e *tidb.PatternInExpr) ast.Expr {
	if e.Sel != nil {
		return l.inQuery(e.Expr, e.Sel)
	}
	left := l.operands(e.Expr)
	if len(e.List) == 1 {
		return l.compareRows("=", left, e.List[0])
	}
	if len(left) == 1 {
		return own(l.at(e), "in", append(left, l.values(e.List)...)...)
	}
	terms := []ast.Expr{ast.BoolLiteral(l.at(e), false)}
	for _, row := range e.List {
		terms = append(terms, l.compareRows("=", left, row))
	}
	return operator(l.at(e), "or", terms...)
}

func (l *lowering) inQuery(left, query tidb.ExprNode) ast.Expr {
	operands := l.operands(left)
	in := &ast.InQuery{At: l.start(left), Expr: operands[0], Query: l.query(query), Converter: functions.Prefix + "as compared"}
	if len(operands) > 1 {
		in.Expr = &ast.Row{At: in.At, Items: operands}
	}
	return own(in.At, "in query", in)
}

// quantified lowers a comparison with ANY or ALL. A summary of the subquery's values decides it.
func (l *lowering) quantified(e *tidb.CompareSubqueryExpr) ast.Expr {
	op := comparisonName(e.Op)
	if op == "=" && !e.All || op == "!=" && e.All {
		return negatedIf(e.All, l.inQuery(e.L, e.R))
	}
	if op == "<=>" {
		panic(l.refuse(e, "<=> with ANY or ALL"))
	}
	at := l.start(e)
	value := &ast.Column{At: at, Name: ast.Name{"value"}}
	aggregate := func(name string, arg ast.Expr) ast.Expr { return &ast.Call{At: at, Name: name, Args: []ast.Expr{arg}} }
	summary := &ast.Select{
		At: at,
		Items: []ast.Expr{&ast.Row{At: at, Items: []ast.Expr{
			aggregate("count", &ast.Star{At: at}), aggregate("count", value), aggregate("min", value), aggregate("max", value),
		}}},
		From: &ast.Aliased{At: at, Input: l.query(e.R), Name: "subquery", Columns: value.Name},
	}
	return own(at, "any or all", l.value(e.L), &ast.Subquery{At: at, Query: summary}, ast.StringLiteral(at, op), ast.BoolLiteral(at, e.All))
}
