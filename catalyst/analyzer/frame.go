package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// Step analyzes one step of a DataFrame, in time that does not depend on the steps before it.
// The result has no Plan: it is the input of another step, or of [Analyzer.Query].
func (a *Analyzer) Step(q ast.Query) (result *Result, err error) {
	defer sqlerr.Recover(&err)
	e := a.newEnv()
	result = &Result{relation: e.query(q), inputs: e.inputs}
	if _, combines := q.(*ast.SetOp); combines && len(e.inputs) > 0 {
		// The columns of a set operation are those of its first input.
		result.inputs = []resultInput{replacing(e.inputs[0].of, result.relation)}
	}
	return result, nil
}

// Scan returns the result that reads all of a relation.
func Scan(name string, source catalyst.Relation) *Result {
	scan := &plan.Scan{Name: name, Relation: source}
	for i, field := range source.Schema() {
		scan.Columns = append(scan.Columns, expr.NewColumn(field.Name, plainType(field.Type)))
		scan.Indexes = append(scan.Indexes, i)
	}
	return &Result{Plan: scan, relation: relationOf(scan, nil)}
}

// ReadFrom returns a result that stands for r, and reads its rows from a relation that has them.
func (r *Result) ReadFrom(name string, source catalyst.Relation) *Result {
	scan := Scan(name, source).Plan
	rel := r.bound().withColumns(scan, scan.Output())
	return &Result{relation: rel, inputs: []resultInput{replacing(r, rel)}}
}

// Rewritten returns a result that stands for r, with its plan passed through a rewrite that keeps the columns.
func (r *Result) Rewritten(rewrite func(plan.Node) plan.Node) *Result {
	rel := r.bound().over(rewrite(r.bound().node))
	return &Result{relation: rel, inputs: []resultInput{replacing(r, rel)}}
}

// bound returns the relation of r, which may have been made of a plan alone.
func (r *Result) bound() *relation {
	if r.relation == nil {
		return relationOf(r.Plan, nil)
	}
	return r.relation
}

// Schema returns the names and types of the columns.
func (r *Result) Schema() types.Schema {
	attrs := r.bound().attrs
	schema := make(types.Schema, len(attrs))
	for i, attr := range attrs {
		schema[i] = types.Field{Name: attr.name, Type: attr.column.T}
	}
	return schema
}

// Relations returns what r scans.
func (r *Result) Relations() []catalyst.Relation {
	var scanned []catalyst.Relation
	plan.Walk(r.bound().node, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			scanned = append(scanned, scan.Relation)
		}
	})
	return scanned
}

// A Column is a column of one [Result], as a DataFrame's Col returns it. As the Value of an
// [ast.ResolvedExpr] it means that result's column, even in a join of the result with itself.
type Column struct {
	// of is nil for a constant.
	of        *Result
	name      string
	qualifier ast.Name
	value     expr.Expr
}

// Constant returns a literal that has a value already. Unlike an [ast.Literal] it is never a position.
func Constant(literal *expr.Literal) *Column {
	return &Column{value: literal}
}

// Column finds a column, or a field of one, in input.
func (a *Analyzer) Column(input *Result, name *ast.Column) (column *Column, err error) {
	defer sqlerr.Recover(&err)
	ref := a.newEnv().scope(input.bound(), inSelect).column(name)
	return &Column{of: input, name: name.Name.Last(), qualifier: ref.qualifier, value: ref.value}, nil
}

// Columns returns every column of r, in order.
func (r *Result) Columns() []Column {
	attrs := r.bound().attrs
	columns := make([]Column, len(attrs))
	for i, attr := range attrs {
		columns[i] = Column{of: r, name: attr.name, qualifier: attr.qualifier, value: attr.column}
	}
	return columns
}

// Name returns the name of the column.
func (c *Column) Name() string {
	return c.name
}

// Type returns the type of the column.
func (c *Column) Type() *types.Type {
	return c.value.Type()
}

// Same reports whether both have the very same values.
func (c *Column) Same(other *Column) bool {
	return expr.Equal(c.value, other.value)
}

// Deferred is a result that is made when a statement reads it, as the Plan of an [ast.ResolvedQuery].
type Deferred func(catalyst.Catalog) (*Result, error)

// resolvedInputs tracks the results that a statement reads, so that no two share a column.
type resolvedInputs struct {
	inputs []resultInput
	// nodes has those of the first indexed inputs that kept their columns.
	nodes   map[plan.Node]bool
	indexed int
}

// A resultInput is a result that another was made from.
type resultInput struct {
	of *Result
	// columns has what stands for each column of the input, or is nil if they stand for themselves.
	columns map[expr.ID]*expr.Column
}

