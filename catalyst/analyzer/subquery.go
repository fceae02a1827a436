package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A boundary lies between a subquery and the expression that it is in.
type boundary struct {
	scope *scope
	// columns are those of scope, once something has asked for them.
	columns expr.Set
	// computed are the values that the outer query computes for the subquery, which uses their columns.
	computed []expr.Named
}

const unsupportedSubquery = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY."

// enclose returns the env of a subquery within s.
func (s *scope) enclose() *env {
	inner := *s.env
	inner.outer = &boundary{scope: s}
	return &inner
}

// outside returns the columns of the outer query.
func (b *boundary) outside() expr.Set {
	if b.columns == nil {
		b.columns = expr.SetOf(b.scope.input.node.Output())
		if b.scope.output != nil {
			for _, attr := range b.scope.output.attrs {
				b.columns[attr.column.ID] = attr.column
			}
		}
	}
	return b.columns
}

// refuseOuterReferences fails if e, which is in the named place, uses the outer query.
func (e *env) refuseOuterReferences(bound expr.Expr, place string, pos sqlerr.Pos) {
	if e.outer != nil && expr.Uses(bound, e.outer.outside()) {
		fail(pos, unsupportedSubquery+"CORRELATED_REFERENCE", "a column of the outer query cannot be used in %s", place)
	}
}

// outerAggregate returns a stand-in for an aggregate of only the outer query's columns, or nil if it uses none.
func (s *scope) outerAggregate(aggregate expr.Expr, pos sqlerr.Pos) *expr.Column {
	outside := s.outer.outside()
	switch {
	case !expr.Uses(aggregate, outside):
		return nil
	case !outside.Covers(aggregate):
		fail(pos, unsupportedSubquery+"AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES", "an aggregate function cannot use columns of both the subquery and the outer query")
	case s.clause != inWhere && s.clause != inHaving, s.outer.scope.clause.noAggregates != "":
		fail(pos, unsupportedSubquery+"CORRELATED_REFERENCE", "an aggregate of the outer query can only be in the WHERE or HAVING of a subquery that follows its grouping")
	}
	return s.outer.standIn(expr.Substitute(aggregate, s.outer.definitions()))
}

// outerLookup returns a stand-in for e if it is a lookup in a map of the outer query, and otherwise e.
// A subquery is joined back on the values that it uses, and a whole map cannot be compared.
func (s *scope) outerLookup(e expr.Expr) expr.Expr {
	lookup, ok := expr.AsCall(e, "get_map_value")
	if !ok || s.outer == nil || slices.ContainsFunc(lookup.Args, func(arg expr.Expr) bool { return expr.CanFail(arg) && !foldable(arg) }) {
		return e
	}
	if outside := s.outer.outside(); !expr.Uses(e, outside) || !outside.Covers(e) || !expr.Deterministic(e) || expr.Any(e, is[*plan.Subquery]) {
		return e
	}
	return s.outer.standIn(expr.Substitute(e, s.outer.definitions()))
}

// standIn returns the column by which the subquery knows a value that the outer query computes.
func (b *boundary) standIn(value expr.Expr) *expr.Column {
	at := slices.IndexFunc(b.computed, func(known expr.Named) bool { return expr.Equal(known.Expr, value) })
	if at < 0 {
		at, b.computed = len(b.computed), append(b.computed, expr.Name("outer", value))
	}
	column := b.computed[at].Column
	b.outside()[column.ID] = column
	return column
}

func (b *boundary) definitions() map[expr.ID]expr.Expr {
	definitions := map[expr.ID]expr.Expr{}
	for _, named := range b.computed {
		definitions[named.Column.ID] = named.Expr
	}
	return definitions
}

// subquery binds a scalar subquery, EXISTS or IN.
func (s *scope) subquery(e ast.Expr) expr.Expr {
	return s.once(e.Position(), func() expr.Expr { return s.newSubquery(e) })
}

