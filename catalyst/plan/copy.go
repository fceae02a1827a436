package plan

import (
	"github.com/gosql/gosql/catalyst/expr"
)

// Copy returns the tree n with a new id for each column and each [With] or [Recursive] that it defines.
func Copy(n Node) Node {
	return copier{columns: map[expr.ID]*expr.Column{}, tables: map[expr.ID]expr.ID{}}.node(n)
}

// A copier maps old ids to what stands for them in the copy.
type copier struct {
	columns map[expr.ID]*expr.Column
	tables  map[expr.ID]expr.ID
}

func (c copier) node(n Node) Node {
	switch n := n.(type) {
	case *With:
		c.tables[n.ID] = expr.NewID()
	case *Recursive:
		c.tables[n.ID] = expr.NewID()
	}
	switch n := MapExpressions(MapInputs(n, c.node), c.expression).(type) {
	case *With:
		return edit(n, false, func(n *With) { n.ID = c.tables[n.ID] })
	case *Recursive:
		return edit(n, false, func(n *Recursive) { n.ID, n.Columns = c.tables[n.ID], c.defineAll(n.Columns) })
	case *Ref:
		id, copied := c.tables[n.ID]
		if !copied {
			id = n.ID
		}
		return &Ref{ID: id, Name: n.Name, Columns: c.defineAll(n.Columns), Indexes: n.Indexes}
	case *Scan:
		return edit(n, false, func(n *Scan) { n.Columns = c.defineAll(n.Columns) })
	case *Values:
		return edit(n, false, func(n *Values) { n.Columns = c.defineAll(n.Columns) })
	case *Range:
		return edit(n, false, func(n *Range) { n.Column = c.define(n.Column) })
	case *Project:
		return edit(n, false, func(n *Project) { n.Items = c.items(n.Items) })
	case *Join:
		return edit(n, n.Mark == nil, func(n *Join) { n.Mark = c.define(n.Mark) })
	case *Aggregate:
		return edit(n, false, func(n *Aggregate) { n.Keys, n.Aggregates = c.items(n.Keys), c.items(n.Aggregates) })
	case *Expand:
		return edit(n, false, func(n *Expand) { n.Columns = c.defineAll(n.Columns) })
	case *Window:
		return edit(n, false, func(n *Window) { n.Items = c.items(n.Items) })
	case *Generate:
		return edit(n, false, func(n *Generate) { n.Columns = c.defineAll(n.Columns) })
	case *Union:
		return edit(n, false, func(n *Union) { n.Columns = c.defineAll(n.Columns) })
	case *SetOp:
		return edit(n, false, func(n *SetOp) { n.Columns = c.defineAll(n.Columns) })
	default:
		return n
	}
}

func (c copier) expression(e expr.Expr) expr.Expr {
	return expr.Transform(e, func(node expr.Expr) expr.Expr {
		switch node := node.(type) {
		case *expr.Column:
			return c.use(node)
		case *Subquery:
			copied := *node
			copied.Plan = c.node(node.Plan)
			copied.Params = nil
			for _, param := range node.Params {
				copied.Params = append(copied.Params, c.use(param))
			}
			return &copied
		default:
			return node
		}
	})
}

func (c copier) use(column *expr.Column) *expr.Column {
	if copied := c.columns[column.ID]; copied != nil {
		return copied
	}
	return column
}

func (c copier) define(column *expr.Column) *expr.Column {
	if c.columns[column.ID] == nil {
		c.columns[column.ID] = expr.NewColumn(column.Name, column.T)
	}
	return &expr.Column{ID: c.columns[column.ID].ID, Name: column.Name, T: column.T}
}

func (c copier) defineAll(columns []*expr.Column) []*expr.Column {
	copied := make([]*expr.Column, len(columns))
	for i, column := range columns {
		copied[i] = c.define(column)
	}
	return copied
}

func (c copier) items(items []expr.Named) []expr.Named {
	copied := make([]expr.Named, len(items))
	for i, item := range items {
		copied[i] = expr.Named{Column: c.define(item.Column), Expr: item.Expr}
	}
	return copied
}
