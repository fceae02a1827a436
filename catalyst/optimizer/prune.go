package optimizer

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
)

// pruneColumns stops reading, computing and carrying the columns that nothing uses, and drops the
// joins that only add such columns.
var pruneColumns = rule{"PruneColumns", func(_ *optimizer, root plan.Node) plan.Node {
	return pruner{read: map[expr.ID]map[int]bool{}}.whole(root)
}}

type pruner struct {
	// read has the positions of the columns that are read of each shared table.
	read map[expr.ID]map[int]bool
}

func (p pruner) whole(n plan.Node) plan.Node {
	return p.exactly(n, n.Output())
}

func (p pruner) exactly(n plan.Node, columns []*expr.Column) plan.Node {
	return restrict(p.prune(n, expr.SetOf(columns)), columns)
}

// narrow prunes the input of an operator that stores or copies all the columns that it is given.
func (p pruner) narrow(n plan.Node, needed expr.Set) plan.Node {
	n = p.prune(n, needed)
	return restrict(n, where(n.Output(), needed.Has))
}

// prune returns n with at least those of its columns that are needed.
func (p pruner) prune(n plan.Node, needed expr.Set) plan.Node {
	switch n := n.(type) {
	case *plan.With:
		return p.pruneWith(n, needed)
	case *plan.Recursive:
		return plan.MapInputs(n, p.whole)
	case *plan.Union:
		kept := positionsOf(n.Columns, needed)
		inputs := mapSlice(n.Inputs, func(input plan.Node) plan.Node { return p.exactly(input, pick(input.Output(), kept)) })
		return &plan.Union{Inputs: inputs, Columns: pick(n.Columns, kept)}
	case *plan.Join:
		if onlyAddsUnused(n, needed) {
			return p.prune(n.Left, needed)
		}
	case *plan.Window:
		if !slices.ContainsFunc(expr.Defined(n.Items), needed.Has) {
			return p.prune(n.Input, needed)
		}
	}
	n = mapSubqueries(p.dropUnused(n, needed), p.whole)
	used := expr.References(plan.Expressions(n)...)
	switch n.(type) {
	case *plan.Project, *plan.Aggregate, *plan.Expand:
		return plan.MapInputs(n, func(input plan.Node) plan.Node { return p.prune(input, used) })
	case *plan.Filter, *plan.Limit, *plan.Sample:
		maps.Copy(used, needed)
		return plan.MapInputs(n, func(input plan.Node) plan.Node { return p.prune(input, used) })
	default:
		maps.Copy(used, needed)
		return plan.MapInputs(n, func(input plan.Node) plan.Node { return p.narrow(input, used) })
	}
}

// dropUnused removes the columns that n itself produces in vain.
func (p pruner) dropUnused(n plan.Node, needed expr.Set) plan.Node {
	isNeeded := func(item expr.Named) bool { return needed.Has(item.Column) }
	switch n := n.(type) {
	case *plan.Scan:
		if kept := positionsOf(n.Columns, needed); len(kept) < len(n.Columns) {
			scan := *n
			scan.Columns, scan.Indexes = pick(n.Columns, kept), pick(n.Indexes, kept)
			return &scan
		}
	case *plan.Ref:
		kept := positionsOf(n.Columns, needed)
		ref := &plan.Ref{ID: n.ID, Name: n.Name, Columns: pick(n.Columns, kept), Indexes: pick(n.Indexes, kept)}
		if read := p.read[n.ID]; read != nil {
			for _, i := range ref.Indexes {
				read[i] = true
			}
		}
		return ref
	case *plan.Values:
		kept := positionsOf(n.Columns, needed)
		return &plan.Values{Columns: pick(n.Columns, kept), Rows: pickColumns(n.Rows, kept)}
	case *plan.Expand:
		kept := positionsOf(n.Columns, needed)
		return &plan.Expand{Input: n.Input, Columns: pick(n.Columns, kept), Projections: pickColumns(n.Projections, kept)}
	case *plan.Project:
		return &plan.Project{Input: n.Input, Items: where(n.Items, isNeeded)}
	case *plan.Window:
		return &plan.Window{Input: n.Input, Items: where(n.Items, isNeeded)}
	case *plan.Aggregate:
		aggregates := where(n.Aggregates, isNeeded)
		if len(aggregates) == 0 && len(n.Keys) == 0 {
			return oneRow()
		}
		return &plan.Aggregate{Input: n.Input, Keys: n.Keys, Aggregates: aggregates}
	}
	return n
}

// onlyAddsUnused reports whether j yields each left row once, with columns that are not needed.
func onlyAddsUnused(j *plan.Join, needed expr.Set) bool {
	switch j.Kind {
	case plan.Mark:
		return !needed.Has(j.Mark)
	case plan.Single, plan.LeftOuter:
		return !slices.ContainsFunc(j.Right.Output(), needed.Has) && (j.Kind == plan.Single || matchesAtMostOnce(j.Right, j.Cond))
	}
	return false
}

func (p pruner) pruneWith(w *plan.With, needed expr.Set) plan.Node {
	p.read[w.ID] = map[int]bool{}
	body := p.prune(w.Body, needed)
	output := w.Def.Output()
	kept := slices.Sorted(maps.Keys(p.read[w.ID]))
	if len(kept) < len(output) {
		body = replaceRefs(body, w.ID, func(ref *plan.Ref) plan.Node {
			indexes := mapSlice(ref.Indexes, func(i int) int { return slices.Index(kept, i) })
			return &plan.Ref{ID: ref.ID, Name: ref.Name, Columns: ref.Columns, Indexes: indexes}
		})
	}
	return &plan.With{ID: w.ID, Name: w.Name, Def: p.exactly(w.Def, pick(output, kept)), Body: body}
}

func positionsOf(columns []*expr.Column, needed expr.Set) []int {
	return where(firstPositions(len(columns)), func(i int) bool { return needed.Has(columns[i]) })
}

func pickColumns(rows [][]expr.Expr, positions []int) [][]expr.Expr {
	return mapSlice(rows, func(row []expr.Expr) []expr.Expr { return pick(row, positions) })
}
