package physical

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
)

const (
	// maxTopN is the largest limit that keeps only the best rows so far. A larger one sorts.
	maxTopN = 1 << 17
	// A scout pays if it reads at most one column in scoutColumns, and one row in scoutRows is wanted.
	scoutColumns = 3
	scoutRows    = 1 << 10
)

func (p *planner) limit(n *plan.Limit, needed expr.Set) Node {
	input := p.plan(n.Input, needed)
	if n.Count != plan.NoLimit && n.Count <= math.MaxInt64-n.Offset {
		p.enforceFilters(input)
		input = p.firstRows(input, n.Count+n.Offset)
	}
	if _, exact := input.(*TopN); exact && n.Offset == 0 {
		return input
	}
	if scan, ok := input.(*Scan); ok && len(scan.Filters) == 0 && sources.Seeks(p.relations[scan.Relation]) {
		scan.Offset = n.Offset
		return &Limit{Input: scan, Count: n.Count}
	}
	return &Limit{Input: input, Count: n.Count, Offset: n.Offset}
}

// firstRows returns n, changed to make use of the fact that only its first count rows are read.
func (p *planner) firstRows(n Node, count int64) Node {
	switch n := n.(type) {
	case *Project:
		n.Input = p.firstRows(n.Input, count)
	case *Subquery:
		n.Body = p.firstRows(n.Body, count)
	case *With:
		n.Body = p.firstRows(n.Body, count)
	case *Recursive:
		n.Limit = count
	case *FinalAggregate:
		if partial := n.Partial(); len(partial.Aggregates) == 0 {
			partial.Limit = count
		}
	case *Scan:
		if len(n.Filters) == 0 && len(n.RuntimeFilters) == 0 {
			n.Limit = count
		}
	case *Sort:
		exchange, ok := n.Input.(*Exchange)
		if !ok || exchange.Distribution != Ranged || count > maxTopN {
			return n
		}
		top := &TopN{Input: exchange.Input, Keys: n.Keys, Count: count}
		if !p.scout(top) {
			top.Filter = offerFilter(top.Input, n.Keys[0].Expr)
		}
		return top
	}
	return n
}

// scout has the scan below top find its rows first, by a top-N of just the columns that decide, if that
// pays. Otherwise a scan decodes in full every row that may be the best so far.
func (p *planner) scout(top *TopN) bool {
	input, items := top.Input, []expr.Named(nil)
	if project, ok := input.(*Project); ok {
		input, items = project.Input, project.Items
	}
	scan, ok := input.(*Scan)
	volatile := slices.ContainsFunc(append(expr.Definitions(items), expr.SortExprs(top.Keys)...), func(e expr.Expr) bool { return !expr.Deterministic(e) })
	if !ok || volatile || !sources.Seeks(p.relations[scan.Relation]) {
		return false
	}
	definitions := map[expr.ID]expr.Expr{}
	for _, item := range items {
		definitions[item.Column.ID] = item.Expr
	}
	keys := slices.Clone(top.Keys)
	for i := range keys {
		keys[i].Expr = expr.Substitute(keys[i].Expr, definitions)
	}
	sorted := expr.References(expr.SortExprs(keys)...)
	read := among(scan.Read, with(sorted, scan.Filters...))
	if len(read)*scoutColumns > len(scan.Read) || p.relations[scan.Relation].Statistics(nil).Rows < float64(top.Count*scoutRows) {
		return false
	}
	narrow := &Scan{Name: scan.Name, Relation: scan.Relation, Read: read, Filters: scan.Filters, Number: expr.NewColumn("row", types.BigInt)}
	narrow.Columns = append([]*expr.Column{narrow.Number}, among(read, sorted)...)
	for _, column := range read {
		narrow.Indexes = append(narrow.Indexes, scan.Indexes[expr.IndexOf(scan.Read, column.ID)])
	}
	scan.Filters = nil
	scan.Scout = &TopN{Input: narrow, Keys: keys, Count: top.Count, Filter: offerFilter(narrow, keys[0].Expr)}
	return true
}
