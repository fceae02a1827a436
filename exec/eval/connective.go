package eval

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A connectiveNode is AND or OR, in three-valued logic.
type connectiveNode struct {
	terms []*subset
	// decider is the value of a term that settles the result: false for AND, true for OR.
	decider bool
	// open flags the rows that no term has settled. Until the end, out is NULL wherever a term was.
	open, settled []bool
	rows          []int32
	out           columnar.Vector
}

func (c *compiler) connective(e *expr.Call) node {
	n := &connectiveNode{decider: e.Name == expr.OpOr}
	terms := e.Args
	if !n.decider {
		terms = FuseRanges(terms)
	}
	if len(terms) == 1 {
		return c.node(terms[0])
	}
	for _, term := range terms {
		n.terms = append(n.terms, c.subset(term))
	}
	return n
}

func (n *connectiveNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	n.out.Reset(types.Boolean, b.Rows)
	n.open = memory.Reuse(n.open, b.Rows)
	simd.Fill(n.open, true)
	for _, term := range n.terms {
		n.rows = simd.Select(memory.Reuse(n.rows, b.Rows), n.open)
		if len(n.rows) == 0 {
			break
		}
		apply := n.applyToOpen
		if term.prefersAll(len(n.rows), b.Rows) {
			apply = n.applyToAll
		}
		if err := apply(term, b); err != nil {
			return nil, err
		}
	}
	result := columnar.Values[bool](&n.out)
	simd.Fill(result, true)
	simd.KeepIf(result, n.open, !n.decider)
	if n.out.Valid != nil {
		simd.SetUnless(n.out.Valid, n.open)
	}
	return &n.out, nil
}

func (n *connectiveNode) applyToAll(term *subset, b *columnar.Batch) error {
	v, err := term.all(b)
	if err != nil {
		return err
	}
	values := columnar.Values[bool](v)
	if v.Valid == nil {
		simd.KeepIf(n.open, values, !n.decider)
		return nil
	}
	n.settled = append(n.settled[:0], n.open...)
	simd.KeepIf(n.settled, values, n.decider)
	simd.KeepIfSet(n.settled, v.Valid)
	simd.KeepIf(n.open, n.settled, false)
	n.out.KeepValid(v.Valid)
	return nil
}

func (n *connectiveNode) applyToOpen(term *subset, b *columnar.Batch) error {
	v, err := term.some(b, n.rows)
	if err != nil {
		return err
	}
	for i, value := range columnar.Values[bool](v) {
		if row := n.rows[i]; v.IsNull(i) {
			n.out.SetNull(int(row))
		} else {
			n.open[row] = value != n.decider
		}
	}
	return nil
}
