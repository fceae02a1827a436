package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

const unsupportedInPipeAggregate sqlerr.Class = "UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE"

// startsWithStar reports whether items extend their input, as |> EXTEND does.
func startsWithStar(items []ast.Expr) bool {
	if len(items) == 0 {
		return false
	}
	star, ok := items[0].(*ast.Star)
	return ok && star.Qualifier == nil && star.Except == nil
}

// keepHidden returns rel, which extends input, with the hidden attributes of input.
func keepHidden(rel, input *relation) *relation {
	columns := expr.Set{}
	for _, attr := range input.hidden {
		columns[attr.column.ID] = attr.column
	}
	kept := rel.over(widen(rel.node, columns, nil))
	kept.hidden = input.hidden
	return kept
}

// withAttributes returns a relation in which qualified names still mean the columns of r.
func (r *relation) withAttributes(node plan.Node, attrs []attribute) *relation {
	hidden := slices.Clone(r.hidden)
	known := expr.Set{}
	for _, attr := range hidden {
		known[attr.column.ID] = attr.column
	}
	for _, attr := range r.attrs {
		if attr.qualifier != nil && !known.Has(attr.column) {
			hidden = append(hidden, attr)
		}
	}
	return &relation{node: node, attrs: attrs, hidden: hidden}
}

func (e *env) setColumns(q *ast.SetColumns) *relation {
	rel := e.query(q.Input)
	for _, assignment := range q.Columns {
		old, _ := e.mustFind(rel, ast.Name{assignment.Name}, assignment.Pos)
		p := newProjector(rel.node, nil)
		value := e.scope(rel, inPipeSelect).bind(assignment.Expr)
		value = (*grouping)(nil).lift(value, "", assignment.Pos)
		item := expr.Name(assignment.Name, p.addWindows([]expr.Expr{value})[0])
		attrs := slices.Clone(rel.attrs)
		for _, at := range e.named(rel, old.name) {
			attrs[at] = attribute{name: assignment.Name, column: item.Column}
		}
		rel = rel.withAttributes(plan.Extend(p.node, item), attrs)
	}
	return rel
}

func (e *env) dropColumns(q *ast.DropColumns) *relation {
	input := e.query(q.Input)
	var attrs []attribute
	var changed []expr.Named
	for _, it := range e.except(itemsOf(input.attrs, q.Pos), q.Columns) {
		attrs = append(attrs, it.attribute)
		if !it.passes {
			changed = append(changed, expr.Named{Column: it.column, Expr: it.value})
		}
	}
	return input.withAttributes(plan.Extend(input.node, changed...), attrs)
}

func (e *env) pipeAggregate(q *ast.PipeAggregate) *relation {
	input := e.query(q.Input)
	s := e.scope(input, inPipeAggregate)
	s.aliases = map[string][]*item{}
	g := e.newGrouping(input.node)
	var keys []*item
	if q.GroupBy != nil {
		keys = s.pipeKeys(q.GroupBy)
		g.written = true
	}
	for _, key := range keys {
		g.addKey(key.value, key.pos)
	}
	items := s.selectList(q.Items)
	for _, it := range items {
		if !it.aggregates() {
			fail(it.pos, "PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION", "each item of |> AGGREGATE needs an aggregate function; keys go in its GROUP BY")
		}
	}
	rel := s.compute(append(keys, items...), g, nil, nil)
	return &relation{node: rel.node, attrs: rel.attrs}
}

func (s *scope) pipeKeys(by *ast.GroupBy) []*item {
	if by.All || slices.ContainsFunc(by.Items, func(g ast.Grouping) bool { return g.Kind != ast.GroupKeys }) {
		fail(by.Pos, unsupportedInPipeAggregate, "|> AGGREGATE does not support GROUP BY ALL or grouping sets")
	}
	var items []*item
	for _, grouping := range by.Items {
		for _, key := range grouping.Keys {
			position, ok := ordinal(key)
			switch {
			case !ok || s.Session.NoGroupByOrdinals:
				items = append(items, s.in(inGroupBy).item(key))
			case position < 1 || position > len(s.input.attrs):
				fail(key.Position(), "GROUP_BY_POS_OUT_OF_RANGE", "GROUP BY position %d is not between 1 and %d", position, len(s.input.attrs))
			default:
				items = append(items, itemsOf(s.input.attrs[position-1:position], key.Position())...)
			}
		}
	}
	return items
}
