package analyzer

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An item is one column of a select list.
type item struct {
	attribute
	// value is nil for a column of a generator.
	value expr.Expr
	// passes marks a column named without an alias, which keeps its identity if it is the input's.
	passes    bool
	generator *generator
	// level is the length of the longest chain of lateral aliases that value uses.
	level int
	pos   sqlerr.Pos
}

func newItem(name string, value expr.Expr, pos sqlerr.Pos) *item {
	return &item{attribute: attribute{name: name, column: expr.NewColumn(name, value.Type())}, value: value, pos: pos}
}

// A block is what the clauses after a SELECT can see of it.
type block struct {
	input      *relation
	group      *grouping
	items      []*item
	hasWindows bool
	// keySubqueries has the subqueries within the keys of group, by their text.
	keySubqueries map[string]expr.Expr
}

func (e *env) selectBlock(q *ast.Select) *relation {
	input := e.from(q.From)
	_, isFrame := q.From.(*ast.ResolvedQuery)
	if q.Where != nil {
		input = e.where(input, q.Where, isFrame)
	}
	if q.Pipe && q.Items == nil {
		return input
	}
	q, input = e.timeWindow(q, input)
	s := e.scope(input, inSelect)
	if q.Pipe {
		s.clause = inPipeSelect
	}
	s.windows, s.aliases = q.Windows, map[string][]*item{}
	if q.GroupBy != nil {
		s.subqueries = map[string]expr.Expr{}
	}
	items, unlisted := s.allItems(q)
	var group *grouping
	if q.GroupBy != nil || q.Having != nil || slices.ContainsFunc(items, (*item).aggregates) {
		group = s.groupBy(q, items)
	}
	rel := s.compute(items, group, q.Having, q.Qualify)
	rel.unlist(unlisted)
	if q.Pipe && startsWithStar(q.Items) {
		rel = keepHidden(rel, input)
	}
	if q.Pipe && !isFrame {
		rel.block = nil
	}
	if q.Distinct {
		rel = e.distinct(rel, q.Pos)
	}
	for _, hint := range q.Hints {
		rel = e.hint(rel, hint)
	}
	return rel
}

func (e *env) from(q ast.Query) *relation {
	if q == nil {
		return unit()
	}
	return e.query(q)
}

