package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Column is a column of one [Result], as a DataFrame's Col returns it. As the Value of an
// [ast.ResolvedExpr] it means that result's column, even in a join of the result with itself.
type Column struct {
	of    *Result
	name  string
	value expr.Expr
}

// Column finds a column, or a field of one, in input.
func (a *Analyzer) Column(input *Result, name *ast.Column) (column *Column, err error) {
	defer sqlerr.Recover(&err)
	value := a.newEnv().scope(input.relation, inSelect).bind(name)
	return &Column{of: input, name: name.Name.Last(), value: value}, nil
}

// resolvedInputs tracks the results that a statement reads, so that no two share a column.
type resolvedInputs struct {
	// read are the results that kept their columns.
	read   []*Result
	copies []*resultCopy
}

// A resultCopy says which columns stand for those of a result that had to be given new ones.
type resultCopy struct {
	of      *Result
	columns map[expr.ID]*expr.Column
	// twice marks a result that was also read with its own columns.
	twice bool
}

func resultOf(q *ast.ResolvedQuery) *Result {
	result, ok := q.Plan.(*Result)
	if !ok || result.relation == nil {
		return &Result{relation: relationOf(planOf(q), nil)}
	}
	return result
}

func planOf(q *ast.ResolvedQuery) plan.Node {
	if result, ok := q.Plan.(*Result); ok {
		return result.Plan
	}
	return q.Plan.(plan.Node)
}

func (e *env) resolved(q *ast.ResolvedQuery) *relation {
	result := resultOf(q)
	e.hasSubqueries = true
	e.copies = append(e.copies, result.copies...)
	if !e.overlaps(result.relation.node) {
		e.read = append(e.read, result)
		return result.relation
	}
	rel, columns := e.copied(result.relation, q.Pos)
	e.copies = append(e.copies, &resultCopy{of: result, columns: columns, twice: slices.Contains(e.read, result)})
	return rel
}

// overlaps reports whether n shares a leaf, and so its columns, with a result that was read before.
func (s *statement) overlaps(n plan.Node) bool {
	if len(s.read) == 0 {
		return false
	}
	nodes := map[plan.Node]bool{}
	plan.Walk(n, func(node plan.Node) { nodes[node] = true })
	shared := false
	for _, result := range s.read {
		plan.Walk(result.relation.node, func(node plan.Node) { shared = shared || nodes[node] })
	}
	return shared
}

// resolvedColumn binds a [Column] to the columns that stand for it here.
func (s *scope) resolvedColumn(e *ast.ResolvedExpr) expr.Expr {
	ref := e.Value.(*Column)
	definitions := map[expr.ID]expr.Expr{}
	for id, column := range expr.References(ref.value) {
		definitions[id] = s.standIn(ref.of, column, e.Pos)
	}
	return expr.Substitute(ref.value, definitions)
}

func (s *scope) standIn(of *Result, column *expr.Column, pos sqlerr.Pos) *expr.Column {
	var indirect *expr.Column
	for _, c := range slices.Backward(s.copies) {
		copied := c.columns[column.ID]
		switch {
		case copied == nil || !s.sees(copied):
		case c.of != of:
			indirect = copied
		case c.twice && s.sees(column):
			panic(sqlerr.New("AMBIGUOUS_COLUMN_REFERENCE", "%s could be from either side of a DataFrame's join with itself", column.Name).
				At(pos).WithHint("Give each side an alias, and qualify the name."))
		default:
			return copied
		}
	}
	if s.sees(column) {
		return column
	}
	if indirect == nil {
		fail(pos, "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT", "the column %s belongs to another DataFrame", column.Name)
	}
	return indirect
}

// sees reports whether column can be used in s.
func (s *scope) sees(column *expr.Column) bool {
	isColumn := func(attr attribute) bool { return attr.column.ID == column.ID }
	if s.output != nil && slices.ContainsFunc(s.output.attrs, isColumn) || s.outer != nil && s.outer.outside().Has(column) {
		return true
	}
	for r := s.input; ; r = r.block.input {
		if slices.ContainsFunc(r.attrs, isColumn) || slices.ContainsFunc(r.hidden, isColumn) {
			return true
		}
		if !s.seesBehind || r.block == nil || r.block.group != nil {
			return false
		}
	}
}
