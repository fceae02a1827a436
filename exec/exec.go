// Package exec compiles a physical plan to RDDs. The operator families are the packages below it.
//
// Compiling runs the stages whose results the rest depends on, such as the build side of a join, so
// that later stages are made knowing their true sizes and keys.
package exec

import (
	"cmp"
	"context"
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/exec/aggregation"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/join"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/sorting"
	"github.com/gosql/gosql/exec/window"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// An Execution is one run of a plan.
type Execution struct {
	query *operator.Query
	plan  *physical.Plan
	// stored has the rows that each Ref reads.
	stored map[expr.ID]*operator.Table
	// meter is nil unless the operators are measured.
	meter *meter
}

// New prepares to run plan. Close the execution when its rows have been consumed.
func New(ctx context.Context, config operator.Config, plan *physical.Plan) *Execution {
	return &Execution{query: operator.NewQuery(ctx, config), plan: plan, stored: map[expr.ID]*operator.Table{}}
}

// Measure makes the execution count the rows and time of each operator. Call it before Rows.
// Once the rows have been consumed, the function that it returns describes an operator for [physical.Format].
func (e *Execution) Measure() func(physical.Node) string {
	e.meter = &meter{distributed: e.query.Cluster.Distributed()}
	return e.meter.describe
}

// Rows returns the result, in order, in a few partitions a core.
func (e *Execution) Rows() (*operator.Rows, error) {
	return e.root(e.query.Partitions)
}

// StreamingRows is like Rows, with partitions as small as the input allows, so that an in-order
// consumer, as in [rdd.Stream], keeps every core busy with little buffered.
func (e *Execution) StreamingRows() (*operator.Rows, error) {
	return e.root(math.MaxInt)
}

// Close frees all that the execution holds.
func (e *Execution) Close() {
	e.query.Close()
}

func (e *Execution) root(partitions int) (rows *operator.Rows, err error) {
	defer sqlerr.Recover(&err)
	return e.compile(e.plan.Root, nil, partitions)
}

// compile returns the rows of n, for its parent. partitions is how many its scans should have at most.
func (e *Execution) compile(n, parent physical.Node, partitions int) (*operator.Rows, error) {
	rows, err := e.operator(n, partitions)
	if err != nil {
		return nil, err
	}
	if e.query.Volatile && endsStage(n, parent) {
		rows = rows.Nondeterministic()
	}
	if e.query.InjectFaults && endsStage(n, parent) {
		rows = rdd.Build(faulty{rows})
	}
	if e.meter != nil {
		rows = e.meter.wrap(rows, n, parent)
	}
	return rows, nil
}

// operator compiles the nodes that have several inputs or none, or that decide when their input is compiled.
func (e *Execution) operator(n physical.Node, partitions int) (*operator.Rows, error) {
	q := e.query
	switch n := n.(type) {
	case *physical.Scan:
		return e.scan(n, partitions)
	case *plan.Values:
		return rdd.Build(step{q: q, node: n}), nil
	case *plan.Range:
		return rdd.Build(step{q: q, node: n, partitions: partitions}), nil
	case *plan.Ref:
		return rdd.Build(step{q: q, node: n, input: q.Replay(e.stored[n.ID], n.Name)}), nil
	case *physical.Join:
		build := func() (*operator.Rows, error) { return e.compile(n.Build, n, q.Partitions) }
		return join.Compute(q, n, build, func() (*operator.Rows, error) { return e.compile(n.Probe, n, partitions) })
	case *physical.TopN:
		return sorting.Top(q, n, func() (*operator.Rows, error) { return e.compile(n.Input, n, q.Partitions) })
	case *physical.Union:
		return e.union(n, partitions)
	case *physical.With:
		return e.with(n, partitions)
	case *physical.Subquery:
		return e.subquery(n, partitions)
	case *physical.Recursive:
		return e.recursive(n)
	}
	below, partitions := e.inputOf(n, partitions)
	input, err := e.compile(below, n, partitions)
	if err != nil {
		return nil, err
	}
	return unary(q, n, input)
}

// manyGroups is where the tables of an aggregate start to cost more than uneven tasks do.
const manyGroups = 1 << 13

// inputOf returns the node whose rows n takes, past any exchange that n carries out itself, and the
// partitions that suit n.
func (e *Execution) inputOf(n physical.Node, partitions int) (physical.Node, int) {
	usual := e.query.Partitions
	switch n := n.(type) {
	case *physical.FinalAggregate:
		if n.Partial().Groups > manyGroups {
			usual = e.query.FewPartitions() // every task builds a table of its own, which must then be merged
		}
		return n.Partial().Input, usual
	case *physical.Window:
		if n.RankLimit > 0 {
			usual = e.query.FewPartitions() // the more rows a task sees, the more it can drop
		}
		return n.Input.Input, usual
	case *physical.Sort:
		if ranged, ok := rangedInput(n); ok {
			return ranged.Input, usual
		}
		return n.Input, usual
	case *physical.Exchange:
		return n.Input, usual
	case *physical.Limit:
		return n.Input, math.MaxInt
	case *physical.Sample:
		return n.Input, usual // the draws depend on the partitions, and must not on the action
	default:
		return physical.Inputs(n)[0], partitions
	}
}

func rangedInput(n *physical.Sort) (*physical.Exchange, bool) {
	below, ok := n.Input.(*physical.Exchange)
	return below, ok && below.Distribution == physical.Ranged
}

// unary compiles the nodes that have one input. Those that run jobs of their own come first.
func unary(q *operator.Query, n physical.Node, input *operator.Rows) (*operator.Rows, error) {
	switch n := n.(type) {
	case *physical.Limit:
		return limit(q, n, input), nil
	case *physical.Window:
		return window.Compute(q, n, input)
	case *physical.Sort:
		if _, ok := rangedInput(n); ok {
			return sorting.Global(q, n, input)
		}
	case *physical.Project:
		return q.Project(input, expr.Definitions(n.Items), n.Input.Output()), nil
	}
	return rdd.Build(step{q: q, node: n, input: input}), nil
}

// A step is the recipe of an operator that needs nothing but its node, and its input if it has one.
type step struct {
	q          *operator.Query
	node       physical.Node
	input      *operator.Rows
	partitions int
}

func (s step) Build() *operator.Rows {
	q, input := s.q, s.input
	switch n := s.node.(type) {
	case *plan.Values:
		return values(q, n)
	case *plan.Range:
		return numbers(q, n, s.partitions)
	case *plan.Ref:
		return reference(q, n, input)
	case *physical.Filter:
		return filter(q, n, input)
	case *physical.Expand:
		return expand(q, n, input)
	case *physical.Generate:
		return generate(q, n, input)
	case *physical.Sample:
		return sample(q, n, input)
	case *physical.FinalAggregate:
		return aggregation.Compute(q, n, input)
	case *physical.Sort:
		return sorting.WithinPartitions(q, n, input)
	case *physical.Exchange:
		if n.Distribution == physical.Coalesced {
			return input.Coalesce(cmp.Or(n.Partitions, q.Partitions))
		}
		return exchange.Repartition(q, n, input)
	}
	panic(sqlerr.New(sqlerr.Internal, "no way to run %s", s.node))
}
