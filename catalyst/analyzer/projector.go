package analyzer

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// A projector stacks the nodes that compute a select list. Each item is computed once, and no
// sooner than something needs it.
type projector struct {
	node  plan.Node
	items []*item
	// pending are the items not computed yet, by their column.
	pending    map[expr.ID]*item
	generated  []*expr.Column
	windows    expr.Map[*expr.Column]
	hasWindows bool
}

func newProjector(input plan.Node, items []*item) *projector {
	p := &projector{node: input, items: items, pending: map[expr.ID]*item{}}
	for _, it := range items {
		switch {
		case it.generated():
			p.generated = append(p.generated, it.column)
		case !it.passes:
			p.pending[it.column.ID] = it
		}
	}
	return p
}

// filter keeps the rows for which cond is true.
func (p *projector) filter(cond expr.Expr) {
	cond = p.prepare([]expr.Expr{cond})[0]
	p.node = &plan.Filter{Input: p.node, Cond: cond}
}

func (p *projector) generate() {
	for _, it := range p.items {
		if g := it.generator; g != nil {
			g.call = p.prepare([]expr.Expr{g.call})[0].(*expr.Call)
			p.node = g.over(p.node)
		}
	}
}

// addWindowItems computes the items that have a window, which must see rows that a filter is about to drop.
func (p *projector) addWindowItems() {
	var columns []expr.Expr
	for _, it := range p.items {
		if expr.Any(it.value, is[*expr.Window]) {
			columns = append(columns, it.column)
		}
	}
	p.prepare(columns)
}

// prepare adds the items and windows that list uses, and returns list with columns for the windows.
func (p *projector) prepare(list []expr.Expr) []expr.Expr {
	var levels [][]*item
	for queue := slices.Clone(list); len(queue) > 0 && len(p.pending) > 0; queue = queue[1:] {
		for _, column := range expr.References(queue[0]).Sorted() {
			it := p.pending[column.ID]
			if it == nil {
				continue
			}
			delete(p.pending, column.ID)
			for len(levels) <= it.level {
				levels = append(levels, nil)
			}
			levels[it.level] = append(levels[it.level], it)
			queue = append(queue, it.value)
		}
	}
	for _, items := range levels {
		defined := p.define(items)
		p.node = plan.Extend(p.node, defined...)
	}
	return p.addWindows(list)
}

// define adds the windows of items, and returns their definitions.
func (p *projector) define(items []*item) []expr.Named {
	values := make([]expr.Expr, len(items))
	for i, it := range items {
		values[i] = it.value
	}
	defined := make([]expr.Named, len(items))
	for i, value := range p.addWindows(values) {
		defined[i] = expr.Named{Column: items[i].column, Expr: value}
	}
	return defined
}

// finish returns the plan that yields the column of each item, once.
func (p *projector) finish() plan.Node {
	var aliased []expr.Expr
	for _, it := range p.items {
		if it.level > 0 {
			aliased = append(aliased, expr.List(expr.References(it.value).Sorted())...)
		}
	}
	p.prepare(aliased)
	var last []*item
	seen := expr.Set{}
	for _, it := range p.items {
		switch {
		case seen.Has(it.column):
		case p.pending[it.column.ID] != nil:
			last = append(last, it)
		default:
			last = append(last, &item{attribute: it.attribute, value: it.column})
		}
		seen[it.column.ID] = it.column
	}
	defined := p.define(last)
	return project(p.node, defined)
}

// addWindows adds a node for each partitioning and order among the windows of list, and returns
// list with columns in their place.
func (p *projector) addWindows(list []expr.Expr) []expr.Expr {
	var nodes []*plan.Window
	made := expr.Set{}
	replace := func(e expr.Expr) expr.Expr {
		w, ok := e.(*expr.Window)
		if !ok {
			return e
		}
		if column, ok := p.windows.Get(w); ok {
			return column
		}
		named := expr.Name(w.Func.Name, w)
		p.windows.Put(w, named.Column)
		at := slices.IndexFunc(nodes, func(n *plan.Window) bool {
			other := n.Items[0].Expr.(*expr.Window)
			return slices.EqualFunc(w.Partition, other.Partition, expr.Equal) && expr.EqualOrder(w.Order, other.Order)
		})
		if at < 0 || expr.Uses(w, made) {
			at = len(nodes)
			nodes = append(nodes, &plan.Window{})
		}
		nodes[at].Items = append(nodes[at].Items, named)
		made[named.Column.ID] = named.Column
		return named.Column
	}
	list, _ = expr.MapList(list, func(e expr.Expr) expr.Expr { return expr.Transform(e, replace) })
	for _, node := range nodes {
		node.Input = p.node
		p.node, p.hasWindows = node, true
	}
	return list
}

// widen makes n also yield those of columns that a projection within it left out. If group is not
// nil, it first replaces the aggregation in n with that of group.
func widen(n plan.Node, columns expr.Set, group *grouping) plan.Node {
	missing := maps.Clone(columns)
	for _, column := range n.Output() {
		delete(missing, column.ID)
	}
	if len(missing) == 0 {
		return n
	}
	switch n := n.(type) {
	case *plan.Aggregate:
		if group != nil {
			return group.plan()
		}
	case *plan.Project:
		input := widen(n.Input, missing, group)
		found := slices.DeleteFunc(slices.Clone(input.Output()), func(c *expr.Column) bool { return !missing.Has(c) })
		return &plan.Project{Input: input, Items: slices.Concat(n.Items, expr.PassThrough(found))}
	case *plan.Filter, *plan.Sort, *plan.Limit, *plan.Window, *plan.Generate, *plan.Repartition, *plan.Sample:
		return plan.MapInputs(n, func(input plan.Node) plan.Node { return widen(input, missing, group) })
	}
	return n
}
