package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// pivot aggregates once for each value, over just the rows that have it.
func (e *env) pivot(q *ast.Pivot) *relation {
	input := e.query(q.Input)
	s := e.scope(input, inPivot)
	columns := s.in(inFrom).bindAll(q.For)
	for i, column := range columns {
		if !column.Type().Orderable() {
			fail(q.For[i].Position(), "INCOMPARABLE_PIVOT_COLUMN", "values of type %s cannot be compared", column.Type().SQL())
		}
	}
	aggregates := s.bindAll(q.Aggregates)
	for i, aggregate := range aggregates {
		e.newGrouping(input.node).lift(aggregate, "AGGREGATE_EXPRESSION_REQUIRED_FOR_PIVOT", q.Aggregates[i].Position())
	}
	items := unusedItems(input, slices.Concat(columns, aggregates), q.Pos)
	if q.GroupBy != nil {
		items = s.pipeKeys(q.GroupBy)
	}
	g := e.newGrouping(input.node)
	for _, key := range items {
		g.addKey(key.value, key.pos)
	}
	// Spark yields NULL, even as a count, for a value that a group lacks, if all results are of fixed width.
	nullIfAbsent := !slices.ContainsFunc(aggregates, func(e expr.Expr) bool {
		return !e.Type().IsNumeric() && e.Type().Kind != types.KindBoolean
	})
	for _, value := range q.Values {
		cond, name := s.pivotValue(value, columns)
		for i, aggregate := range aggregates {
			cell := restricted(aggregate, cond)
			if nullIfAbsent && !isNullForNoRows(aggregate) {
				count := e.invoke(&catalyst.Invocation{Name: "count", Args: []expr.Expr{expr.Int(types.Int, 1)}, Filter: cond, Pos: q.Pos})
				cell = expr.If(expr.Compare(expr.OpGreater, count, expr.Int(types.BigInt, 0)), cell, expr.Null(cell.Type()))
			}
			suffix := ""
			if len(aggregates) > 1 {
				suffix = "_" + s.columnName(q.Aggregates[i])
			}
			items = append(items, newItem(name+suffix, cell, value.Position()))
		}
	}
	rel := s.compute(items, g, nil, nil)
	return &relation{node: rel.node, attrs: rel.attrs}
}

// unusedItems returns the attributes of r that used does not refer to.
func unusedItems(r *relation, used []expr.Expr, pos sqlerr.Pos) []*item {
	columns := expr.References(used...)
	return slices.DeleteFunc(itemsOf(r.attrs, pos), func(it *item) bool { return columns.Has(it.column) })
}

func isNullForNoRows(e expr.Expr) bool {
	aggregate, ok := e.(*expr.Aggregate)
	return ok && slices.Contains([]string{"sum", "avg", "min", "max"}, aggregate.Name)
}

// restricted makes the aggregates in e see only the rows for which cond is true.
func restricted(e, cond expr.Expr) expr.Expr {
	return expr.Transform(e, func(node expr.Expr) expr.Expr {
		if aggregate, ok := node.(*expr.Aggregate); ok {
			return edited(aggregate, func(a *expr.Aggregate) { a.Filter = expr.And(cond, a.Filter) })
		}
		return node
	})
}

// pivotValue returns the test that columns have the given value, and the name of that value.
func (s *scope) pivotValue(value ast.Expr, columns []expr.Expr) (expr.Expr, string) {
	pos := value.Position()
	bound := s.in(inFrom).bind(value)
	if !foldable(bound) {
		fail(pos, "NON_LITERAL_PIVOT_VALUES", "a value of PIVOT must be a constant")
	}
	whole := s.evaluate(bound, pos)
	parts := []columnar.Value{whole}
	if len(columns) > 1 {
		parts = whole.Elems
	}
	if len(parts) != len(columns) || len(columns) > 1 && whole.Type.Kind != types.KindStruct {
		fail(pos, "PIVOT_VALUE_DATA_TYPE_MISMATCH", "a value of PIVOT must have %d parts", len(columns))
	}
	var terms []expr.Expr
	legacy := s.rules.Legacy()
	for i, column := range columns {
		if !legacy.Castable(parts[i].Type, column.Type()) {
			fail(pos, "PIVOT_VALUE_DATA_TYPE_MISMATCH", "a value of type %s cannot match a column of type %s", parts[i].Type.SQL(), column.Type().SQL())
		}
		part := s.evaluate(s.rules.Cast(expr.Constant(parts[i]), column.Type(), pos), pos)
		terms = append(terms, expr.Compare(expr.OpNullSafeEqual, column, expr.Constant(part)))
	}
	if alias, ok := value.(*ast.Alias); ok {
		return expr.And(terms...), alias.Name
	}
	if whole.Null {
		return expr.And(terms...), "null"
	}
	return expr.And(terms...), s.text(whole, pos)
}

