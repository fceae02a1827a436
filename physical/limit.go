package physical

import (
	"math"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/sources"
)

const (
	// maxTopN is the largest limit that keeps only the best rows so far. A larger one sorts.
	maxTopN = 1 << 17
	// A scout pays if it reads at most one column in scoutColumns, and one row in scoutRows is wanted.
	scoutColumns = 8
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
		top.Filter = offerFilter(top.Input, n.Keys[0].Expr)
		top.Scout = p.scout(top)
		return top
	}
	return n
}

// scout returns a top-N of only the first key of top, or nil if that would not pay. Without one, a scan
// decodes every row that is the best so far, and those are all rows if the table is in the opposite order.
func (p *planner) scout(top *TopN) *TopN {
	input := top.Input
	for project, ok := input.(*Project); ok; project, ok = input.(*Project) {
		input = project.Input
	}
	scan, ok := input.(*Scan)
	if !ok || top.Filter == 0 || top.Count == 0 {
		return nil
	}
	key := scan.RuntimeFilters[0].Key
	relation := p.relations[scan.Relation]
	needed := with(expr.References(key), scan.Filters...)
	// Filters that are predicates are cheap, and pass the same rows twice.
	if !sources.Seeks(relation) || scan.IndexOf(key) < 0 || len(scan.Request(nil, 0).Predicates) < len(scan.Filters) {
		return nil
	}
	read := among(scan.Read, needed)
	if len(read)*scoutColumns > len(scan.Read) || relation.Statistics(nil).Rows < float64(top.Count*scoutRows) {
		return nil
	}
	narrow := &Scan{Name: scan.Name, Relation: scan.Relation, Read: read, Filters: scan.Filters, Columns: among(read, expr.References(key))}
	for _, column := range read {
		narrow.Indexes = append(narrow.Indexes, scan.Indexes[expr.IndexOf(scan.Read, column.ID)])
	}
	keys := slices.Clone(top.Keys[:1])
	keys[0].Expr = key
	return &TopN{Input: narrow, Keys: keys, Count: top.Count, Filter: offerFilter(narrow, key)}
}