// where filters input. A DataFrame's filter may use columns that an earlier step left out.
func (e *env) where(input *relation, where ast.Expr, seesBehind bool) *relation {
	s := e.scope(input, inWhere)
	s.seesBehind = seesBehind
	cond := s.condition(where, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
	node := input.node
	if seesBehind {
		node = widen(node, expr.References(cond), nil)
	}
	return input.over(&plan.Filter{Input: node, Cond: cond})
}

// selectList binds the items in order, so that each can use the aliases before it.
func (s *scope) selectList(list []ast.Expr) []*item {
	var items []*item
	levels := map[expr.ID]int{}
	for _, e := range list {
		if star, ok := e.(*ast.Star); ok {
			items = append(items, s.star(star)...)
			continue
		}
		if generated := s.generatedItems(e); generated != nil {
			items = append(items, generated...)
			continue
		}
		it := s.item(e)
		items = append(items, it)
		if len(levels) > 0 {
			for id := range expr.References(it.value) {
				it.level = max(it.level, levels[id])
			}
		}
		if !it.passes && label(e) != "" {
			key := s.fold(it.name)
			s.aliases[key] = append(s.aliases[key], it)
			levels[it.column.ID] = it.level + 1
		}
	}
	return items
}

func (s *scope) item(e ast.Expr) *item {
	var ref reference
	named := false
	switch e := e.(type) {
	case *ast.Column:
		ref = s.column(e)
		named = true
	case *ast.ResolvedExpr:
		ref = s.resolvedColumn(e)
		named = true
	default:
		ref.value = s.bind(e)
	}
	name := s.columnName(e)
	if column, ok := ref.value.(*expr.Column); ok && named {
		return &item{attribute: attribute{name: name, qualifier: ref.qualifier, column: column}, value: column, passes: true, pos: e.Position()}
	}
	return newItem(name, ref.value, e.Position())
}

// generatedItems returns the columns of e if it is a generator, or else nil.
func (s *scope) generatedItems(e ast.Expr) []*item {
	var names []string
	switch alias := e.(type) {
	case *ast.Alias:
		e = alias.Expr
		names = []string{alias.Name}
	case *ast.MultiAlias:
		e, names = alias.Expr, alias.Names
	}
	c, ok := e.(*ast.Call)
	if !ok || !s.isGenerator(c) {
		return nil
	}
	g := s.generator(c, names, "UDTF_ALIAS_NUMBER_MISMATCH")
	items := itemsOf(attributesOf(g.columns, nil), c.Pos)
	items[0].generator = g
	for _, it := range items {
		it.passes = false
		s.aliases[s.fold(it.name)] = append(s.aliases[s.fold(it.name)], it)
	}
	return items
}

func (it *item) generated() bool {
	return !it.passes && it.value == expr.Expr(it.column)
}

func (it *item) aggregates() bool {
	return expr.Any(it.value, isAggregate) || it.generator != nil && expr.Any(it.generator.call, isAggregate)
}

// compute plans a select list, with the grouping and the filters around it, in the order in which they run.
func (s *scope) compute(items []*item, group *grouping, having, qualify ast.Expr) *relation {
	available := s.groupItems(items, group)
	rel := &relation{attrs: s.settle(items, available)}
	after := *s
	after.output, after.group, after.aliases = rel, group, nil
	var havingCond, qualifyCond expr.Expr
	if having != nil {
		cond := explicitCast(s.rules, after.in(inHaving).logic(having, false, true), types.Boolean, having.Position())
		havingCond = group.lift(cond, ungroupedLater, having.Position())
	}
	if qualify != nil {
		cond := after.in(inQualify).condition(qualify, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
		qualifyCond = group.lift(cond, ungroupedLater, qualify.Position())
	}
	p := newProjector(s.input.node, items)
	if group != nil {
		p.node = group.plan()
	}
	if havingCond != nil {
		p.filter(havingCond)
		if p.hasWindows || len(p.generated) > 0 && slices.ContainsFunc(p.generated, expr.References(havingCond).Has) {
			fail(having.Position(), misplaced, "HAVING cannot use the result of a window function or a generator; use QUALIFY or a subquery")
		}
	}
	p.generate()
	if qualifyCond != nil {
		p.addWindowItems()
		p.filter(qualifyCond)
	}
	result := rel.over(p.finish())
	result.block = &block{input: s.input, group: group, items: items, hasWindows: p.hasWindows, keySubqueries: s.subqueries}
	maps.DeleteFunc(s.subqueries, func(_ string, subquery expr.Expr) bool {
		return !slices.ContainsFunc(group.keys, func(key expr.Named) bool {
			return expr.Any(key.Expr, func(e expr.Expr) bool { return e == subquery })
		})
	})
	return result
}

// groupItems rewrites items to use the keys and aggregates of group, which may be nil.
// It returns the columns that they can pass on.
func (s *scope) groupItems(items []*item, group *grouping) expr.Set {
	if group == nil {
		for _, it := range items {
			group.lift(it.value, "", it.pos)
		}
		return expr.SetOf(s.input.node.Output())
	}
	for _, it := range items {
		s.refuseOuterReferences(it.value, "the select list of a grouped subquery", it.pos)
		it.value = group.liftItem(it.value, it.pos)
		if it.generator != nil {
			it.generator.call = group.liftItem(it.generator.call, it.pos).(*expr.Call)
		}
	}
	return expr.SetOf(expr.Defined(group.keys))
}

// settle gives each item that passes a column on its final column, and returns all attributes.
func (s *scope) settle(items []*item, available expr.Set) []attribute {
	attrs := make([]attribute, len(items))
	passed := map[expr.ID]string{}
	for i, it := range items {
		column, isColumn := it.value.(*expr.Column)
		switch {
		case it.passes && isColumn && available.Has(column):
			name, seen := passed[column.ID]
			it.column = column
			it.repeat = it.repeat || seen && s.sameName(name, it.name)
			passed[column.ID] = it.name
		case it.passes:
			it.column = expr.NewColumn(it.name, it.value.Type())
			it.passes = false
		case isColumn && s.declared[column.ID] != nil:
			s.declared[it.column.ID] = s.declared[column.ID]
		}
		attrs[i] = it.attribute
	}
	return attrs
}

func (s *statement) distinct(rel *relation, pos sqlerr.Pos) *relation {
	requireComparable(rel.types(), pos)
	node := &plan.Aggregate{Input: rel.node}
	attrs := slices.Clone(rel.attrs)
	kept := map[expr.ID]*expr.Column{}
	for i, attr := range attrs {
		switch column := attr.column; {
		case kept[column.ID] != nil:
		case isRagged(column):
			sample := expr.Name(column.Name, s.apply("min", pos, column))
			node.Keys = append(node.Keys, expr.Name("key", s.unpadded(column, pos)))
			node.Aggregates = append(node.Aggregates, sample)
			kept[column.ID] = sample.Column
		default:
			node.Keys = append(node.Keys, expr.Named{Column: column, Expr: column})
			kept[column.ID] = column
		}
		attrs[i].column = kept[attr.column.ID]
	}
	if node.Keys == nil {
		return &relation{node: &plan.Limit{Input: rel.node, Count: 1}}
	}
	s.distincts[node] = true
	return &relation{node: node, attrs: attrs}
}

// requireComparable fails unless whole rows of the given types can be compared.
func requireComparable(list []*types.Type, pos sqlerr.Pos) {
	for i, t := range list {
		if t.Contains(types.KindMap) {
			fail(pos, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "rows cannot be compared, because column %d is %s", i+1, t.SQL())
		}
		if t.Contains(types.KindVariant) {
			fail(pos, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE", "rows cannot be compared, because column %d is %s", i+1, t.SQL())
		}
	}
}