// replacing returns the input of rel whose columns it replaces by position.
func replacing(of *Result, rel *relation) resultInput {
	columns := map[expr.ID]*expr.Column{}
	for i, attr := range of.bound().attrs {
		columns[attr.column.ID] = rel.attrs[i].column
	}
	return resultInput{of, columns}
}

func (s *statement) resultOf(q *ast.ResolvedQuery) *Result {
	switch given := q.Plan.(type) {
	case Deferred:
		result, err := given(s.Catalog)
		check(err, q.Pos)
		return result
	case *Result:
		return given
	}
	return &Result{Plan: q.Plan.(plan.Node)}
}

func (e *env) resolved(q *ast.ResolvedQuery) *relation {
	e.hasSubqueries = true
	input := resultInput{of: e.resultOf(q)}
	rel := input.of.bound()
	if e.overlaps(rel.node) {
		rel, input.columns = e.copied(rel, q.Pos)
	}
	e.inputs = append(e.inputs, input)
	return rel
}

// overlaps reports whether n shares a leaf, and so its columns, with a result that was read before.
func (s *statement) overlaps(n plan.Node) bool {
	if len(s.inputs) == 0 {
		return false
	}
	if s.nodes == nil {
		s.nodes = map[plan.Node]bool{}
	}
	for ; s.indexed < len(s.inputs); s.indexed++ {
		if input := s.inputs[s.indexed]; input.columns == nil {
			plan.Walk(input.of.bound().node, func(node plan.Node) { s.nodes[node] = true })
		}
	}
	shared := false
	plan.Walk(n, func(node plan.Node) { shared = shared || s.nodes[node] })
	return shared
}

// resolvedColumn binds a [Column] to the columns that stand for it here.
func (s *scope) resolvedColumn(e *ast.ResolvedExpr) reference {
	ref := e.Value.(*Column)
	if ref.of == nil || len(s.inputs) == 1 && ref.of.relation == s.input {
		return reference{value: ref.value, qualifier: ref.qualifier}
	}
	definitions := map[expr.ID]expr.Expr{}
	for id, column := range expr.References(ref.value) {
		search := lineageSearch{of: ref.of, column: column, found: map[*Result][]*expr.Column{}}
		switch standIns := search.among(s.inputs, s.sees); len(standIns) {
		case 0:
			fail(e.Pos, "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT", "the column %s belongs to another DataFrame, or an earlier step left it out", column.Name)
		case 1:
			definitions[id] = standIns[0]
		default:
			panic(sqlerr.New("AMBIGUOUS_COLUMN_REFERENCE", "%s could be from either side of a DataFrame's join with itself", column.Name).
				At(e.Pos).WithHint("Give each side an alias, and qualify the name."))
		}
	}
	return reference{value: expr.Substitute(ref.value, definitions), qualifier: ref.qualifier}
}

// A lineageSearch follows one column of a result through the results that were made from it.
type lineageSearch struct {
	of     *Result
	column *expr.Column
	found  map[*Result][]*expr.Column
}

// among returns the visible columns that stand for the column in a step with the given inputs.
// The result itself, as an input, comes before those that were made from it.
func (l *lineageSearch) among(inputs []resultInput, visible func(*expr.Column) bool) []*expr.Column {
	var standIns []*expr.Column
	for _, direct := range []bool{true, false} {
		for _, input := range inputs {
			if (input.of == l.of) != direct {
				continue
			}
			for _, column := range l.within(input.of) {
				if input.columns != nil {
					column = input.columns[column.ID]
				}
				if column != nil && visible(column) && !slices.Contains(standIns, column) {
					standIns = append(standIns, column)
				}
			}
		}
		if standIns != nil {
			break
		}
	}
	return standIns
}

func (l *lineageSearch) within(r *Result) []*expr.Column {
	if r == l.of {
		return []*expr.Column{l.column}
	}
	standIns, searched := l.found[r]
	if !searched {
		standIns = l.among(r.inputs, func(column *expr.Column) bool { return len(r.inputs) == 1 || r.relation.has(column) })
		l.found[r] = standIns
	}
	return standIns
}

func (r *relation) has(column *expr.Column) bool {
	isColumn := func(attr attribute) bool { return attr.column.ID == column.ID }
	return slices.ContainsFunc(r.attrs, isColumn) || slices.ContainsFunc(r.hidden, isColumn)
}

// sees reports whether column can be used in s.
func (s *scope) sees(column *expr.Column) bool {
	if s.output != nil && s.output.has(column) || s.outer != nil && s.outer.outside().Has(column) {
		return true
	}
	for r := s.input; !r.has(column); r = r.block.input {
		if !s.seesBehind || r.block == nil || r.block.group != nil {
			return false
		}
	}
	return true
}
