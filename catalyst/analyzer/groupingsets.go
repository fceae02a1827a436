package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A groupingCall is grouping(key) or grouping_id(keys) until its grouping is known.
type groupingCall struct {
	args []expr.Expr
	isID bool
	pos  sqlerr.Pos
}

func (c *groupingCall) Type() *types.Type {
	if c.isID {
		return types.BigInt
	}
	return types.TinyInt
}

func (c *groupingCall) Children() []expr.Expr { return nil }

func (c *groupingCall) WithChildren([]expr.Expr) expr.Expr { return c }

func (c *groupingCall) String() string { return "grouping(" + expr.Join(c.args) + ")" }

// isAggregate reports whether e has a value only for a group.
func isAggregate(e expr.Expr) bool {
	return is[*expr.Aggregate](e) || is[*groupingCall](e)
}

func isGroupingCall(c *ast.Call) bool {
	return c.Qualifier == nil && (c.Name == "grouping" || c.Name == "grouping_id")
}

func (s *scope) groupingCall(c *ast.Call) expr.Expr {
	switch {
	case s.clause == inPipeAggregate:
		fail(c.Pos, unsupportedInPipeAggregate, "|> AGGREGATE does not support %s", c.Name)
	case s.clause.noAggregates != "":
		failWithoutSets(c.Pos)
	case c.Name == "grouping" && len(c.Args) != 1:
		fail(c.Pos, "WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "grouping takes one argument")
	}
	refuseClauses(c)
	inner := s.perRow()
	inner.clause = inGroupBy
	return &groupingCall{args: inner.bindAll(c.Args), isID: c.Name == "grouping_id", pos: c.Pos}
}

// refuseClauses fails if c has a clause that only aggregate and window functions take.
func refuseClauses(c *ast.Call) {
	if c.Distinct || c.Filter != nil || c.WithinGroup != nil || c.Nulls != ast.NullsUnspecified || c.Over != nil {
		fail(c.Pos, "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "%s does not take DISTINCT, FILTER, WITHIN GROUP, IGNORE NULLS or OVER", c.Name)
	}
}

func failWithoutSets(pos sqlerr.Pos) {
	fail(pos, "UNSUPPORTED_GROUPING_EXPRESSION", "grouping and grouping_id can only follow GROUPING SETS, CUBE or ROLLUP")
}

// groupingValue computes c from the grouping id.
func (g *grouping) groupingValue(c *groupingCall) expr.Expr {
	if g.sets == nil {
		failWithoutSets(c.pos)
	}
	if c.isID {
		if len(c.args) > 0 && !slices.EqualFunc(c.args, expr.Definitions(g.keys), expr.Equal) {
			fail(c.pos, "GROUPING_ID_COLUMN_MISMATCH", "the arguments of grouping_id must be all the grouping keys, in order")
		}
		return g.id
	}
	at, ok := g.key(c.args[0])
	if !ok {
		fail(c.pos, "GROUPING_COLUMN_MISMATCH", "the argument of grouping must be a grouping key")
	}
	masked := g.apply("&", c.pos, g.id, expr.Int(types.BigInt, g.bit(at)))
	return expr.If(expr.Compare(expr.OpEqual, masked, expr.Int(types.BigInt, 0)), expr.Int(types.TinyInt, 0), expr.Int(types.TinyInt, 1))
}

func (g *grouping) bit(key int) int64 {
	return 1 << (len(g.keys) - 1 - key)
}

// plan returns the aggregation. With grouping sets it reads each row once for each set, with NULL
// for the keys outside the set.
func (g *grouping) plan() plan.Node {
	if g.alwaysTotal {
		return g.withTotals()
	}
	return g.aggregation()
}

// withTotals joins the groups with the totals of no rows, which stand in where the input has none.
func (g *grouping) withTotals() plan.Node {
	inner := *g
	inner.id = expr.NewColumn(g.id.Name, g.id.T)
	inner.aggregates = slices.Clone(g.aggregates)
	nothing := &plan.Values{}
	copies := map[expr.ID]expr.Expr{}
	for _, column := range expr.References(expr.Definitions(g.aggregates)...).Sorted() {
		copied := expr.NewColumn(column.Name, column.T)
		copies[column.ID] = copied
		nothing.Columns = append(nothing.Columns, copied)
	}
	totals := &plan.Aggregate{Input: nothing}
	items := expr.PassThrough(expr.Defined(g.keys))
	for i, aggregate := range g.aggregates {
		inner.aggregates[i].Column = expr.NewColumn(aggregate.Column.Name, aggregate.Column.T)
		total := expr.Name(aggregate.Column.Name, expr.Substitute(aggregate.Expr, copies))
		totals.Aggregates = append(totals.Aggregates, total)
		items = append(items, expr.Named{Column: aggregate.Column, Expr: expr.If(expr.IsNull(inner.id), total.Column, inner.aggregates[i].Column)})
	}
	groups := inner.aggregation()
	// These are the id, and the number of the set if some set is listed twice.
	marks := expr.Defined(groups.Keys[len(g.keys):])
	last := marks[len(marks)-1]
	mark := expr.NewColumn(last.Name, last.T)
	marked := &plan.Expand{Input: totals, Columns: append(expr.Defined(totals.Aggregates), mark)}
	var id int64
	for key := range g.keys {
		id |= g.bit(key)
	}
	for number, set := range g.sets {
		if len(set) > 0 {
			continue
		}
		value := expr.Int(types.BigInt, id)
		if len(marks) > 1 {
			value = expr.Int(types.Int, int64(number))
		}
		row := expr.Definitions(expr.PassThrough(expr.Defined(totals.Aggregates)))
		marked.Projections = append(marked.Projections, append(row, value))
	}
	items = append(items, expr.Named{Column: g.id, Expr: expr.Coalesce(inner.id, expr.Int(types.BigInt, id))})
	joined := &plan.Join{Kind: plan.FullOuter, Left: groups, Right: marked, Cond: expr.Compare(expr.OpEqual, last, mark)}
	return project(joined, items)
}

func (g *grouping) aggregation() *plan.Aggregate {
	normal := slices.Clone(g.keys)
	for i, key := range normal {
		normal[i].Expr = g.sortedMaps(key.Expr)
	}
	if g.sets == nil {
		return &plan.Aggregate{Input: g.input, Keys: normal, Aggregates: g.aggregates}
	}
	var computed []expr.Named
	keys := expr.Definitions(normal)
	for i, key := range keys {
		if !is[*expr.Column](key) {
			computed = append(computed, expr.Name("key", key))
			keys[i] = computed[len(computed)-1].Column
		}
	}
	expand := &plan.Expand{Input: plan.Extend(g.input, computed...), Columns: append(expr.Defined(g.keys), g.id)}
	g.addProjections(expand, keys)
	aggregation := &plan.Aggregate{Input: expand, Keys: expr.PassThrough(expand.Columns), Aggregates: slices.Clone(g.aggregates)}
	copies := map[expr.ID]expr.Expr{}
	for _, column := range expr.References(expr.Definitions(g.aggregates)...).Sorted() {
		copied := expr.NewColumn(column.Name, column.T)
		copies[column.ID] = copied
		expand.Columns = append(expand.Columns, copied)
		for i := range expand.Projections {
			expand.Projections[i] = append(expand.Projections[i], column)
		}
	}
	for i, aggregate := range g.aggregates {
		aggregation.Aggregates[i].Expr = expr.Substitute(aggregate.Expr, copies)
	}
	return aggregation
}

// addProjections adds the keys and the id of each set, and its number if some set is listed twice.
func (g *grouping) addProjections(expand *plan.Expand, keys []expr.Expr) {
	ids := map[int64]bool{}
	for _, set := range g.sets {
		row := slices.Clone(keys)
		var id int64
		for i, key := range keys {
			if !slices.Contains(set, i) {
				row[i] = expr.Null(key.Type())
				id |= g.bit(i)
			}
		}
		ids[id] = true
		expand.Projections = append(expand.Projections, append(row, expr.Int(types.BigInt, id)))
	}
	if len(ids) == len(g.sets) {
		return
	}
	expand.Columns = append(expand.Columns, expr.NewColumn("grouping_set", types.Int))
	for i, row := range expand.Projections {
		expand.Projections[i] = append(row, expr.Int(types.Int, int64(i)))
	}
}
