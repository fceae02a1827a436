package eval

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A patchwork assembles a result whose rows come from several vectors.
type patchwork struct {
	result *types.Type
	pieces columnar.Vector
	// places has, for each row of the result, its row in pieces.
	places []int32
	// open are the rows that have no place yet.
	open []int32
	out  columnar.Vector
}

func (p *patchwork) start(rows int) {
	p.pieces.Reset(p.result, 0)
	p.places = memory.Reuse(p.places, rows)
	p.open = simd.Iota(p.open, rows)
}

// add makes v the values of the given rows.
func (p *patchwork) add(v *columnar.Vector, rows []int32) {
	place, step := int32(p.pieces.Len()), int32(1)
	if v.Const {
		p.pieces.AppendRange(v, 0, 1)
		step = 0
	} else {
		p.pieces.AppendVector(v)
	}
	for _, row := range rows {
		p.places[row] = place
		place += step
	}
}

// split moves the open rows whose flag is set to chosen, and returns it.
func (p *patchwork) split(chosen []int32, flags []bool) []int32 {
	chosen = memory.Reuse(chosen, len(p.open))
	taken, left := 0, 0
	for i, row := range p.open {
		chosen[taken], p.open[left] = row, row
		bit := simd.Bit(flags[i])
		taken += bit
		left += 1 - bit
	}
	p.open = p.open[:left]
	return chosen[:taken]
}

func (p *patchwork) finish() *columnar.Vector {
	p.out.Take(&p.pieces, p.places)
	return &p.out
}

type caseNode struct {
	patchwork
	// results has one more than conditions, for ELSE.
	conditions, results []*subset
	truth               truth
	chosen              []int32
}

func (c *compiler) caseNode(e *expr.Case) node {
	n := &caseNode{patchwork: patchwork{result: e.Type()}}
	for i := range e.Branches() {
		when, then := e.Branch(i)
		n.conditions = append(n.conditions, c.subset(when))
		n.results = append(n.results, c.subset(then))
	}
	n.results = append(n.results, c.subset(e.Else()))
	return n
}

func (n *caseNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	n.start(b.Rows)
	for i := 0; i < len(n.results) && len(n.open) > 0; i++ {
		rows := n.open
		if i < len(n.conditions) {
			condition, err := n.conditions[i].some(b, n.open)
			if err != nil {
				return nil, err
			}
			n.chosen = n.split(n.chosen, n.truth.of(condition))
			rows = n.chosen
		}
		if len(rows) == 0 {
			continue
		}
		result, err := n.results[i].some(b, rows)
		if err != nil || len(rows) == b.Rows {
			return result, err
		}
		n.add(result, rows)
	}
	return n.finish(), nil
}

type coalesceNode struct {
	patchwork
	first node
	rest  []*subset
	nulls []int32
}

func (c *compiler) coalesce(e *expr.Call) node {
	n := &coalesceNode{patchwork: patchwork{result: e.T}, first: c.flat(e.Args[0])}
	for _, arg := range e.Args[1:] {
		n.rest = append(n.rest, c.subset(arg))
	}
	return n
}

func (n *coalesceNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	v, err := n.first.eval(b)
	if err != nil || v.NullCount() == 0 {
		return v, err
	}
	n.start(b.Rows)
	for _, next := range n.rest {
		if v.NullCount() == 0 {
			break
		}
		n.add(v, n.open)
		n.nulls = v.Valid.Rows(n.nulls[:0], v.Len(), false)
		simd.Gather(n.nulls, n.open, n.nulls)
		n.open, n.nulls = n.nulls, n.open
		if v, err = next.some(b, n.open); err != nil {
			return nil, err
		}
	}
	n.add(v, n.open)
	return n.finish(), nil
}
