package physical

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
)

// A scout pays if it reads at most one column in scoutColumns, and one row in scoutRows is wanted.
const (
	scoutColumns = 3
	scoutRows    = 64
)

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
	scan, keys := sortedScan(exchange.Input, sort.Keys)
	if scan == nil || !sources.Seeks(p.relations[scan.Relation]) {
		return nil
	}
	narrow := scan.numbered(expr.References(expr.SortExprs(keys)...))
	if len(narrow.Read)*scoutColumns > len(scan.Read) || p.relations[scan.Relation].Statistics(nil).Rows < float64(limit.Count*scoutRows) {
		return nil
	}
	scan.Filters = nil
	scan.Scout = p.limited(&Sort{Input: &Exchange{Input: narrow, Distribution: Ranged, Order: keys}, Keys: keys}, limit)
	return &TopN{Input: exchange.Input, Keys: sort.Keys, Count: limit.Count}
}

// sortedScan returns the scan that n is or projects, and keys in terms of its columns. The scan is nil
// if there is none, or if computing something twice could change it.
func sortedScan(n Node, keys []expr.SortKey) (*Scan, []expr.SortKey) {
	var items []expr.Named
	if project, ok := n.(*Project); ok {
		n, items = project.Input, project.Items
	}
	scan, ok := n.(*Scan)
	volatile := func(e expr.Expr) bool { return !expr.Deterministic(e) }
	if !ok || slices.ContainsFunc(append(expr.Definitions(items), expr.SortExprs(keys)...), volatile) {
		return nil, nil
	}
	definitions := map[expr.ID]expr.Expr{}
	for _, item := range items {
		definitions[item.Column.ID] = item.Expr
	}
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Expr = expr.Substitute(keys[i].Expr, definitions)
	}
	return scan, keys
}

// numbered returns a scan of the same rows as s, with their numbers and only the needed columns.
func (s *Scan) numbered(needed expr.Set) *Scan {
	number := expr.NewColumn("row", types.BigInt)
	narrow := &Scan{
		Name:     s.Name,
		Relation: s.Relation,
		Read:     among(s.Read, with(needed, s.Filters...)),
		Filters:  s.Filters,
		Number:   number,
		Columns:  append([]*expr.Column{number}, among(s.Read, needed)...),
	}
	for _, column := range narrow.Read {
		narrow.Indexes = append(narrow.Indexes, s.Indexes[expr.IndexOf(s.Read, column.ID)])
	}
	return narrow
}
