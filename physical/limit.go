package physical

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/sources"
)

// maxTopN is the largest limit that keeps only the best rows so far. A larger one sorts.
const maxTopN = 1 << 17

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
