// Package aggregation groups rows and computes aggregates, in a partial stage and a final one.
// DISTINCT aggregates add a stage between the two, which removes the duplicates of their arguments.
package aggregation

import (
	"errors"
	"slices"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// A reducer merges up to about mergeRows partial rows, or mergeBytes of them, in one table.
const (
	mergeRows  = 1 << 15
	mergeBytes = 1 << 20
)

// An aggregation is what the tasks of one aggregate share.
type aggregation struct {
	q        *operator.Query
	input    []*expr.Column
	keys     []expr.Expr
	keyTypes []*types.Type
	// calls has the plain calls, of which there are plain, and then the DISTINCT ones.
	calls []*expr.Aggregate
	plain int
	// distinct has the positions of the DISTINCT calls, in sets with the same operands and filter.
	distinct [][]int
	// expected is the estimate of the rows of one map task.
	expected int
	// limit is a number of groups that suffices, or 0 for all.
	limit int64
	// spares has the tables that finished tasks have left: for the keys, and then for each DISTINCT set.
	spares []struct{ partial, merged sync.Pool }
}

// A parcel is what one map task has for one reducer: the partial rows, and then those of each DISTINCT set.
type parcel []*exchange.Block

// Release frees the rows of the parcel's map task.
func (p parcel) Release() {
	for _, block := range p {
		block.Release()
	}
}

// Volume estimates the bytes of the parcel's rows, for a shuffle's events.
func (p parcel) Volume() (bytes int64) {
	for _, block := range p {
		bytes += block.Volume()
	}
	return bytes
}

// Compute carries out n, its exchange and its partial aggregate, on the rows that enter the last.
func Compute(q *operator.Query, n *physical.FinalAggregate, input *operator.Rows) *operator.Rows {
	spec := n.Partial()
	a := &aggregation{q: q, input: spec.Input.Output(), keys: expr.Definitions(spec.Keys), limit: spec.Limit}
	a.keyTypes = expr.Types(a.keys)
	a.expected = int(min(spec.InputRows, 1e15)) / max(1, input.NumPartitions())
	positions := operator.Positions(n.Columns, slices.Concat(expr.Defined(spec.Keys), a.arrange(spec.Aggregates)))

	a.spares = make([]struct{ partial, merged sync.Pool }, 1+len(a.distinct))

	reducers := 1
	if len(a.keys) > 0 {
		reducers = min(q.Partitions, exchange.HashBuckets)
	}
	var shuffled *rdd.RDD[parcel]
	if len(a.distinct) == 0 {
		shuffled = shuffle(input, reducers, a.partialStage)
	} else {
		shuffled = shuffle(shuffle(input, min(q.Partitions, exchange.HashBuckets), a.partialStage), reducers, a.distinctStage)
	}
	return rdd.Pipe(shuffled, "FinalAggregate", func(t *rdd.Task, in rdd.Input[parcel], emit operator.Emit) error {
		parcels, err := rdd.Gather(in)
		if err != nil {
			return err
		}
		var out columnar.Batch
		return a.merge(t, parcels, 0, a.keyTypes, a.calls, func(b *columnar.Batch) error {
			return emit(operator.Pick(&out, b, positions))
		})
	})
}

// arrange sets the calls, and returns their columns in the same order.
func (a *aggregation) arrange(items []expr.Named) []*expr.Column {
	var columns []*expr.Column
	for _, distinct := range []bool{false, true} {
		a.plain = len(a.calls)
		for _, item := range items {
			if call := item.Expr.(*expr.Aggregate); call.Distinct == distinct {
				a.calls, columns = append(a.calls, call), append(columns, item.Column)
			}
		}
	}
	a.distinct = classify(a.calls[a.plain:], func(x, y *expr.Aggregate) bool {
		return expr.Equal(x.Filter, y.Filter) && slices.EqualFunc(x.Operands(), y.Operands(), expr.Equal)
	})
	for _, set := range a.distinct {
		for i := range set {
			set[i] += a.plain
		}
	}
	return columns
}

// shuffle ends a stage whose tasks each fill some partials, which they pass to keep as they make them.
func shuffle[T any](input *rdd.RDD[T], reducers int, fill func(t *rdd.Task, in rdd.Input[T], keep func(*partial)) error) *rdd.RDD[parcel] {
	return rdd.Shuffle(input, "PartialAggregate", reducers, func(t *rdd.Task, in rdd.Input[T]) ([]parcel, error) {
		var partials []*partial
		defer func() {
			for _, p := range partials {
				p.close()
			}
		}()
		if err := fill(t, in, func(p *partial) { partials = append(partials, p) }); err != nil {
			return nil, err
		}
		parcels := make([]parcel, reducers)
		for _, p := range partials {
			blocks, err := p.finish(reducers, input.NumPartitions() == 1)
			if err != nil {
				return nil, err
			}
			for i, block := range blocks {
				parcels[i] = append(parcels[i], block)
			}
		}
		return parcels, nil
	})
}

func (a *aggregation) partialStage(t *rdd.Task, in operator.Input, keep func(*partial)) error {
	steps := make([]operator.Emit, 1+len(a.distinct))
	var err error
	if steps[0], err = a.plainStep(t, keep); err != nil {
		return err
	}
	for i, set := range a.distinct {
		if steps[1+i], err = a.distinctStep(t, a.calls[set[0]], &a.spares[1+i].partial, keep); err != nil {
			return err
		}
	}
	if err := in(operator.Tee(steps)); !errors.Is(err, errEnoughGroups) {
		return err
	}
	return nil
}

// errEnoughGroups stops the input of a task that has as many groups by itself as the query needs.
var errEnoughGroups = errors.New("enough groups")

// plainStep returns the function that adds input rows to their groups, and to the plain calls.
func (a *aggregation) plainStep(t *rdd.Task, keep func(*partial)) (operator.Emit, error) {
	env := a.q.Env(t.Partition())
	program, err := env.Compile(a.keys, a.input)
	if err != nil {
		return nil, err
	}
	feeders, err := newFeeders(env, a.calls[:a.plain], a.input)
	if err != nil {
		return nil, err
	}
	p, err := newPartial(a.q, a.keyTypes, a.calls[:a.plain], a.expected, &a.spares[0].partial)
	if err != nil {
		return nil, err
	}
	keep(p)
	return func(b *columnar.Batch) error {
		keys, err := program.Run(b)
		if err != nil {
			return err
		}
		err = p.add(keys, b.Rows, func(assigned function.Groups) error {
			for _, f := range feeders {
				if err := f.feed(p.groups, assigned, b); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil && a.limit > 0 && int64(p.count()) >= a.limit {
			return errEnoughGroups
		}
		return err
	}, nil
}

// merge finishes the groups in one stream of a reducer's parcels, a part at a time, and emits their results.
func (a *aggregation) merge(t *rdd.Task, parcels []parcel, stream int, keys []*types.Type, calls []*expr.Aggregate, emit operator.Emit) error {
	g, err := newGroups(a.q, keys, calls, &a.spares[stream].merged)
	if err != nil {
		return err
	}
	defer g.reservation.Release()
	if len(keys) == 0 && len(parcels) == 0 {
		return g.each(a.q.BatchSize, g.formResults, emit)
	}
	defer g.handOn()
	all := streamOf(parcels, stream)
	rows := min(mergeRows, mergeBytes*int64(all.Rows)/max(all.Bytes, 1))
	return all.EachHashed(a.q, t, int(rows), operator.Leading(len(keys)), func(part exchange.Part) error {
		g.reset(min(part.Rows, 4*mergeRows))
		err := part.Each(t, a.q.BatchSize, func(b *columnar.Batch) error {
			if err := g.merge(g.assign(b.Columns[:len(keys)], b.Rows), b.Columns[len(keys):]); err != nil {
				return err
			}
			return g.reservation.Resize(g.size())
		})
		if err != nil {
			return err
		}
		return g.each(a.q.BatchSize, g.formResults, emit)
	})
}

func streamOf(parcels []parcel, stream int) exchange.Part {
	blocks := make([]*exchange.Block, len(parcels))
	for i, p := range parcels {
		blocks[i] = p[stream]
	}
	return exchange.Whole(blocks)
}
