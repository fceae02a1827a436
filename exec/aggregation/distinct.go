package aggregation

import (
	"slices"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/rdd"
)

// distinctKeys returns what the rows of a DISTINCT call are grouped by, to remove their duplicates.
func (a *aggregation) distinctKeys(call *expr.Aggregate) []expr.Expr {
	return slices.Concat(a.keys, call.Operands())
}

// distinctStep returns the function that starts removing the duplicates among the input rows of call.
func (a *aggregation) distinctStep(t *rdd.Task, call *expr.Aggregate, spares *sync.Pool, keep func(*partial)) (operator.Emit, error) {
	env := a.q.Env(t.Partition())
	keys := a.distinctKeys(call)
	values, err := newFiltered(env, env.Compile, keys, call.Filter, a.input)
	if err != nil {
		return nil, err
	}
	p, err := newPartial(a.q, expr.Types(keys), nil, a.expected, spares)
	if err != nil {
		return nil, err
	}
	keep(p)
	return func(b *columnar.Batch) error {
		return values.run(b, func(keys []*columnar.Vector, _ []int32, n int) error {
			return p.add(keys, n, func(function.Groups) error { return nil })
		})
	}, nil
}

// distinctStage finishes removing duplicates, gives what is left to the DISTINCT calls, and passes on
// the state of the plain ones.
func (a *aggregation) distinctStage(t *rdd.Task, in rdd.Input[parcel], keep func(*partial)) error {
	parcels, err := rdd.Gather(in)
	if err != nil {
		return err
	}
	p, err := newPartial(a.q, a.keyTypes, a.calls, 0, &a.spares[0].partial)
	if err != nil {
		return err
	}
	keep(p)
	keys := len(a.keys)
	err = streamOf(parcels, 0).Each(t, a.q.BatchSize, func(b *columnar.Batch) error {
		return p.add(b.Columns[:keys], b.Rows, func(assigned function.Groups) error { return p.merge(assigned, b.Columns[keys:]) })
	})
	if err != nil {
		return err
	}
	for i, set := range a.distinct {
		err := a.merge(t, parcels, 1+i, expr.Types(a.distinctKeys(a.calls[set[0]])), nil, func(b *columnar.Batch) error {
			return p.add(b.Columns[:keys], b.Rows, func(assigned function.Groups) error {
				for _, target := range set {
					if err := p.accumulators[target].Update(assigned, b.Columns[keys:]); err != nil {
						return p.locate(err, target)
					}
				}
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
