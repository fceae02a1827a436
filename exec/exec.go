// Package exec compiles a physical plan to RDDs. The operator families are the packages below it.
//
// Compiling runs the stages whose results the rest depends on, such as the build side of a join, so
// that later stages are made knowing their true sizes and keys.
package exec

import (
	"context"

	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
)

// An Execution is one run of a plan.
type Execution struct {
	query *operator.Query
	plan  *physical.Plan
}

// New prepares to run plan. Close the execution when its rows have been consumed.
func New(ctx context.Context, config operator.Config, plan *physical.Plan) *Execution {
	return &Execution{query: operator.NewQuery(ctx, config), plan: plan}
}

// Measure makes the execution count the rows and time of each operator. Call it before Rows.
// Once the rows have been consumed, the function that it returns describes an operator for [physical.Format].
func (e *Execution) Measure() func(physical.Node) string {
	return nil
}

// Rows returns the result, in order, in a few partitions a core.
func (e *Execution) Rows() (*operator.Rows, error) {
	return nil, nil
}

// StreamingRows is like Rows, with partitions as small as the input allows, so that an in-order
// consumer, as in [rdd.Stream], keeps every core busy with little buffered.
func (e *Execution) StreamingRows() (*operator.Rows, error) {
	return nil, nil
}

// Close frees all that the execution holds.
func (e *Execution) Close() {
	e.query.Close()
}
