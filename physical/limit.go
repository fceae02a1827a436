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
	scoutRows    = 64
)

func (p *planner) limit(n *plan.Limit, needed expr.Set) Node {
	input := p.plan(n.Input, needed)
	if top := p.scouted(input, n); top != nil {
		return top
	}
	return p.limited(input, n)
}

// limited returns the rows of input that n keeps.
func (p *planner) limited(input Node, n *plan.Limit) Node {
	if n.Count != plan.NoLimit && n.Count <= math.MaxInt64-n.Offset {
		p.enforceFilters(input)
		input = firstRows(input, n.Count+n.Offset)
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
func firstRows(n Node, count int64) Node {
	switch n := n.(type) {
	case *Project:
		n.Input = firstRows(n.Input, count)
	case *Subquery:
		n.Body = firstRows(n.Body, count)
	case *With:
		n.Body = firstRows(n.Body, count)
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
		top.Filter = offerFilter(top.Input, n.Keys[0].Expr)
		return top
	}
	return n
}

// scouted returns limit over a sort of a scan that finds its rows first, from just the columns that
// decide, or nil if sorted is no such sort or that would not pay. Otherwise a scan decodes in full every
// row that may be the best so far.
func (p *planner) scouted(sorted Node, limit *plan.Limit) *TopN {
	sort, ok := sorted.(*Sort)
	if !ok || limit.Count == plan.NoLimit || limit.Count > maxTopN {
		return nil
	}
	exchange, ok := sort.Input.(*Exchange)
	if !ok || exchange.Distribution != Ranged {
		return nil
	}
	top := &TopN{Input: exchange.Input, Keys: sort.Keys, Count: limit.Count}
	input, items := top.Input, []expr.Named(nil)
	if project, ok := input.(*Project); ok {
		input, items = project.Input, project.Items
	}
	scan, ok := input.(*Scan)
	volatile := slices.ContainsFunc(append(expr.Definitions(items), expr.SortExprs(top.Keys)...), func(e expr.Expr) bool { return !expr.Deterministic(e) })
	if !ok || volatile || !sources.Seeks(p.relations[scan.Relation]) {
		return nil
	}
	definitions := map[expr.ID]expr.Expr{}
	for _, item := range items {
		definitions[item.Column.ID] = item.Expr
	}
	keys := slices.Clone(top.Keys)
	for i := range keys {
		keys[i].Expr = expr.Substitute(keys[i].Expr, definitions)
	}
	compared := expr.References(expr.SortExprs(keys)...)
	read := among(scan.Read, with(compared, scan.Filters...))
	if len(read)*scoutColumns > len(scan.Read) || p.relations[scan.Relation].Statistics(nil).Rows < float64(top.Count*scoutRows) {
		return nil
	}
	narrow := &Scan{Name: scan.Name, Relation: scan.Relation, Read: read, Filters: scan.Filters, Number: expr.NewColumn("row", types.BigInt)}
	narrow.Columns = append([]*expr.Column{narrow.Number}, among(read, compared)...)
	for _, column := range read {
		narrow.Indexes = append(narrow.Indexes, scan.Indexes[expr.IndexOf(scan.Read, column.ID)])
	}
	scan.Filters = nil
	scan.Scout = p.limited(&Sort{Input: &Exchange{Input: narrow, Distribution: Ranged, Order: keys}, Keys: keys}, limit)
	return top
}
