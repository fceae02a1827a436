package plan

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
)

// DerivedFrom returns the columns, anywhere in the tree n, that are computed from a call of the named function.
func DerivedFrom(n Node, function string) expr.Set {
	d := derivation{function: function, columns: expr.Set{}, tables: map[expr.ID]Node{}}
	d.visit(n)
	return d.columns
}

type derivation struct {
	function string
	columns  expr.Set
	// tables has what each Ref reads.
	tables map[expr.ID]Node
}

func (d derivation) visit(n Node) {
	switch n := n.(type) {
	case *With:
		d.tables[n.ID] = n.Def
	case *Recursive:
		d.tables[n.ID] = n.Anchor
	}
	for _, input := range Inputs(n) {
		d.visit(input)
	}
	for _, subquery := range Subqueries(n) {
		d.visit(subquery.Plan)
	}
	switch n := n.(type) {
	case *Project:
		d.items(n.Items)
	case *Aggregate:
		d.items(slices.Concat(n.Keys, n.Aggregates))
	case *Window:
		d.items(n.Items)
	case *Expand:
		for _, row := range n.Projections {
			d.define(n.Columns, row)
		}
	case *Union, *SetOp, *Recursive:
		for _, input := range Inputs(n) {
			d.define(n.Output(), expr.List(input.Output()))
		}
	case *Ref:
		if table := d.tables[n.ID]; table != nil {
			read := expr.List(table.Output())
			for i, at := range n.Indexes {
				d.define(n.Columns[i:i+1], read[at:])
			}
		}
	}
}

func (d derivation) items(items []expr.Named) {
	d.define(expr.Defined(items), expr.Definitions(items))
}

func (d derivation) define(columns []*expr.Column, values []expr.Expr) {
	for i, column := range columns {
		if expr.Any(values[i], d.isDerived) {
			d.columns[column.ID] = column
		}
	}
}

func (d derivation) isDerived(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Column:
		return d.columns.Has(e)
	case *expr.Call:
		return e.Name == d.function
	case *Subquery:
		return slices.ContainsFunc(e.Plan.Output(), d.columns.Has)
	}
	return false
}