func (e *env) unpivot(q *ast.Unpivot) *relation {
	input := e.query(q.Input)
	s := e.scope(input, inFrom)
	var ids []*item
	for _, id := range q.IDs {
		ids = append(ids, s.item(id))
	}
	names, groups := s.unpivotGroups(q, ids)
	if q.IDs == nil {
		ids = unusedItems(input, slices.Concat(groups...), q.Pos)
	}
	expand := &plan.Expand{Input: input.node}
	var attrs []attribute
	var kept []expr.Expr
	for _, id := range ids {
		attrs = append(attrs, attribute{name: id.name, qualifier: id.qualifier, column: expr.NewColumn(id.name, id.value.Type())})
		kept = append(kept, id.value)
	}
	added := []*expr.Column{expr.NewColumn(q.NameColumn, types.String)}
	var present []expr.Expr
	for k, name := range q.ValueColumns {
		column := expr.NewColumn(name, e.unpivotType(groups, k, q.Pos))
		added, present = append(added, column), append(present, expr.IsNotNull(column))
		for _, group := range groups {
			group[k] = e.rules.Cast(group[k], column.T, q.Pos)
		}
	}
	for i, group := range groups {
		expand.Projections = append(expand.Projections, slices.Concat(kept, []expr.Expr{expr.Text(names[i])}, group))
	}
	rel := &relation{node: expand, attrs: append(attrs, attributesOf(added, nil)...)}
	for _, attr := range rel.attrs {
		expand.Columns = append(expand.Columns, attr.column)
	}
	if q.IncludeNulls {
		return rel
	}
	return rel.over(&plan.Filter{Input: expand, Cond: expr.Or(present...)})
}

// unpivotGroups returns the name and the values of each row that a row becomes. If q lists none,
// there is one for each column that ids do not use.
func (s *scope) unpivotGroups(q *ast.Unpivot, ids []*item) (names []string, groups [][]expr.Expr) {
	for _, group := range q.Groups {
		if len(group.Columns) != len(q.ValueColumns) {
			fail(group.Columns[0].Position(), "UNPIVOT_VALUE_SIZE_MISMATCH", "each group of UNPIVOT must have %d columns", len(q.ValueColumns))
		}
		groups = append(groups, s.bindAll(group.Columns))
		var parts []string
		for _, column := range group.Columns {
			parts = append(parts, s.columnName(column))
		}
		names = append(names, cmp.Or(group.Alias, strings.Join(parts, "_")))
	}
	if groups == nil && len(q.ValueColumns) == 1 {
		var used []expr.Expr
		for _, id := range ids {
			used = append(used, id.value)
		}
		for _, it := range unusedItems(s.input, used, q.Pos) {
			names, groups = append(names, it.name), append(groups, []expr.Expr{it.value})
		}
	}
	if groups == nil {
		fail(q.Pos, "UNPIVOT_REQUIRES_VALUE_COLUMNS", "UNPIVOT needs a column to turn into rows")
	}
	return names, groups
}

// unpivotType returns the common type of value k of all groups.
func (e *env) unpivotType(groups [][]expr.Expr, k int, pos sqlerr.Pos) *types.Type {
	t := types.Null
	for _, group := range groups {
		common, ok := losslessCommon(e.rules, t, group[k].Type())
		if !ok {
			fail(pos, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "the columns of UNPIVOT must have a common type, but include %s and %s", t.SQL(), group[k].Type().SQL())
		}
		t = common
	}
	return t
}