func (s *scope) newSubquery(e ast.Expr) expr.Expr {
	pos := e.Position()
	if _, scalar := e.(*ast.Subquery); !scalar && s.clause == inOrderBy {
		fail(pos, unsupportedSubquery+"UNSUPPORTED_IN_EXISTS_SUBQUERY", "IN and EXISTS subqueries are not allowed in ORDER BY")
	}
	if s.clause == inValues {
		fail(pos, unsupportedSubquery+"SCALAR_SUBQUERY_IN_VALUES", "a subquery is not allowed in VALUES; use SELECT")
	}
	if len(s.lambdas) > 0 {
		fail(pos, unsupportedSubquery+"HIGHER_ORDER_FUNCTION", "a subquery is not allowed in a lambda")
	}
	s.hasSubqueries = true
	inner := s.enclose()
	var subquery *plan.Subquery
	switch e := e.(type) {
	case *ast.Exists:
		subquery = plan.NewSubquery(plan.Exists, inner.query(e.Query).exact())
	case *ast.InQuery:
		subquery = s.inQuery(e, inner)
	case *ast.Subquery:
		rel := inner.query(e.Query)
		if len(rel.attrs) != 1 {
			fail(pos, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN", "a subquery used as a value must have one column, but has %d", len(rel.attrs))
		}
		subquery = plan.NewSubquery(plan.Scalar, rel.exact())
	}
	if len(subquery.Params) > 0 {
		if s.clause == inOrderBy {
			fail(pos, unsupportedSubquery+"UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY", "a correlated subquery is not allowed in ORDER BY; put it in the select list")
		}
		inner.outer.check(subquery.Plan, pos)
		s.correlations[e] = subquery.Params
	}
	for i, arg := range subquery.Args {
		subquery.Args[i] = expr.Substitute(arg, inner.outer.definitions())
	}
	return subquery
}

// once returns what bind made of the same text before, if that is known to mean the same here, so
// that a subquery can match a grouping key.
func (s *scope) once(pos sqlerr.Pos, bind func() expr.Expr) expr.Expr {
	text := pos.Text()
	nearKeys := s.clause == inSelect || s.clause == inGroupBy || s.clause == inOrderBy
	if s.subqueries == nil || !nearKeys || len(s.lambdas) > 0 || text == "" || strings.Contains(text, "?") {
		return bind()
	}
	if known := s.subqueries[text]; known != nil {
		return known
	}
	bound := bind()
	if s.clause != inOrderBy && expr.Deterministic(bound) {
		s.subqueries[text] = bound
	}
	return bound
}

func (s *scope) inQuery(in *ast.InQuery, inner *env) *plan.Subquery {
	list := []ast.Expr{in.Expr}
	switch row := in.Expr.(type) {
	case *ast.Row:
		list = row.Items
	case *ast.Call:
		if row.Name == "struct" {
			list = row.Args
		}
	}
	operands, _ := s.arguments(list)
	rel := inner.query(in.Query)
	if len(operands) != len(rel.attrs) {
		fail(in.Pos, "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", "IN has %d values on its left, but its subquery has %d columns", len(operands), len(rel.attrs))
	}
	if in.Converter != "" {
		rel = s.convertCompared(in, operands, rel)
	}
	common := rel.types()
	for i, operand := range operands {
		t, ok := s.rules.Common(operand.Type(), common[i])
		if !ok {
			fail(in.Pos, "DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH", "IN cannot compare %s with %s", operand.Type().SQL(), common[i].SQL())
		}
		if !t.Orderable() {
			fail(in.Pos, "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "values of type %s cannot be compared", t.SQL())
		}
		common[i], operands[i] = t, s.rules.Cast(operand, t, in.Pos)
	}
	return plan.NewSubquery(plan.In, s.converted(rel, common, in.Pos), operands...)
}

// check refuses a use of the outer query on the side of a join whose rows may be dropped or made up.
func (b *boundary) check(n plan.Node, pos sqlerr.Pos) {
	refuse := func(side plan.Node) {
		for _, column := range plan.FreeColumns(side).Sorted() {
			if b.outside().Has(column) {
				fail(pos, unsupportedSubquery+"ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED", "the outer query's column %s cannot be used on the optional side of a join, or in a recursion", column.Name)
			}
		}
	}
	switch n := n.(type) {
	case *plan.Recursive:
		refuse(n)
	case *plan.Join:
		if n.Kind == plan.RightOuter || n.Kind == plan.FullOuter {
			refuse(n.Left)
		}
		if n.Kind != plan.Inner && n.Kind != plan.RightOuter {
			refuse(n.Right)
		}
	}
	for _, input := range plan.Inputs(n) {
		b.check(input, pos)
	}
}

// checkJoinSubqueries refuses IN and EXISTS subqueries that depend on both sides of a join.
func checkJoinSubqueries(join *plan.Join, pos sqlerr.Pos) {
	for _, subquery := range plan.Subqueries(join) {
		used := expr.References(subquery.Args...)
		if subquery.Kind != plan.Scalar && slices.ContainsFunc(join.Left.Output(), used.Has) && slices.ContainsFunc(join.Right.Output(), used.Has) {
			fail(pos, unsupportedSubquery+"UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION", "a subquery in a join condition cannot use columns of both sides")
		}
	}
}

// mapSubqueries applies f to the subqueries in the expressions of n itself.
func mapSubqueries(n plan.Node, f func(*plan.Subquery) *plan.Subquery) plan.Node {
	return plan.MapExpressions(n, func(e expr.Expr) expr.Expr {
		return expr.Transform(e, func(node expr.Expr) expr.Expr {
			if subquery, ok := node.(*plan.Subquery); ok {
				return f(subquery)
			}
			return node
		})
	})
}

func withPlan(subquery *plan.Subquery, n plan.Node) *plan.Subquery {
	if n == subquery.Plan {
		return subquery
	}
	changed := *subquery
	changed.Plan = n
	return &changed
}

// separateSubqueries gives new columns to each further appearance of a subquery, as BETWEEN makes
// when it uses its operand twice.
func separateSubqueries(root plan.Node) plan.Node {
	seen := expr.Set{}
	var separate func(plan.Node) plan.Node
	separate = func(n plan.Node) plan.Node {
		return mapSubqueries(plan.MapInputs(n, separate), func(subquery *plan.Subquery) *plan.Subquery {
			inner := subquery.Plan
			if column := firstColumn(inner); column != nil && seen.Has(column) {
				inner = plan.Copy(inner)
			} else if column != nil {
				seen[column.ID] = column
			}
			return withPlan(subquery, separate(inner))
		})
	}
	return separate(root)
}

// firstColumn returns a column that n produces, or nil if there is none.
func firstColumn(n plan.Node) *expr.Column {
	if columns := n.Output(); len(columns) > 0 {
		return columns[0]
	}
	for _, input := range plan.Inputs(n) {
		if column := firstColumn(input); column != nil {
			return column
		}
	}
	return nil
}
