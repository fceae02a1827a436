package eval

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Predicate finds the rows for which a condition is true. It is for one task.
type Predicate struct {
	terms       []*subset
	truth       truth
	rows, spare []int32
}

// CompilePredicate returns the predicate for cond over batches of the input columns.
func (env Env) CompilePredicate(cond expr.Expr, input []*expr.Column) (p *Predicate, err error) {
	defer sqlerr.Recover(&err)
	c := newCompiler(env, input)
	p = &Predicate{}
	for _, term := range FuseRanges(expr.Conjuncts(env.resolve(cond))) {
		p.terms = append(p.terms, c.subset(term))
	}
	return p, nil
}

// Select returns the rows of b that pass, in order. They are good until the next call.
func (p *Predicate) Select(b *columnar.Batch) ([]int32, error) {
	if len(p.terms) == 0 {
		p.rows = simd.Iota(p.rows, b.Rows)
	}
	for i, term := range p.terms {
		first := i == 0
		var v *columnar.Vector
		var err error
		if first {
			v, err = term.all(b)
		} else {
			v, err = term.some(b, p.rows)
		}
		if err != nil {
			return nil, err
		}
		passed := simd.Select(memory.Reuse(p.spare, v.Len()), p.truth.of(v))
		if !first {
			simd.Gather(passed, p.rows, passed)
		}
		p.rows, p.spare = passed, p.rows
		if len(passed) == 0 {
			break
		}
	}
	return p.rows, nil
}

// A truth is scratch space for telling which rows of a boolean vector are true, and not NULL.
type truth struct {
	flags []bool
}

func (t *truth) of(v *columnar.Vector) []bool {
	values := columnar.Values[bool](v)
	if v.Valid == nil {
		return values
	}
	t.flags = append(t.flags[:0], values...)
	simd.KeepIfSet(t.flags, v.Valid)
	return t.flags
}
