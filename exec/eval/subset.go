package eval

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
)

// A subset computes an expression for some rows of a batch, by first picking those rows of the
// columns that it uses.
type subset struct {
	program *Program
	// sources has the position, in the outer batch, of each of the first columns of picked.
	sources []int
	scratch []columnar.Vector
	picked  columnar.Batch
	// harmless is set if the expression may be computed for other rows too.
	harmless bool
	// sparse is the share of a batch, as one row in so many, below which picking the rows pays.
	sparse int
}

// subset compiles e with a flat result. Its program takes the outer columns that it uses, and then params.
func (c *compiler) subset(e expr.Expr, params ...*expr.Column) *subset {
	outer := expr.References(&expr.Lambda{Params: params, Body: e}).Sorted()
	inner := newCompiler(c.env, slices.Concat(outer, params))
	inner.withinDictionary = c.withinDictionary
	inner.program.roots = []node{inner.flat(e)}
	s := &subset{program: inner.program, scratch: make([]columnar.Vector, len(outer))}
	s.harmless = !expr.CanFail(e) && expr.Deterministic(e)
	s.sparse = 16 // numbers take less to compute with than to pick
	for _, column := range outer {
		if columnar.LayoutOf(column.T) >= columnar.LayoutBytes {
			s.sparse = 2
		}
		s.sources = append(s.sources, c.position(column))
	}
	return s
}

// all returns the result for every row of b.
func (s *subset) all(b *columnar.Batch) (*columnar.Vector, error) {
	s.picked.Columns = s.picked.Columns[:0]
	for _, source := range s.sources {
		s.picked.Columns = append(s.picked.Columns, b.Columns[source])
	}
	return s.run(b.Rows)
}

// some returns the result for the given rows of b, which ascend.
func (s *subset) some(b *columnar.Batch, rows []int32) (*columnar.Vector, error) {
	if len(rows) == b.Rows {
		return s.all(b)
	}
	s.pick(b, rows)
	return s.run(len(rows))
}

// prefersAll reports whether computing every row is allowed, and is cheaper than picking the wanted ones.
func (s *subset) prefersAll(wanted, rows int) bool {
	return wanted == rows || s.harmless && wanted > rows/s.sparse
}

func (s *subset) pick(b *columnar.Batch, rows []int32) {
	s.picked.Columns = s.picked.Columns[:0]
	for i, source := range s.sources {
		s.scratch[i].Take(b.Columns[source], rows)
		s.picked.Columns = append(s.picked.Columns, &s.scratch[i])
	}
}

func (s *subset) run(rows int) (*columnar.Vector, error) {
	s.picked.Rows = rows
	results, err := s.program.Run(&s.picked)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// lambda returns the means by which the kernel of call evaluates l.
func (c *compiler) lambda(l *expr.Lambda, call *callNode) function.Lambda {
	body := c.subset(l.Body, l.Params...)
	empty := columnar.NewVector(l.Type(), 0)
	return func(rows []int32, params ...*columnar.Vector) (*columnar.Vector, error) {
		if len(rows) == 0 {
			return empty, nil
		}
		body.pick(call.batch, rows)
		body.picked.Columns = append(body.picked.Columns, params...)
		return body.run(len(rows))
	}
}
